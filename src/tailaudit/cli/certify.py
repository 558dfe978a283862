"""tailaudit certify"""

import math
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
    from tailaudit.proofs.certificate import Certificate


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
            help="A parameter of its process. May be repeated.",
        ),
    ] = None,
    route: Annotated[
        Literal["best", "recipe", "exponential", "convex"],
        Option(help="The recipe uses stopping times."),
    ] = "best",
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
    """Prove a bound on X_T. Exits with 1 if none can be certified."""
    from tailaudit import framework
    from tailaudit.checks.certified.profiles import standing
    from tailaudit.pipeline.catalogue import find_algorithm

    if output:
        require_replaceable(output, CERTIFICATE, "give --output another name")
    algorithm = find_algorithm(dynamic)
    if (certified := algorithm.certified) is None:
        raise InputError(f"{dynamic} states no process to certify; give its Study a process=")
    given = algorithm.instance(instance, horizon, delta).parameters if instance else {}
    parameters = {
        name: value for name, value in given.items() if name in certified.process.defaults
    }
    process = certified.process.at(parameters | dict(map(_assignment, assignments or ())), delta)
    try:
        certificate = framework.certify(
            process, horizon, delta, event, route=route, inequality=inequality, plan=plan
        )
    except framework.ConditionError as error:
        print(f"tailaudit: no bound can be certified: {error}", file=sys.stderr)
        raise typer.Exit(1) from None
    trust = standing(process, certified, certificate)
    certificate = trust.on(certificate)
    content = describe(certificate)
    if trust.verdict == "refuted":
        print(f"tailaudit: no bound can be certified. {trust.sentence}", file=sys.stderr)
        raise typer.Exit(1)
    if output:
        certificate.write(output)
    printed = float(certified.printed(certificate, certificate.horizon))
    paper = printed if 0 < printed < math.inf else None
    lines = [f"X_t is {plain(certified.process.quantity)}.", *statement(content)]
    if paper:
        times = f"{paper / certificate.bound:.4g} times as much. {certified.caveat}"
        lines.append(f"The paper gives {paper:.6g} at T: {times.rstrip()}")
    lines.append(f"Standing: {trust.verdict}. {trust.sentence}")
    lines += [f"The certificate is in {output}."] if output else []
    emit(as_json, content | {"paper": paper}, "\n".join(lines))


def describe(certificate: "Certificate") -> dict[str, Any]:
    """Its claim and its standing. `ceilings` samples a uniform one at the powers of ten."""
    steps = [10**power for power in range(13) if 10**power < certificate.horizon]
    ceilings = {t: float(certificate.bound_at(t)) for t in (*steps, certificate.horizon)}
    return {
        "dynamic": certificate.process.name,
        "parameters": certificate.process.parameters,
        **certificate.model_dump(include={"horizon", "delta", "event", "bound"}),
        **certificate.model_dump(include={"standing", "tested", "reason"}),
        "route": certificate.proof.route,
        "intervals": len(getattr(certificate.proof, "intervals", ())),
        "ceilings": [
            {"t": t, "bound": ceiling}
            for t, ceiling in ceilings.items()
            if certificate.event == "uniform" and math.isfinite(ceiling)
        ],
    }


def statement(content: dict[str, Any]) -> list[str]:
    given = ", ".join(f"{name} = {value:.10g}" for name, value in content["parameters"].items())
    intervals = content["intervals"]
    route = f"the paper's recipe on {intervals} interval{'s' * (intervals != 1)}"
    if not intervals:
        names = {"exponential": "exponential moments", "convex": "convex test functions"}
        route = names.get(content["route"], "the initial bound")
    lines = [
        f"{content['dynamic']}{f' ({given})' if given else ''}, by {route}:",
        f"Pr[X_{content['horizon']} > {_rounded_up(content['bound'])}] <= {content['delta']}",
    ]
    if content["ceilings"]:
        lines.append("The same probability covers a ceiling at every step up to T, among them:")
        lines += [f"  X_{row['t']} <= {_rounded_up(row['bound'])}" for row in content["ceilings"]]
    return lines


def _rounded_up(bound: float) -> str:
    """Rounding down could print a false statement."""
    return f"{float(Context(prec=6, rounding=ROUND_CEILING).create_decimal(bound)):.6g}"


def _assignment(text: str) -> tuple[str, float]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as lambda=0.5, not {text!r}")
    return name.strip(), finite(value)
