"""Start Snakemake for `tailaudit run`, and put its failures into tailaudit's terms."""

import io
import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

from tailaudit.base.errors import FAILED, InputError
from tailaudit.pipeline.config import gather_config, refuse_repeats
from tailaudit.pipeline.files import ROOT


def run_workflow(arguments: list[str]) -> int:
    """The exit status, which is never 1: Snakemake's own would read as "refuted"."""
    if not _has_cache():  # Snakemake cannot start without one.
        os.environ["XDG_CACHE_HOME"] = str(Path(".snakemake", "cache").resolve())
    from snakemake import cli
    from snakemake.logging import logger

    end = arguments.index("--") if "--" in arguments else len(arguments)
    options, targets = [f"--snakefile={ROOT / 'Snakefile'}", *arguments[:end]], arguments[end:]
    given = cli.get_argument_parser().parse_args(options)
    _check_config(options, given.configfile, given.config or [])
    _require_writable(Path(given.directory or ".").absolute())
    if profile := _profile(given.workflow_profile):
        options.append(f"--workflow-profile={profile}")

    unknown: list[str] = []

    def is_shown(record: logging.LogRecord) -> bool:
        if getattr(record, "exception", None) != "MissingRuleException":
            return True
        unknown.append(re.sub(r"(?s).*No rule to produce | \(if you.*", "", record.getMessage()))
        return False

    logger.addFilter(is_shown)
    sys.argv[1:] = [*options, *targets]
    with _without_profile_notice():
        parser, parsed = cli.parse_args(sys.argv[1:])
    if cli.args_to_api(parsed, parser):
        return 0
    if unknown:
        raise InputError(
            f"there is no target '{unknown[0].strip()}' with this config; give all, studies or a "
            "file that `tailaudit claims` names, which is below results/SCALE/ at another scale"
        )
    return FAILED


@contextmanager
def _without_profile_notice() -> Iterator[None]:
    """Snakemake names the profile at every start, though the user has chosen none."""
    said = io.StringIO()
    try:
        with redirect_stderr(said):
            yield
    finally:
        print(re.sub(r"Using workflow specific .*\n", "", said.getvalue()), end="", file=sys.stderr)


def _check_config(options: list[str], files: list[Path], assignments: list[str]) -> None:
    """Snakemake reads these before the Snakefile can, and fails with a traceback."""
    from snakemake.cli import parse_config

    refuse_repeats(options)
    gather_config(files, assignments, only_these=True)
    for assignment in assignments:
        try:
            parse_config([assignment])
        except (ValueError, AssertionError):
            raise InputError(
                f"config: Snakemake cannot take '{assignment}'; check the key, "
                "or put the value in quotes in config/config.yaml"
            ) from None


def _profile(name: str | None) -> Path | None:
    """The file of a profile by this name. Snakemake would take any folder of that name for it."""
    from snakemake.cli import get_profile_dir

    asked = [Path(name)] if name else []
    name = name or "default"
    if name == "none":
        return None
    for place in (*asked, Path("profiles", name), ROOT / "profiles" / name):
        if place.exists() and (found := get_profile_dir(str(place.absolute()))):
            return found[1]
    raise InputError(f"there is no workflow profile '{name}'; tailaudit has default and slurm")


def _require_writable(folder: Path) -> None:
    try:
        (folder / ".snakemake").mkdir(parents=True, exist_ok=True)
        for place in (folder, folder / ".snakemake"):
            tempfile.TemporaryFile(dir=place).close()
    except OSError as error:
        raise InputError(
            f"cannot write in {folder}: {error.strerror}; run from a folder that you can write in"
        ) from None


def _has_cache() -> bool:
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "snakemake")
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return False
    return os.access(folder, os.W_OK)
