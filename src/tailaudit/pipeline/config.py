"""Read the config as it was typed. Snakemake would take `1_2` for 12 and `a #2.csv` for `a`."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.pipeline.files import ROOT

CONFIG_FILE = Path("config", "config.yaml")
_COLUMN_KEYS = ("data_drop", "data_categorical")
_NOTHING = ("", "~", "null", "Null", "NULL")


class _TextLoader(yaml.SafeLoader):
    """Leaves every value but null as text, for `Settings` to read by the type of its key."""


_TextLoader.yaml_implicit_resolvers = {}
_TextLoader.add_implicit_resolver(
    "tag:yaml.org,2002:null", re.compile(f"^({'|'.join(_NOTHING)})$"), None
)


def gather_config(
    files: Iterable[Path], assignments: Iterable[str], *, only_these: bool = False
) -> dict[str, Any]:
    """The shipped config, the working folder's, `files` and `assignments`; the later one wins."""
    standing = [] if only_these else [p for p in (ROOT / CONFIG_FILE, CONFIG_FILE) if p.is_file()]
    config: dict[str, Any] = {}
    for file in (*standing, *files):
        config |= _read_file(file)
    return config | dict(map(_read_assignment, assignments))


def refuse_repeats(arguments: Sequence[str]) -> None:
    """Of an option that is given twice, Snakemake would silently keep the last."""
    for option, pattern in (("--config", r"--config(=|$)|-C"), ("--configfile", "--configfile")):
        if sum(re.match(pattern, argument) is not None for argument in arguments) > 1:
            raise InputError(f"{option} is given twice; put all its values after one {option}")


def _read_file(file: Path) -> dict[str, Any]:
    try:
        content = file.read_bytes()
        config = json.loads(content) if file.suffix == ".json" else yaml.load(content, _TextLoader)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{file}, line {mark.line + 1}" if mark else file
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(f"{place} cannot be read as a config: {cause}") from None
    if not isinstance(config, dict | None):
        raise InputError(f"{file} must hold lines of the form `key: value`, such as `scale: quick`")
    if unknown := [key for key in config or () if key not in Settings.model_fields]:
        known = ", ".join(Settings.model_fields)
        raise InputError(f"{file}: unknown key '{unknown[0]}'; the keys are {known}")
    return config or {}


def _read_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise InputError(
            f"config: '{assignment}' is not KEY=VALUE, such as scale=full; "
            "a target goes before --config"
        )
    text = re.sub(r"""^(['"])(.*)\1$""", r"\2", text)
    if key not in _COLUMN_KEYS:
        return key, None if text in (*_NOTHING, "None") else text
    if not (text.startswith("[") and text.endswith("]")):
        return key, text
    try:
        return key, yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:  # A column's name, such as [a][b].
        return key, text
