"""The simple repair that is reported for refuted lemmas whose claim gives none."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Derivation, Evidence
from tailaudit.audit.verdict import decide
from tailaudit.base.errors import InputError
from tailaudit.base.prose import literal
from tailaudit.base.settings import Settings
from tailaudit.checks.lemmas.check import Decided
from tailaudit.checks.lemmas.wording import sentence
from tailaudit.lemmas.lemma import Lemma, first_inquiry, inquiry
from tailaudit.proofs.facts import Fact

_MOST_TRIED = 6
# A step records the repair's text, so that it can be proved again with no search.
_READS = "the repair reads "


@dataclass(frozen=True)
class Suggested(Check):
    """It gives no evidence unless a lemma is refuted, and each that is has a repair that stands."""

    lemmas: Sequence[Lemma]
    assumes: Sequence[Fact] = ()
    hypotheses: str = ""
    name: str = "suggested repair"

    def run(self, context: Context) -> list[Evidence]:
        whole, found = [mended for mended, _ in self._mended()], []
        for part in whole:
            reads = {f"{_READS}`{'; '.join([part.statement, *part.given])}`": True}
            for item in Decided(self.name, part, whole, self.assumes).evidence():
                if isinstance(item, Derivation):
                    item = item.model_copy(update={"steps": reads | item.steps})
                found.append(item)
        return found

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        first = next(iter(stored.steps), "") if isinstance(stored, Derivation) else ""
        if not (
            isinstance(stored, Derivation) and (text := re.fullmatch(_READS + "`(.*)`", first))
        ):
            return None
        statement, *given = text[1].split(";")
        is_proved = Lemma(statement, given).is_proved
        for lemma in self.lemmas:
            with suppress(InputError):  # The steps of another part may not fit these lines.
                is_proved = is_proved or Lemma(statement, given, uses=lemma.uses).is_proved
        return stored.model_copy(update={"steps": {first: is_proved}})

    def worded(self, evidence: Sequence[Evidence]) -> tuple[str, str]:
        if not (mended := self._mended()):
            return "", ""
        statement, latex = sentence([lemma for lemma, _ in mended], self.hypotheses)
        changes = "; ".join(literal(change.rstrip(".")) for _, change in mended if change)
        return f"{statement} (Suggested: {changes}.)", latex

    def _mended(self) -> list[tuple[Lemma, str]]:
        """Each lemma as it stands, with what was changed; or nothing."""
        if all(inquiry(lemma).searched.witness is None for lemma in self.lemmas):
            return []
        found = [(part, "") if _stands(part) else suggestion(part) for part in self.lemmas]
        return [each for each in found if each] * all(found)


@cache
def suggestion(lemma: Lemma) -> tuple[Lemma, str] | None:
    """The first that is confirmed, or else the first that is supported, and what it changes."""
    from tailaudit.lemmas.repair import suggestions

    if (witness := inquiry(lemma).searched.witness) is None:
        return None
    tried = []
    for statement, given, change in islice(
        suggestions(lemma.statement, lemma.given, witness), _MOST_TRIED
    ):
        with suppress(InputError):  # It has passed the limits on a lemma's size.
            mended = replace(lemma, statement=statement, given=given)
            if first_inquiry(mended).is_proved and _stands(mended):
                return mended, change
            tried.append((mended, change))
    return next((each for each in tried if _stands(each[0])), None)


def _stands(lemma: Lemma) -> bool:
    return decide([*Decided("", lemma, [lemma]).evidence()]) in ("confirmed", "supported")
