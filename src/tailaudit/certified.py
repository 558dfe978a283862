"""The audit turned on tailaudit's own work: the shipped profiles and the bounds certified."""

from tailaudit.checks.certified.moments import Laws, Step, moment_checks
from tailaudit.checks.certified.record import DELTA, Certified, Target, table_path
from tailaudit.checks.certified.stored import certificate_claims, certificate_files
from tailaudit.checks.proved.profile import ProfileProof, interval_moments
