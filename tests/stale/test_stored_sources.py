"""Our parsed source is stored between runs, and stands in only for the very same bytes."""

import os

import pytest

from tailaudit.base.imports import parsed, read_source
from tailaudit.pipeline.cache import keeping_sources

CODE = "from tailaudit.base.errors import FAILED\nfrom .streams import Streams\nRATE = FAILED + 1\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "__init__.py").write_text(CODE)
    return tmp_path / "__init__.py"


def in_a_new_run(file):
    parsed.clear()
    with keeping_sources():
        return read_source(file, "tailaudit.example")


def test_a_later_run_reads_the_same_without_parsing(file, monkeypatch):
    first = in_a_new_run(file)
    assert first.imports == ("tailaudit.base.errors.FAILED",)
    assert ("Streams", "tailaudit.example.streams.Streams") in first.offers
    with monkeypatch.context() as patch:
        patch.delattr("tailaudit.base.imports._parse")
        assert in_a_new_run(file) == first


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(file):
    first, written = in_a_new_run(file), file.stat().st_mtime_ns
    file.write_text(CODE.replace("+ 1", "+ 2"))
    os.utime(file, ns=(written, written))
    assert in_a_new_run(file).digest != first.digest


def test_an_altered_store_is_made_again(file):
    first = in_a_new_run(file)
    (store,) = file.parent.glob(".snakemake/tailaudit/sources/*.json")
    intact = store.read_text()
    store.write_text(intact.replace(first.digest, "0" * 64))
    assert in_a_new_run(file) == first
    assert store.read_text() == intact
