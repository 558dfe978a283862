"""What a bound is about: a dynamic, a family of them, or named experiments."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from tailaudit.audit.bound import Bound, read_step, whole_count
from tailaudit.audit.claim import Claim, Said, lemmas_of, require_said
from tailaudit.audit.family import Family, Member
from tailaudit.audit.paper import Paper
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula, expanded, read_definitions
from tailaudit.base.settings import Settings
from tailaudit.lemmas.lemma import Lemma
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.experiment import Experiment

if TYPE_CHECKING:
    from tailaudit.proofs.process import Process

Edge = Literal["sure", "least"]
_NO_EDGE: dict[Edge, float] = {"sure": np.inf, "least": -np.inf}


def _running_module() -> Mapping[str, Any]:
    """What `judge` needs of the module whose top-level code is running."""
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    names = frame.f_globals if frame else {}
    return {name: names.get(name) for name in ("__file__", "__doc__", "PAPER")}


@dataclass(frozen=True, kw_only=True)
class Study:
    """A dynamic or a `Family` of them, and claims about it by name.

    `control` is the dynamic sabotaged, or a dict of these by claim. Unless it breaks a bound, the
    test could not have failed and supports nothing. Without one, the runs must refute the bound
    with half its constant. `horizon` is a number of steps, a list of them, or a formula in delta
    and the parameters. `sure` is what the bounded quantity never exceeds, and `least` what it never
    falls below: a number or a formula in t, T and the parameters, or a dict of these by quantity.
    An undecided claim takes more than `runs` runs, for up to `budget` steps in all.

    `deltas` are tested by sampling, and `deep_deltas` by splitting. `definitions` gives names to
    formulas, for use in all the others. With `prove`, bounds are derived from the step of a
    `CompiledDynamic`, and the claims that they imply are confirmed. `process` is a recursion and
    profile, written by hand, from which bounds are certified on the condition that it holds.
    `symbols` tells a reader what each quantity and parameter means, by its name.

    Each of the `claims` is a `Bound`, a `Lemma`, a list of lemmas, or a `Claim` that says one of
    these. Lemmas alone need no dynamic and no horizon. A study that a paper's `Claim` is about
    needs no claims. In place of a dynamic and a horizon it may have `experiments(settings)`, which
    lists runs with sizes of their own, for many claims to share. Those get no deep tails.
    """

    dynamic: Dynamic | Family | None = None
    control: Dynamic | Family | Mapping[str, Dynamic | Family] | None = None
    claims: Mapping[str, Said | Claim] = field(default_factory=dict)
    horizon: int | str | Sequence[int] | None = None
    sure: float | str | Mapping[str, float | str] | None = None
    least: float | str | Mapping[str, float | str] | None = None
    runs: int = 8192
    budget: int = 300_000_000
    deltas: Sequence[float] = (0.01, 0.1)
    deep_deltas: Sequence[float] = (1e-4, 1e-8)
    definitions: Mapping[str, str] | Sequence[tuple[str, str]] = ()
    prove: bool = False
    process: "Process | None" = None
    experiments: Callable[[Settings], Sequence[Experiment]] | None = None
    symbols: Mapping[str, str] = field(default_factory=dict)
    made_in: Mapping[str, Any] = field(default_factory=_running_module, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "runs", whole_count("runs", self.runs))
        object.__setattr__(self, "budget", self.budget and whole_count("budget", self.budget))
        object.__setattr__(self, "definitions", read_definitions(self.definitions))
        self._require_claims()
        pairs = self.symbols.items() if isinstance(self.symbols, Mapping) else [(0, 0)]
        if not all(isinstance(text, str) for pair in pairs for text in pair):
            raise InputError('symbols must map names to meanings, as in {"X": "the error"}')
        dynamics = self.dynamic, self.control, self.horizon, self.process
        if self.experiments is None:
            if self.bounds or not self.lemmas or any(x is not None for x in (*dynamics, self.sure)):
                self._read_dynamics()
        elif not callable(self.experiments):
            raise InputError("experiments must be a function from the settings to a list of them")
        elif any(x is not None for x in dynamics):
            raise InputError("a Study of experiments takes no dynamic, control, horizon or process")
        if not isinstance(self.prove, bool) or (self.prove and self.experiments):
            raise InputError("prove must be True or False, and True needs a Study of a dynamic")
        self._check_deltas()
        self._check_sure()
        if self.process is not None and not hasattr(self.process, "profile"):
            raise InputError("process must be a Process(...) from tailaudit.framework")

    @property
    def horizons(self) -> list[int]:
        """In ascending order. A formula counts as 1 here, since each instance has its own."""
        if isinstance(self.horizon, str):
            return [1]
        return [self.horizon] if isinstance(self.horizon, int) else list(self.horizon or ())

    @property
    def bounds(self) -> dict[str, Bound]:
        """What the claims say as printed, by name."""
        said = {name: getattr(claim, "says", claim) for name, claim in self.claims.items()}
        return {name: bound for name, bound in said.items() if isinstance(bound, Bound)}

    @property
    def lemmas(self) -> list[Lemma]:
        """All that the claims say as printed."""
        return [part for c in self.claims.values() for part in lemmas_of(getattr(c, "says", c))]

    @property
    def quantities(self) -> list[str]:
        """Those that the claims bound."""
        return list(dict.fromkeys(bound.quantity for bound in self.bounds.values()))

    @property
    def main_quantity(self) -> str:
        """The one that a single `sure` is about."""
        observed = [quantity for quantity in self.quantities if quantity != "t"] or self.quantities
        return observed[0] if len(observed) == 1 else "X"

    def runs_at(self, settings: Settings) -> int:
        """Its runs at this scale, before the config's `runs_factor`."""
        return settings.pick(quick=1, default=1, full=16) * self.runs

    def family(self, is_control: bool = False) -> Family:
        """The instances, or the sabotaged ones. A single dynamic is a family of one."""
        given = self.control if is_control else self.dynamic
        if not isinstance(given, Dynamic | Family):
            raise InputError(f"the study has no {'control' if is_control else 'dynamic'}")
        if not isinstance(self.horizon, str):
            return Family.of(given)
        try:
            return Family.of(given).with_step("horizon", self.expanded(self.horizon))
        except InputError as error:
            raise InputError(f"{'for the control, ' * is_control}{error}") from None

    def for_claim(self, name: str) -> "Study":
        """With just the control that this claim has, if any."""
        if not isinstance(self.control, Mapping):
            return self
        return self.with_fields(control=self.control.get(name))

    def with_fields(self, **fields: object) -> "Study":
        """With these, as they are. `replace` would read a family's own conditions again."""
        study = copy(self)
        vars(study).update(fields)
        return study

    def expanded(self, text: object) -> str:
        """A formula or conditions, with the study's definitions written out."""
        return expanded(str(text), dict(self.definitions))

    def written_out(self, bound: Bound) -> Bound:
        """The bound with the study's definitions written out, so that it can be evaluated."""
        return replace(bound, formula=self.expanded(bound.formula))

    def sure_formula(self, quantity: str, edge: Edge = "sure") -> Formula | None:
        """What the quantity never exceeds, or at the `edge` "least" never falls below, if said."""
        given = getattr(self, edge)
        by_name = given if isinstance(given, Mapping) else {self.main_quantity: given}
        if (sure := by_name.get(quantity)) is None or sure == _NO_EDGE[edge]:
            return None
        if self.experiments:
            return Formula(self.expanded(sure), None)
        family = self.family()
        return Formula(self.expanded(sure), ["t", "T", *family.numbers, *family.tuned_to - {"T"}])

    def sure_curve(
        self, quantity: str, member: Member, edge: Edge = "sure"
    ) -> Callable[[np.ndarray], np.ndarray]:
        """That formula on this instance, as a function of the steps; infinite if there is none."""
        formula, values = self.sure_formula(quantity, edge), member.values
        return lambda t: np.broadcast_to(
            formula(t=t, **values) if formula else _NO_EDGE[edge], t.shape
        )

    def _read_dynamics(self) -> None:
        if self.dynamic is None:
            raise InputError("a Study needs dynamic=, its process")
        object.__setattr__(self, "dynamic", self._read_dynamic("dynamic", self.dynamic))
        if isinstance(self.control, Mapping):
            if self.claims and (idle := set(self.control) - set(self.bounds)):
                raise InputError(f"control names {idle.pop()!r}, which is no claim with a bound")
            each = {name: self._read_dynamic("control", c) for name, c in self.control.items()}
            object.__setattr__(self, "control", each)
        else:
            object.__setattr__(self, "control", self._read_dynamic("control", self.control))
        if self.horizon is None:
            raise InputError("a Study needs horizon=, its number of steps")
        if not isinstance(self.horizon, list | tuple | range | np.ndarray):
            object.__setattr__(self, "horizon", read_step("horizon", self.horizon))
        elif horizons := sorted({whole_count("horizon", each) for each in self.horizon}):
            object.__setattr__(self, "horizon", horizons)
        else:
            raise InputError("horizon lists no number of steps")

    def _read_dynamic(self, role: str, given: object) -> Dynamic | Family | None:
        if not isinstance(given, Dynamic | Family | None):
            raise InputError(
                f"{role} must be an instance of a SteppedDynamic, such as Walk(), or a Family"
            )
        definitions = dict(self.definitions)
        return given.with_definitions(definitions) if isinstance(given, Family) else given

    def _check_deltas(self) -> None:
        deltas = np.asarray(self.deltas, float)
        if deltas.ndim != 1 or not deltas.size or not np.all((deltas > 0) & (deltas < 1)):
            raise InputError("deltas must be a list of numbers strictly between 0 and 1")
        deep = np.asarray(self.deep_deltas, float)
        if self.experiments:
            if deep.size and self.deep_deltas is not Study.deep_deltas:
                raise InputError("deep tails need a Study of a dynamic, not of experiments")
        elif deep.ndim != 1 or not np.all((deep >= 1e-200) & (deep <= deltas.max())):
            raise InputError(
                f"deep_deltas must be a list of numbers from 1e-200 to {deltas.max():g}, "
                "the largest of deltas"
            )

    def _require_claims(self) -> None:
        if not isinstance(self.claims, Mapping):
            raise InputError('claims must map names to bounds, as in {"last": Bound(...)}')
        for name, claim in self.claims.items():
            require_name("a claim", name)
            if not isinstance(claim, Claim):
                require_said(f"the claim '{name}'", claim or ())
            if isinstance(claim, Claim) and (claim.id or claim.about):
                raise InputError(f"the claim '{name}' gets its id and about= from its study")

    def _check_sure(self) -> None:
        if self.claims and self.main_quantity not in self.quantities:
            self.require_sure_by_name(next(iter(self.quantities), "X"))
        for edge in _NO_EDGE:
            named = set(given) if isinstance(given := getattr(self, edge), Mapping) else set()
            if self.claims and (idle := named - set(self.quantities)):
                raise InputError(f"{edge} names {idle.pop()!r}, which is the quantity of no claim")
            for quantity in {self.main_quantity, *named}:
                self.sure_formula(quantity, edge)

    def require_sure_by_name(self, quantity: str) -> None:
        """Refuses a single `sure` or `least` where it is unclear which quantity it is about."""
        for edge in _NO_EDGE if quantity not in (self.main_quantity, "t") else ():
            if not isinstance(getattr(self, edge), Mapping | None):
                raise InputError(
                    f'several quantities may be bounded, so write {edge}={{"{quantity}": ...}}'
                )


@dataclass(frozen=True)
class StudyFile:
    """A study with its place, which messages name, and its `name`, which seeds its draws.

    `fingerprint` covers all that a study's own file rests on, and `dynamics` all but its bounds.
    `own` and `own_dynamics` cover the user's part of those, and are the same in every release.
    `reads` holds the files that it opened or named while it loaded.
    """

    path: Path
    name: str
    study: Study
    description: str = ""
    fingerprint: str = ""
    dynamics: str = ""
    own: str = ""
    own_dynamics: str = ""
    reads: frozenset[Path] = frozenset()
    paper: Paper | None = None


def require_name(what: str, name: object) -> None:
    """Names become parts of paths and of commands."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][\w-]{0,59}", name, re.ASCII):
        raise InputError(
            f"{name!r} cannot name {what}; use up to 60 letters, digits, - and _, as in td-0"
        )
