"""What the claims about one algorithm share, so that a page says it once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tailaudit.audit.result import ClaimResult
from tailaudit.report.blocks import Block, Paragraph
from tailaudit.report.text import paragraphs, terms


@dataclass(frozen=True)
class Setting:
    """`notes` and `background` are those of all its claims, and `symbols` those of any."""

    notes: list[str]
    background: dict[str, str]
    symbols: dict[str, str]

    @classmethod
    def of(cls, members: Sequence[ClaimResult]) -> "Setting":
        """A symbol that has two meanings stays with each claim."""
        # The audit's own results lack the paper's background, which must not hide it.
        stated = [result for result in members if result.kind != "certificate"] or members
        symbols = [pair for result in members for pair in result.symbols.items()]
        return cls(
            [note for note in stated[0].notes if all(note in other.notes for other in stated)],
            {
                heading: text
                for heading, text in stated[0].background.items()
                if all(other.background.get(heading) == text for other in stated)
            },
            {n: text for n, text in symbols if all(t == text for m, t in symbols if m == n)},
        )

    def taken_from(self, result: ClaimResult) -> ClaimResult:
        """The result without what is said here."""
        background = result.background.items() - self.background.items()
        own = {
            "notes": [note for note in result.notes if note not in self.notes],
            "background": {h: t for h, t in result.background.items() if (h, t) in background},
            "symbols": {n: text for n, text in result.symbols.items() if n not in self.symbols},
        }
        return result.model_copy(update=own)

    def blocks(self) -> Iterator[Block]:
        yield from map(Paragraph, paragraphs(self.notes))
        yield from terms(self.background | self.symbols)

    def __bool__(self) -> bool:
        return bool(self.notes or self.background or self.symbols)
