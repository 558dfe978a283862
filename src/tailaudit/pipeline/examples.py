"""Run one example as a user's study or paper, and take its page and any figure for the gallery."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from tailaudit.base.digest import file_digest
from tailaudit.base.ownership import MAKER
from tailaudit.base.settings import read_settings
from tailaudit.pipeline.files import ROOT
from tailaudit.pipeline.studies.finding import FOLDER

_COLOURS = 64
_FOLDER = ROOT / "examples"


def stamp(name: str, audit: Any) -> str:
    """Names the code, the config and the study that an example is made from."""
    digests = [
        (file.relative_to(_FOLDER).as_posix(), file_digest(str(file))) for file in _files(name)
    ]
    return f"{audit.plan_path.stem}-{hashlib.sha256(repr(digests).encode()).hexdigest()}"


def _files(name: str) -> list[Path]:
    """A study's file, or the files in a paper's folder."""
    if (file := _FOLDER / f"{name}.py").is_file():
        return [file]
    found = (_FOLDER / name).rglob("[!.]*")
    return sorted(file for file in found if file.is_file() and "__pycache__" not in file.parts)


def study(name: str, audit: Any, workflow: Any) -> list[str]:
    """The rule's input. Snakemake is told to redo an example whose page is missing or outdated.

    It would take the committed picture for a finished job.
    """
    page = Path(audit.results, "examples", f"{name}.html")
    stored = page.with_suffix(".stamp")
    if not (page.exists() and stored.exists() and stored.read_text("utf-8") == stamp(name, audit)):
        workflow.dag.forcefiles.add(str(page))
    return list(map(str, _files(name)))


def build(page: str, scale: str, seed: str, cores: str, figure: str = "", png: str = "") -> None:
    """Its results stay in a folder beside `page`, where `tailaudit show` reads them."""
    # The Snakefile imports this module at every run.
    from PIL import Image, PngImagePlugin

    from tailaudit.report.pixels import kept_if_same

    folder, settings = Path(page).with_suffix(""), read_settings({"scale": scale})
    shutil.rmtree(folder / FOLDER, ignore_errors=True)  # It may hold a file that is gone since.
    for file in _files(folder.name):
        copy = folder / FOLDER / file.relative_to(_FOLDER)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    snakemake = [sys.executable, "-m", "snakemake", f"--snakefile={ROOT / 'Snakefile'}"]
    options = ["studies", f"--cores={cores}", "--config", f"scale={scale}", f"seed={seed}"]
    subprocess.run([*snakemake, *options], cwd=folder, check=True)
    shutil.copyfile(folder / settings.results / "studies" / Path(page).name, page)
    if not figure:
        return
    maker = PngImagePlugin.PngInfo()
    maker.add_text("Software", MAKER)
    with Image.open(folder / settings.figures / f"{figure}.png") as image, kept_if_same(Path(png)):
        small = image.convert("RGB").quantize(_COLOURS, Image.Quantize.FASTOCTREE)
        small.save(png, optimize=True, pnginfo=maker)


if __name__ == "__main__":
    build(*sys.argv[1:])
