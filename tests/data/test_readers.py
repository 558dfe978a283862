"""Files as people save them give the clean file's matrix, or one line that names the cause."""

import numpy as np
import pandas as pd
import pytest

from tailaudit.base import data_limits as limits
from tailaudit.base.data_options import Layout, Preparation
from tailaudit.base.errors import InputError
from tailaudit.data.prepare import load_dataset

MATRIX = np.array([[1.5, -2, 3], [0.25, 1234.5, 0], [7, 0.001, 9]])
CLEAN = "a,b,c\n1.5,-2,3\n0.25,1234.5,0\n7,0.001,9\n"
BODY = CLEAN.partition("\n")[2]
SPARSE = "+1 1:1.5 2:-2 3:3\n-1 1:0.25 2:1234.5\n+1 1:7 2:0.001 3:9\n"


@pytest.fixture
def load(tmp_path):
    def load(content, name="data.csv", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        layout = {key: options.pop(key) for key in vars(Layout()) if key in options}
        return load_dataset(path, Layout(**layout), Preparation(**options))

    return load


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": BODY.replace(",", " "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "quoted decimal commas": '"a","b","c"\n"1,5",-2,3\n"0,25","1234,5",0\n7,"0,001",9',
    "BOM": "\ufeff" + CLEAN,
    "BOM, no header": "\ufeff" + BODY,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "title": "My measurements\n" + CLEAN,
    "title with a comma": "Lab 3, second try\n\n" + CLEAN,
    "padded title": "My measurements,,\n,,\n" + CLEAN,
    "title, no header": "My measurements\n" + BODY,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "a,b,c\n" + BODY.replace("\n", ",\n"),
    "padded cells": CLEAN.replace(",", " , "),
    "signs and exponents": "a,b,c\n+1.5,-2.,3E0\n.25,1.2345e+3,0\n7,1e-3,9\n",
    "LIBSVM": SPARSE,
    "LIBSVM from 0": "1 0:1.5 1:-2 2:3\n1 0:0.25 1:1234.5\n1 0:7 1:0.001 2:9",
    "LIBSVM from Windows": "\ufeff# comment\r\n" + SPARSE.replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_give_the_clean_matrix(load, form):
    np.testing.assert_array_equal(load(SAVED[form]).matrix, MATRIX)


def test_binary_formats_give_the_clean_matrix(load, tmp_path):
    np.save(tmp_path / "m.npy", np.asfortranarray(MATRIX).astype(">f8"))
    pd.DataFrame(MATRIX, columns=list("abc")).to_parquet(tmp_path / "m.parquet")
    for name in ("m.npy", "m.parquet"):
        np.testing.assert_array_equal(load(None, name).matrix, MATRIX)


# Content, what the message says, the option it names, and the shape that the option gives.
SETTLED = [
    ("a,b\n1,Oak\n2,oak", "line 3.*spelling of 'Oak'", {"categorical": ("b",)}, (2, 3)),
    (
        "a,b\n1,2\n3,\n5,6",
        "line 3, column 'b'.*missing.*--drop-missing",
        {"drop_missing": True},
        (2, 2),
    ),
    ("a,b\n1,2\n\n \n?,4\n5,6", "line 5, column 'a'.*missing", {"drop_missing": True}, (2, 2)),
    (
        "T\n\na,b\n1,2\n0,0\n5,6",
        "line 5 is all zero.*--drop-zero-rows",
        {"drop_zero_rows": True},
        (2, 2),
    ),
    (
        "a,b\n1,2\n3,oops\n5,6",
        "line 3, column 'b': 'oops'.*--categorical 2",
        {"categorical": ("2",)},
        (3, 4),
    ),
    ("a,b,c\n1,2,5 kg\n3,4,6 kg", "line 2, column 'c': '5 kg'.*--drop 3", {"drop": ("3",)}, (2, 2)),
    ("a,b,c\n1,2,\n3,4,", "column 'c' has no values.*--drop 3", {"drop": ("C",)}, (2, 2)),
    (",a,b\n0,1,2\n1,3,4", "row index.*--drop 1", {"drop": ("1",)}, (2, 2)),
    ("a;b\n1,234;2\n3;4", "'1,234' could mark decimals or thousands", {"decimal": "comma"}, (2, 2)),
    ("a;b\n1.234;2\n3;4", "--decimal point", {"decimal": "point"}, (2, 2)),
    ("a,2020\n1,2\n3,4", "line 1.*--header or --no-header", {"header": True}, (2, 2)),
    ("0,1\n1.5,2\n3,4", "line 1.*--header or --no-header", {"header": False}, (3, 2)),
    ("Lab 3, day 2\n" + CLEAN, "line 1 has 2 cells.*--skip 1", {"skip": 1}, (3, 3)),
]


@pytest.mark.parametrize(("content", "message", "option", "shape"), SETTLED)
def test_the_option_in_the_message_settles_it(load, content, message, option, shape):
    with pytest.raises(InputError, match=message):
        load(content)
    assert load(content, **option).matrix.shape == shape


REFUSED = [
    (",".join(["1.0000000000000000000000"] * 6000), "6,000 columns, past the limit"),
    ("", "is empty"),
    ("\n \n", "is empty"),
    ("a,b,c\n", "is empty"),
    ("a,b,c", "is empty"),
    (CLEAN + "1,2\n", "line 5 .* has 2 cells"),
    (CLEAN + "1,2,3,4\n", "line 5 .* has 4 cells"),
    (CLEAN + "1,inf,3\n", "line 5, column 'b'.*infinite"),
    (CLEAN + CLEAN, "line 5, column 'a': 'a' is not a number"),
    ("1,\n3,4\n5,6\n", "line 1, column 2.*missing"),
    ('a,b\n1.5,"1,234.5"\n2,3\n', "line 2, column 'b'.*thousands"),
    ("a;b\n1,5;2,5\n1.234;3\n", "line 3, column 'a': '1.234'.*thousands"),
    ('a,b\n1,x\n2,y\n3,"x\n4,y\n', "line 4: a quote"),
    ("a\n1\n2\n", "two columns"),
    (CLEAN.encode("utf-16"), "not UTF-8"),
    (SPARSE + "\n1 2:x\n", "line 5 .* is not LIBSVM"),
    (SPARSE + "1\n", "line 4 is all zero"),
    (SPARSE + "1 2000000000:1\n", "past the limit of 5,000"),
    ("id,a\n" + "".join(f"row{j},1\n" for j in range(300)), "300 categories.*--drop 1"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[m for _, m in REFUSED])
def test_bad_files_get_one_line(load, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(content)
    assert "\n" not in str(refusal.value)


def test_bad_binary_files_get_one_line(load, tmp_path):
    np.save(tmp_path / "flat.npy", np.ones(3))
    np.save(tmp_path / "pickle.npy", np.array([[{}]]), allow_pickle=True)
    np.save(tmp_path / "nan.npy", np.array([[1, 2], [3, np.nan]]))
    pd.DataFrame({"a": [1, 2], "b": [[1], [2]]}).to_parquet(tmp_path / "list.parquet")
    (tmp_path / "cut.npy").write_bytes((tmp_path / "nan.npy").read_bytes()[:-4])
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "list.parquet").read_bytes()[:-9])
    for name, message in {
        "flat.npy": "two dimensions",
        "pickle.npy": "cannot be read as a .npy",
        "nan.npy": "row 2, column 2: the number is missing",
        "list.parquet": "column 'b' holds list",
        "cut.npy": "cannot be read as a .npy",
        "cut.parquet": "cannot be read as Parquet",
        "absent.csv": "No such file",
    }.items():
        with pytest.raises(InputError, match=message):
            load(None, name)


def test_size_limits(load, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CELLS", 8)
    with pytest.raises(InputError, match="3 x 3 cells, past the limit of 8"):
        load(CLEAN)
    monkeypatch.setattr(limits, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="bytes, past the limit"):
        load(CLEAN)


def test_categories_are_one_hot_and_a_question_mark_is_reported(load):
    data = load("e,x,s\np,?,s\ne,x,y\np,b,y\n", drop=("1",))
    assert data.columns == ["2=?", "2=b", "2=x", "3=s", "3=y"]
    assert data.matrix.tolist() == [
        [0, 0, 1, 1, 0],
        [1, 0, 0, 1, 0],
        [0, 0, 1, 0, 1],
        [0, 1, 0, 0, 1],
    ]
    assert any(note.startswith("'?' is a category of column 2") for note in data.notes)


def test_a_header_above_categories_is_found(load):
    assert load("colour,shape\nred,round\nred,flat\n").columns[0] == "colour=red"


def test_parquet_keeps_its_declared_categories(load, tmp_path):
    frame = pd.DataFrame({"x": [1.0, 2.0], "size": pd.Categorical(["1", "2"]), "on": [True, False]})
    frame.to_parquet(tmp_path / "m.parquet")
    assert load(None, "m.parquet").matrix.tolist() == [[1, 1, 0, 1], [2, 0, 1, 0]]


def test_whatever_is_left_out_is_noted(load):
    data = load(
        "Title\na,b,c\n1,2,x\n\n3,,y\n0,0,x\n5,6,y\n",
        drop=("c",),
        drop_missing=True,
        drop_zero_rows=True,
    )
    notes = "\n".join(data.notes)
    for part in (
        "'Title'",
        "blank lines: 1",
        "columns: 'c'",
        "number: 1 (line 5)",
        "rows: 1 (line 6)",
    ):
        assert part in notes


@pytest.mark.parametrize("scale", ["", "e300", "e-300"])
def test_standardising_at_any_scale_keeps_a_constant_column_at_zero(load, scale):
    data = load(f"1{scale},0.1\n2{scale},0.1\n6{scale},0.1\n", standardise=True)
    np.testing.assert_allclose(data.matrix[:, 0], np.array([-2, -1, 3]) / np.sqrt(14 / 3))
    assert not data.matrix[:, 1].any()


def test_a_row_at_the_mean_is_a_zero_row_once_standardised(load):
    with pytest.raises(InputError, match="line 2 is all zero once standardised"):
        load("0.1,0.7\n0.2,0.8\n0.3,0.9\n", standardise=True)


NAMED = "name,a,b\nx,1,2\ny,3,5\nx,8,11\n"


@pytest.mark.parametrize(
    "content",
    [
        NAMED + "Total,12,18\n",
        NAMED + "\nMean,4,6\nStd,3.6,4.6\n",
        NAMED + "Grand total,,18\n",
        NAMED + ",12,18\n",
        NAMED.replace("b\n", "b\nTotal,12,18\n"),
        NAMED.replace("x,8", "Subtotal,4,7\nx,8") + "Subtotal,8,11\nTotal,12,18\n",
        "id,a,b\n1,1,2\n2,3,5\n3,8,11\nAverage,4.5,7\n",
    ],
)
def test_rows_that_sum_up_the_others_are_left_out(load, content):
    data = load(content, drop=("1",))
    assert data.matrix.tolist() == [[1, 2], [3, 5], [8, 11]]
    assert any("sum up the others" in note for note in data.notes)


@pytest.mark.parametrize(
    "content",
    [
        NAMED + "Total,7,1\n",
        NAMED.replace("y", "average") + "average,4.5,6.5\n",
        NAMED + "y,12,3\n",
    ],
)
def test_a_row_that_is_only_called_so_is_data(load, content):
    data = load(content, drop=("1",))
    assert len(data.matrix) == 4
    assert any("named like a summary" in note for note in data.notes) == ("Total" in content)


def test_julias_missing_is_a_missing_number(load):
    assert load("a,b\n1,2\n3,missing\n5,6", drop_missing=True).matrix.tolist() == [[1, 2], [5, 6]]


def test_arff_in_any_script(load):
    arff = "% é\n@relation é\n@attribute größe real\n@attribute c {été,'冬 天'}\n@data\n"
    data = load(arff + "1,'冬 天'\n3,été\n", "data.arff")
    assert data.columns == ["größe", "c=été", "c=冬 天"]
    assert data.matrix.tolist() == [[1, 0, 1], [3, 1, 0]]
