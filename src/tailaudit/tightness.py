"""How tight each bound is: the hardest instance found, and the constant that it forces."""

from tailaudit.checks.tightness.contender import Contender
from tailaudit.checks.tightness.forced import Forces
from tailaudit.checks.tightness.results import Forced, Proved, tightness_path
from tailaudit.checks.tightness.stored import tightness_file
from tailaudit.checks.tightness.worst_case import Comparison, WorstCase
