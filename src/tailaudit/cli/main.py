"""The commands, and the one place where a failure becomes a line and an exit status."""

import os
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated, TextIO

import typer

from tailaudit.base.errors import BAD_INPUT, FAILED, INTERRUPTED, InputError, describe_failure
from tailaudit.cli import (
    certify,
    check,
    claims,
    cost,
    data,
    export,
    lemma,
    new,
    run,
    show,
    tail,
    verify,
)
from tailaudit.pipeline.interrupts import end_on_ctrl_c

app = typer.Typer(
    help="Replicate and audit high-probability convergence claims.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"tailaudit {version('tailaudit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


app.command(cls=run.PassingOn, options_metavar="[SNAKEMAKE ARGUMENTS]")(run.run)
app.command()(cost.cost)
app.command()(new.new)
app.command()(claims.claims)
app.command()(show.show)
app.command()(export.export)
app.command()(verify.verify)
app.command()(tail.tail)
app.command()(data.data)
app.command()(check.check)
# A statement may start with a minus sign.
app.command(context_settings={"ignore_unknown_options": True})(lemma.lemma)
app.command()(certify.certify)
for commands in sorted(Path(__file__).parents[1].glob("papers/*/commands.py")):
    for command in import_module(f"tailaudit.papers.{commands.parent.name}.commands").COMMANDS:
        app.command()(command)


def main(arguments: list[str] | None = None) -> int:
    """Exit status: 0 done, 1 refuted or not verified, 2 bad input, 3 undecided, 4 failed."""
    if arguments is None:
        end_on_ctrl_c()
        arguments = sys.argv[1:]
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"  # Apple's BLAS, which threadpoolctl cannot limit.
    if sys.stdout is None:
        return _complain("cannot write the output: standard output is closed", FAILED)
    try:
        status = _dispatch(arguments or ["--help"])
        sys.stdout.flush()
        return status
    except InputError as error:
        return _complain(str(error), BAD_INPUT)
    except typer.TyperException as error:
        return _complain(error.format_message(), BAD_INPUT)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("TAILAUDIT_TRACEBACK"):
            traceback.print_exc()
        return _complain(describe_failure(error), FAILED)


def _dispatch(arguments: list[str]) -> int:
    try:
        return app(arguments, prog_name="tailaudit", standalone_mode=False) or 0
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # Typer ends with status 1 on it.
            raise stop.__context__ from None
        if stop.code == 1:  # A library gave up, and has said why.
            return FAILED
        raise


def _complain(message: str, status: int) -> int:
    with suppress(OSError):
        print(f"tailaudit: {' '.join(message.split())}", file=sys.stderr)
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        _drain(stream)
    return status


def _drain(stream: TextIO) -> None:
    """Python would try again at exit to write what is left, and replace our status by its own."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
