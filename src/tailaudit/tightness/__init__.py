"""How tight each bound is: the hardest instance found, and the constant that it forces."""

from tailaudit.tightness.forced import Forces
from tailaudit.tightness.results import Forced, Proved, Tightness, tightness_path
from tailaudit.tightness.searching import (
    WINNER,
    Family,
    Parameters,
    certified_constant,
    checked_row,
    deltas,
    on_fresh_streams,
    search,
)
from tailaudit.tightness.stored import tightness_file
from tailaudit.tightness.trial import Trial
