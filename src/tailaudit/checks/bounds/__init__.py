"""From a bound and the study that it is about to sampled evidence."""
