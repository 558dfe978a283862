"""Run one example as a user's study, and take its page and one small figure for the gallery."""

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
    return f"{audit.plan_path.stem}-{file_digest(str(_FOLDER / f'{name}.py'))}"


def study(name: str, audit: Any, workflow: Any) -> str:
    """The rule's input. Snakemake is told to redo an example whose page is missing or outdated.

    It would take the committed picture for a finished job.
    """
    page = Path(audit.results, "examples", f"{name}.html")
    stored = page.with_suffix(".stamp")
    if not (page.exists() and stored.exists() and stored.read_text("utf-8") == stamp(name, audit)):
        workflow.dag.forcefiles.add(str(page))
    return str(_FOLDER / f"{name}.py")


def build(study: str, page: str, figure: str, png: str, scale: str, seed: str, cores: str) -> None:
    """Its results stay in a folder beside `page`, where `tailaudit show` reads them."""
    # The Snakefile imports this module at every run.
    from PIL import Image, PngImagePlugin

    from tailaudit.report.pixels import kept_if_same

    folder, settings = Path(page).with_suffix(""), read_settings({"scale": scale})
    (folder / FOLDER).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(study, folder / FOLDER / Path(study).name)
    snakemake = [sys.executable, "-m", "snakemake", f"--snakefile={ROOT / 'Snakefile'}"]
    options = ["studies", f"--cores={cores}", "--config", f"scale={scale}", f"seed={seed}"]
    subprocess.run([*snakemake, *options], cwd=folder, check=True)
    shutil.copyfile(folder / settings.results / "studies" / Path(page).name, page)
    maker = PngImagePlugin.PngInfo()
    maker.add_text("Software", MAKER)
    with Image.open(folder / settings.figures / f"{figure}.png") as image, kept_if_same(Path(png)):
        small = image.convert("RGB").quantize(_COLOURS, Image.Quantize.FASTOCTREE)
        small.save(png, optimize=True, pnginfo=maker)


if __name__ == "__main__":
    build(*sys.argv[1:])
