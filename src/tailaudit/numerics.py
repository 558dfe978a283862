"""Public: arithmetic that gives the same bits on every processor, and data for instances."""

from tailaudit.checks.dataset import dataset
from tailaudit.data.digits import read_digits, unit_digits
from tailaudit.data.spectrum import gaps, spectrum, unit_rows
from tailaudit.simulation import portable
from tailaudit.simulation.assumptions import require
from tailaudit.simulation.streams import seed_sequence
from tailaudit.simulation.sums import sum_per_run
