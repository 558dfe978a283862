"""tailaudit claims"""

from itertools import groupby
from typing import Any

from tailaudit.base.prose import plain
from tailaudit.base.settings import Settings
from tailaudit.cli.options import AsJson, emit


def claims(as_json: AsJson = False) -> None:
    """List the claims: ids, one-line statements and Snakemake targets."""
    from tailaudit.audit.result import claim_path
    from tailaudit.pipeline.catalogue import all_claims

    rows: list[dict[str, Any]] = [
        {
            "id": claim.id,
            "group": claim.group,
            "kind": claim.kind,
            "paper": claim.paper and claim.paper.title,
            "place": claim.place,
            "statement": plain(claim.title),
            "formula": _formula(claim.says),
            "target": claim_path(Settings(), claim.id).as_posix(),
        }
        for claim in all_claims()
    ]
    width = max(len(row["id"]) for row in rows)
    lines = []
    for (paper, group), own in groupby(rows, lambda row: (row["paper"], row["group"])):
        lines += ["", group if group == paper else f"{group} ({paper})"]
        lines += [f"  {row['id']:{width}}  {row['statement']}" for row in own]
    lines += ["", f"Each is a target, such as: tailaudit run {rows[0]['target']}"]
    emit(as_json, rows, "\n".join(lines[1:]))


def _formula(said: Any) -> str | None:
    """As it is typed in the source. A `Reading` has none, and nor has a function."""
    from tailaudit.audit.claim import lemmas_of

    if lemmas := lemmas_of(said):
        return "; ".join(lemma.statement for lemma in lemmas)
    return None if said is None or callable(said.formula) else str(said.formula)
