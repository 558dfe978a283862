"""A proof, by the same rules, that a model meets the recursion and profile of a `Process`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tailaudit.audit.claim import Context
from tailaudit.audit.evidence import Evidence
from tailaudit.base.formula import expanded
from tailaudit.checks.proved.check import Proof, returned
from tailaudit.checks.proved.goal import Goal
from tailaudit.checks.proved.kernel import NotProvedError, Rules, Theorem
from tailaudit.checks.proved.model import Model
from tailaudit.checks.proved.vocabulary import flat, substitute
from tailaudit.proofs.process import Budgets, Process

_BUDGETS = {"mean", "variance", "proxy"}


class ProfileProof(Proof):
    """`argument(p)` defines the noise N, and returns theorems by the name of the formula that each
    proves: "contraction", "mean", "variance", "difference", "proxy", "radius", "initial" and so on.

    It may name the exponent `theta`, and for budgets the threshold `Lambda`. For a radius without
    a stated centre it defines `centre`. For each budget it defines what is spent of it, such as
    `spent_mean[t]`, which must rise by each step's own part. `keeping` is as in a rule.
    """

    def __init__(
        self,
        model: Model,
        argument: Callable[[Rules], Mapping[str, Any]],
        process: Process,
        keeping: str = "",
    ) -> None:
        super().__init__(model, argument)  # type: ignore[arg-type]
        self.process, self.keeping = process, keeping

    def try_out(self, settings: object) -> None:
        """The profile's own tests hold it against the runs."""

    def run(self, context: Context) -> list[Evidence]:
        return [self.derived((), context.beneath)]

    def concluded(self, rules: Rules) -> list[Theorem]:
        names = self.model.vocabulary()
        has_all = all(n in names.kinds and names.is_fixed(n) for n in self.process.parameters)
        if not (has_all and flat("X[t]") in names.kinds):
            raise NotProvedError("the model must have X[t], and each parameter of the process")
        rules.let("theta real" + "; Lambda real" * isinstance(self.process.profile, Budgets))
        shown: Any = self.argument(rules)
        return [
            rules.conclude(
                Goal(flat(line), tuple(map(flat, when))),
                *returned(shown.get(name, [])),
                keeping=self.keeping,
            )
            for name, line, *when in _statements(self.process)
        ]


def _statements(process: Process) -> Iterator[tuple[str, ...]]:
    """What `Process` documents: a formula's name, a line, and the steps at which that must hold."""
    is_budget, start = isinstance(process.profile, Budgets), process.start
    texts = process.model_dump() | process.profile.model_dump(exclude={"kind"})
    state = {} if is_budget else {"Lambda": "X[t-1]"}
    f = {
        name: f"({substitute(expanded(text, dict(process.definitions)), state)})"
        for name, text in texts.items()
        if isinstance(text, str) and text and name != "name"
    }
    early = "X[t-1]" if start else "X[0]"
    yield "initial", f"0 <= {early} <= {f['initial']}", f"t <= {start + 1}"
    if "sure" in f:
        yield "sure", f"X[t-1] <= {f['sure']}", f"t >= {start + 1}"
    when = [
        f"t >= {start + 1}",
        *[f"X[t-1] <= {f.get('limit', 'Lambda')}"] * (is_budget or "limit" in f),
    ]
    yield "contraction", f"0 <= X[t] <= {f['contraction']}*X[t-1] + N", *when
    if "difference" in f:
        yield "difference", f"abs(N - E(N)) <= {f['difference']}", *when
    tilted = "E(exp(theta*(N - E(N))))"
    if is_budget:
        part = {name: f"(spent_{name}[t] - spent_{name}[t-1])" for name in f.keys() & _BUDGETS}
        yield "mean", f"E(N) <= {part['mean']}", *when
        yield "variance", f"Var(N) <= {part['variance']}", *when
        if "proxy" in f:
            yield "proxy", f"{tilted} <= exp(theta^2*{part['proxy']}/2)", "theta > 0", *when
        if p := f.get("exponent"):
            yield "exponent", f"E(exp({p}*N)) <= exp({p}*{part['mean']})", *when
        for name in sorted(part):
            spent, later = f"spent_{name}[t] - spent_{name}[0]", substitute(f[name], {"t": "t + 1"})
            yield "budgets", f"{part[name]} >= 0 and {spent} <= {f[name]} <= {later}", *when
        return
    yield "mean", f"E(N) <= {f['mean']}", *when
    if "variance" in f:
        yield "variance", f"Var(N) <= {f['variance']}", *when
    if "proxy_slope" in f or f["proxy_constant"] != "(0)":
        proxy = f"({f['proxy_constant']} + {f.get('proxy_slope', 0)}*X[t-1])"
        yield "proxy", f"{tilted} <= exp(theta^2*{proxy}/2)", "theta > 0", *when
    if f.keys() & {"radius_constant", "radius_root"}:
        centre = f"{f['mean']} - {f['centre_slope']}*X[t-1]" if "centre_slope" in f else "E(centre)"
        radius = f"{f.get('radius_constant', 0)} + {f.get('radius_root', 0)}*sqrt(X[t-1])"
        yield "radius", f"abs(N - {centre}) <= {radius}", *when


def interval_moments(p: Rules, inside: Theorem) -> dict[str, Theorem]:
    """A profile's variance, difference, proxy and radius, from abs(N - centre) <= radius."""
    kept = "N, centre, radius"
    inside = p.show("abs(N - centre) <= radius", inside, keeping=kept)
    mean = p.show("centre - radius <= E(N) <= centre + radius", inside, keeping=kept)
    return {
        "radius": inside,
        "difference": p.show("abs(N - E(N)) <= 2*radius", inside, mean, keeping=kept),
        "variance": p.show(
            "E((N - centre)^2) <= radius^2; Var(N) <= radius^2", inside, keeping=kept
        ),
        "proxy": p.hoeffding(
            "theta*(N - E(N))",
            "theta^2*radius^2/2",
            *(inside, p.assume("theta > 0")),
            noise="theta*(N - centre)",
            radius="theta*radius",
            mean="theta*(E(N) - centre)",
            keeping=kept,
        ),
    }
