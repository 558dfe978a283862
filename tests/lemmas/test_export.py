"""A lemma as LaTeX, and its witness as a script that needs nothing of tailaudit."""

import re
import shutil
import subprocess
import sys

import pytest

from tailaudit import InputError, Lemma
from tailaudit.base.prose import pieces, plain
from tailaudit.base.typeset import typeset
from tailaudit.checks.lemmas.wording import marked, sentence
from tailaudit.export.lemma_script import lemma_script
from tailaudit.export.trial_run import reproduces
from tailaudit.lemmas.exact import replay

COIN = {"X": ["0", "4"], "Pr": ["3/4", "1/4"]}
MOMENTUM = "T integer; g sequence; abs(g[t]) <= 1; m[0] = 0; m[t] = b*m[t-1] + g[t]"
SHEAR, DIAGONAL = [["1", "2"], ["0", "1"]], [["2", "0"], ["0", "3"]]
# A statement, its conditions, a witness, a change after which it is none, and the libraries used.
CASES = [
    ("x <= 1e400", "", {"x": "1e9000"}, {"x": "1e400"}, ""),
    ("x^2 >= x", "0 < x <= 1/3", {"x": "1/3"}, {"x": "1/2"}, ""),
    ("(1 + 1)/3 < 2^-1*x", "", {"x": "4/3"}, {"x": "1.33333333333333333334"}, ""),
    (
        "lambda*sum <= Q + i",
        "Q integer",
        dict.fromkeys(["lambda", "sum", "Q", "i"], "3"),
        {"Q": "2.5"},
        "",
    ),
    ("m[T] <= 1", MOMENTUM, {"T": "2", "b": "1", "g": ["1", "1"]}, {"g": ["1", "2"]}, ""),
    ("prod(1 + 1/t, t, 1, n) <= 3", "n integer", {"n": "3"}, {"n": "2"}, ""),
    ("Pr(X >= 1) < E(X)/4", "X random; X >= 0", COIN, {"Pr": ["1", "1/4"]}, ""),
    ("X <= E(X)", "X random; X >= 0", COIN, {"X": ["-1", "4"]}, ""),
    ("exp(x) <= 1 + x", "x <= 1e-9", {"x": "1e-9"}, {"x": "1"}, "mpmath"),
    ("floor(log2(x)) < pi - 1", "x/3 <= 8/3", {"x": "8"}, {"x": "7"}, "mpmath"),
    (
        "dot(x, A*x) <= 3",
        "x vector; A matrix",
        {"x": ["1", "1"], "A": SHEAR},
        {"x": ["1", "0"]},
        "numpy",
    ),
    (
        "sum(x[t], t, 1, 2) == 0",
        "x sequence of vectors",
        {"x": [["1"], ["1"]]},
        {"x": [["1"], ["-1"]]},
        "numpy",
    ),
    ("A <= det(inv(A))*I", "A psd; norm(A) <= 3", {"A": DIAGONAL}, {"A": SHEAR}, "mpmath numpy"),
]


@pytest.mark.parametrize(("statement", "given", "witness", "change", "libraries"), CASES)
def test_a_script_agrees_with_the_replay(statement, given, witness, change, libraries):
    problem = Lemma(statement, given).problem
    assert replay(problem, witness).refutes
    script = lemma_script("A lemma.", problem, witness, 60)
    assert sorted(re.findall(r"(?:import|from) (mpmath|numpy)", script)) == libraries.split()
    assert reproduces(script, ["mpmath"])
    with pytest.raises(InputError, match="did not show the failure"):
        reproduces(lemma_script("A lemma.", problem, witness | change, 60), ["mpmath"])


@pytest.mark.parametrize(
    ("line", "latex"),
    [
        ("sum(g[t-1]^2, t, 1, T) <= 1", r"\sum_{t=1}^{T}g_{t-1}^{2}\le1"),
        (
            "dot(x, y) < norm(x)^2 <= beta2",
            r"\left\langlex,y\right\rangle<\left\|x\right\|^{2}\le{\beta_{2}}",
        ),
        ("Pr(X > 1) <= E(X)", r"\Pr[X>1]\le\mathbb{E}[X]"),
        ("inv(A + B) == outer(x, y)", r"(A+B)^{-1}=x\,y^{\top}"),
        ("prod(a[k], k, 1, n)*b != factorial(n - 1)", r"(\prod_{k=1}^{n}a_{k})\,b\ne(n-1)!"),
        ("a, b >= 1.00000000000000000001", r"a,b\ge1.00000000000000000001"),
        ("x <= 1e400", r"x\le10^{400}"),
    ],
)
def test_a_line_is_typeset_and_a_terminal_shows_it_as_typed(line, latex):
    (mathematics,) = [piece for piece, is_mathematics in pieces(marked(line)) if is_mathematics]
    assert typeset(mathematics).replace(" ", "") == latex
    assert plain(marked(line)) == line


def test_a_sentence_names_every_line_that_is_given():
    lemma = Lemma("m[T] <= 1", MOMENTUM)
    assert plain(sentence([lemma])[0]) == (
        "Given T integer; g sequence; abs(g[t]) <= 1 for all t >= 1; m[0] = 0; "
        "m[t] = b*m[t-1] + g[t] for all t: m[T] <= 1."
    )


def test_the_command_exports_a_note_and_a_script(tailaudit, tmp_path):
    statement = "sum(abs(g[t])/sqrt(t), t, 1, T) <= 2*G_inf*sqrt(sum(g[t]^2, t, 1, T))"
    given = "T integer; T >= 1; g sequence; abs(g[t]) <= G_inf"
    outcome = tailaudit("lemma", statement, "--given", given, "--export", tmp_path)
    assert outcome.status == 1, outcome.err
    run = subprocess.run([sys.executable, "-I", tmp_path / "lemma.py"], capture_output=True)
    assert run.returncode == 1 and b"holds: abs(g[t]) <= G_inf" in run.stdout
    assert r"\sum_{t=1}^{T}" in (tmp_path / "lemma.tex").read_text().replace(" ", "")
    if shutil.which("pdflatex"):
        latex = ["pdflatex", "-halt-on-error", "lemma.tex"]
        subprocess.run(latex, cwd=tmp_path, check=True, capture_output=True)
    again = tailaudit("lemma", "x^2 >= 0", "--export", tmp_path)
    assert again.status == 2 and "--overwrite" in again.err
