"""Labels that a run got for how it went. Choosing runs by one would keep just the survivors."""

import re
from collections.abc import Iterable

_WORD = re.compile(
    r"(?i)(?<![a-z])(ok|success(ful)?|succeeded|fail(ed|ure)?|(un|non|not)?converged|diverged"
    r"|crashed|finished|(in)?completed?|done|killed|aborted|cancell?ed|pruned|timed?_?out)(?![a-z])"
)
_COLUMN = re.compile(
    r"(?i)(.*[^a-z])?(status|outcome|result|(exit|return).?code|reason)"
    r"|((is|has).?)?(ok|success|failed|converged|diverged|crashed|finished|done|solved|nan)"
)


def differ_in_outcome(labels: Iterable[str]) -> bool:
    """Whether words such as `ok` and `diverged` tell these labels apart."""
    return len({tuple(_WORD.findall(label)) for label in labels}) > 1


def is_outcome(column: str, cells: Iterable[str]) -> bool:
    """Whether a column's name, or the words in it, say how runs went."""
    return bool(_COLUMN.fullmatch(column)) or differ_in_outcome(cells)
