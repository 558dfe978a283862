"""Mathematics that is marked in prose, and text that only looks as if it were."""

from pathlib import Path

import pytest

from tailaudit import Claim, Reading, Settings
from tailaudit.audit.judge import judge
from tailaudit.audit.result import ClaimResult
from tailaudit.base.prose import displayed, literal, pieces, plain
from tailaudit.base.typeset import symbol, typeset
from tailaudit.checks import Context, Exact

TEXT = [
    "it costs $5 and then $6",
    "$HOME/$USER",
    "a lone $",
    "$ x $",
    "$$x$",
    "kill $$ and $$",
    r"$\input{secret}$",
    r"$\href{x}{y}$",
    "$x^^5c$",
    "$x}{$",
    "$50%$",
]


@pytest.mark.parametrize("text", TEXT)
def test_text_with_dollar_signs_stays_text(text):
    assert list(pieces(text)) == [(text, False)]


def test_any_text_can_be_quoted():
    for text in [*TEXT, "$x$", r"\$x\$"]:
        assert list(pieces(literal(text))) == [(text, False)]


@pytest.mark.parametrize(
    ("shorthand", "latex"),
    [
        ("X_{t-1} <= Lambda_t^2", r"X_{t-1} \le \Lambda_{t}^{2}"),
        ("2^-i a_(i-1)", "2^{-i} a_{i-1}"),
        ("e^{H(t)} M_{t'}", "e^{H(t)} M_{t'}"),
        ("|Z - K_hat|_F", r"|Z - \hat{K}|_{F}"),
        ("sqrt(log(1/delta) / gap)", r"\sqrt{\log(1/\delta) / \operatorname{gap}}"),
        ("max{L*^2, w*} |Z|_*", r"\max\{L_{*}^{2}, w^{*}\} |Z|_{*}"),
        ("ceil(2 log2 T) t^1.5", r"\lceil 2 \log_{2} T \rceil t^{1.5}"),
        ("<a - b, c> < 100 2^i L_*^2", r"\langle a - b, c \rangle < 100 \cdot 2^{i} L_{*}^{2}"),
        ("500*G^2*log(1/delta)/(L_star^2*t0)", r"500 G^{2} \log(1/\delta)/(L_{*}^{2} {t_{0}})"),
        ("a/b*c + 2^beta1", r"a/b \cdot c + 2^{\beta_{1}}"),
        ("t**2*3*-.5 == 1E3* x", r"t^{2} \cdot 3 \cdot -.5 = 10^{3} x"),
        ("regret_T*log10(t)", r"\operatorname{regret}_{T} \log_{10}(t)"),
        ("2.5e-6 < 1,000", r"2.5 \cdot 10^{-6} < 1{,}000"),
        ("sqrt(Pr[x in (0, 1)])", r"\sqrt{\Pr[x \in (0, 1)]}"),
        (r"\frac{\delta}{2} \text{ in all}", r"\frac{\delta}{2} \text{ in all}"),
        (r"\frac12 \hat xy \left(x\right.", r"\frac{1}{2} \hat{x} y \left(x\right."),
    ],
)
def test_shorthand_is_written_out(shorthand, latex):
    assert typeset(shorthand).replace(" ", "") == latex.replace(" ", "")


@pytest.mark.parametrize(
    ("shorthand", "latex"),
    [
        ("X <= 4 G^2 / (l^2 t) + 1/t", r"X \le \frac{4 G^{2}}{l^{2} t} + \frac{1}{t}"),
        ("Pr[X > log(1/delta)]", r"\Pr\left[X > \log\left(\frac{1}{\delta}\right)\right]"),
        ("sum_s (s - 1) / s^(1/2)", r"\sum_{s} \frac{s - 1}{s^{1/2}}"),
        ("(a)(b) / (c)^2", r"\frac{(a)(b)}{(c)^{2}}"),
        # Stacking any of these would be a guess.
        ("a / b c", "a / b c"),
        ("a / log(b)", r"a / \log(b)"),
        ("|a + b| / c", "|a + b| / c"),
        ("max_t x / y", r"\max_{t} x / y"),
    ],
)
def test_a_display_stacks_only_fractions_whose_extent_is_plain(shorthand, latex):
    statement = f"If $x > 0$, then $${shorthand}$$."
    assert displayed(statement).replace(" ", "") == latex.replace(" ", "")
    assert plain(statement) == f"If x > 0, then {shorthand}."


@pytest.mark.parametrize("typed", ["2^log(t)", "2^t^2", "2*δ²"])
def test_a_typed_formula_that_could_be_misread_is_shown_as_typed(typed):
    assert typeset(typed) is None and plain(f"${typed}$") == typed


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("for $delta <= 0.1$, $K_hat$'s rank", "for delta <= 0.1, K_hat's rank"),
        (r"$\frac{2\log(1/\delta)}{t} \le \sqrt{\hat K}$", "(2 log(1/delta))/t <= sqrt(K_hat)"),
        (r"$\langle a, b \rangle$ costs \$5", "<a, b> costs $5"),
    ],
)
def test_plain_text_has_no_marks(marked, text):
    assert plain(marked) == text


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("K_hat", r"\hat{K}"),
        ("theta_bar", r"\bar{\theta}"),
        ("Z_next", r"{Z_{\mathrm{next}}}"),
        ("D_T", "{D_{T}}"),
        ("L_star", "{L_{*}}"),
        ("step_size", r"\mathrm{step\_size}"),
    ],
)
def test_a_letter_takes_its_suffix_as_an_accent_or_a_subscript(name, latex):
    assert symbol(name) == latex


def test_a_result_is_stored_plain_and_keeps_its_marks(tmp_path):
    check = Exact("sum", "adding up", lambda: {"$1 + 1 = 2$": True})
    claim = Claim("c", "g", "p", "$X_t <= 1$ for $5", Reading("$$X_t$$ is small.", [check]))
    judge(claim, Context(Settings(), {})).write(tmp_path / "c.json")
    stored = ClaimResult.read(tmp_path / "c.json")
    assert stored.title == "X_t <= 1 for $5"
    assert list(stored.printed.evidence[0].steps) == ["1 + 1 = 2"]
    assert (stored.printed.statement, stored.printed.latex) == ("X_t is small.", "X_{t}")
    assert stored.marked().title == claim.title
    assert list(stored.marked().printed.evidence[0].steps) == ["$1 + 1 = 2$"]


def test_a_released_result_has_no_mathematics():
    old = ClaimResult.read(Path(__file__).parents[1] / "formats/version-1/table-1.json")
    title = old.model_copy(update={"title": "from $a$ to $b$"}).marked().title
    assert list(pieces(title)) == [("from $a$ to $b$", False)]
