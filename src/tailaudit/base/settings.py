"""The validated configuration, and where a run's results go."""

from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tailaudit.base.data_folder import folder_for
from tailaudit.base.data_options import DecimalMark, Delimiter, column_names
from tailaudit.base.errors import InputError


def _whole(given: object) -> object:
    """Reads 1e4 as 10000, exactly. What is no whole number is left for the field to refuse."""
    if isinstance(given, str | float):
        with suppress(InvalidOperation):
            number = Decimal(str(given))
            if number.adjusted() < 100 and number.is_finite() and number == int(number):
                return int(number)
    return given


T = TypeVar("T")
Whole = Annotated[int, BeforeValidator(_whole)]
Probability = Annotated[float, Field(gt=0, lt=1)]
Columns = Annotated[tuple[str, ...], BeforeValidator(column_names)]


class Settings(BaseModel):
    """The keys of config/config.yaml."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    version: Annotated[Literal[1], BeforeValidator(_whole)] = 1
    scale: Literal["quick", "default", "full"] = "default"
    seed: Whole = Field(default=0, ge=0)
    delta: Probability = 0.1
    runs_factor: Whole = Field(default=1, ge=1, le=10**30)
    shard_runs: Whole | None = Field(default=None, ge=1)

    # A user's file, audited in place of the papers' instances. See docs/your-data.md.
    data: str | None = Field(default=None, min_length=1, coerce_numbers_to_str=True)
    data_drop: Columns = ()
    data_categorical: Columns = ()
    data_drop_missing: bool = False
    data_drop_zero_rows: bool = False
    data_standardise: bool = False
    data_k: Whole = Field(default=1, ge=1)
    data_steps: Whole | None = Field(default=None, ge=100, le=10**30)
    data_header: bool | None = None
    data_skip: Whole | None = Field(default=None, ge=0)
    data_delimiter: Delimiter | None = None
    data_decimal: DecimalMark | None = None
    data_table: str | None = Field(default=None, coerce_numbers_to_str=True)

    def pick(self, *, quick: T, default: T, full: T) -> T:
        """Choose a size by scale."""
        return {"quick": quick, "default": default, "full": full}[self.scale]

    @property
    def results(self) -> Path:
        folder = Path("results") if self.scale == "default" else Path("results", self.scale)
        return folder if self.data is None else folder_for(self.data, folder / "data")

    @property
    def figures(self) -> Path:
        return Path("figures") if self.results == Path("results") else self.results / "figures"


def read_settings(config: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings.model_validate(config)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            known = ", ".join(Settings.model_fields)
            raise InputError(f"config: unknown key '{key}'; the keys are {known}") from None
        reason = "it must lie strictly between 0 and 1" if key == "delta" else problem["msg"]
        raise InputError(f"config: {key} = {problem['input']!r} is not valid: {reason}") from None
    changed = settings.model_dump(exclude_defaults=True)
    if settings.data is None and (idle := [key for key in changed if key.startswith("data_")]):
        raise InputError(f"config: {idle[0]} is set, but no file is named; add data=FILE")
    return settings
