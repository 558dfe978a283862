"""tailaudit certify"""

import math
import re
import sys
from decimal import ROUND_CEILING, Context
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from tailaudit.base.errors import InputError
from tailaudit.base.ownership import CERTIFICATE, require_replaceable
from tailaudit.base.prose import plain
from tailaudit.cli.options import AsJson, count, emit, finite, probability

if TYPE_CHECKING:
    from tailaudit.checks.certified.profiles import Standing
    from tailaudit.proofs.certificate import Certificate, Event
    from tailaudit.proofs.traced.certificate import StepCertificate

_STEP_ROUTES = "quadratic", "backward"
_ROUTES = {
    "exponential": "exponential moments",
    "convex": "convex test functions",
    "quadratic": "a quadratic potential",
    "backward": "backward induction",
}


def certify(
    dynamic: Annotated[str, typer.Argument(help="The name of an algorithm or of a study.")],
    horizon: Annotated[int, Option(parser=count, metavar="T")],
    delta: Annotated[float, Option(parser=probability, metavar="D")],
    event: Annotated[
        Literal["last", "uniform"], Option(help="Make the bound small at T, or at every step.")
    ] = "last",
    output: Annotated[Path | None, Option(metavar="FILE", help="Store the certificate.")] = None,
    instance: Annotated[
        str | None, Option(metavar="NAME", help="Take the parameters of a named instance.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="A parameter of its process or its Family. May be repeated.",
        ),
    ] = None,
    route: Annotated[
        Literal["best", "quadratic", "backward", "recipe", "exponential", "convex"],
        Option(help="Quadratic and backward start from the step, and the rest from a process."),
    ] = "best",
    starts: Annotated[
        list[str] | None,
        Option(
            "--start", metavar="NAME=LOW:HIGH", help="For a step: start anywhere in this range."
        ),
    ] = None,
    inequality: Annotated[
        Literal["lemma-2.1", "azuma", "freedman"] | None,
        Option(help="For the recipe [default: the best on each interval]"),
    ] = None,
    plan: Annotated[
        Literal["optimised", "greedy", "multiplicative", "polynomial"],
        Option(help="The recipe's intervals."),
    ] = "optimised",
    as_json: AsJson = False,
) -> None:
    """Prove a bound on X_T, from a step or a process. Exits with 1 if none can be certified."""
    from tailaudit.pipeline.catalogue import find_algorithm
    from tailaudit.proofs.process import ConditionError

    if output:
        require_replaceable(output, CERTIFICATE, "give --output another name")
    algorithm = find_algorithm(dynamic)
    certified, asked = algorithm.certified, (horizon, delta, event)
    from_step = certified is None or bool(starts) or route in _STEP_ROUTES
    if from_step and (route not in ("best", *_STEP_ROUTES) or inequality or plan != "optimised"):
        raise InputError("this --route, --inequality or --plan is for a process=, and not a step")
    certificate: Any
    try:
        if from_step or certified is None:
            given = dict(_assignment(text, allows_words=True) for text in assignments or ())
            given |= {"instance": instance} if instance else {}
            ranges = dict(map(_range, starts or ()))
            certificate, trust = _from_step(algorithm, given, ranges, route, *asked)
        else:
            own = algorithm.instance(instance, horizon, delta).parameters if instance else {}
            given = {name: x for name, x in own.items() if name in certified.process.defaults}
            given |= dict(map(_assignment, assignments or ()))
            options = {"route": route, "inequality": inequality, "plan": plan}
            certificate, trust = _from_process(certified, given, options, *asked)
    except ConditionError as error:
        print(f"tailaudit: no bound can be certified: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    certificate = trust.on(certificate)
    content = describe(certificate)
    if trust.verdict == "refuted":
        print(f"tailaudit: no bound can be certified. {trust.sentence}", file=sys.stderr)
        raise typer.Exit(1)
    if output:
        certificate.write(output)
    paper, lines = None, statement(content)
    if certified and not from_step:
        lines.insert(0, f"X_t is {plain(certified.process.quantity)}.")
        if 0 < (printed := float(certified.printed(certificate, horizon))) < math.inf:
            paper, times = printed, f"{printed / certificate.bound:.4g} times as much."
            lines.append(f"The paper gives {paper:.6g} at T: {times} {certified.caveat}".rstrip())
    lines.append(f"Standing: {trust.verdict}. {trust.sentence}")
    lines += [f"The certificate is in {output}."] if output else []
    emit(as_json, content | {"paper": paper}, "\n".join(lines))


def _from_process(
    certified: Any, given: Any, options: Any, horizon: int, delta: float, event: "Event"
) -> tuple["Certificate", "Standing"]:
    from tailaudit.checks.certified.profiles import standing
    from tailaudit.proofs.optimiser import certify

    process = certified.process.at(given, delta)
    certificate = certify(process, horizon, delta, event, **options)
    return certificate, standing(process, certified, certificate)


def _from_step(
    algorithm: Any, given: Any, ranges: Any, route: Any, horizon: int, delta: float, event: "Event"
) -> tuple["StepCertificate", "Standing"]:
    from tailaudit.checks.traced.standing import OWN_STEP, Standing, step_of
    from tailaudit.proofs.traced.prover import least_bound
    from tailaudit.proofs.traced.step import UnprovableError

    try:
        step = step_of(algorithm, given, horizon, delta).starting(ranges)
        certificate = least_bound(step, horizon, delta, event, route)
    except UnprovableError as error:
        way_out = "; or give its Study a process=" * ("CompiledDynamic" in str(error))
        raise InputError(f"{algorithm.name} cannot be certified: {error}{way_out}") from None
    return certificate, Standing("confirmed", OWN_STEP.format(algorithm.name))


def describe(certificate: Any) -> dict[str, Any]:
    """Its claim and its standing. `ceilings` samples those of many steps at the powers of ten."""
    steps = [10**power for power in range(13) if 10**power < certificate.horizon]
    ceilings = {t: float(certificate.bound_at(t)) for t in (*steps, certificate.horizon)}
    if step := getattr(certificate, "step", None):
        from tailaudit.proofs.traced.printing import printed

        route = next((proof.route for proof in certificate.proofs), None)
        own = {"route": route, "intervals": 0, "quantity": step.quantity}
        own |= {"scope": certificate.scope, "step": printed(step)}
    else:
        proof = certificate.proof
        own = {"route": proof.route, "intervals": len(getattr(proof, "intervals", ()))}
    return {
        "dynamic": (step or certificate.process).name,
        "parameters": (step or certificate.process).parameters,
        **certificate.model_dump(include={"horizon", "delta", "event", "bound"}),
        **certificate.model_dump(include={"standing", "tested", "reason"}),
        **own,
        "ceilings": [
            {"t": t, "bound": ceiling}
            for t, ceiling in ceilings.items()
            if certificate.event != "last" and math.isfinite(ceiling)
        ],
    }


def statement(content: dict[str, Any]) -> list[str]:
    """What `describe` gives, as lines for a terminal."""
    values = content["parameters"].items()
    given = ", ".join(f"{name} = {x if isinstance(x, str) else f'{x:.10g}'}" for name, x in values)
    intervals, X = content["intervals"], content.get("quantity", "X")
    route = f"the paper's recipe on {intervals} interval{'s' * (intervals != 1)}"
    route = route if intervals else _ROUTES.get(content["route"], "the initial bound")
    scope = f", {content['scope']}" if "scope" in content else ""
    lines = [f"{content['dynamic']}{f' ({given})' if given else ''}, by {route}{scope}:"]
    if content["bound"] is not None:
        bound = _rounded_up(content["bound"])
        lines.append(f"Pr[{X}_{content['horizon']} > {bound}] <= {content['delta']}")
    if content["ceilings"]:
        lead = "The same probability covers a ceiling at every step up to T"
        if content["event"] == "each":
            lead = f"Each step apart has a ceiling at delta = {content['delta']}"
        lines.append(f"{lead}, among them:")
        lines += [f"  {X}_{row['t']} <= {_rounded_up(row['bound'])}" for row in content["ceilings"]]
    return lines


def _rounded_up(bound: float) -> str:
    """Rounding down could print a false statement."""
    return f"{float(Context(prec=6, rounding=ROUND_CEILING).create_decimal(bound)):.6g}"


def _assignment(text: str, allows_words: bool = False) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as lambda=0.5, not {text!r}")
    if allows_words and value.strip()[:1].isalpha():
        return name.strip(), {"True": True, "False": False}.get(value.strip(), value.strip())
    return name.strip(), finite(value)


def _range(text: str) -> tuple[str, tuple[float, float]]:
    if not (found := re.fullmatch(r"([^=]+)=([^:]+):([^:]+)", text)):
        raise InputError(f"--start takes NAME=LOW:HIGH, such as x=19.5:20, not {text!r}")
    return found[1].strip(), (finite(found[2]), finite(found[3]))
