"""How tight each bound is: the hardest instance found, and the constant that it forces."""

from tailaudit.checks.tightness.forced import Forces
from tailaudit.checks.tightness.results import Forced, Proved, Tightness, tightness_path
from tailaudit.checks.tightness.searching import (
    WINNER,
    Family,
    Parameters,
    certified_constant,
    checked_row,
    deltas,
    on_fresh_streams,
    search,
)
from tailaudit.checks.tightness.stored import tightness_file
from tailaudit.checks.tightness.trial import Trial
