"""The lemmas of the examples. Each error is derived again here, from the paper's own formulas.

A function below asserts a statement's hypotheses, and returns by how much the statement fails.
"""

import runpy
import shutil
from fractions import Fraction
from math import hypot, sqrt
from pathlib import Path

import numpy as np
import pytest

from tailaudit.audit.claim import lemmas_of
from tailaudit.lemmas.lemma import first_inquiry
from tailaudit.pipeline.catalogue import find_claim

EXAMPLES = Path(__file__).parents[2] / "examples"
SAID = {
    **{c.id: c.says for c in runpy.run_path(str(EXAMPLES / "adam/proof.py"))["CLAIMS"]},
    **runpy.run_path(str(EXAMPLES / "schedule_free.py"))["STUDY"].claims,
}


def moments(T, g, G, b1, b2, lam=1):
    """Algorithm 1's m and corrected v at each step, and gamma."""
    assert len(g) == T and max(map(abs, g)) <= G and 0 <= b1 < 1 and b1**2 < sqrt(b2) < 1
    m, v, found = 0, 0, []
    for t, gradient in enumerate(g, 1):
        m += (1 - b1 * lam ** (t - 1)) * (gradient - m)
        v += (1 - b2) * (gradient**2 - v)
        found.append((m, v / (1 - b2**t)))
    return *np.transpose(found), b1**2 / sqrt(b2)


def base_case(g, G):
    return lemma_10_3(1, [g], G)


def induction(T, G, N, g):
    assert abs(g) <= G and g**2 <= N**2 <= g**2 + (T - 1) * G**2
    return 2 * G * sqrt(N**2 - g**2) + abs(g) / sqrt(T) - 2 * G * N


def lemma_10_3(T, g, G):
    assert len(g) == T and max(map(abs, g)) <= G
    return sum(abs(x) / sqrt(t) for t, x in enumerate(g, 1)) - 2 * G * hypot(*g)


def series_as_used(T, gamma):
    assert 0 <= gamma < 1
    return T * gamma * (1 - gamma**T) / (1 - gamma) - 1 / (1 - gamma) ** 2


def ratios(T, g, G, b1, b2):
    """The left side of Lemma 10.4 over its right, and gamma."""
    (m, vhat, gamma), t = moments(T, g, G, b1, b2), np.arange(1, T + 1)
    left = np.sum((m / (1 - b1**t)) ** 2 / np.sqrt(t * vhat))
    return left * (1 - gamma) * sqrt(1 - b2) / (2 * hypot(*g)), gamma


def lemma_10_4(**values):
    return ratios(**values)[0] - 1


def last_line(**values):
    ratio, gamma = ratios(**values)
    return ratio - values["G"] / (1 - gamma)


def one_step(T, g, alpha, x, b1, lam, **rest):
    assert T >= 2 and alpha > 0 and 0 < lam < 1
    m, vhat, _ = moments(T, g, b1=b1, lam=lam, **rest)
    (old, new), now, before = np.sqrt(vhat[-2:]), alpha / sqrt(T), alpha / sqrt(T - 1)
    mhat, b = m[-1] / (1 - b1**T), b1 * lam ** (T - 1)
    terms = [
        (x**2 - (x - now * mhat / new) ** 2) * new / (2 * now * (1 - b1)),
        b * x**2 * old / (2 * before * (1 - b)),
        b1 * before * m[-2] ** 2 / (2 * (1 - b1) * old),
        now * mhat**2 / (2 * (1 - b1) * new),
    ]
    return g[-1] * x - sum(terms)


def telescope(x, D, **values):
    assert max(map(abs, x)) <= D
    w = np.sqrt(np.arange(1, len(x) + 1) * moments(**values)[1])
    return np.square(x) @ np.diff(w, prepend=0) - D**2 * w[-1]


def vhat_by_g(**values):
    return sqrt(moments(**values)[1][-1]) - values["G"] * sqrt(1 - values["b2"])


def smoothness(d, h, L):
    """For F(x) = h |x|^2 / 2, between d and 0."""
    assert 0 < h <= L
    return 2 * L * hypot(*(h * x for x in d)) ** 2 - h * hypot(*d) ** 2 / 2


def three_vectors(a, b, c, lam):
    assert lam > 0
    whole, first, others = (hypot(*v) ** 2 for v in (np.sum([a, b, c], axis=0), a, [*b, *c]))
    return -whole + (1 - 2 / lam) * first - (2 * lam - 1) * others


def small_alpha(t, alpha):
    assert 5 * (t - 1) * alpha <= 1
    return alpha - t / (10 * sum(range(int(t) + 1)))


# With g[t] = 1/sqrt(t) and H = 1 + 1/2 + ... + 1/T, both lemmas say H <= 2 sqrt(H). H > 4 from 31.
SLOW = {"T": 31, "g": [t**-0.5 for t in range(1, 32)], "G": 1}
H = sum(1 / t for t in range(1, 32))
ONE = {"T": 1, "b1": 0, "b2": 0.5}
TWO = {"T": 2, "G": 1, "b2": 0.5}
STEP = TWO | {"g": [-1, 0], "b1": 0.5, "lam": 0.5, "alpha": 1, "x": 1}
ERRORS = {
    "adam-10.3-base-case": (base_case, {"g": 0.4, "G": 0.4}, 2 / 25),
    "adam-10.3-induction": (induction, {"T": 4, "G": 1, "N": 1, "g": 0.28}, 3 / 50),
    "adam-10.3": (lemma_10_3, {"T": 1, "g": [0.4], "G": 0.4}, 2 / 25),
    "adam-10.3-large-G": (lemma_10_3, SLOW, H - 2 * sqrt(H)),
    "adam-10.4-series-as-used": (series_as_used, {"T": 5, "gamma": 0.5}, 27 / 32),
    "adam-10.4-end": (last_line, ONE | {"g": [0.3], "G": 0.3}, sqrt(1 / 8) - 0.3),
    "adam-10.4": (lemma_10_4, SLOW | {"b1": 0, "b2": 1e-12}, sqrt(H) / 2 - 1),
    "adam-10.5-one-step": (one_step, STEP, 1 / 24),
    "adam-10.5-telescope": (
        telescope,
        TWO | {"g": [1, 0], "b1": 0, "x": [1, 0], "D": 1},
        1 - sqrt(2 / 3),
    ),
    "adam-10.5-vhat-by-G": (vhat_by_g, ONE | {"g": [1], "G": 1}, 1 - sqrt(1 / 2)),
    "smoothness": (smoothness, {"d": [1], "h": 1, "L": 1}, 3 / 2),
    "three-vectors": (three_vectors, {"a": [0], "b": [1], "c": [-1], "lam": 0.4}, 2 / 5),
    "small-alpha": (small_alpha, {"t": 2, "alpha": 0.2}, 2 / 15),
}


def lemmas(name):
    return lemmas_of(getattr(SAID[name], "says", SAID[name]))


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_is_real_and_the_search_finds_it(name):
    excess, values, expected = ERRORS[name]
    assert excess(**values) == pytest.approx(expected) and expected > 0
    found = first_inquiry(*lemmas(name)).searched.witness
    numbers = {key.replace("lambda", "lam"): number(text) for key, text in found.items()}
    assert excess(**numbers) > 0


def number(text):
    return list(map(number, text)) if isinstance(text, list) else float(Fraction(text))


@pytest.mark.parametrize(
    "name", ["adam-10.3-root", "adam-10.4-bias", "adam-10.4-square", "descent", "weights"]
)
def test_a_true_step_is_proved(name):
    assert all(lemma.is_proved for lemma in lemmas(name))


def test_adams_theorem_rests_on_its_lemmas(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES / "adam", tmp_path / "studies/adam")
    monkeypatch.chdir(tmp_path)
    assert {"adam-10.4", "adam-10.5-telescope"} <= set(find_claim("adam-regret").rests_on)
    assert "adam-10.4-end" in find_claim("adam-10.4").rests_on
    assert list(find_claim("adam-10.4-end").rests_on) == ["adam-10.3"]
