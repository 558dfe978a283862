"""One statement of an algorithm's step, from which its proofs start."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from tailaudit.audit.bound import require_text
from tailaudit.base.errors import InputError
from tailaudit.checks.proved.vocabulary import Vocabulary
from tailaudit.lemmas.given import split
from tailaudit.lemmas.lemma import Lemma
from tailaudit.proofs.facts import Fact

Values = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Model:
    """What holds at every `step` t >= 1, in lines like a lemma's `given`.

    The state is written w[t-1] before the step and w[t] after it, and w[0] in `start`. The names in
    `parameters` are fixed for a whole run, like T and delta. A name that is declared `random` is
    drawn in the step, and `E` is its mean given the past. Any other name is known before the draw.

    To compare the model with a simulation, each name is looked for among the instance's parameters,
    what its dynamic observes, and its state after the step. `reads(dynamic, state)` may give
    further parameters and parts of the state, or None to leave an instance out. `draws(dynamic,
    state, streams, t)` may give the names of step t, from a copy of the streams before it.

    `meaning` says in words what the names stand for. `assumes` names the textbook facts, and
    `lemmas` the lemmas, by which a paper's setting gives these lines.
    """

    step: str | Sequence[str]
    start: str | Sequence[str] = ()
    parameters: str | Sequence[str] = ()
    reads: Callable[..., Values | None] | None = None
    draws: Callable[..., Values] | None = None
    meaning: str = ""
    assumes: Sequence[Fact] = ()
    lemmas: Sequence[Lemma] = ()

    def __post_init__(self) -> None:
        for name in ("step", "start", "parameters"):
            object.__setattr__(self, name, split(getattr(self, name)))
        require_text(self, "meaning")
        for given, kind in ((self.assumes, Fact), (self.lemmas, Lemma)):
            if not isinstance(given, list | tuple) or not all(isinstance(x, kind) for x in given):
                raise InputError("a Model's assumes lists Facts, and its lemmas Lemmas")
        _ = self._names  # A mistake is reported where the model is written.

    def vocabulary(self) -> Vocabulary:
        """Its names and hypotheses, for one proof to add to."""
        return deepcopy(self._names)

    def where(self, parameters: str) -> "Model":
        """The same step, with further lines on its parameters. It inherits this one's theorems."""
        return replace(self, parameters=(*self.parameters, *split(parameters)))

    def mentions(self, name: str) -> bool:
        """Whether one of its lines has this name."""
        names = self._names
        return name in names.reach([*names.definitions, *chain(*names.hypotheses.values())])

    @cached_property
    def _names(self) -> Vocabulary:
        return Vocabulary(self.parameters, self.start, self.step)
