"""Each format gives the same matrix, and what is no data never becomes data unseen."""

import bz2
import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from tailaudit.base import data_limits as limits
from tailaudit.base.data_options import Layout, Preparation
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.dataset import dataset
from tailaudit.data.prepare import load_dataset

MATRIX = np.random.default_rng(0).normal(20, 2, (12, 3)).round(2)
FRAME = pd.DataFrame(MATRIX, columns=list("abc"))
BODY = FRAME.to_csv(index=False, header=False)
ARFF = "% a, b\n@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in "abc")
NAMES = [f"site{letter}" for letter in "abcdefghijkl"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(name, text=None, **options):
    if text is not None:
        Path(name).write_text(text)
    layout = {key: options.pop(key) for key in vars(Layout()) if key in options}
    return load_dataset(Path(name), Layout(**layout), Preparation(**options))


def text(content):
    return lambda name: Path(name).write_text(content)


WRITERS = {
    "m.npy": lambda f: np.save(f, MATRIX),
    "m.npz": lambda f: np.savez_compressed(f, X=MATRIX, y=np.arange(12)),
    "sparse.npz": lambda f: sparse.save_npz(f, sparse.csr_array(MATRIX)),
    "vectors.npz": lambda f: np.savez(f, **FRAME),
    "m.mat": lambda f: io.savemat(f, {"X": MATRIX, "y": np.arange(12), "about": "text"}),
    "sparse.mat": lambda f: io.savemat(f, {"X": sparse.csc_array(MATRIX)}, do_compression=True),
    "dense.mtx": lambda f: io.mmwrite(f, MATRIX),
    "sparse.mtx": lambda f: io.mmwrite(f, sparse.coo_array(MATRIX)),
    "m.jsonl": lambda f: FRAME.to_json(f, orient="records", lines=True),
    "m.arff": text(f"{ARFF}@data\n{BODY}%\n"),
    "m.xlsx": lambda f: FRAME.to_excel(f, index=False, startrow=2, startcol=1),
    "index.parquet": lambda f: FRAME.set_axis(pd.Index(MATRIX[:, 0], name="id")).to_parquet(f),
    "shuffled-index.parquet": lambda f: FRAME.set_axis([1, 0, *range(2, 12)]).to_parquet(f),
    "aligned.dat": lambda f: np.savetxt(f, MATRIX, "%9.2f ", header="a b c"),
    "r.txt": text(FRAME.rename(lambda j: str(j + 1)).to_csv(sep=" ", index_label=False, quoting=2)),
    "named-rows.csv": text(FRAME.set_axis(NAMES).to_csv(index_label=False)),
    "printed.txt": text(FRAME.to_string()),
    "m.svm": text("".join(f"1.00E+00 1:{a} 2:{b} 3:{c}\n" for a, b, c in MATRIX)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_packed_or_not(name):
    WRITERS[name](name)
    content = Path(name).read_bytes()
    Path(f"{name}.gz").write_bytes(gzip.compress(content))
    Path(f"{name}.BZ2").write_bytes(bz2.compress(content))
    for suffix in ("", ".gz", ".BZ2"):
        np.testing.assert_array_equal(load(name + suffix).matrix, MATRIX)


@pytest.mark.parametrize("name", ["m.npz", "m.mat", "sparse.mtx", "m.jsonl", "m.arff", "m.xlsx"])
def test_a_damaged_file_gets_one_line(name):
    WRITERS[name](name)
    content = Path(name).read_bytes()
    for file, damaged in [(name, content[:70]), (f"{name}.gz", gzip.compress(content)[:-20])]:
        Path(file).write_bytes(damaged)
        with pytest.raises(
            InputError, match=f"{file}( cannot be read as|, line 3 .* is not a whole)"
        ):
            load(file)


def test_several_arrays_or_sheets_need_a_name():
    np.savez("m.npz", first=2 * MATRIX, second=MATRIX)
    with pd.ExcelWriter("m.xlsx") as book:
        (2 * FRAME).to_excel(book, sheet_name="first", index=False)
        FRAME.to_excel(book, sheet_name="second", index=False)
    for name in ("m.npz", "m.xlsx"):
        with pytest.raises(InputError, match="'first', 'second'; choose one with --table"):
            load(name)
        np.testing.assert_array_equal(load(name, table="second").matrix, MATRIX)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_nothing_is_unpickled():
    np.savez("m.npz", X=np.array([[Trap()]]))
    for name in ("m.pkl", "m.pt.gz", "m.other"):
        Path(name).write_bytes(pickle.dumps(Trap()))
    for name, message in {
        "m.npz": "cannot be read as npz",
        "m.pkl": "is a pickle",
        "m.pt.gz": r"\.pt is not read",
        "m.other": r"not UTF-8 text, and no other .other file is read; save it as .*\.parquet",
    }.items():
        with pytest.raises(InputError, match=message):
            load(name)
    assert not Path("unpickled").exists()


def test_limits_apply_once_unpacked(monkeypatch):
    ones = np.ones((2000, 3))
    np.savetxt("m.csv.gz", ones)
    np.savez_compressed("m.npz", ones)
    io.savemat("m.mat", {"X": ones}, do_compression=True)
    io.mmwrite("m.mtx", sparse.coo_array(ones.shape))
    FRAME.to_excel("m.xlsx")
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    monkeypatch.setattr("tailaudit.data.excel.MOST_BYTES_AS_OBJECTS", 10_000)
    for name in ("m.csv.gz", "m.npz", "m.xlsx"):
        with pytest.raises(InputError, match="unpacks to at least"):
            load(name)
    monkeypatch.setattr(limits, "MOST_CELLS", 5000)
    for name in ("m.mat", "m.mtx"):
        with pytest.raises(InputError, match="2,000 x 3 cells"):
            load(name)


def test_arff_keeps_its_declared_categories():
    arff = "@relation r\n@attribute x real\n@attribute k {1,2}\n@data\n0.5,1\n3,2\n"
    assert load("m.arff", arff).matrix.tolist() == [[0.5, 1, 0], [3, 0, 1]]


@pytest.mark.parametrize(
    "header", ["2019,2020,2021", "1990,2000,2015", "412.5,443,490", "18,20,22", "4000,3998,3996"]
)
def test_a_header_of_numbers_is_asked_about(header):
    with pytest.raises(InputError, match="--header or --no-header"):
        load("m.csv", f"{header}\n{BODY}")
    np.testing.assert_array_equal(load("m.csv", header=True).matrix, MATRIX)


def test_ordinary_first_rows_are_not_asked_about():
    rng = np.random.default_rng(1)
    for width in (2, 3, 5, 8):
        for rows in [*rng.normal(size=(5, 30, width)), *rng.integers(1, 6, (5, 100, width))]:
            np.savetxt("m.csv", rows, delimiter=",", fmt="%g")
            assert load("m.csv").matrix.shape == rows.shape


def test_rounding_is_no_spread():
    def standardised(*pair):
        return load("m.csv", FRAME.assign(d=pair * 6).to_csv(index=False), standardise=True)

    assert not standardised(0.3, 0.1 + 0.2).matrix[:, 3].any()
    for pair in ((1.0, 0.99999994), (0.0, 5e-17)):
        assert any("rounding" in note and "--drop d" in note for note in standardised(*pair).notes)
    assert standardised(2**48, 2**48 + 1).matrix[:2, 3].tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("name", "cells", "advice"),
    [
        ("Id", np.arange(1, 13), "--drop Id"),
        ("Unnamed: 0", np.arange(12) % 5, "--drop 'Unnamed: 0'"),
        ("no", np.arange(12)[::-1], "--drop no"),
        ("age", np.arange(12) % 5, None),
    ],
)
def test_numbers_of_rows_are_warned_of(name, cells, advice):
    notes = load("m.csv", FRAME.assign(**{name: cells}).to_csv(index=False)).notes
    warnings = [note for note in notes if note.startswith("warning")]
    assert [note[note.index("--") :] for note in warnings] == [advice] * bool(advice)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (NAMES, "every row is its own category"),
        ([f"tensor({x})" for x in MATRIX[:, 0]], "every row is its own category"),
        (["np.float64(1.5)", "np.float64(2.5)"] * 6, "number in a wrapper"),
    ],
)
def test_words_that_are_no_categories_are_refused(cells, message):
    with pytest.raises(InputError, match=f"{message}.*--drop 4"):
        load("m.csv", FRAME.assign(d=cells).to_csv(index=False))
    assert load("m.csv", categorical=("d",)).matrix.shape == (12, 3 + len(set(cells)))


def test_the_advice_to_drop_an_index_works_beside_columns_named_by_numbers():
    with pytest.raises(InputError, match=r"--drop @1$"):
        load("m.csv", pd.DataFrame(MATRIX).to_csv())
    np.testing.assert_array_equal(load("m.csv", drop=("@1",)).matrix, MATRIX)


@pytest.mark.parametrize("name", ["sparse.mtx", "m.arff"])
def test_a_format_under_another_suffix_is_not_taken_for_a_table(name):
    WRITERS[name](name)
    with pytest.raises(InputError, match=f"end its name in {Path(name).suffix}"):
        load("m.txt", Path(name).read_text())


def test_wavelengths_within_the_range_of_the_data_and_a_shuffled_index_are_noticed():
    with pytest.raises(InputError, match="--header or --no-header"):
        load("m.csv", f"17,19,24\n{BODY}")
    notes = load("m.csv", FRAME.set_axis(np.arange(12) * 7 % 31).to_csv(index_label="k")).notes
    assert notes[-1].endswith("--drop k")


def test_row_names_are_known_by_their_quotes_without_a_header():
    rows = "".join(f'"{n}" {a} {b} {c}\n' for n, (a, b, c) in enumerate(MATRIX, 1))
    np.testing.assert_array_equal(load("m.txt", '"a" "b" "c"\n' + rows, skip=1).matrix, MATRIX)


def test_the_workflow_reads_the_array_that_the_config_names():
    np.savez("two.npz", train=MATRIX, test=MATRIX[:5])
    with pytest.raises(InputError, match="data_table=NAME"):
        dataset(Settings(data="two.npz"))
    assert dataset(Settings(data="two.npz", data_table="test")).matrix.shape == (5, 3)
