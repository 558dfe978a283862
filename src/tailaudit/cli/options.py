"""Options and output that several commands share."""

import json
import math
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any

import typer

#: The option `--json`.
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files of the same names that differ.")
]
EXIT_STATUS = {"confirmed": 0, "supported": 0, "refuted": 1, "vacuous": 3, "inconclusive": 3}


def count(text: str | int) -> int:
    """A positive whole number as people type it: 1000000, 1_000_000 or 1e6."""
    try:
        number = Decimal(text)
        if 1 <= number <= 10**30 and number == number.to_integral_value():
            return int(number)
    except InvalidOperation:
        pass
    raise typer.BadParameter(f"{text} is not a whole number from 1 to 1e30, such as 1000 or 1e6")


def finite(text: str | float) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise typer.BadParameter(f"{text} is not a finite number, such as 0.05 or 1e-6")


def probability(text: str | float) -> float:
    if not 0 < (number := finite(text)) < 1:
        raise typer.BadParameter(f"{text} does not lie strictly between 0 and 1")
    return number


def emit(as_json: bool, content: Any, text: str) -> None:
    """Print the content as JSON, or else the text."""
    print(json.dumps(content, indent=1, allow_nan=False) if as_json else text)
