"""Public: the kinds of check that judge a claim, and the exact arithmetic that they use."""

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Evidence, Measurement, Replay
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.base.lazy import sympy
from tailaudit.checks.bounds.claims import sampled
from tailaudit.checks.exact import Exact, Measure, Witness
from tailaudit.checks.hill_climb import climb
from tailaudit.checks.inequality import HALF, Inequality, Sides
from tailaudit.proofs.by_hand import BY_HAND
from tailaudit.proofs.exact import rational, real, show
from tailaudit.proofs.facts import Fact
from tailaudit.tails.limits import ALPHA, lower_limit, runs_needed, runs_to_refute, upper_limit
from tailaudit.tails.quantiles import quantile_limits
