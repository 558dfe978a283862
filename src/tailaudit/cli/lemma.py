"""tailaudit lemma"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from tailaudit.cli.options import EXIT_STATUS, AsJson, Overwrite, emit

if TYPE_CHECKING:
    from tailaudit.audit.result import ClaimResult
    from tailaudit.lemmas.lemma import Lemma


def lemma(
    statement: Annotated[str, Argument(help='Such as "2*a*b <= a^2 + b^2".')],
    given: Annotated[
        list[str] | None,
        Option(metavar="LINES", help='Such as "T integer; T >= 1; g sequence". Repeatable.'),
    ] = None,
    using: Annotated[
        list[str] | None,
        Option(metavar="STEP", help="A statement to prove first, and then to use. Repeatable."),
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write it as LaTeX, and a witness as a script.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Refute or prove an inequality or an identity, for all values that meet what is given.

    Exits with 0 if confirmed or supported, 1 if refuted, and 3 if vacuous or inconclusive.
    """
    from tailaudit.audit.claim import Claim, Context
    from tailaudit.audit.judge import judge
    from tailaudit.base.settings import Settings
    from tailaudit.checks.lemmas.claims import with_lemmas
    from tailaudit.lemmas.lemma import Lemma
    from tailaudit.report.brief import lemma_brief

    said = Lemma(statement, given or (), uses=using or ())
    claim = with_lemmas(Claim("lemma", place="Stated on the command line", name="Lemma", says=said))
    result = judge(claim, Context(Settings(), {}))
    content, lines = _content(said, result), [lemma_brief(result)]
    if export:
        from tailaudit.export.bundle import lemma_bundle

        bundle = lemma_bundle(result, claim)
        written = [str(path) for path in bundle.write(export, overwrite=overwrite)]
        content |= {"files": written, "remarks": bundle.remarks}
        lines += ["", f"Wrote {', '.join(written)}.", *bundle.remarks]
    emit(as_json, content, "\n".join(lines))
    raise Exit(EXIT_STATUS[result.printed.verdict])


def _content(said: "Lemma", result: "ClaimResult") -> dict[str, Any]:
    from tailaudit.audit.summary import summarise
    from tailaudit.checks.lemmas.wording import sides_in_words
    from tailaudit.lemmas.exact import replay

    evidence, repaired = result.printed.evidence, result.repaired
    witness = result.counterexample.parameters if result.counterexample else None
    sides = (None, None) if witness is None else sides_in_words(replay(said.problem, witness))
    return {
        "verdict": result.printed.verdict,
        "witness": witness,
        "left": sides[0],
        "right": sides[1],
        "summary": summarise(result.model_copy(update={"repaired": None}), {}),
        "steps": [step for e in evidence if e.kind == "derivation" for step in e.steps],
        "using": next((e.values for e in evidence if e.kind == "measurement"), {}),
        "repair": repaired and _repair(said) | {"verdict": repaired.verdict},
    }


def _repair(said: "Lemma") -> dict[str, Any]:
    from tailaudit.checks.lemmas.suggested import suggestion

    mended, change = suggestion(said) or (said, "")
    return {"statement": mended.statement, "given": list(mended.given), "change": change}
