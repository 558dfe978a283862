"""The config arrives as it was typed, from wherever the docs say that it may be."""

from pathlib import Path

import pytest

from tailaudit.base.data_folder import reserve
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings, read_settings
from tailaudit.base.storage import write_json
from tailaudit.pipeline.config import gather_config
from tailaudit.pipeline.files import ROOT
from tailaudit.pipeline.launch import _profile

CONFIG = Path("config/config.yaml")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CONFIG.parent.mkdir()


def settings(*assignments, files=()):
    return read_settings(gather_config(files, assignments))


@pytest.mark.parametrize(
    ("key", "typed", "in_file", "value"),
    [
        ("data_drop", "1_2", "1_2", ("1_2",)),
        ("data_drop", "Unnamed: 0", "['Unnamed: 0']", ("Unnamed: 0",)),
        ("data_drop", "[007, no]", "[007, no]", ("007", "no")),
        ("data_drop", "1.50,True", "1.50,True", ("1.50", "True")),
        ("data", "run #2.csv", "'run #2.csv'", "run #2.csv"),
        ("data_steps", "1e4", "1e4", 10_000),
        ("seed", "9007199254740993", "9007199254740993", 2**53 + 1),
        ("shard_runs", "null", "", None),
        ("data_header", "False", "no", False),
        ("delta", "1e-3", "1e-3", 0.001),
    ],
)
def test_a_value_keeps_its_meaning(key, typed, in_file, value):
    assert getattr(settings("data=a.csv", f"{key}={typed}"), key) == value
    CONFIG.write_text(f"data: a.csv\n{key}: {in_file}\n")
    assert getattr(settings(), key) == value


def test_the_later_source_wins():
    assert settings() == Settings()
    CONFIG.write_text("scale: quick\nseed: 1\ndelta: 0.2\n")
    Path("more.json").write_text('{\n\t"seed": 2, "delta": 0.3}')
    found = settings("delta=0.4", files=[Path("more.json")])
    assert found == Settings(scale="quick", seed=2, delta=0.4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sede: 1", "config/config.yaml: unknown key 'sede'"),
        ("seed: 1\n\tscale: quick", "config/config.yaml, line 2"),
        ("scale=quick", "key: value"),
        ("seed: 1.5", "seed = '1.5' is not valid"),
        ("seed: 1e999999999", "is not valid"),
    ],
)
def test_a_bad_file_is_named(text, cause):
    CONFIG.write_text(text)
    with pytest.raises(InputError, match=cause):
        settings()


def test_the_workflow_reads_the_folders_file_and_the_values_as_typed(snakemake):
    Path("run #2.csv").write_text("x,1_2,y\n3,0,1\n6,5,-2\n")
    CONFIG.write_text("data: 'run #2.csv'\ndata_steps: 1e3\n")
    target = "results/quick/data/run-2/data.json"
    snakemake(Path(), target, config=["data_drop=1_2", "shard_runs=null"])
    assert '"1_2"' not in Path(target).read_text().partition('"columns"')[2].partition("]")[0]
    assert Settings(scale="quick", data="run 2.npy").results != Path(target).parent


def test_only_a_real_profile_takes_a_shipped_ones_place():
    for name in ("default", "slurm", "profiles/default"):
        Path(name).mkdir(parents=True)
    assert _profile(None) == ROOT / "profiles/default/config.yaml"
    assert _profile("slurm") == ROOT / "profiles/slurm/config.yaml"
    Path("slurm/config.yaml").write_text("jobs: 5")
    assert _profile("slurm") == Path("slurm/config.yaml").absolute()


@pytest.mark.parametrize("released", [False, True])
def test_two_files_of_one_stem_get_a_folder_each(released):
    plain = Path("results/data/wine")
    assert Settings(data="red/wine.csv").results == plain
    if released:
        write_json(plain / "claims/a.json", "claim", {"settings": {"data": "red/wine.csv"}})
    else:
        reserve(plain, "red/wine.csv")
    for spelling in ("red/wine.csv", "./red/wine.csv", str(Path("red/wine.csv").absolute())):
        assert Settings(data=spelling).results == plain
    others = {Settings(data=name).results for name in ("white/wine.csv", "red/wine.npy")}
    assert len(others | {plain}) == 3
