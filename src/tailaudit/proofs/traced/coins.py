"""Rewrite a step's signs as picks, and each comparison with a draw as a coin.

A cell of noise that straddles a comparison must be charged the worse side, and over many steps that
adds up to a drift. A coin has the exact chance of each side instead.
"""

from dataclasses import dataclass, replace

from tailaudit.proofs.traced.step import (
    MOST_PATHS,
    Branch,
    Coin,
    Drawn,
    Fork,
    Pick,
    TracedStep,
    UnprovableError,
    inputs_below,
    replaced,
    terms,
    walk,
    with_children,
)
from tailaudit.proofs.traced.tape import Tape, Term


def with_coins(step: TracedStep) -> tuple[Branch, Tape]:
    """A tree with the same law, and the longer tape that it needs."""
    tape, visits = Tape(step.lines), iter(range(8 * MOST_PATHS))

    def rewritten(branch: Branch) -> Branch:
        if next(visits, None) is None:
            raise UnprovableError(f"there are more than {MOST_PATHS:,} ways through the step")
        if isinstance(branch, Drawn) and branch.noise == "sign":
            sides = [replaced(branch.then, tape, branch.name, side) for side in (1.0, -1.0)]
            branch = Pick(options=sides)
        elif isinstance(branch, Drawn) and branch.name not in kept:
            try:
                return rewritten(_Undrawn(branch, tape, kept).compared_in(branch.then))
            except _NeededError:
                pass
        return with_children(branch, rewritten)

    kept = {draw.name for draw in step.draws("bounded", "slope")}
    return rewritten(step.tree), tape


class _NeededError(Exception):
    """The value of a normal draw is needed after a comparison, which has changed its law."""


@dataclass(frozen=True)
class _Undrawn:
    """A draw of which only this is known: its distribution function is from `low` to `high`.

    `kept` collects the names of the draws that are to stay as they are.
    """

    draw: Drawn
    tape: Tape
    kept: set[str]
    low: Term = 0.0
    high: Term = 1.0

    def compared_in(self, branch: Branch) -> Branch:
        """The tree with coins for its comparisons, and the draw made only where it is needed."""
        tape, name = self.tape, self.draw.name
        if name not in inputs_below(branch, tape):
            return branch
        if isinstance(branch, Drawn) and branch.noise in ("bounded", "slope"):
            # These may depend on the draw, so all that it decides must come first.
            branch = self._hoisted(branch)
        elif name not in tape.inputs(*terms(branch)):
            return with_children(branch, self.compared_in)
        if isinstance(branch, Fork):
            if name in (branch.left, branch.right) and self._is_one_sided(branch):
                return self._coin(branch)
            if self._is_one_sided(branch) and (simpler := self._unwrapped(branch)):
                return self.compared_in(simpler)
        return self._made(branch)

    def _is_one_sided(self, fork: Fork) -> bool:
        return sum(self.draw.name in self.tape.inputs(term) for term in terms(fork)) == 1

    def _coin(self, fork: Fork) -> Branch:
        apply, low, high = self.tape.apply, self.low, self.high
        is_left = fork.left == self.draw.name
        level = fork.right if is_left else fork.left
        below, above = (fork.no, fork.yes) if is_left else (fork.yes, fork.no)
        level = apply("ndtr", level) if self.draw.noise == "normal" else level
        cut = apply("min", apply("max", level, 0.0), 1.0)
        if cut in (low, high):
            return self.compared_in(above if cut == low else below)
        chance = cut
        if (low, high) != (0, 1):
            cut = apply("min", apply("max", cut, low), high)
            chance = apply("div", apply("sub", cut, low), apply("sub", high, low))
        return Coin(
            chance=chance,
            yes=replace(self, high=cut).compared_in(below),
            no=replace(self, low=cut).compared_in(above),
        )

    def _unwrapped(self, fork: Fork) -> Branch | None:
        """The same comparison, ties included, with one operation fewer around the draw."""
        tape, name = self.tape, self.draw.name
        is_left = name in tape.inputs(fork.left)
        own, level = (fork.left, fork.right) if is_left else (fork.right, fork.left)
        operation, *operands = tape.lines[str(own)]
        if len(inside := [term for term in operands if name in tape.inputs(term)]) != 1:
            return None
        (inner,), is_first = inside, inside[0] == operands[0]
        other = operands[-1] if is_first else operands[0]

        def against(level: Term, rises: bool = True) -> Branch:
            sides = (inner, level) if rises == is_left else (level, inner)
            return _fork(*sides, fork.yes, fork.no)

        is_uniform = self.draw.noise == "uniform"
        line = tape.lines.get(str(inner), inner)
        match operation:
            case "add":
                return against(tape.apply("sub", level, other))
            case "sub" if is_first:
                return against(tape.apply("add", level, other))
            case "sub":
                return against(tape.apply("sub", other, level), rises=False)
            case "neg":
                return against(tape.apply("neg", level), rises=False)
            case "mul" | "div" if is_first or operation == "mul":
                scaled = tape.apply("div" if operation == "mul" else "mul", level, other)
                zero = tape.apply(operation, 0.0, other)
                flat = fork.model_copy(update={"left" if is_left else "right": zero})
                negative = _fork(0.0, other, against(scaled, rises=False), flat)
                return _fork(other, 0.0, against(scaled), negative)
            case "log" if is_uniform and line in (name, ("sub", 1.0, name)):
                return against(tape.apply("exp", level))
            case "log1p" if is_uniform and line in (name, ("neg", name)):
                return against(tape.apply("expm1", level))
        return None

    def _hoisted(self, branch: Drawn) -> Branch:
        """With a comparison brought to the front, if one needs no later draw."""
        later = {each.name for each in walk(branch) if isinstance(each, Drawn)}
        for fork in (each for each in walk(branch) if isinstance(each, Fork)):
            if self.draw.name in (inputs := self.tape.inputs(*terms(fork))) and not inputs & later:
                yes, no = (_decided(branch, fork, side) for side in ("yes", "no"))
                return _fork(fork.left, fork.right, yes, no)
        return branch

    def _made(self, branch: Branch) -> Branch:
        name, apply = f"{self.draw.name}'", self.tape.apply
        value: Term = name
        if (self.low, self.high) != (0, 1):
            if self.draw.noise == "normal":
                raise _NeededError
            value = apply("add", self.low, apply("mul", apply("sub", self.high, self.low), name))
        self.kept.add(name)
        then = replaced(branch, self.tape, self.draw.name, value)
        return self.draw.model_copy(update={"name": name, "then": then})


def _fork(left: Term, right: Term, yes: Branch, no: Branch) -> Branch:
    if isinstance(left, float) and isinstance(right, float):
        return yes if left > right else no
    return Fork(left=left, right=right, yes=yes, no=no)


def _decided(branch: Branch, fork: Fork, side: str) -> Branch:
    """The tree, given that this comparison takes this side wherever it is made."""
    if isinstance(branch, Fork) and terms(branch) == terms(fork):
        return _decided(getattr(branch, side), fork, side)
    return with_children(branch, lambda child: _decided(child, fork, side))
