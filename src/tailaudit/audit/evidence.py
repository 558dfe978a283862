"""What checks find. Evidence holds facts; `verdict.decide` alone draws conclusions from them."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from tailaudit.tails.limits import ALPHA, lower_limit, rung_share, upper_limit
from tailaudit.tails.sides import HUGE
from tailaudit.tails.tally import AT_ONCE, Event, Needs

Shows = Literal["statement", "ordinary", "part", "unsatisfiable"]
LemmaStanding = Literal["proved", "proved by hand in the manual", "not proved"]
#: The description of the measurement that tells how each step of a lemma stands.
STEPS = "each was offered for the proof, and counts only if it is proved"
#: The name of the check in which an adversary chooses a bounded noise.
ADVERSARY = "adversary"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Parameters = dict[str, bool | int | float | str]


class Replay(Record):
    """A witness evaluated in exact or interval arithmetic."""

    hypotheses: dict[str, bool]
    observed: str
    claimed: str
    violated: bool

    @property
    def refutes(self) -> bool:
        return self.violated and bool(self.hypotheses) and all(self.hypotheses.values())


class _Finding(Record):
    """What the `check` of this name found."""

    kind: str
    check: str
    description: str


class Counterexample(_Finding):
    """A witness, with all that `tailaudit verify` needs to replay it."""

    kind: Literal["witness"] = "witness"
    delta: float | None = None
    parameters: dict[str, JsonValue]
    replay: Replay


class Derivation(_Finding):
    """Steps decided exactly, symbolically or by a certificate.

    Together they show the whole `statement`, the statement at every `ordinary` delta, some other
    `part` of it, or that its hypotheses are `unsatisfiable`. `uses` tells of each claim that they
    take as given whether it is proved. `assumes` names the textbook facts that no code decides,
    those beneath these claims included, and `lemmas` how each named lemma stands.

    A proof by the rules of inference has the `setting` from which it starts, and a fingerprint of
    what it `proves`. One that `is_vouched` is other Python code, whose logic nothing checks.
    """

    kind: Literal["derivation"] = "derivation"
    shows: Shows
    steps: dict[str, bool]
    assumes: list[str] = []
    uses: dict[str, bool] = {}
    lemmas: dict[str, LemmaStanding] = {}
    setting: list[str] = []
    proves: str = ""
    is_vouched: bool = False

    @property
    def holds(self) -> bool:
        return bool(self.steps) and all(self.steps.values())

    @property
    def is_proof(self) -> bool:
        return self.holds and not self.lacking

    @property
    def lacking(self) -> list[str]:
        """The claims and lemmas on which it is conditional."""
        lemmas = [
            f"the lemma {name}" for name, state in self.lemmas.items() if state == "not proved"
        ]
        return [claim for claim, is_proved in self.uses.items() if not is_proved] + lemmas


class Covered(Record):
    """One instance's certificate against a claim. `short` has the first and last step of each
    stretch on which it does not imply the claim. With the claim's size times `factor` it would.
    """

    parameters: Parameters
    horizon: int
    delta: float
    short: list[tuple[int, int]]
    factor: float | None

    @property
    def steps(self) -> str:
        """Where it falls short, in words."""
        parts = [f"at t = {a:,}" if a == b else f"from t = {a:,} to {b:,}" for a, b in self.short]
        return " or ".join(parts if len(parts) < 5 else [*parts[:2], "...", parts[-1]])


class Coverage(_Finding):
    """Where certificates imply a claim. It decides nothing, and has no rows if none was made."""

    kind: Literal["coverage"] = "coverage"
    rows: list[Covered] = []
    is_conditional: bool = False

    @property
    def deltas(self) -> set[float]:
        """Those at which they imply all of it."""
        return {row.delta for row in self.rows} - {row.delta for row in self.rows if row.short}


class InequalityTest(_Finding):
    """A sure inequality or identity, tried on many cases. Slack is relative to its sides."""

    kind: Literal["inequality"] = "inequality"
    cases: int
    tolerance: float
    violations: int  # beyond the tolerance, or not a number
    least_slack: float | None
    tightest_case: str
    control_refuted: bool
    control: str = ""  # the false variant that the same cases had to catch

    @property
    def is_search(self) -> bool:
        """A lemma's search has no tolerance, and its description says all that it leaves open."""
        return self.tolerance == 0


class _Sampled(_Finding):
    """What the tests of a tail and of a mean share.

    A larger `constant` always loosens the bound. Where a lower bound's own constant tightens it,
    the test `is_inverted`, and all its constants are reciprocals of those in the formula.

    With a `budget` of steps, an undecided test goes on to further rungs of runs, which share
    `alpha`. Its steps up to `exact_to` were computed from the exact law, and it `is_exact` if its
    limits are that law's.
    """

    alpha: float
    side: Literal["upper", "lower"] = "upper"
    is_inverted: bool = False
    is_one_shot: bool = False
    stop: str = ""  # the quantity that ends a run
    unstopped: int = 0  # runs still going at the horizon
    is_count: bool = False  # those are known to stop with no less than they have
    varies: bool = False  # the quantity differs between runs
    budget: int | None = None
    rung: int = 0
    exact_to: int | None = None
    is_exact: bool = False

    @property
    def level(self) -> float:
        """The part of alpha that its limits spend."""
        return self.alpha * (1 if self.budget is None else rung_share(self.rung))

    def as_typed(self, constant: float) -> float:
        """One of its constants, as the formula has it."""
        return 1 / max(constant, 1 / HUGE) if self.is_inverted else constant


class TailTest(_Sampled):
    """A probability bound against sampled runs, at one delta. That is 0 if nothing names one."""

    kind: Literal["tail"] = "tail"
    experiment: str
    is_control: bool
    can_refute: bool = True  # not so for "there is a schedule" or "for large enough T"
    event: Event
    delta: float
    first_step: int
    horizon: int
    runs: int
    violations: int  # runs that surely crossed the bound
    possible_violations: int  # and those that may have, or are broken
    broken_runs: int  # not finite at some step
    lower: float
    upper: float
    informative: bool  # somewhere among the steps judged
    informative_from: int | None  # may lie past the horizon
    constant: float
    smallest_constant: float | None = None
    rate_in_t: float | None = None
    rate_in_log_delta: float | None = None
    events: int = 1  # steps that are judged apart, and share the lower limit's level
    step: int | None = None  # of those, the one with the most violations
    unsettled: bool = False  # a replay would settle some doubt, and is too large
    informative_to: int | None = None  # if that is before the horizon
    room_shrinks_like: float | None = None  # the exponent of t with which runs gain on the bound
    room_ends_at: int | None = None  # the step at which they would reach it
    constant_name: str = ""
    parameters: Parameters | None = None  # of an instance that a search found
    forced: float | None = None  # with a smaller constant, these runs would refute the bound
    first_failure: int | None = None  # the first step at which they do refute it
    worst_run: str = ""  # the run that needs the most, in the theorem's own terms

    @property
    def chance(self) -> float:
        """Of crossing, as far as the claim allows it."""
        return 0 if self.event == "always" else self.delta

    @classmethod
    def counted(
        cls,
        needs: Needs,
        event: Event,
        delta: float,
        constant: float,
        *,
        alpha: float = ALPHA,
        is_pinned: bool = False,
        **about: Any,
    ) -> "TailTest":
        """A tally as evidence. `about` gives the fields that the runs cannot tell.

        A bound `is_pinned` if it is negative somewhere, so that a larger constant lowers it there.
        Any one step can refute, so the lower limit shares alpha between those judged apart. All
        must pass together, so the upper limit need not.
        """
        (surely, possibly), (lower, _, upper) = needs.counts(constant), needs.overall.tolist()
        events = 1 if event in AT_ONCE else needs.steps
        level = alpha * (1 if about.get("budget") is None else rung_share(0))
        can_pass = upper < HUGE and not about["is_control"] and not (is_pinned and upper > constant)
        return cls(
            event=event,
            delta=delta,
            alpha=alpha,
            constant=constant,
            runs=needs.runs,
            violations=surely,
            possible_violations=possibly,
            broken_runs=needs.broken,
            lower=lower_limit(surely, needs.runs, level / events),
            upper=upper_limit(possibly, needs.runs, level),
            smallest_constant=max(0, upper) if can_pass else None,
            forced=lower if 0 < lower < HUGE else None,
            events=events,
            step=int(needs.ordered_steps[-surely]) if surely and event not in AT_ONCE else None,
            first_failure=needs.first_failure(constant),
            unsettled=needs.unsettled,
            varies=needs.varies,
            **about,
        )


class DeepTailTest(_Finding):
    """A probability bound against an estimate of a rare event, of which only `lower` is rigorous.

    Forcing that finds too little to matter has no estimate, and that is no `failure`.
    Extrapolation has an estimate and no limits.
    """

    kind: Literal["deep tail"] = "deep tail"
    delta: float
    alpha: float
    estimate: float | None
    lower: float
    upper: float
    failure: str | None  # why there is no estimate
    can_refute: bool = True
    method: Literal["splitting", "forcing", "extrapolation"] = "splitting"
    informative: bool = True
    smallest_constant: float | None = None  # with less, this test might not pass
    parameters: Parameters | None = None
    horizon: int | None = None
    step: int | None = None  # the one that was tried, if it lies before the horizon
    earlier_steps: list[int] = []  # at which the same method found no failure


class PathSearch(_Finding):
    """A search for one path that crosses a bound which holds always.

    If it finds one, the path crosses at `step`, as `crossing` says. Its `seeds` give the state of
    its generator after each step from which that does not simply go on.
    """

    kind: Literal["path"] = "path"
    parameters: Parameters
    horizon: int
    delta: float | None
    can_refute: bool = True
    step: int | None = None
    crossing: str = ""
    may_be_rounding: bool = False  # an extreme draw can magnify the step's own rounding
    seeds: dict[int, str] = {}


class MeanTest(_Sampled):
    """A bound on the mean, against sampled runs of one instance.

    `lower`, `estimate` and `upper` are for the constant that the hardest step needs. There is no
    upper limit unless the quantity is surely bounded.
    """

    kind: Literal["mean"] = "mean"
    parameters: Parameters
    is_control: bool
    delta: float | None  # if the algorithm or the bound depends on it
    first_step: int
    horizon: int
    runs: int
    constant: float
    constant_name: str
    lower: float
    estimate: float
    upper: float | None
    informative: bool
    first_failure: int | None
    worst_step: str  # the sample mean against the bound, in the theorem's own terms
    has_sure: bool = False  # so a limit is infinite only where no constant would loosen the bound

    @classmethod
    def counted(cls, needs: Needs, constant: float, **about: Any) -> "MeanTest":
        """A tally as evidence. `about` gives the fields that the runs cannot tell."""
        lower, estimate, upper = needs.overall.tolist()
        return cls(
            runs=needs.runs,
            constant=constant,
            lower=lower,
            estimate=estimate,
            upper=upper if upper < HUGE else None,
            first_failure=needs.first_failure(constant),
            varies=needs.varies,
            **about,
        )


class Needed(Record):
    """The constant that the hardest instance needs, for one choice of the listed parameters."""

    listed: Parameters
    parameters: Parameters
    horizon: int
    delta: float | None
    lower: float
    estimate: float
    upper: float | None

    @classmethod
    def within(cls, limits: Iterable[float], **about: Any) -> "Needed":
        """From a tally's lower limit, estimate and upper limit."""
        lower, estimate, upper = map(float, limits)
        return cls(lower=lower, estimate=estimate, upper=upper if upper < HUGE else None, **about)


class Trend(Record):
    """The needed constant goes like `variable`^`exponent`, as that runs from `start` to `end`.

    `where` names what is held fixed. A limit is None where the runs give none. An exponent up to
    `tolerance` is put down to a constant that is still settling, unless the growth `is_steady`:
    sure, and not levelling off.
    """

    variable: str
    where: str
    start: float
    end: float
    exponent: float | None
    lower: float | None
    upper: float | None
    tolerance: float
    must_be_level: bool = False
    is_steady: bool = False

    def steeper(self, power: float) -> "Trend":
        """That of the same runs, against a bound that is smaller by this power of the variable."""
        found = {name: getattr(self, name) for name in ("exponent", "lower", "upper")}
        return self.model_copy(update={n: x if x is None else x + power for n, x in found.items()})


class GrowthTest(_Finding):
    """A bound "for some constant": what the constant must be, and how that changes."""

    kind: Literal["growth"] = "growth"
    constant_name: str
    alpha: float  # of all the limits together
    needed: list[Needed]
    trends: list[Trend]
    control: Trend | None  # the sabotaged dynamic's slowest growth in T
    is_sabotaged: bool = True  # or else the control is the same runs against a faster rate


class Search(_Finding):
    """Which instances a claim is about, and how many of them were tried. It decides nothing."""

    kind: Literal["search"] = "search"
    is_searched: bool  # otherwise every instance was tested
    tried: int
    runs: int  # for each instance tried


class ForcedConstant(_Finding):
    """With a leading constant of `forced` or less, the bound is false on an instance."""

    kind: Literal["forced"] = "forced"
    can_refute: bool = False
    delta: float
    horizon: int
    constant: float  # as claimed
    forced: float
    estimate: float | None = None  # of what the instance really needs

    @property
    def highest(self) -> float:
        return max(self.forced, self.estimate or 0)


class MomentTest(_Finding):
    """A moment profile against many next steps from each of some states, at level `alpha`."""

    kind: Literal["moments"] = "moments"
    horizon: int
    states: int
    draws: int  # from each state
    alpha: float
    violation: str  # what refutes the profile, or ""
    control: str  # the false variant that the same test refuted, or ""


class Measurement(_Finding):
    """Figures worth reporting. They support nothing, but a failed cross-check casts doubt."""

    kind: Literal["measurement"] = "measurement"
    values: dict[str, JsonValue]
    consistent: bool = True


#: What a check returns, and a verdict is computed from.
Evidence = Annotated[
    Counterexample
    | Derivation
    | Coverage
    | InequalityTest
    | TailTest
    | DeepTailTest
    | PathSearch
    | ForcedConstant
    | MomentTest
    | MeanTest
    | GrowthTest
    | Search
    | Measurement,
    Field(discriminator="kind"),
]
