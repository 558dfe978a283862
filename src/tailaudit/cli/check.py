"""tailaudit check"""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from tailaudit.base.data_options import Layout, LogColumns, RunsIn
from tailaudit.base.errors import InputError
from tailaudit.base.ownership import FIGURE, require_replaceable
from tailaudit.cli.layout import Decimal, Delimiter, Header, Skip, TableName
from tailaudit.cli.options import EXIT_STATUS, AsJson, count, emit, probability
from tailaudit.tails.limits import ALPHA

Column = Annotated[str | None, Option(metavar="NAME", help="By name, or by position from 1.")]


def _step(text: str | int) -> int | str:
    """A formula is worked out later, once its names are known."""
    is_formula = re.search(r"[A-Za-z]", re.sub(r"(?<=[\d.])[eE](?=[-+]?\d)", "", str(text)))
    return 0 if text == "0" else text if is_formula else count(text)


def _horizon(text: str | int) -> int | str:
    return _step(text) or count(text)


def check(
    bound: Annotated[str, Option(metavar="FORMULA", help="In t, T, delta and each --param.")],
    event: Annotated[
        Literal["last", "each", "uniform", "always", "mean"],
        Option(
            help="X_T > bound; X_t > bound, for each t apart; X_t > bound for some t; "
            "the claim that no run ever crosses; or the claim E X_t <= bound."
        ),
    ],
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[RUNS]...", help="Tables or arrays of runs, or a folder of them."),
    ] = None,
    delta: Annotated[
        float | None,
        Option(parser=probability, metavar="D", help="Needed unless the event is always or mean."),
    ] = None,
    side: Annotated[
        Literal["upper", "lower"], Option(help="With lower, X is claimed to be at least the bound.")
    ] = "upper",
    stop: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Judge each run at the first step where this is positive."),
    ] = None,
    constant: Annotated[
        str | None, Option(metavar="NAME", help="The bound holds for some value of this name.")
    ] = None,
    param: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Repeatable.")] = None,
    alpha: Annotated[
        float, Option(parser=probability, metavar="A", help="The level of each limit.")
    ] = ALPHA,
    first_step: Annotated[
        Any,
        Option("--from", parser=_step, metavar="STEP", help="Start the event here. [default: 1]"),
    ] = None,
    horizon: Annotated[
        Any,
        Option(parser=_horizon, metavar="T", help="[default: the last step logged, or 10000]"),
    ] = None,
    sure: Annotated[str | None, Option(metavar="FORMULA", help="What X never exceeds.")] = None,
    least: Annotated[
        str | None, Option(metavar="FORMULA", help="What X never falls below.")
    ] = None,
    logged_only: Annotated[
        bool, Option("--logged-only", help="Judge just the steps that were logged.")
    ] = False,
    figure: Annotated[Path | None, Option(metavar="FILE", help="Draw a .png or .pdf.")] = None,
    allow_copies: Annotated[
        bool, Option("--allow-copies", help="Count equal or alike runs as independent.")
    ] = False,
    together: Annotated[
        bool, Option("--together", help="Judge runs of several kinds as one sample.")
    ] = False,
    run_column: Column = None,
    t_column: Column = None,
    value_column: Column = None,
    runs_in: Annotated[RunsIn | None, Option(help="Each row, or each column, is a run.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Read just these rows; repeatable.")
    ] = None,
    number_rows: Annotated[
        bool, Option("--number-rows", help="A run's rows are its steps 1, 2, ...")
    ] = False,
    t_offset: Annotated[
        int | None, Option(min=-(10**15), max=10**15, metavar="N", help="Add this to every step.")
    ] = None,
    table: TableName = None,
    header: Header = None,
    skip: Skip = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    dynamic: Annotated[
        str | None, Option(metavar="NAME", help="In place of RUNS, simulate an algorithm or study.")
    ] = None,
    instance: Annotated[
        list[str] | None, Option(metavar="NAME", help="With --dynamic; repeatable.")
    ] = None,
    runs: Annotated[int | None, Option(parser=count, metavar="N", help="With --dynamic.")] = None,
    seed: Annotated[int | None, Option(min=0, help="With --dynamic.")] = None,
    as_json: AsJson = False,
) -> None:
    """Judge Pr[X > bound] < delta, or E X <= bound, on logged runs.

    Exits with 0 if supported, 1 if refuted, and 3 if vacuous or inconclusive.
    """
    from tailaudit.audit.bound import Bound
    from tailaudit.base.formula import Formula
    from tailaudit.checks.logs.question import VARIABLES, Question, read_parameters, step_from
    from tailaudit.report.log_account import account, figures

    if (delta is None) != (event in ("mean", "always")):
        raise InputError(f"--event {event} " + ("takes no --delta" if delta else "needs --delta"))
    if constant and event == "always":
        raise InputError("--constant does not go with --event always: some constant fits any runs")
    if dynamic and (constant or event == "mean"):
        raise InputError("--constant and --event mean go with a file of runs; else write a study")
    if bool(files) == bool(dynamic):
        raise InputError("give either a file of runs or --dynamic NAME")
    if files and (instance or runs or seed is not None):
        raise InputError("--instance, --runs and --seed go with --dynamic, not with a file of runs")
    if dynamic and (sure or logged_only):
        raise InputError("--sure and --logged-only go with a file of runs, not with --dynamic")
    if dynamic and (least or stop or side == "lower"):
        raise InputError(
            "--side lower, --least and --stop go with a file of runs; else write a study"
        )
    if stop and (constant or (event == "mean" and "t" in Formula(bound, None).names)):
        raise InputError("--stop takes no --constant, and with --event mean no bound that names t")
    columns = LogColumns(
        run_column, t_column, value_column, runs_in, tuple(where or ()), number_rows, t_offset or 0
    )
    if dynamic and (columns != LogColumns() or allow_copies or together or table):
        raise InputError("the options that say how a log is read do not go with --dynamic")
    if figure and figure.suffix.lower() not in (".png", ".pdf"):
        raise InputError(f"--figure {figure} must end in .png or .pdf")
    if figure:
        require_replaceable(figure, FIGURE, "give --figure another name")
    parameters = read_parameters(param or [])
    variables = [name for name in (*VARIABLES, *parameters) if delta or name != "delta"]
    if constant in variables or (constant and constant not in Formula(bound, None).names):
        raise InputError(f"--constant {constant} must be a name in the bound that has no value")
    numbers = parameters | ({"delta": delta} if delta else {})
    horizon = horizon and step_from("--horizon", horizon, numbers)
    numbers |= {"T": horizon} if horizon else {}
    first_step = first_step and step_from("--from", first_step, numbers)
    if dynamic:
        from tailaudit.checks.logs.simulated import check_instances, instances_of
        from tailaudit.pipeline.catalogue import find_algorithm

        algorithm = find_algorithm(dynamic)
        horizon = horizon or algorithm.horizon
        tried = instances_of(algorithm, instance or [], horizon, delta)
        variables += dict.fromkeys(name for each in tried.values() for name in each.parameters)
    constants = {constant: None} if constant else {}
    Formula(bound, [*variables, *constants])  # This refuses any other name.
    question = Question(
        Bound(
            bound,
            event=event,
            side=side,
            stop=stop or "",
            first_step=first_step or 1,
            constants=constants,
        ),
        delta,
        alpha,
        parameters,
        horizon,
        from_zero=first_step == 0,
        sure=None if sure is None else Formula(sure, variables),
        least=None if least is None else Formula(least, variables),
        logged_only=logged_only,
        allow_copies=allow_copies,
    )
    if files:
        from tailaudit.checks.logs.readings import judge_readings
        from tailaudit.data.log_stops import read_stopped_log
        from tailaudit.data.logs import read_log

        given = files, Layout(delimiter, decimal, header, skip, table), columns
        log = read_stopped_log(*given, stop) if stop else read_log(*given)
        knows_start = t_offset is not None or first_step in (0, 1)
        ruling = judge_readings(log, question, knows_start=knows_start, together=together)
    else:
        ruling = check_instances(question, algorithm, tried, runs, seed or 0)

    emit(as_json, figures(ruling), "\n".join(account(ruling)))
    if figure:
        from tailaudit.report.log_figure import save_figure

        save_figure(ruling, figure)
    raise Exit(EXIT_STATUS[ruling.verdict])
