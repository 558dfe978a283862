"""The papers' plan and our parsed source, each stored under a hash of what it was made from.

Planning imports every claim and builds every instance, which an idle run need not.
"""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tailaudit.base.digest import file_digest
from tailaudit.base.errors import InputError
from tailaudit.base.imports import ParsedCode, parsed
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_json, write_json
from tailaudit.pipeline.files import PACKAGE, notebooks, page_templates
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.locks import FOLDER


def planned_files() -> list[Path]:
    """Our own files that the plan is made from."""
    return [*sorted(PACKAGE.rglob("*.py")), *page_templates(), *notebooks()]


def plan_path(settings: Settings) -> Path:
    about = f"{settings.model_dump_json()}{settings.results}{file_digest(settings.data)}"
    digest = hashlib.sha256(about.encode())
    for path in planned_files():
        name = path.relative_to(PACKAGE if path.is_relative_to(PACKAGE) else path.parent)
        digest.update(name.as_posix().encode() + path.read_bytes())
    return FOLDER / f"{digest.hexdigest()[:16]}.json"


def stored_plan(path: Path) -> Plan | None:
    with suppress(InputError):  # Missing or damaged.
        return Plan.model_validate(read_json(path, "plan"))
    return None


def fresh_plan(settings: Settings) -> Plan:
    from threadpoolctl import threadpool_limits

    from tailaudit.pipeline.plan import make_plan

    with threadpool_limits(1):
        return make_plan(settings)


def recall_sources() -> None:
    """Spare this process the parsing of those of our files that a run here has parsed."""
    with suppress(InputError):  # Missing or damaged.
        for key, (stamp, source) in read_json(_sources_path(), "sources").items():
            offers = tuple(map(tuple, source["offers"]))
            parsed[key] = stamp, ParsedCode(source["digest"], tuple(source["imports"]), offers)


@contextmanager
def keeping_sources() -> Iterator[None]:
    """Recall them for the block, and store those that it adds."""
    recall_sources()
    before = dict(parsed)
    yield
    if parsed != before:
        content = {key: (stamp, vars(source)) for key, (stamp, source) in parsed.items()}
        write_json(_sources_path(), "sources", content)


def _sources_path() -> Path:
    """Another parser, be it Python's or ours, may read the same file differently."""
    parser = sys.version.encode() + (PACKAGE / "base" / "imports.py").read_bytes()
    return FOLDER / "sources" / f"{hashlib.sha256(parser).hexdigest()[:16]}.json"
