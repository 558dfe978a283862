"""Whatever a user writes, in whichever field, pdflatex accepts the document."""

import random

import pytest

from tailaudit import Paper
from tailaudit.audit.claim import Claim, Context, Reading
from tailaudit.audit.judge import judge
from tailaudit.base.prose import displayed
from tailaudit.base.settings import Settings
from tailaudit.base.typeset import COMMANDS, SYMBOLS, rewritten
from tailaudit.checks.exact import Exact
from tailaudit.export.note import note
from tailaudit.report.blocks import Paragraph, Span
from tailaudit.report.latex import latex_document

# TeX stops at most of these as they are typed.
WORDS = r"""
\lambda_\min x^\log x_\dots x^\ne x_\notin x^\sqrt2 x_\, x^\quad \frac\log\max
\hat\sqrt2 \sqrt\frac12 \mathbf\frac12 \left\alpha\right) \left(x\right \big\max
\left{x\right} \big \sqrt[3 \sqrt[[]]x \text\alpha \text{\alpha} \text{{a_b}}
{\hat{x}_1}_2 \hat{\hat{x}^1}^2 \mathbf{\bar{x}_1}_2 x'_1^2 x'_1' x^' \underbrace
\substack \substack{a&b} \begin \end \ \quad ^ _a^b \operatorname*{argmin}_x
"""
AWKWARD = [
    *WORDS.split(),
    r"\bar{\hat{e_1^2}}_3",
    r"\boldsymbol{" * 15 + "x" + "}" * 15,
    r"\begin{cases} a & b & c \end{cases}",
    r"\begin{gathered} a & b \end{gathered}",
    r"\begin{aligned}[x] a \\ [b] \\* c \end{aligned}",
    r"\begin{matrix}" + "a &" * 11 + r"\end{matrix}",
    r"\begin{pmatrix} \left( a & b \right) \end{pmatrix}",
    "{" * 300 + "x" + "}" * 300,
    "x^{" * 100 + "x" + "}" * 100,
    r"\sqrt[3]{" * 15 + "x" + "}" * 15,
    r"\hat{" * 15 + "x" + "}" * 15,
    "W + " * 1500,
    "1e" + "9" * 5000,
]
WITH_ARGUMENTS = (
    r"\frac@@ \binom@@ \sqrt@ \sqrt[@]@ \hat@ \widetilde@ \bar@ \overline@ \underbrace@ \mathbb@ "
    r"\mathrm@ \mathcal@ \boldsymbol@ \operatorname@ \text@ {@} {@} @@ @@@ @^@ @_@ @_@^@ @' "
    r"\left(@\right. \left@\right@ \big@ \substack{@\\@} \begin{cases}@&@\\@\end{cases} "
    r"\begin{aligned}@&@\\@\end{aligned} \begin{bmatrix}@\\@\end{bmatrix} sqrt(@) max{@} <@,@> "
    r"@/@ (@)/(@) abs(@) (@] @^(@) @'^@ @_@' 1e5^@ @^-@ @*@ t0@"
)
SIGNS = [*map(chr, range(32, 127)), *"\t\n\x08\x7f\xa0\xadéőẫçǆ²₁⁻½℃≤δΩ√—“中😀\u0301\u2028"]
LEAVES = [*sorted(SYMBOLS), *sorted(COMMANDS), *"xyzXT0129" * 20]


def formula(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(SIGNS if rng.random() < 0.1 else LEAVES) + " "
    first, *rest = rng.choice(WITH_ARGUMENTS.split()).split("@")
    inner = (rng.choice(["%s", "{%s}"]) % formula(rng, depth - 1) + part for part in rest)
    return first + "".join(inner)


def batch(seed, size):
    rng = random.Random(seed)
    formulas = [formula(rng, rng.randint(1, 4)).strip() for _ in range(size)]
    texts = ["".join(rng.choices([*SIGNS, *"$`\\" * 8], k=12)) for _ in range(size // 4)]
    return formulas, texts


def shown(prose, *formulas):
    return Paragraph([prose, [Span("display", latex) for latex in formulas]])


def body(typed, latex=""):
    """A claim's document, with this text in each of its fields."""
    proof = Exact(typed, typed, lambda: {typed: True})
    claim = Claim(
        "a_b+c.d",
        typed,
        typed,
        typed,
        Reading(typed, [proof], latex),
        name=typed,
        notes=[typed],
        background={typed: typed},
        symbols={typed: typed},
        paper=Paper(title=typed or "A paper", authors=typed or "Its authors", caveat=typed),
    )
    result = judge(claim, Context(Settings(), {}))
    return note(result, beneath={"used": result}, figures={}, script=typed)


def test_random_and_awkward_strings_compile(tmp_path, typeset):
    formulas, texts = batch(seed=0, size=2000)
    assert 500 < sum(rewritten(typed) is not None for typed in formulas) < 1900
    blocks = [
        *(shown(f"${typed}$", typed, displayed(f"$${typed}$$")) for typed in formulas),
        *(shown(typed, typed) for typed in texts),
        *(block for typed in AWKWARD for block in body(f"${typed}$", typed)),
        *(block for typed in ["", " ", "[x] *", *texts[:20]] for block in body(typed)),
        shown("\\" * 15_000),
    ]
    (tmp_path / "all.tex").write_text(latex_document([*blocks, shown("The end.")]), "ascii")
    assert "The end." in typeset(tmp_path / "all.tex")


@pytest.mark.parametrize(
    ("typed", "latex"),
    [
        (r"\lambda_\min", r"\lambda_{\min}"),
        (r"\sqrt\frac12", r"\sqrt{\frac{1}{2}}"),
        (r"\hat\theta^\top x", r"\hat{\theta}^{\top}{}x"),
        (r"x'_t", r"x'_{t}"),
        (r"x'_t^2", r"x'^{2}_{t}"),
        (r"\sqrt[3]x", r"\sqrt[{3}]{x}"),
        (r"\left\{x\right.", r"\left\{x\right."),
    ],
)
def test_ordinary_mathematics_is_typeset_with_braces(typed, latex):
    assert rewritten(typed).replace(" ", "") == latex


def test_what_is_not_typeset_is_shown_as_typed(tmp_path, typeset):
    typed = r"\left\alpha x_a_b"
    (tmp_path / "a.tex").write_text(latex_document([shown(f"Let ${typed}$ be.")]))
    assert f"Let {typed} be." in typeset(tmp_path / "a.tex")


def test_a_long_line_is_cut_without_changing_its_words(tmp_path, typeset):
    words = " ".join(f"w{n}" for n in range(500))
    (tmp_path / "a.tex").write_text(latex_document([shown(words)]))
    assert words in typeset(tmp_path / "a.tex")
