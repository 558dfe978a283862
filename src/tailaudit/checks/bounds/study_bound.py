"""One bound of a study: what its formula names, where it is tested, and its value there."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tailaudit.audit.bound import Bound
from tailaudit.audit.family import Family, Member
from tailaudit.audit.growth import SPAN
from tailaudit.audit.scope import parameters_in_words
from tailaudit.audit.study import Edge, Study, StudyFile
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.base.blame import blaming
from tailaudit.base.conditions import Conditions
from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.base.formula import Formula
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.fit import require_fit
from tailaudit.checks.bounds.guard import Guarded
from tailaudit.checks.bounds.members import (
    longest_horizon,
    narrowed,
    opposed,
    require_few,
    some_member,
    started,
)
from tailaudit.checks.bounds.stopped import StoppedRuns
from tailaudit.simulation.dynamic import Dynamic, Observed
from tailaudit.simulation.runs import checkpoints
from tailaudit.tails.curves import Curve
from tailaudit.tails.limits import ALPHA, rung_share
from tailaudit.tails.sides import HUGE, Side
from tailaudit.tails.tally import AT_ONCE
from tailaudit.tails.terms import Terms

# A deep delta is left out if a formula makes its horizon this many times the longest sampled one.
_DEEP_HORIZON_FACTOR = 20


class StudyBound:
    """The bound with this `name`, by default the one that the study's claim of that name says."""

    def __init__(
        self, file: StudyFile, name: str, bound: Bound | None = None, is_repair: bool = False
    ) -> None:
        self.is_repair = is_repair
        self.name, self.bound = name, bound or file.study.bounds[name]
        self.id = name if name == file.name and not file.study.claims else f"{file.name}-{name}"
        self.stop, self.is_lower = self.bound.stop, self.bound.side == "lower"
        self.event = self.bound.judged_event
        self.has_own_control = isinstance(file.study.control, Mapping)
        file = replace(file, study=file.study.for_claim(name))
        self.formula: Formula | None = None
        self.terms: Terms | None = None
        self.path: list[str] = []  # The observed quantities that the formula names.
        with blaming(file.path):
            self.given = Conditions(file.study.expanded(self.bound.given), None)
            self.file = narrowed(file, self.bound.given if self.given.names - {"delta"} else "")
            self.file = started(self.file, self.bound.first_step)
        require_few(self.file)  # Before `opposed` builds any of them.
        self.file = opposed(self.file)
        self.study = self.file.study
        require_few(self.file)
        if callable(self.bound.formula):
            self.names = _further_arguments(self.bound.formula)
        else:
            self.names, self.path = self._read_formula(self.bound.formula)
        self.constant_name = self.terms.name if self.terms else ""
        self._names_horizon = "T" in self.names and self.bound.event != "each"
        self.only_at_horizon = self.event in ("last", "mean") and self._names_horizon
        self.only_at_horizon |= bool(self.stop)  # A run that has stopped stays as it is.
        self.constant = self.terms.constant if self.terms else 1.0
        self.side = Side.UPPER
        with blaming(file.path):
            require_fit(self)
            if self.is_lower:
                self.side = self._lower_side()
        if self.side is Side.OVER and self.constant:
            self.constant = 1 / self.constant

    @cached_property
    def family(self) -> Family:
        return self.study.family()

    @property
    def unopposed_family(self) -> Family:
        """The user's own instances that meet `given`, without the choice of a function."""
        return self.family.without_functions()

    @property
    def meaning(self) -> str:
        """Its event, with "last" only for the horizon alone."""
        return "each" if self.event == "last" and not self.only_at_horizon else self.event

    @property
    def is_at_once(self) -> bool:
        """Whether its event takes in all the steps together."""
        return self.event in AT_ONCE

    @property
    def is_one_shot(self) -> bool:
        """Whether its dynamic takes a single step, so that time has no part in it."""
        return self.study.horizon in (1, [1])

    @property
    def is_fixed(self) -> bool:
        """Whether it is one number for all the steps and runs of an instance."""
        names = {"t", *["T"] * self.reads_T_as_t}
        return self.formula is not None and not self.path and not names & self.names

    @property
    def alpha(self) -> float:
        """The level of its first runs. Experiments take no others."""
        return ALPHA if self.study.experiments else ALPHA * rung_share(0)

    @property
    def reads_T_as_t(self) -> bool:
        """Experiments show a bound on the horizon at each step, as if that step were the last."""
        is_shown_so = self.only_at_horizon and bool(self.study.experiments)
        return self.bound.event == "each" or is_shown_so

    @property
    def can_go_on(self) -> bool:
        """Whether the same bound and runs make sense past the horizon."""
        is_bounded = self._names_horizon or self.is_tuned_to_horizon or self.is_one_shot
        return not (self.path or self.stop or is_bounded)

    @property
    def is_plain(self) -> bool:
        """Whether one set of stored runs can judge it, whatever its formula."""
        given = self.study.dynamic, self.study.control
        return (
            self.study.dynamic is not None
            and not any(isinstance(each, Family) for each in given)
            and len(self.study.horizons) == 1
            and not isinstance(self.study.horizon, str)
            and self.event != "mean"
            and self.bound.quantity == "X"
            and self.constant is not None
            and isinstance(self.bound.first_step, int)
            and self.is_product
        )

    @property
    def is_product(self) -> bool:
        """Whether it is an upper bound: the constant times a function that no run changes."""
        is_curve = not (self.path or self.stop or self.is_lower)
        return is_curve and (self.terms is None or self.terms.is_product)

    @property
    def shape_fingerprint(self) -> str:
        """Of all that a search for the claim rests on, which leaves out the leading constant."""
        terms, bound = self.terms, self.bound
        shape = repr([terms.shape.tree, terms.rest.tree]) if terms else self._function
        about = [shape, self.event, bound.quantity, bound.first_step, self.constant is None]
        about += [bound.given, bound.event, self.stop, self.side.name]
        return object_fingerprint([*about, self.name * self.has_own_control])

    @property
    def _function(self) -> list[object]:
        """Two functions of one study are told apart by the claim and the reading they are in."""
        return [self.file.fingerprint, self.name, self.is_repair]

    @cached_property
    def horizons(self) -> list[int]:
        """Where a formula gives each instance its own, about the longest stands for them all."""
        if isinstance(self.study.horizon, str):
            return [longest_horizon(self.file, self.study.deltas)]
        listed, first = self.study.horizons, self.bound.first_step
        if self.constant is None and len(listed) == 1:
            shorter = {listed[0] // SPAN, listed[0] // math.isqrt(SPAN), listed[0]}
            return sorted(T for T in shorter if (first if isinstance(first, int) else 1) <= T)
        # Where nothing depends on T, the longest horizon holds the others.
        formulas = [self.study.sure_formula(self.bound.quantity, e) for e in ("sure", "least")]
        formulas += [] if self.study.experiments else self.family.steps.values()
        names = {*self.built_from, *(name for f in formulas if f for name in f.names)}
        is_apart = self.constant is None or self._names_horizon or "T" in names
        return listed if is_apart else listed[-1:]

    def starts_at(self, member: Member) -> int:
        """The step from which the claim speaks of this instance."""
        if self.study.experiments or not self.family.steps:
            return int(self.bound.first_step)
        return min(member.T, self.family.first_step(member))  # A control's may come later.

    def first_step(self, member: Member) -> int:
        """The first that is judged."""
        return member.T if self.only_at_horizon else self.starts_at(member)

    def at_delta(self, member: Member, delta: float) -> Member:
        """The same instance for another delta, with its horizon there."""
        return self.family.member(member.parameters, member.T, delta)

    def deltas(self, settings: Settings) -> list[float]:
        """Those to sample. One stands for all where a bound on the mean has nothing of delta."""
        listed = {*map(float, self.study.deltas), *self.given.edges("delta")}
        if self.depends_on_delta:
            listed.add(min(settings.delta, max(self.study.deltas)))
        if not (deltas := self._covered(listed)):
            raise InputError(
                f"{self.file.path}: no delta meets {self.bound.given!r}; list one that does"
            )
        return deltas[-1:] if self.ignores_delta else deltas

    def covers(self, delta: float, member: Callable[[], Member]) -> bool:
        """Whether the conditions that it is `given` hold. The instance is built only if need be."""
        with blaming(self.file.path):
            names_more = self.given.names - {"delta"}
            return self.given.hold(member().values if names_more else {"delta": delta})

    def _covered(self, deltas: Iterable[float]) -> list[float]:
        """Conditions that name more than delta are left to each instance."""
        is_left = self.given.names - {"delta"}
        return sorted(d for d in deltas if 0 < d < 1 and (is_left or self.given.hold({"delta": d})))

    def control_delta(self, settings: Settings) -> float:
        deltas = self.deltas(settings)
        return max((delta for delta in deltas if delta <= ORDINARY_DELTA), default=deltas[0])

    @cached_property
    def deep_deltas(self) -> list[float]:
        if self.study.experiments or self.event in ("mean", "always") or self.stop:
            return []
        is_wanted = self.depends_on_delta or self.study.deep_deltas is not Study.deep_deltas
        covered = self._covered(self.study.deep_deltas)
        if isinstance(self.study.horizon, str):
            covered = [delta for delta in covered if self._is_within_reach(delta)]
        return [float(delta) for delta in self.study.deep_deltas if is_wanted and delta in covered]

    def _is_within_reach(self, delta: float) -> bool:
        try:
            return longest_horizon(self.file, [delta]) <= _DEEP_HORIZON_FACTOR * self.horizons[0]
        except InputError:  # The horizon is past every limit.
            return False

    @property
    def ignores_delta(self) -> bool:
        return self.event in ("mean", "always") and not self.depends_on_delta

    @cached_property
    def depends_on_delta(self) -> bool:
        """Otherwise nothing in the study does, and a smaller delta would be another claim."""
        if self.study.experiments:
            return self.terms is None or "delta" in self.names
        if self.family.differs_by_delta or (self.terms and not self.is_plain):
            return "delta" in self.names or self.family.differs_by_delta
        member, largest = some_member(self.file), max(self.study.deltas)
        t = checkpoints(member.T).astype(float)
        deltas = (*self.study.deltas, *self.study.deep_deltas, largest / 10)
        shapes = [self.parts(Member(member.parameters, member.T, d), t)[0] for d in deltas]
        return any(not np.array_equal(shapes[0], other) for other in shapes[1:])

    def label(self, parameters: Mapping[str, object], is_control: bool = False) -> str:
        """What to call the runs of the instance with these parameters."""
        name = self.file.name if self.study.claims else "its study"
        return (parameters_in_words(parameters) or name) + ", sabotaged" * is_control

    def streams(self, horizon: int, is_control: bool = False) -> str:
        """The name that seeds its runs. For a plain bound they are the study's stored runs."""
        name = f"study.{self.file.name}" + ".control" * is_control
        name += f".{self.name}" * (is_control and self.has_own_control)
        return name if self.is_plain else f"{name}.T{horizon}"

    def require_tested(self, member: Member, deltas: Sequence[float]) -> None:
        """For an instance that a stored result names."""
        is_listed = member.T in self.horizons or isinstance(self.study.horizon, str)
        if not is_listed or member.delta not in deltas:
            raise InputError("the study does not test this horizon or delta")
        if not self.family.holds(member):
            raise InputError("the instance is outside the family or fails its assumption")

    def guarded(self, member: Member, is_control: bool = False, **options: bool) -> Guarded:
        """The user's dynamic for this instance, whether or not its runs have stopped."""
        # On a steeper function than the first, an overflow is a finding and not a mistake.
        if self.family.function_of(member) != "flat":
            is_tail = self.event != "mean" and self.constant is not None
            options |= {"may_diverge": True} if is_tail and self.study.sure is None else {}
        others = [*self.path, *[self.stop] * bool(self.stop)]
        return Guarded(self.file, is_control, member, self._observed, others, **options)

    def dynamic(self, member: Member, is_control: bool = False, **options: bool) -> Dynamic:
        """The runs that are judged."""
        if not self.stop:
            return self.guarded(member, is_control, **options)
        guarded = self.guarded(member, is_control, **options | {"may_diverge": True})
        return StoppedRuns(guarded, self.stop, is_time=self.bound.quantity == "t")

    def sure_curve(self, member: Member, edge: Edge = "sure") -> Curve:
        """What the bounded quantity never exceeds on this instance, or never falls below."""
        formula = self.study.sure_formula(self.bound.quantity, edge)
        if formula and self.event == "each" and not self.is_tuned_to_horizon:
            return lambda t: np.broadcast_to(formula(**member.values | {"t": t, "T": t}), t.shape)
        if not formula and edge == "least" and self.event == "mean":
            return np.zeros_like
        return self.study.sure_curve(self.bound.quantity, member, edge)

    def against_sure(self, member: Member) -> tuple[Curve, Curve]:
        """The bound and what holds surely on its side, signed so that it is informative below."""
        sign, curve = self.side.sign, self.curve(member)
        sure = self.sure_curve(member, "least" if self.is_lower else "sure")
        return lambda t: sign * curve(t), lambda t: sign * sure(t)

    def parts(
        self,
        member: Member,
        t: np.ndarray,
        observed: Mapping[str, np.ndarray] | None = None,
        is_control: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The shape and the rest: which its `side` puts together with the constant.

        Where it is undefined outside the judged steps, or on a control, it claims nothing. A
        family's bound may also be infinite where it is judged, as at the end of a range.
        """
        name = "" if self.study.experiments else self.study.family(is_control).name_of(member)
        with blaming(self.file.path, name):
            shape, rest = self._evaluate(member, t, observed or {})
            is_defined = np.isfinite(shape) & np.isfinite(rest)
            if is_defined.all():
                return shape, rest
            value, silent = shape + rest, self.side.sign * np.inf
            wrong = ~is_defined & (t >= self.starts_at(member)) & (t <= member.T)
            if not self.is_plain and not self.study.experiments:
                wrong &= (value != silent) & (not is_control)
                self._refuse_overflow(member, t, (value == silent) & (not is_control))
            if wrong.any():
                at = np.unravel_index(wrong.argmax(), wrong.shape)
                way_out = ", or leave the instance out with assume" * bool(name)
                raise InputError(
                    f"the bound '{self.name}' is {value[at]} at t = {t[at[-1]]:.0f}, delta = "
                    f"{member.delta:.3g}; mend it, or start it later with first_step{way_out}"
                )
            unit = -1.0 if self.side is Side.MINUS else 1.0
            return np.where(is_defined, shape, unit), np.where(is_defined, rest, silent)

    def _refuse_overflow(self, member: Member, t: np.ndarray, is_infinite: np.ndarray) -> None:
        """An infinite bound claims nothing, so it must not be a modest one that overflowed."""
        if self.formula is None or self.path or not is_infinite.any():
            return
        step = float(t[is_infinite][-1])
        values = member.values | {"t": step} | ({"T": step} if self.reads_T_as_t else {})
        constants = {name: value or 1 for name, value in self.bound.constants.items()}
        if (exact := self.formula.enclose(**values | constants)).is_finite() and abs(exact) < HUGE:
            raise InputError(
                f"the bound '{self.name}' overflows on the way to its value; write it another "
                "way, such as d*log(9) for log(9^d)"
            )

    def needed_at(self, member: Member, t: int, observed: Observed, constant: float) -> np.ndarray:
        """The constant at which the bound meets each run, by what it observes at this one step."""
        columns = {name: now[:, None] for name, now in observed.items()}
        parts = self.parts(member, np.array([float(t)]), columns)
        levels = self.side.levels(columns["X"], *parts, constant)
        # Where no constant matters, splitting still needs to know which runs are nearest.
        gap = self.side.sign * (columns["X"] - self.side.bound(constant, *parts))
        return np.where(levels > -HUGE, levels, np.clip(gap, -HUGE, 0))[:, 0]

    def curve(self, member: Member, constant: float | None = None) -> Curve:
        """A bound that does not depend on the path, by default with its own constant."""
        factor = constant or self.constant or 1

        def values(t: np.ndarray) -> np.ndarray:
            return self.side.bound(factor, *self.parts(member, t))

        return values

    @property
    def has_moving_edge(self) -> bool:
        """Whether `sure` or `least` depends on the step."""
        edges = (self.study.sure_formula(self.bound.quantity, edge) for edge in ("sure", "least"))
        return any(edge and "t" in edge.names for edge in edges)

    def in_figures(self, step: float, value: float, shape: float, rest: float) -> str:
        """As in "X is 3 at t = 10, where the bound is 2"."""
        when = "" if self.is_one_shot else f" at t = {step:,.0f}"
        if self.stop and self.event == "mean":
            when = " at the stop"
        claimed = self.side.bound(self.constant or 1, shape, rest)
        return f"{self.bound.quantity} is {value:.4g}{when}, where the bound is {claimed:.4g}"

    def at_own_horizon(self, member: Member, t: np.ndarray) -> np.ndarray:
        """A product's value at each step, if that step were the horizon."""
        if self.terms is None and "T" in self.names:  # A function need not take many T at once.
            return np.array([self.curve(replace(member, T=int(T)))(T[None])[0] for T in t])
        if self.terms is None:
            return self.curve(member)(t)
        return (self.constant or 1) * self.terms.shape(**member.values | {"t": t, "T": t})

    def _lower_side(self) -> Side:
        """By the sign of the constant's term, at the horizon of one instance."""
        member = some_member(self.file)
        ones = {f"path {name}": np.ones(1) for name in self.path}
        shape, _ = self._evaluate(member, np.array([float(member.T)]), ones)
        return Side.OVER if shape[0] > 0 else Side.MINUS

    @property
    def _observed(self) -> str:
        """What the dynamic must observe. It need not know the step at which it stops."""
        return self.stop if self.stop and self.bound.quantity == "t" else self.bound.quantity

    def _evaluate(
        self, member: Member, t: np.ndarray, observed: Mapping[str, np.ndarray]
    ) -> list[np.ndarray]:
        values = member.values | ({"T": t} if self.reads_T_as_t else {})
        if self.terms:
            values |= {"t": t} | {name: observed[f"path {name}"] for name in self.path}
            shape, rest = self.terms.shape(**values), self.terms.rest(**values)
            return list(np.broadcast_arrays(shape, rest, t))[:2]
        assert callable(self.bound.formula)
        named = {name: values[name] for name in self.names}
        shape = np.asarray(self.bound.formula(t, member.delta, **named), float)
        if shape.shape not in ((), t.shape):
            raise InputError(f"the bound '{self.name}' has shape {shape.shape}, and t {t.shape}")
        return [np.broadcast_to(shape, t.shape), np.zeros(t.shape)]

    @property
    def built_from(self) -> set[str]:
        """Which of T, delta and the parameters decide how an instance is built or admitted."""
        return set() if self.study.experiments else self.family.tuned_to | self.family.assumed_names

    @property
    def is_tuned_to_horizon(self) -> bool:
        """Whether its dynamic is built for one T."""
        return not self.study.experiments and "T" in self.family.tuned_to

    def _read_formula(self, typed: object) -> tuple[set[str], list[str]]:
        """Its names, and those among them that the dynamic observes."""
        with blaming(self.file.path):
            text = self.study.expanded(typed)
            names = Formula(text, None).names
        # Experiments bring their parameters only once they are listed.
        parameters = names if self.study.experiments else self.family.numbers
        known, observed = ["t", "T", "delta", *self.bound.constants, *parameters], []
        if not self.study.experiments and (self.study.definitions or not names <= set(known)):
            dynamic = Guarded(self.file, False, some_member(self.file), self._observed)
            observed = [name for name in dynamic.observed_names() if name not in known]
        with blaming(self.file.path):
            if twice := set(dict(self.study.definitions)) & {*observed, *self.bound.constants}:
                raise InputError(f"{min(twice)} is defined, and is a constant or observed too")
            if idle := set(self.bound.constants) - (names - {"t", "T", "delta"}):
                raise InputError(f"{min(idle)!r} is no constant of the bound's formula")
            self.formula = Formula(text, [*known, *observed])
            self.terms = Terms.of(self.formula, self.bound.constants)
            path = [name for name in observed if name in self.formula.names]
            if path and self.event == "mean":
                raise InputError(
                    f"the bound '{self.name}' on a mean names {path[0]}, which differs from run to "
                    "run; observe the ratio or the excess, and bound that"
                )
        return self.formula.names, path


def _further_arguments(function: Callable[..., np.ndarray]) -> set[str]:
    """What a bound that is a function needs besides t and delta."""
    arguments = list(inspect.signature(function).parameters.values())[2:]
    named = [a for a in arguments if a.kind in (a.POSITIONAL_OR_KEYWORD, a.KEYWORD_ONLY)]
    return {argument.name for argument in named if argument.default is argument.empty}
