"""The few functions of which a lemma's script takes a copy. Each stands before its users."""

# mypy: ignore-errors
import math
import operator
import sys
from fractions import Fraction as Q

import numpy as np
from mpmath import mp

# A script sets these itself.
ROUNDING, Pr = 0, []


def holds(left, sign, right):
    tests = {"<=": "le", "<": "lt", ">=": "ge", ">": "gt", "==": "eq", "!=": "ne"}
    is_tie = abs(left - right) <= ROUNDING * max(1, abs(left), abs(right))
    return getattr(operator, tests[sign])(0 if is_tie else left - right, 0)


def floor(x):
    return Q(int(mp.floor(x + ROUNDING)) if ROUNDING else math.floor(x))


def span(first, last):
    return map(Q, range(int(first), int(last) + 1))


def every(condition, first, last):
    """Whether it holds at each of these subscripts at which its terms exist."""
    for index in span(first, last):
        try:
            if not condition(index):
                return False
        except KeyError:
            pass
    return True


class Recursion(dict):
    """A sequence that follows a rule from its `first` subscript on."""

    def __init__(self, terms, first, rule):
        super().__init__(terms)
        self.next, self.rule = first, rule

    def __missing__(self, index):
        if index < self.next:
            raise KeyError(index)
        while self.next <= index:
            self[self.next] = self.rule(Q(self.next))
            self.next += 1
        return self[index]


def E(value):
    return sum(value(outcome) * chance for outcome, chance in enumerate(Pr))


def array(entries):
    """A vector is a column."""
    exact = np.vectorize(lambda entry: Q(str(entry)), [object])(entries)
    return exact.reshape(len(exact), -1)


def dot(x, y):
    return (x * y).sum()


def det(a):
    return Q(mp.det(mp.matrix(a.tolist())))


def inv(a):
    return np.array(mp.inverse(mp.matrix(a.tolist())).tolist())


def top(a):
    """The largest eigenvalue of the symmetric part."""
    return max(mp.eigsy(mp.matrix(((a + a.T) / 2).tolist()), eigvals_only=True))


def conclude(hypotheses, statement, left, sign, right):
    sys.set_int_max_str_digits(0)
    for text, is_met in hypotheses.items():
        print("holds:" if is_met else "FAILS:", text)
    for name, side in (("left side: ", left), ("right side:", right)):
        is_long = len(str(side)) > 3000
        print(name, f"about {float(side)!r}" if is_long and abs(side) < 1e300 else side)
    is_refuted = all(hypotheses.values()) and not holds(left, sign, right)
    print("Refuted:" if is_refuted else "These values do not refute", statement)
    sys.exit(1 if is_refuted else 3)
