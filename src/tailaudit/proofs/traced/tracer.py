"""Trace a `CompiledDynamic`: take its step on symbols, once for each way through it."""

import dis
import linecache
import math
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from tailaudit.proofs.traced.step import (
    MOST_PATHS,
    Branch,
    Drawn,
    End,
    TracedStep,
    UnprovableError,
    children,
    inputs_below,
    terms_below,
    with_children,
    with_terms,
)
from tailaudit.proofs.traced.symbols import (
    REPLACEMENTS,
    AsCompiled,
    Recording,
    Stopped,
    StoredState,
    Symbol,
    TracedDraw,
    term_of,
)
from tailaudit.proofs.traced.tape import TIME, Tape
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.one_run import CompiledDynamic, starting_values

_BRANCH: TypeAdapter[Branch] = TypeAdapter(Branch)


def trace(
    dynamic: Dynamic,
    quantity: str = "X",
    name: str = "",
    parameters: Mapping[str, Any] = {},
    keeping: str = "",
) -> TracedStep:
    """The part of the dynamic's step on which the quantity depends, and any noise to keep."""
    if not isinstance(dynamic, CompiledDynamic):
        what = (
            f"the class {dynamic.__name__}" if isinstance(dynamic, type) else type(dynamic).__name__
        )
        raise UnprovableError(f"only a CompiledDynamic's step is traced, and {what} is not one")
    start, explorer = entries(starting_values(dynamic)), _Explorer(dynamic, quantity)
    if quantity not in start:
        raise UnprovableError(f"`start` gives no single number called {quantity}")
    tree, kept = explorer.explore([]), set[str]()
    while True:
        pruned = _pruned(tree, kept, explorer.tape, keeping)
        if (read := inputs_below(pruned, explorer.tape) & start.keys()) <= kept:
            break
        kept |= read
    tape, start = Tape(), {name: value for name, value in start.items() if name in kept}
    tree = with_terms(pruned, lambda term: explorer.tape.copied(term, tape))
    used = [*(x for line in tape.lines.values() for x in line[1:]), *start.values()]
    used += terms_below(tree)
    if not all(math.isfinite(term) for term in used if isinstance(term, float)):
        raise UnprovableError("the step computes with an infinite number or a NaN")
    return TracedStep(
        name=name or type(dynamic).__name__,
        parameters=dict(parameters),
        quantity=quantity,
        start=start,
        lines=tape.lines,
        tree=tree,
    )


def entries(state: Mapping[str, Any]) -> dict[str, Any]:
    """The state's numbers one by one, with names such as w[0] for those of an array."""
    return {
        f"{name}{list(index) or ''}": np.asarray(value, object)[index]
        for name, value in state.items()
        for index in np.ndindex(np.shape(value))
    }


class _Explorer:
    def __init__(self, dynamic: CompiledDynamic, quantity: str) -> None:
        from tailaudit.simulation.one_run_code import StepCode  # Numba is slow to import.

        self.tape, self._paths = Tape(), 0
        self._start, self._quantity = starting_values(dynamic), quantity
        code = StepCode(type(dynamic), replacements=REPLACEMENTS)
        _require_plain(code)

        def parameter(_: object, name: str) -> Any:
            if np.asarray(value := getattr(dynamic, name)).dtype.kind not in "biuf":
                raise Stopped("is not a number or an array of numbers")
            return (
                np.asarray(value).view(AsCompiled)[()]
                if isinstance(value, np.ndarray | np.generic)
                else value
            )

        self._self = type(type(dynamic).__name__, (), code.methods | {"__getattr__": parameter})()

    def explore(self, script: Sequence[int]) -> Branch:
        """The tree below the events that the script decides."""
        self._paths += 1
        if self._paths > MOST_PATHS:
            raise UnprovableError(f"there are more than {MOST_PATHS:,} ways through the step")
        events, branch = self._run(script)
        for depth in reversed(range(len(script), len(events))):
            count, fields = events[depth]
            lead = [*script, *[0] * (depth - len(script))]
            below = [branch, *(self.explore([*lead, option]) for option in range(1, count))]
            links = {"if": ["yes", "no"], "draw": ["then"]}.get(fields["node"])
            own = dict(zip(links, below, strict=True)) if links else {"options": below}
            branch = _BRANCH.validate_python(fields | own)
        return branch

    def _run(self, script: Sequence[int]) -> tuple[list[tuple[int, dict[str, Any]]], Branch]:
        recording, state = Recording(self.tape, script), StoredState()
        for name, value in self._start.items():
            symbols = [Symbol(recording, entry) for entry in entries({name: value})]
            setattr(
                state, name, np.array(symbols, object).reshape(value.shape).view(AsCompiled)[()]
            )
        try:
            with np.errstate(all="ignore"):
                self._self.step(state, TracedDraw(recording), Symbol(recording, TIME))
            after = {name: term_of(value) for name, value in entries(vars(state)).items()}
        except (Exception, Stopped) as error:
            raise UnprovableError(_complaint(error)) from None
        if after.keys() != entries(self._start).keys():
            raise UnprovableError("the step changes the names or the shapes of the state")
        return recording.events, End.model_construct(state=after, quantity=after[self._quantity])


def _require_plain(code: Any) -> None:
    """Refuses code that may mean one thing here, and another when it is compiled."""
    if not code.lasting:
        raise UnprovableError(
            "the step cannot be traced: it reaches a global that is no number, array or function"
        )
    for each in code.codes:
        for instruction in dis.get_instructions(each):
            if instruction.opname == "UNARY_INVERT":
                place = f"line {instruction.positions.lineno} of {Path(each.co_filename).name}"  # type: ignore[union-attr]
                raise UnprovableError(f"{place} cannot be traced: write `not` in place of `~`")


def _pruned(branch: Branch, kept: set[str], tape: Tape, keeping: str) -> Branch:
    """Without the other states, and without the draws and comparisons that only those need."""
    if isinstance(branch, End):
        state = {name: term for name, term in branch.state.items() if name in kept}
        return branch.model_copy(update={"state": state})
    branch = with_children(branch, lambda child: _pruned(child, kept, tape, keeping))
    first, *others = children(branch)
    if isinstance(branch, Drawn):
        is_needed = branch.noise == keeping or branch.name in inputs_below(first, tape)
        return branch if is_needed else first
    return first if all(other == first for other in others) else branch


def _complaint(error: BaseException) -> str:
    """The innermost place in the user's code, and what stands there."""
    from tailaudit.simulation.one_run_code import is_users_code

    ours = Path(__file__).parent
    every = traceback.extract_tb(error.__traceback__)
    frames = [f for f in every if is_users_code(f.filename) and Path(f.filename).parent != ours]
    cause = str(error) if isinstance(error, Stopped) else "is not supported on a changing number"
    if not frames:
        return f"the step cannot be traced: it {cause}"
    frame = frames[-1]
    line = linecache.getline(frame.filename, frame.lineno or 0).encode()
    is_one_line = frame.end_lineno == frame.lineno
    text = line[frame.colno : frame.end_colno if is_one_line else None].decode().strip()
    place = f"line {frame.lineno} of {Path(frame.filename).name}"
    return f"{place} cannot be traced: {f'`{text[:60]}`' if text else 'it'} {cause}"
