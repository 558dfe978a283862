"""What a study's file declares."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NoReturn

import numpy as np

from tailaudit.audit.family import Family, Member
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.simulation.dynamic import Dynamic

if TYPE_CHECKING:
    from tailaudit.proofs.process import Process

# The limits proper are in simulation/limits.py, which also says what a request would cost.
_LARGEST_COUNT = 1e30


def _missing(complaint: str) -> Callable[[], NoReturn]:
    """Explains that a field is needed, where Python would raise a bare TypeError."""

    def complain() -> NoReturn:
        raise InputError(complaint)

    return complain


@dataclass(frozen=True)
class Bound:
    """The claim Pr[quantity > formula] < delta, or with the event `mean`, E quantity <= formula.

    `formula` is arithmetic in t, delta, the horizon T, the `constants`, the family's parameters and
    whatever the dynamic observes; or else a function of an array t and delta. The events `last` and
    `mean` make a separate claim for each t from `first_step` on, or for t = T alone if the formula
    names T. The event `uniform` is that the bound is crossed at any of those steps.

    Results speak of the first of the `constants`. None for its value means "for some constant".
    """

    formula: str | Callable[..., np.ndarray]
    _: KW_ONLY
    event: Literal["last", "uniform", "mean"] = field(
        default_factory=_missing('a Bound needs event="last", event="uniform" or event="mean"')
    )
    title: str = ""
    first_step: int = 1
    quantity: str = "X"
    constants: Mapping[str, float | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = set() if callable(self.formula) else Formula(str(self.formula), None).names
        if self.event not in ("last", "uniform", "mean"):
            raise InputError(f"event must be 'last', 'uniform' or 'mean', not {self.event!r}")
        object.__setattr__(self, "first_step", _count("first_step", self.first_step))
        if not isinstance(self.quantity, str):
            raise InputError("quantity must be the name of something that the dynamic observes")
        if not isinstance(self.constants, Mapping):
            raise InputError('constants must map names to numbers, as in {"c": 624} or {"C": None}')
        for name, value in self.constants.items():
            if name not in names - {"t", "T", "delta"}:
                raise InputError(f"{name!r} is no constant of the bound's formula")
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < 1e50):
                raise InputError(f"the constant {name} must be a positive number or None")
        if list(self.constants.values()).count(None) > 1:
            raise InputError("only one constant can be None; give the same name to all of them")
        numbers = {name: value and float(value) for name, value in self.constants.items()}
        object.__setattr__(self, "constants", numbers)


@dataclass(frozen=True, kw_only=True)
class Study:
    """A dynamic or a `Family` of them, and claims about it by name.

    `control` is the dynamic sabotaged: unless it breaks a bound, the test could not have failed
    and supports nothing. `horizon` is a number of steps, or a list of them. `sure` is what the
    bounded quantity never exceeds, as a number or a formula in t, T and the parameters, or a dict
    of these by quantity; a bound is informative only below it. `deltas` are tested by sampling, and
    `deep_deltas` by splitting. `process` is the recursion and profile from which
    `tailaudit certify` proves a bound.
    """

    dynamic: Dynamic | Family = field(
        default_factory=_missing("a Study needs dynamic=, its process")
    )
    control: Dynamic | Family | None = None
    claims: Mapping[str, Bound] = field(
        default_factory=_missing('a Study needs claims={"NAME": Bound(...)}')
    )
    horizon: int | Sequence[int] = field(
        default_factory=_missing("a Study needs horizon=, its number of steps")
    )
    sure: float | str | Mapping[str, float | str] | None = None
    runs: int = 8192
    deltas: Sequence[float] = (0.01, 0.1)
    deep_deltas: Sequence[float] = (1e-4, 1e-8)
    process: "Process | None" = None

    def __post_init__(self) -> None:
        for role, given in (("dynamic", self.dynamic), ("control", self.control)):
            if not isinstance(given, Dynamic | Family) and (role, given) != ("control", None):
                raise InputError(
                    f"{role} must be an instance of a SteppedDynamic, such as Walk(), or a Family"
                )
        if isinstance(self.horizon, list | tuple | range | np.ndarray):
            if not len(self.horizon):
                raise InputError("horizon lists no number of steps")
            horizons = sorted({_count("horizon", each) for each in self.horizon})
            object.__setattr__(self, "horizon", horizons)
        else:
            object.__setattr__(self, "horizon", _count("horizon", self.horizon))
        object.__setattr__(self, "runs", _count("runs", self.runs))
        deltas = np.asarray(self.deltas, float)
        if deltas.ndim != 1 or not deltas.size or not np.all((deltas > 0) & (deltas < 1)):
            raise InputError("deltas must be a list of numbers strictly between 0 and 1")
        deep = np.asarray(self.deep_deltas, float)
        if deep.ndim != 1 or not np.all((deep >= 1e-200) & (deep <= deltas.max())):
            raise InputError(
                f"deep_deltas must be a list of numbers from 1e-200 to {deltas.max():g}, "
                "the largest of deltas"
            )
        if not isinstance(self.claims, Mapping) or not self.claims:
            raise InputError('claims must map names to bounds, as in {"last": Bound(...)}')
        for name, bound in self.claims.items():
            require_name("a claim", name)
            if not isinstance(bound, Bound):
                raise InputError(f"the claim '{name}' must be a Bound(formula, event=...)")
            if bound.first_step > self.horizons[0]:
                raise InputError(f"the claim '{name}' starts after the horizon, {self.horizons[0]}")
        if isinstance(self.sure, Mapping) and (idle := set(self.sure) - set(self.quantities)):
            raise InputError(f"sure names {idle.pop()!r}, which is the quantity of no claim")
        if not isinstance(self.sure, Mapping | None) and self._main_quantity is None:
            raise InputError(
                f'several quantities are bounded, so write sure={{"{self.quantities[0]}": ...}}'
            )
        for quantity in self.quantities:
            self.sure_formula(quantity)
        if self.process is not None and not hasattr(self.process, "profile"):
            raise InputError("process must be a Process(...) from tailaudit.framework")

    @property
    def horizons(self) -> list[int]:
        """In ascending order."""
        return [self.horizon] if isinstance(self.horizon, int) else list(self.horizon)

    @property
    def quantities(self) -> list[str]:
        """Those that the claims bound."""
        return list(dict.fromkeys(bound.quantity for bound in self.claims.values()))

    @property
    def _main_quantity(self) -> str | None:
        if len(self.quantities) == 1:
            return self.quantities[0]
        return "X" if "X" in self.quantities else None

    def family(self, is_control: bool = False) -> Family:
        given = self.control if is_control else self.dynamic
        if given is None:
            raise InputError("the study has no control")
        return Family.of(given)

    def sure_formula(self, quantity: str) -> Formula | None:
        by_name = self.sure if isinstance(self.sure, Mapping) else {self._main_quantity: self.sure}
        if (sure := by_name.get(quantity)) is None or sure == np.inf:
            return None
        family = self.family()
        return Formula(str(sure), ["t", "T", *family.numbers, *family.tuned_to - {"T"}])

    def sure_curve(self, quantity: str, member: Member) -> Callable[[np.ndarray], np.ndarray]:
        """What the quantity never exceeds on this instance, as a function of the steps."""
        formula, values = self.sure_formula(quantity), member.values
        return lambda t: np.broadcast_to(formula(t=t, **values) if formula else np.inf, t.shape)

    def sure_at(self, t: np.ndarray) -> np.ndarray:
        """For X, in a study of one dynamic."""
        return self.sure_curve("X", Member({}, self.horizons[-1], max(self.deltas)))(t)


@dataclass(frozen=True)
class StudyFile:
    """`fingerprint` covers all that the study rests on, and `dynamics` all but its bounds.

    `own` and `own_dynamics` cover the user's part of those, and are the same in every release.
    `reads` holds the files that it opened or named while it loaded.
    """

    path: Path
    study: Study
    description: str
    fingerprint: str
    dynamics: str
    own: str
    own_dynamics: str
    reads: frozenset[Path] = frozenset()

    @property
    def name(self) -> str:
        return self.path.stem


def require_name(what: str, name: object) -> None:
    """Names become parts of paths and of commands."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][\w-]{0,59}", name, re.ASCII):
        raise InputError(
            f"{name!r} cannot name {what}; use up to 60 letters, digits, - and _, as in td-0"
        )


def _count(name: str, value: object) -> int:
    """Accepts 1e4 for 10000."""
    if not isinstance(value, Real) or not 1 <= float(value) <= _LARGEST_COUNT or float(value) % 1:
        raise InputError(f"{name} must be a whole number from 1 to 1e30, not {value!r}")
    return int(float(value))
