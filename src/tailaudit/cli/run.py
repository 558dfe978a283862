"""tailaudit run"""

from typing import Any

import typer
from typer.core import TyperCommand


class PassingOn(TyperCommand):
    """Leaves the arguments as they were typed; the usual parser would swallow `--`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        super().parse_args(ctx, args if args == ["--help"] else [])
        ctx.args = args
        return args


def run(context: typer.Context) -> None:
    """Run the workflow in this folder. Takes Snakemake's arguments, which -h lists.

    \b
    tailaudit run                              everything, into results/ and figures/
    tailaudit run --config scale=quick         the same in brief, into results/quick/
    tailaudit run results/claims/dice.json     one claim
    tailaudit run studies                      only the files in studies/
    tailaudit run examples                     seven published results, in results/examples/
    """
    from tailaudit.pipeline.launch import run_workflow

    raise typer.Exit(run_workflow(context.args))
