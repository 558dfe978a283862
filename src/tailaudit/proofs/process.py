"""Steps 1 and 2 as data: a recursion and its moment profile, written as formulas."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from flint import arb
from pydantic import BaseModel, ConfigDict, Field, model_validator

from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula

if TYPE_CHECKING:
    from tailaudit.proofs.slopes import Hump

MAX_HORIZON = 10**12
_MAX_TEXT = 4000
#: What a profile states for the convex route alone.
INTERVAL_FIELDS = ("radius_constant", "radius_root", "centre_slope")

Step = Annotated[int, Field(ge=0, le=MAX_HORIZON)]
Inequality = Literal["lemma-2.1", "azuma", "freedman"]


class ConditionError(InputError):
    """A condition of the framework fails. The message says which, and where."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Stated(Frozen):
    """What users write by hand, and so may leave incomplete."""

    @model_validator(mode="before")
    @classmethod
    def _is_complete(cls, given: Any) -> Any:
        needed = [name for name, field in cls.model_fields.items() if field.is_required()]
        if isinstance(given, dict) and (missing := [name for name in needed if name not in given]):
            raise InputError(f"{cls.__name__} lacks `{missing[0]}`; it needs {', '.join(needed)}")
        return given


class Profile(Stated):
    """Bounds on the noise N_t given the past, in t and Lambda, whenever X_{t-1} = Lambda <= limit.

    A formula need not grow with Lambda: a proof takes its largest value up to the threshold.

    E N_t <= `mean`, Var N_t <= `variance` and |N_t - E N_t| <= `difference`. `proxy_slope`, if
    given, adds that log E exp(s (N_t - E N_t)) <= s^2 (proxy_constant + proxy_slope X_{t-1}) / 2
    for every s > 0. That sharpens Azuma's inequality and opens the exponential route, and
    `variance` and `difference` may then be left out. With `proxy_scale` it need hold only for
    s <= 1 / proxy_scale, as for the square of a Gaussian, and serves the exponential route alone.

    `radius_constant` or `radius_root` adds that N_t lies in an interval, known from the past, of
    radius radius_constant + radius_root sqrt(X_{t-1}). That opens the convex route. `centre_slope`
    adds that the interval's centre is mean + centre_slope X_{t-1}.
    """

    kind: Literal["step"] = "step"
    mean: str
    variance: str | None = None
    difference: str | None = None
    limit: str | None = None
    proxy_constant: str = "0"
    proxy_slope: str | None = None
    proxy_scale: str | None = None
    radius_constant: str | None = None
    radius_root: str | None = None
    centre_slope: str | None = None

    @model_validator(mode="after")
    def _bounds_the_noise(self) -> "Profile":
        is_bounded = None not in (self.variance, self.difference)
        if not is_bounded and self.proxy_slope is None and self.proxy_constant == "0":
            raise InputError(
                f"Profile lacks `{'difference' if self.variance else 'variance'}`; it needs mean, "
                "variance, difference, or for sub-Gaussian noise proxy_constant or proxy_slope"
            )
        if self.proxy_scale is not None and self.proxy_slope is None and self.proxy_constant == "0":
            raise InputError("proxy_scale needs proxy_constant or proxy_slope")
        if self.centre_slope is not None and self.radius_constant is self.radius_root is None:
            raise InputError("centre_slope needs radius_constant or radius_root")
        return self


class Budgets(Stated):
    """Bounds in t and Lambda on the noise, summed along a path.

    They must hold for every s <= t, for the sums up to s, on every path with X_0 to X_{s-1} at most
    Lambda. X_s itself may be above Lambda: the step that leaves the threshold counts.

    `mean`, `variance` and `proxy` bound the sums of (E N)^+, Var N and N's sub-Gaussian variance
    proxy; `difference` bounds each |N - E N|. `exponent`, if given, adds that for p = exponent
    the sum of (log E exp(p N))^+ / p is at most `mean` too, which opens the exponential route.
    """

    kind: Literal["budget"] = "budget"
    mean: str
    variance: str
    difference: str
    proxy: str = ""
    exponent: str | None = None


class Process(Stated):
    """A recursion. X_t >= 0 with X_t <= H_t X_{t-1} + N_t for t > start, where H_t is
    `contraction`.

    X_t <= `initial` for t <= start, and X_t <= `sure` (if given) for t >= start. Formulas may use
    `parameters`, read as the decimals that they print as, and earlier `definitions`. Unless one of
    those is called T, they may also use T, the horizon that is certified.
    """

    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9 ._-]{0,59}$")
    parameters: dict[str, float] = Field(default={}, max_length=50)
    definitions: list[tuple[str, str]] = Field(default=[], max_length=50)
    start: Step = 0
    initial: str
    sure: str | None = None
    contraction: str
    profile: Annotated[Profile | Budgets, Field(discriminator="kind")]

    @model_validator(mode="after")
    def _is_readable(self) -> "Process":
        if isinstance(self.profile, Budgets) and (self.contraction != "1" or self.sure):
            raise InputError("budgets need contraction = '1' and no sure bound")
        if len(self.model_dump_json(exclude_none=True)) > _MAX_TEXT:
            raise InputError(f"the formulas of a process are limited to {_MAX_TEXT} characters")
        Formulas(self)
        return self

    @property
    def names_horizon(self) -> bool:
        """Whether some formula depends on the horizon that is certified."""
        texts = [*_texts(self).values(), *dict(self.definitions).values()]
        is_free = "T" not in self.parameters and "T" not in dict(self.definitions)
        return is_free and any("T" in Formula(text, None).names for text in texts)

    def at_horizon(self, horizon: int) -> "Process":
        """The same process, with T as a parameter."""
        if "T" in self.parameters or "T" in dict(self.definitions):
            return self
        return self.model_copy(update={"parameters": self.parameters | {"T": float(horizon)}})


class Formulas:
    """A process's formulas, parsed. `depends[name]` is which of t and Lambda one needs."""

    def __init__(self, process: Process) -> None:
        self._parameters = process.parameters
        self._decimals = {name: arb(repr(value)) for name, value in process.parameters.items()}
        self._definitions: dict[str, Formula] = {}
        self._formulas: dict[str, Formula] = {}
        self.depends: dict[str, set[str]] = {}
        needs = {name: set[str]() for name in process.parameters}
        names = ["t", "Lambda", *needs, *(name for name, _ in process.definitions)]
        if len(set(names)) < len(names) or not all(map(str.isidentifier, names)):
            raise InputError(
                "parameters and definitions need distinct names, other than t and Lambda"
            )
        needs |= {"t": {"t"}, "Lambda": {"Lambda"}} | ({} if "T" in names else {"T": set()})
        for name, text in process.definitions:
            self._definitions[name] = formula = Formula(text, needs)
            needs[name] = set().union(*(needs[used] for used in formula.names))
        for name, text in _texts(process).items():
            self._formulas[name] = formula = Formula(text, needs)
            self.depends[name] = set().union(*(needs[used] for used in formula.names))
            if banned := self.depends[name] - _ALLOWED.get(name, {"t", "Lambda"}):
                raise InputError(f"the formula for {name} cannot depend on {min(banned)}")

    def __contains__(self, name: str) -> bool:
        return name in self._formulas

    @property
    def needs_threshold(self) -> bool:
        """Whether any moment depends on Lambda."""
        return any("Lambda" in variables for variables in self.depends.values())

    @property
    def inequalities(self) -> list[Inequality]:
        """Those that the stated moments allow."""
        return [name for name, moments in _NEEDS.items() if all(m in self for m in moments)]

    def floats(self, names: Iterable[str], **at: Any) -> list[Any]:
        return self._evaluate(names, self._parameters | at, Formula.__call__)

    def intervals(self, names: Iterable[str], **at: Any) -> list[Any]:
        return self._evaluate(names, self._decimals | at, Formula.enclose)

    def humps(self, name: str, spans: list[tuple[int, int, float]]) -> list[list["Hump"]]:
        """For each first step, last step and threshold: where below it the formula may peak."""
        if "Lambda" not in self.depends[name] or not spans:
            return [[] for _ in spans]
        from tailaudit.proofs import slopes  # Few jobs need its library.

        fixed = {key: slopes.constant(repr(value)) for key, value in self._parameters.items()}
        return slopes.humps(
            lambda **at: self._evaluate([name], fixed | at, slopes.enclose)[0],
            [slopes.StepRange(*span) for span in spans],
        )

    def _evaluate(self, names: Iterable[str], known: dict[str, Any], method: Any) -> list[Any]:
        def value(formula: Formula) -> Any:
            for name in formula.names:
                if name not in known and name in self._definitions:
                    known[name] = value(self._definitions[name])
            if "T" in formula.names and "T" not in known:
                raise InputError("no horizon is known here; give T among the process's parameters")
            return method(formula, **known)

        return [value(self._formulas[name]) for name in names]


_NEEDS: Mapping[Inequality, tuple[str, ...]] = {
    "lemma-2.1": ("variance", "difference"),
    "azuma": ("proxy",),
    "freedman": ("variance", "difference"),
}
_ALLOWED: Mapping[str, set[str]] = {
    **{name: set() for name in ("initial", "exponent")},
    **{name: {"t"} for name in ("contraction", "sure", "limit", *INTERVAL_FIELDS)},
    **{name: {"t"} for name in ("proxy_constant", "proxy_slope", "proxy_scale")},
}


def _texts(process: Process) -> dict[str, str]:
    profile = process.profile
    texts = process.model_dump(include={"initial", "sure", "contraction"})
    texts |= profile.model_dump(exclude={"kind"})
    texts = {name: text for name, text in texts.items() if text is not None}
    # Without more knowledge, Hoeffding's lemma gives the square of the largest difference.
    if isinstance(profile, Budgets):
        return texts | {"proxy": profile.proxy or f"t*({profile.difference})^2"}
    if "radius_constant" in texts or "radius_root" in texts:
        texts = {"radius_constant": "0", "radius_root": "0"} | texts
    if "variance" not in texts or "difference" not in texts or "proxy_scale" in texts:
        texts.setdefault("proxy_slope", "0")
    if "proxy_slope" in texts and "proxy_scale" not in texts:
        # X may lie anywhere below Lambda, so a negative slope is of no help.
        texts["proxy"] = f"({profile.proxy_constant}) + max({texts['proxy_slope']}, 0)*Lambda"
    elif "difference" in texts:
        texts["proxy"] = f"({profile.difference})^2"
    return texts
