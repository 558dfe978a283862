"""The options that say how a table is written, for every command that reads one."""

from typing import Annotated

from typer import Option

from tailaudit.base import data_options as options

Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
]
Skip = Annotated[int | None, Option(min=0, metavar="N", help="Lines above the table.")]
Delimiter = Annotated[options.Delimiter | None, Option(help="What separates the cells.")]
Decimal = Annotated[options.DecimalMark | None, Option(help="The decimal mark.")]
TableName = Annotated[
    str | None, Option(metavar="NAME", help="The array or sheet, in a file that holds several.")
]
