"""A figure is rewritten for any real change, and not for rounding."""

import shutil

import numpy as np
import pytest
from matplotlib.image import imread, imsave

from tailaudit.report.drawing import Drawing
from tailaudit.report.pixels import kept_if_same
from tailaudit.report.style import save


def draw(png, label="1.62", height=0.5, colour="#0072B2", size=(3, 2)):
    def fill(figure):
        axes = figure.subplots()
        axes.plot([0, 0.5, 1], [0, height, 1], "o-", color=colour)
        axes.set_title(label)

    with kept_if_same(png):
        save(Drawing("line", "", [], fill, size), png, png.with_suffix(".pdf"))
    return png.read_bytes()


def round_differently(png):
    """Shade five pixels by one level, and return the new bytes."""
    pixels = np.rint(255 * imread(png)).astype(np.uint8)
    pixels[100, 100:105, 0] ^= 1
    imsave(png, pixels, metadata={"Software": "tailaudit"})
    return png.read_bytes()


def test_rounding_in_a_few_pixels_keeps_the_earlier_bytes(tmp_path):
    fresh = draw(png := tmp_path / "line.png")
    earlier = round_differently(png)
    assert draw(png) == earlier != fresh


@pytest.mark.parametrize(
    "change", [{"label": "1.63"}, {"height": 0.501}, {"colour": "#0072B3"}, {"size": (3, 2.1)}]
)
def test_the_smallest_real_change_is_written(tmp_path, change):
    earlier = draw(png := tmp_path / "line.png")
    assert draw(png, **change) == draw(tmp_path / "fresh.png", **change) != earlier


@pytest.mark.parametrize("kept", [0, 4, 30, 2000])
def test_a_damaged_figure_is_replaced(tmp_path, kept):
    whole = draw(png := tmp_path / "line.png")
    png.write_bytes(whole[:kept])
    assert draw(png) == whole


def test_the_workflow_keeps_a_figure_that_another_processor_drew(quick_run, snakemake, tmp_path):
    for kept in ("claims", "bounds", "tails"):
        shutil.copytree(quick_run / "results/quick" / kept, tmp_path / "results/quick" / kept)
    figure = "results/quick/figures/theorem-4.1-last.png"
    png = tmp_path / figure
    png.parent.mkdir()
    shutil.copy(quick_run / figure, png)
    earlier = round_differently(png)
    snakemake(tmp_path, figure, "--force", "--allowed-rules", "figure")
    assert png.with_suffix(".pdf").exists()
    assert png.read_bytes() == earlier
