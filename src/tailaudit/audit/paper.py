"""A paper: how to cite it, and the order in which to report on it."""

from pydantic import Field

from tailaudit.audit.evidence import Record


class Paper(Record):
    """A paper's citation. The `PAPER` of a folder's `__init__.py`. `version` says which text was
    read.

    `groups` orders its claims in reports and `folders` its algorithms; by default both are
    alphabetical. `default_groups` maps a folder to the group of its claims that name none.
    `topics` maps a folder to the heading under which the report page files its claims; by default
    that is their group. `symbols` maps a folder to the meaning of each symbol that its claims
    share. `caveat` is a sentence that readers should see beside the findings. A paper without
    `authors` is your own work, and gets errata only on request.
    """

    title: str
    authors: str = ""
    version: str = ""
    doi: str = ""
    caveat: str = ""
    groups: tuple[str, ...] = Field(default=(), exclude=True)
    folders: tuple[str, ...] = Field(default=(), exclude=True)
    default_groups: dict[str, str] = Field(default={}, exclude=True)
    topics: dict[str, str] = Field(default={}, exclude=True)
    symbols: dict[str, dict[str, str]] = Field(default={}, exclude=True)

    def __hash__(self) -> int:
        return hash((self.title, self.authors, self.version))
