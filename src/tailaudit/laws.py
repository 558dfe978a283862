"""Public: exact laws of a dynamic, and the events whose probability they give."""

from tailaudit.base.formula import Formula
from tailaudit.tails.enumeration import MOST_BRANCHES, Tree
from tailaudit.tails.event import TailEvent
from tailaudit.tails.exact import exact_log_tail, exact_quantile
from tailaudit.tails.lattice import LONGEST_RECURSION, Walk
