"""Fill the page's templates from stored results."""

import base64
import hashlib
import platform
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tailaudit.audit.result import ClaimResult, claim_path, named_apart
from tailaudit.base.prose import literal, plain
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_json
from tailaudit.checks.certified.record import table_path
from tailaudit.checks.tightness.results import tables_among
from tailaudit.report import errata, findings, text, vocabulary
from tailaudit.report.blocks import Span
from tailaudit.report.claim_figures import has_deep_tails
from tailaudit.report.constants import certificate_table, tightness_table
from tailaudit.report.graph import graph
from tailaudit.report.overview import describe_data
from tailaudit.report.page.html import Html, scrolling
from tailaudit.report.page.setting import Setting
from tailaudit.report.standing import briefs_of
from tailaudit.tails.limits import ALPHA

_LIBRARIES = ("tailaudit", "snakemake", "numpy", "scipy", "numba", "python-flint", "matplotlib")
_GRAPH = "dependencies"  # The page draws this figure itself, with links.
_BOX = 172, 84
_LONGEST_TITLE = 140
# Not the point of "et al.", "Thm. 4", "e.g. the" or an initial.
_SENTENCE_END = re.compile(r"(?<!\bal)(?<!\.[a-z])(?<! [A-Z])\.\s+(?=[A-Z$])|\.?(?:\n\n|$)")
_KINDS = {
    "theorem": "Theorems",
    "statement": "Other statements",
    "lemma": "Lemmas and proof steps",
    "certificate": "The audit's own results",
}
# A page with no more claims than this shows them all open, and needs no filter.
_FEW = 6


@dataclass(frozen=True)
class Picture:
    name: str
    path: Path
    caption: str
    claims: Sequence[str]

    @property
    def url(self) -> str:
        return "data:image/png;base64," + base64.b64encode(self.path.read_bytes()).decode()


def render(
    stored: Sequence[ClaimResult],
    pictures: Sequence[Picture],
    files: Sequence[Path],
    settings: Settings,
    code: Mapping[str, str] | None = None,
) -> str:
    """`code` has the text of each file of the one study or paper that the page is for, if any."""
    every = named_apart([result.marked() for result in stored])
    results, topics = {result.claim: result for result in every}, _topics(every)
    tightness = tables_among(files, settings)
    briefs = briefs_of(every, tightness)
    pictures = [picture for picture in pictures if _applies(picture, results)]
    homes = _homes(pictures, results)
    summaries = [read_json(f, "certificate-summary") for f in files if _is_summary(f, settings)]
    script = Path(__file__).with_name("report.js").read_text("utf-8")
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = Html({result.claim: result.label for result in every}, len(results) <= _FEW)
    templates.filters |= {"blocks": html.blocks, "line": html.line, "prose": Html().line}
    templates.filters |= {"plain": plain, "scrolling": scrolling}
    templates.globals |= {
        "results": results,
        "briefs": {brief.claim: brief for brief in briefs},
        "tightness": {table.claim: table for table in tightness},
        "pictures": sorted(pictures, key=lambda picture: picture.name not in results),
        "homes": homes,
        "shared": {t: Setting.of(own) for t, own in topics.items() if code or len(own) > 1},
        "few": len(results) <= _FEW,
        "text": text,
        "findings": findings,
        "errata": errata,
        "vocabulary": vocabulary,
        "verdict": partial(Span, "verdict"),
        "tightness_table": tightness_table,
        "certificate_table": certificate_table,
        "commands": partial(_commands, settings),
        "redraw": lambda picture: _run(settings, "-f", picture.path.as_posix()),
        "words_in": _words_in,
    }
    data = settings.results / "data.json"
    return templates.get_template("report.html").render(
        settings=settings,
        title=_title(every, settings, is_own=bool(code)),
        code=code or {},
        run_all=_run(settings, "studies"),
        topics=topics,
        kinds=_KINDS,
        graph=[group for group in graph(every, _BOX) if group.arrows],
        box_size=_BOX,
        further=[picture for picture in pictures if picture.name not in homes],
        papers=errata.by_paper([result for result in every if result.cited]),
        data=describe_data(read_json(data, "data")) if data in files else "",
        certificates=[row for table in summaries for row in table["certificates"]],
        caveats=[caveat for table in summaries for caveat in table["caveats"] if caveat],
        files=files,
        alpha=ALPHA,
        sum_of_levels=sum(result.sum_of_levels for result in stored),
        config=_config(settings, changed_only=False),
        versions=_versions(),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _title(results: Sequence[ClaimResult], settings: Settings, *, is_own: bool) -> str:
    """A study that names no paper is called by the first sentence of its description."""
    if settings.data:
        return literal(f"The PCA bounds on {Path(settings.data).name}")
    if not is_own or not (paper := results[0].paper):
        return "Do the bounds hold?"
    if paper.authors:
        return literal(f"An audit of “{paper.title}”")
    description = Setting.of(results).notes[-1:] * (paper.title == results[0].group)
    first = [" ".join(_SENTENCE_END.split(note)[0].split()) for note in description]
    return next((t for t in first if 0 < len(t) <= _LONGEST_TITLE), literal(paper.title))


def _applies(picture: Picture, results: Mapping[str, ClaimResult]) -> bool:
    """A figure is planned before its claim is judged, so it may have nothing to show."""
    name, _, kind = picture.name.rpartition(".")
    if kind == "deep" and name in results:
        return has_deep_tails(results[name])
    return kind != _GRAPH


def _words_in(page: str) -> str:
    """What a reader sees of this markup."""
    return Markup(re.sub("</?code>", "`", page).replace("<", " <")).striptags()


def _topics(results: Sequence[ClaimResult]) -> dict[str, list[ClaimResult]]:
    topics: dict[str, list[ClaimResult]] = {}
    for result in results:
        topics.setdefault(result.topic or result.group, []).append(result)
    return topics


def _homes(pictures: Sequence[Picture], results: dict[str, ClaimResult]) -> dict[str, str]:
    """A figure is embedded once: at its first claim, unless its claims span several topics."""
    homes = {}
    for picture in pictures:
        shown = [results[claim] for claim in picture.claims if claim in results]
        if len(_topics(shown)) == 1:
            homes[picture.name] = shown[0].claim
    return homes


def _config(settings: Settings, *, changed_only: bool) -> dict[str, str]:
    values = settings.model_dump(exclude_defaults=changed_only, exclude_none=True)
    return {
        key: ",".join(value) if isinstance(value, tuple) else str(value)
        for key, value in values.items()
        if value != () and (settings.data or not key.startswith("data"))
    }


def _commands(settings: Settings, result: ClaimResult) -> list[tuple[str, Span]]:
    """Those that make a result from the code, replay it, and export it."""
    path = claim_path(settings, result.claim).as_posix()
    commands = {
        "To make it": _run(settings, path),
        "To replay it": shlex.join(["tailaudit", "verify", path]),
        "To export it": shlex.join(["tailaudit", "export", path, "--to", result.claim]),
    }
    return [(purpose, Span("code", command)) for purpose, command in commands.items()]


def _run(settings: Settings, *arguments: str) -> str:
    changed = [f"{key}={value}" for key, value in _config(settings, changed_only=True).items()]
    return shlex.join(["tailaudit", "run", *arguments, *(["--config", *changed] * bool(changed))])


def _is_summary(file: Path, settings: Settings) -> bool:
    return file.parent == table_path(settings, "").parent and file.name.endswith("summary.json")


def _versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):  # A job's conda environment has no Snakemake.
            found[library] = version(library)
    return found
