"""What a simulation would cost, and the limits past which it is refused. See docs/running.md."""

from collections.abc import Sequence
from dataclasses import dataclass

from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import Dynamic, SteppedDynamic
from tailaudit.simulation.runs import checkpoints

MOST_RUNS = 10**9
LONGEST_HORIZON = 10**10
#: The numbers that make up one run's state.
LARGEST_DIMENSION = 10**7
MOST_SHARDS = 20_000


@dataclass(frozen=True)
class Budget:
    core_hours: int
    gigabytes: int


#: A command keeps nothing if it is interrupted, and has one machine.
COMMAND = Budget(core_hours=24, gigabytes=16)
#: The time is for all of a workflow's jobs together, and the memory for each.
WORKFLOW = Budget(core_hours=20_000, gigabytes=128)

# Judging runs takes several copies of their values and peaks, and a kernel a few of its state.
_BYTES_PER_KEPT_VALUE, _BYTES_PER_STATE_NUMBER = 100, 24
# What a step in plain NumPy takes, however few the runs are.
_NUMPY_STEP_NS = 10_000


class TooLargeError(InputError):
    """A request past a stated limit."""


@dataclass(frozen=True)
class Request:
    """`step_cost` is in nanoseconds, and `kept` counts the values stored of each run."""

    what: str
    runs: int
    horizon: int
    step_cost: float
    dimension: int = 1
    batch_size: int = 1
    kept: int = 0

    @classmethod
    def of(
        cls,
        what: str,
        dynamic: Dynamic,
        runs: int,
        horizon: int,
        *,
        step_cost: float | None = None,
        windows: int | None = None,
    ) -> "Request":
        """Without a `step_cost`, each number of the state is taken to add a nanosecond a step.

        `windows` says how many of each quantity are kept; by default, one per checkpoint.
        """
        try:
            dimension, quantities = dynamic.size()
        except MemoryError:
            raise TooLargeError(
                f"{what}: one run's state does not fit in memory; "
                f"the limit is dimension {LARGEST_DIMENSION:.0e}"
            ) from None
        if step_cost is None:
            shared = _NUMPY_STEP_NS if isinstance(dynamic, SteppedDynamic) else 0
            step_cost = dynamic.step_overhead + dimension + shared / runs
        if windows is None:
            windows = len(checkpoints(min(horizon, LONGEST_HORIZON)))
        return cls(
            what, runs, horizon, step_cost, dimension, dynamic.batch_size, windows * quantities
        )

    @property
    def seconds(self) -> float:
        return self.runs * self.horizon * self.step_cost * 1e-9

    @property
    def bytes_kept(self) -> int:
        """The memory that it takes to hold and judge all the runs."""
        return self.runs * self.kept * _BYTES_PER_KEPT_VALUE

    @property
    def bytes_per_thread(self) -> int:
        return min(self.runs, self.batch_size) * self.dimension * _BYTES_PER_STATE_NUMBER

    def check(self, advice: str, budget: Budget = COMMAND) -> None:
        """Refuse the request if it passes a limit. `advice` says what to change."""
        gigabytes = (self.bytes_kept + self.bytes_per_thread) / 1e9
        passed = {
            f"{MOST_RUNS:.0e} runs": self.runs > MOST_RUNS,
            f"{LONGEST_HORIZON:.0e} steps a run": self.horizon > LONGEST_HORIZON,
            f"dimension {LARGEST_DIMENSION:.0e}": self.dimension > LARGEST_DIMENSION,
            duration(3600 * budget.core_hours): self.seconds > 3600 * budget.core_hours,
            f"{budget.gigabytes} GB of memory": gigabytes > budget.gigabytes,
        }
        if limit := next((text for text, is_passed in passed.items() if is_passed), None):
            memory = f" and {_rounded(gigabytes)} GB" if gigabytes >= 1 else ""
            raise TooLargeError(
                f"{self.what}: {_count(self.runs)} runs of {_count(self.horizon)} steps in "
                f"dimension {_count(self.dimension)} would take about {duration(self.seconds)}"
                f"{memory}; the limit is {limit}, so {advice}"
            )


def check_workflow(requests: Sequence[Request], shards: int) -> None:
    """Refuse a workflow whose experiments pass a limit together."""
    seconds = sum(request.seconds for request in requests)
    cost = f"config: the simulations would take about {duration(seconds)} in {_count(shards)} jobs"
    if seconds > 3600 * WORKFLOW.core_hours:
        limit = duration(3600 * WORKFLOW.core_hours)
        raise TooLargeError(f"{cost}; the limit is {limit}, so lower runs_factor or the scale")
    if shards > MOST_SHARDS:
        raise TooLargeError(
            f"{cost}; the limit is {MOST_SHARDS:,} jobs, so raise shard_runs or lower runs_factor"
        )


def duration(seconds: float) -> str:
    """Time on one core, in words."""
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{_rounded(seconds / length)} core-{unit}"
    return f"{_rounded(seconds)} core-seconds"


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if 10 <= number < 1e6 else f"{number:.2g}"


def _count(number: int) -> str:
    return f"{number:,}" if number < 10**12 else f"{number:.3g}"
