"""Find the papers, those that are shipped and those in studies/, and what they hold."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.pipeline.offers import OWN, SHIPPED, PaperPart, load, package_of, reporting_errors
from tailaudit.pipeline.studies.finding import study_paths

if TYPE_CHECKING:
    from tailaudit.audit.claim import Claim
    from tailaudit.checks.algorithm import Algorithm
    from tailaudit.checks.certified.record import Certified
    from tailaudit.proofs.certificate import Certificate, Event
    from tailaudit.proofs.named import NamedProcess
    from tailaudit.proofs.process import Process
    from tailaudit.simulation.dynamic import Dynamic

T = TypeVar("T")


@dataclass(frozen=True)
class Folder:
    """Where a paper is. A study is a paper in one file."""

    package: str
    path: Path

    def keys(self, called: str | None = None) -> list[str]:
        """Of its modules but those with a purpose of their own, or only of those `called` so."""
        if self.path.is_file():
            return [self.package] if called in (None, "algorithm") else []
        files = [file.relative_to(self.path) for file in self.path.rglob(f"{called or '*'}.py")]
        names = [
            file.with_suffix("").parts
            for file in files
            if not any(part.startswith(("_", ".")) for part in file.parts)
            and (called or file.stem not in ("on_data", "commands", "compiled"))
        ]
        order = load(self.package, Settings()).paper.folders if len(names) > 1 else ()
        names.sort(key=lambda parts: (_rank(parts[0], order), parts))
        return [".".join([self.package, *parts]) for parts in names]

    def parts(self, settings: Settings) -> list[PaperPart]:
        """The paper, loaded. With data, only what it has for data."""
        return [load(key, settings) for key in self.keys("on_data" if settings.data else None)]

    def offers(self, what: str, settings: Settings) -> list[tuple[Any, PaperPart]]:
        return gather(self.parts(settings), what)

    def algorithms(self) -> Iterator[tuple["Algorithm", str]]:
        for key in self.keys("algorithm"):
            if algorithm := load(key, Settings()).algorithm:
                yield algorithm, key


def gather(parts: Sequence[PaperPart], what: str) -> list[tuple[Any, PaperPart]]:
    """Their claims, analyses or figures, each with its part. Claims are in the reports' order."""
    found, papers = [], [package_of(part.key) for part in parts]
    for part in parts:
        with reporting_errors(part.key):
            found += [(item, part) for item in getattr(part, what)]
    if what == "claims":
        found.sort(key=lambda pair: (papers.index(package_of(pair[1].key)), _order(pair[0])))
    if what == "figures":
        listed = {drawing.name for drawing, _ in found if not drawing.is_default}
        found = [(d, part) for d, part in found if not (d.is_default and d.name in listed)]
    return found


def shipped_folders() -> list[Folder]:
    inits = sorted(Path(__file__).parents[1].glob("papers/*/__init__.py"))
    return [Folder(SHIPPED + init.parent.name, init.parent) for init in inits]


def own_folders() -> list[Folder]:
    """Those in studies/. Their code is run afresh when it is next needed."""
    if paths := study_paths():
        import_module("tailaudit.pipeline.studies.load").forget()
    return [Folder(OWN + path.stem, path) for path in paths]


def folders() -> Iterator[Folder]:
    """Lazily, so that finding something shipped runs none of the user's code."""
    yield from shipped_folders()
    yield from own_folders()


def all_claims(settings: Settings | None = None) -> list["Claim"]:
    """Every claim, in the order of the reports."""
    parts = [part for folder in folders() for part in folder.parts(settings or Settings())]
    found = gather(parts, "claims")
    refuse_clashes("id", ((claim.id, part.key) for claim, part in found))
    return [claim for claim, _ in found]


def find_claim(claim_id: str, settings: Settings | None = None) -> "Claim":
    offers = _searched(lambda folder: folder.offers("claims", settings or Settings()), claim_id)
    for claim, _ in offers:
        if claim.id == claim_id:
            return claim
    raise InputError(f"there is no claim '{claim_id}'; `tailaudit claims` lists them")


def find_algorithm(name: str) -> "Algorithm":
    from tailaudit.checks.algorithm import choose

    known = {}
    for algorithm, _ in _searched(Folder.algorithms, name):
        if algorithm.name == name:
            return algorithm
        known[algorithm.name] = algorithm
    return choose("dynamic", name, known)


def algorithm_called(name: str) -> "Algorithm | None":
    """The one with exactly this name, if there is one."""
    return next((each for each, _ in _searched(Folder.algorithms, name) if each.name == name), None)


def find_certified(name: str) -> "Certified | None":
    """What certifies the algorithm whose process has this name, if there is one."""
    every = (algorithm.certified for algorithm, _ in _searched(Folder.algorithms, name))
    return next((found for found in every if found and found.process.name == name), None)


def _searched(items_of: Callable[[Folder], Iterable[T]], wanted: str) -> Iterator[T]:
    """Every paper's items. A paper's mistake is raised only if the search outlasts the others."""
    mistakes: list[InputError] = []
    for folder in folders():
        try:
            yield from items_of(folder)
        except InputError as error:
            if not folder.package.startswith(OWN):
                raise
            mistakes.insert(0 if wanted.startswith(folder.path.stem) else len(mistakes), error)
    if mistakes:
        raise mistakes[0]


def build_dynamic(
    algorithm: str, instance: str, horizon: int, delta: float, schedule: str | None = None
) -> "Dynamic":
    return find_algorithm(algorithm).instance(instance, horizon, delta, schedule).dynamic


def shipped_process(
    dynamic: str, parameters: Mapping[str, float] | None = None, *, delta: float = 0.05
) -> "Process":
    """The process of the algorithm with this name. `delta` only sets defaults that depend on it."""
    return _process(dynamic).at(parameters, delta)


def certify_dynamic(
    dynamic: str,
    horizon: int,
    delta: float,
    event: "Event" = "last",
    parameters: Mapping[str, float] | None = None,
) -> "Certificate":
    """The checked bound for the algorithm with this name, by the best route."""
    return _process(dynamic).certify(horizon, delta, event, parameters)


def refuse_clashes(what: str, named: Iterable[tuple[str, str]]) -> None:
    """Each pair is a name and the module that gives it."""
    seen: dict[str, str] = {}
    for name, module in named:
        if name.lower() in seen:  # Some file systems ignore case.
            taken = f"the {what} '{name}' is taken by {seen[name.lower()]}"
            raise InputError(f"{place_of(module)}: {taken}; rename one of them")
        seen[name.lower()] = place_of(module)


def place_of(module: str) -> str:
    """A module as its user would look for it."""
    return module.replace(".", "/") + ".py" if module.startswith(OWN) else module


def _process(name: str) -> "NamedProcess":
    if certified := find_certified(name):
        return certified.process
    known = [a.name for folder in folders() for a, _ in folder.algorithms() if a.certified]
    raise InputError(f"unknown dynamic {name!r}; choose from {', '.join(known)}")


def _rank(name: str, order: tuple[str, ...]) -> int:
    return order.index(name) if name in order else len(order)


def _order(claim: "Claim") -> tuple[int, str, list[str], str]:
    """By group, then by the first numbered place in the paper, such as 4.1 or D.3.2."""
    number = re.search(r"\b[0-9A-Z](\.\d+)+", claim.place)
    place = [part.zfill(3) for part in number[0].split(".")] if number else []
    groups = claim.paper.groups if claim.paper else ()
    # A study's claims keep the order in which it lists them.
    rank = _rank(claim.group, groups) + (claim.kind == "certificate")
    return rank, claim.group, place, claim.id * bool(groups)
