"""A tightness table: search a family for its hardest instance, and set a certificate beside it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tailaudit.audit.bound import Bound
from tailaudit.audit.family import Member
from tailaudit.audit.study import Study
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.base.conditions import Conditions
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.search import Searcher
from tailaudit.checks.tightness.contender import Contender
from tailaudit.checks.tightness.results import Forced, Proved, Row, Tightness, Winner
from tailaudit.simulation.streams import seed_sequence
from tailaudit.tails.sides import HUGE
from tailaudit.tails.terms import Terms

_DELTAS = (0.5, 0.1, 1e-2, 1e-3, 1e-6, 1e-9, 1e-12)
_NUMBER = r"[\d.]+([eE][-+]?\d+)?"


class Comparison(NamedTuple):
    """At one delta: instances to measure or already computed, and the constant that is certified.

    `setting` gives the horizon and the parameters that the certificate is for.
    """

    forcing: Sequence[Contender | Forced]
    certified: float
    setting: str = ""


@dataclass(frozen=True, kw_only=True)
class WorstCase:
    """The tightness table of the `bound` that the claim with the id `claim` says.

    The family of the study `among` is searched at its longest horizon, with its `runs` for each
    instance. `compare(winner)` gives the row for each delta: the study's `deltas` if it lists its
    own, and otherwise from 0.5 to 1e-12. `proved` holds the constants for every horizon.

    `supplies(dynamic)` gives the names in the formula that are no parameters of the family. If each
    instance has its `own_horizon(dynamic)`, the search passes over those beyond the study's. A step
    takes about `step_cost` nanoseconds for each number in a run's state.
    """

    claim: str
    bound: Bound
    among: Study
    compare: Callable[[Contender], Comparison]
    title: str
    note: str = ""
    proved: Sequence[Proved] = ()
    supplies: Callable[[Any], Mapping[str, float]] = lambda dynamic: {}
    own_horizon: Callable[[Any], int] | None = None
    step_cost: float = 3

    def table(self, settings: Settings, threads: int = 1) -> Tightness:
        """Search, and then measure each row on streams that the search has not seen."""
        formula, deltas = self._with_c(), list(self.among.deltas)
        if self.among.deltas is Study.deltas:
            deltas = list(settings.pick(quick=(0.5, 0.1, 1e-12), default=_DELTAS, full=_DELTAS))
        searched = max((delta for delta in deltas if delta <= ORDINARY_DELTA), default=min(deltas))
        member, winner = self._search(searched, settings, threads)
        winners = filter(None, (self._contender(replace(member, delta=delta)) for delta in deltas))
        return Tightness(
            claim=self.claim,
            title=self.title,
            bound=formula,
            paper=self._written_out.constant,
            note=self.note,
            winner=winner,
            rows=[self._row(each, settings, threads) for each in winners],
            proved=list(self.proved),
        )

    def _search(self, delta: float, settings: Settings, threads: int) -> tuple[Member, Winner]:
        """The instance with the largest quantile, with all of them on the same random streams."""
        searcher = settings.pick(
            quick=Searcher(landmarks=10, population=6, generations=3, climbs=False),
            default=Searcher(landmarks=60, population=14, generations=10, climbs=True),
            full=Searcher(landmarks=600, population=54, generations=95, climbs=True),
        )
        family, horizon, runs = self.among.family(), self.among.horizons[-1], self.among.runs
        runs = settings.pick(quick=-(-runs // 4), default=runs, full=8 * runs)
        name, seed = f"search {self.claim}", settings.seed

        def score(member: Member) -> np.ndarray:
            if (contender := self._contender(member)) is None or horizon < contender.T:
                return np.array([[-HUGE]])
            return np.array([[contender.hardness(runs, seed=seed, name=name, threads=threads)]])

        rng = np.random.default_rng(seed_sequence(seed, f"{name} candidates"))
        tried = [
            (member, found.item())
            for cell in family.cells()
            for member, found in searcher.search(
                family, cell, horizon, [delta], score, rng, Path(self.claim)
            )
            if found > -HUGE
        ]
        if not tried:
            raise InputError(
                f"the search for {self.claim} found no instance to try at delta = {delta:g}; look "
                "at the family's assumption, the bound's conditions and the horizon"
            )
        member, in_search = max(tried, key=lambda pair: pair[1])
        return member, Winner(
            parameters=dict(member.parameters),
            in_search=in_search,
            delta=delta,
            evaluations=len(tried),
            runs=runs,
        )

    def _row(self, winner: Contender, settings: Settings, threads: int) -> Row:
        forcing, certified, setting = self.compare(winner)
        forced = [
            each if isinstance(each, Forced) else self._measured(each, settings, threads)
            for each in forcing
        ]
        row = Row(delta=winner.delta, forced=forced, certified=certified, setting=setting)
        # The two sides come from unrelated code, and a crossing would prove one of them wrong.
        if row.hardest.lower >= certified:
            raise RuntimeError(f"an instance breaks the certified constant: {row}")
        return row

    def _measured(self, contender: Contender, settings: Settings, threads: int) -> Forced:
        if not self._given.hold(contender.values):
            raise InputError(
                f"{contender.label} does not meet {self.bound.given!r}, in {self.claim}"
            )
        seconds, fewest, most = settings.pick(
            quick=(0.05, 512, 2048), default=(0.3, 512, 32_768), full=(100.0, 8192, 2**20)
        )
        step = contender.dynamic.step_overhead + self.step_cost * contender.dynamic.size()[0]
        runs = int(np.clip(seconds * 1e9 / (step * contender.T), fewest, most))
        name = f"tightness {self.claim} {contender.label} {contender.delta!r}"
        return contender.forced(runs, seed=settings.seed, name=name, threads=threads)

    def _contender(self, member: Member) -> Contender | None:
        """None unless the family and the bound both cover it."""
        if not (family := self.among.family()).admits(member):
            return None
        dynamic = family.build(member)
        T = self.own_horizon(dynamic) if self.own_horizon else member.T
        contender = Contender(
            "search winner",
            dynamic,
            T,
            member.delta,
            member.parameters,
            self.supplies,
            self._written_out,
        )
        first = self.bound.plain_first_step("a tightness table")
        is_covered = first <= T and self._given.hold(contender.values)
        return contender if is_covered else None

    def _with_c(self) -> str:
        """The formula as it is typed, with c for its constant. Refuses one that has no such c."""
        bound, terms = self.bound, None
        if not callable(bound.formula) and bound.event not in ("mean", "always"):
            text = self.among.expanded(bound.formula).replace("**", "^")
            terms = Terms.of(Formula(text, None), bound.constants)
        if not (terms and terms.constant and terms.is_product):
            raise InputError(
                f"the tightness table of {self.claim} needs a tail bound whose formula is typed, "
                "and is a known constant times the rest"
            )
        for name, value in bound.constants.items():
            text = re.sub(rf"\b{name}\b", "c" if name == terms.name else f"{value:g}", text)
        if terms.name:
            return text
        return f"c*({text})" if terms.constant == 1 else re.sub(_NUMBER, "c", text, count=1)

    @cached_property
    def _written_out(self) -> Bound:
        return self.among.written_out(self.bound)

    @cached_property
    def _given(self) -> Conditions:
        return Conditions(self.among.expanded(self.bound.given), None)
