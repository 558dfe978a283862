"""tailaudit data"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tailaudit.base.data_options import Layout, Preparation, column_names
from tailaudit.cli.layout import Decimal, Delimiter, Header, Skip, TableName
from tailaudit.cli.options import AsJson, emit, probability


def data(
    file: Annotated[Path, Argument(help="A table or an array, with a row per sample.")],
    drop: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="Leave out these, by name or by position from 1."),
    ] = None,
    categorical: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="One-hot encode these, even if numbers.")
    ] = None,
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Leave out rows with a missing number.")
    ] = False,
    drop_zero_rows: Annotated[
        bool, Option("--drop-zero-rows", help="Leave out rows that are all zero.")
    ] = False,
    standardise: Annotated[
        bool, Option("--standardise", "--standardize", help="Columns to mean 0 and variance 1.")
    ] = False,
    k: Annotated[int, Option(min=1, help="The number of components to audit.")] = 1,
    delta: Annotated[float, Option(parser=probability, metavar="D")] = 0.1,
    table: TableName = None,
    header: Header = None,
    skip: Skip = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    as_json: AsJson = False,
) -> None:
    """Say how a data file is read, and from which step the shipped bounds say anything about it.

    To audit it: snakemake all --config data=FILE, with data_drop=COLUMNS for --drop and so on.
    """
    from tailaudit.data.prepare import load_dataset
    from tailaudit.pipeline.data_summary import summarise_data
    from tailaudit.report.overview import describe_data

    preparation = Preparation(
        column_names(drop), column_names(categorical), drop_missing, drop_zero_rows, standardise
    )
    dataset = load_dataset(file, Layout(delimiter, decimal, header, skip, table), preparation)
    summary = summarise_data(file, dataset, k, delta)
    emit(as_json, summary, describe_data(summary))
