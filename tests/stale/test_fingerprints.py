"""A fingerprint covers the code that is used, however it is imported, and no more."""

import sys
from importlib import import_module, invalidate_caches
from pathlib import Path

import numpy as np
import pytest

import tailaudit
from tailaudit import framework
from tailaudit.base.fingerprint import code_fingerprint
from tailaudit.base.imports import modules_behind
from tailaudit.pipeline.steps import simulate
from tailaudit.simulation.compiled import kernel


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(name, source):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
        invalidate_caches()

    return write


@pytest.mark.parametrize("package", [tailaudit, framework])
def test_a_public_name_leads_to_its_own_module(package):
    for name in package.__all__:
        is_alias = name in ("State", "Observed")  # An alias of dict does not know its module.
        home = getattr(package, "Dynamic" if is_alias else name).__module__
        assert modules_behind([f"{package.__name__}.{name}"]) == modules_behind([home])


@pytest.mark.parametrize(
    "source",
    [
        "from tailaudit import Streams",
        "import tailaudit as ta\nta.Streams.for_runs",
        "def f():\n    import tailaudit\n    return tailaudit.Streams",
    ],
)
def test_one_public_name_does_not_bring_in_the_others(write, source):
    write("mine.py", source)
    found = modules_behind(["mine"])
    assert "tailaudit.simulation.streams" in found
    assert not {"tailaudit.audit.study", "tailaudit.tails.scripting"} & set(found)


@pytest.mark.parametrize(
    "source",
    [
        "from .rates import eta",
        "from . import rates",
        "from ..sgd.rates import *",
        "from .. import eta",
        "from paper import eta as step",
        "import paper.sgd.rates",
        "import paper\npaper.eta()",
    ],
)
def test_an_edit_counts_only_where_it_is_used(write, source):
    write("paper/__init__.py", "from .sgd.rates import eta\nfrom .oja import gap")
    write("paper/oja.py", "gap = 1")
    write("paper/sgd/rates.py", "from constants import C\ndef eta(): return C")
    write("paper/sgd/claim.py", source)
    write("constants.py", "C = 1")
    before = code_fingerprint("paper.sgd.claim")
    write("paper/oja.py", "gap = 2")
    write("constants.py", "C = 1  # A remark.")
    assert code_fingerprint("paper.sgd.claim") == before
    write("constants.py", "C = 2")
    assert code_fingerprint("paper.sgd.claim") != before


def test_a_kernel_is_compiled_again_after_an_edit_to_a_users_callee(write, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    write("strolls/loop.py", "from .step import size\ndef fill(out):\n    out[0] = size()")
    for size in (1, 2):
        header = "from tailaudit.simulation.compiled import inline\n@inline\n"
        write("strolls/step.py", f"{header}def size():\n    return {size}")
        out = np.zeros(1)
        kernel(import_module("strolls.loop").fill)(out)
        for name in ("strolls", "strolls.loop", "strolls.step"):
            del sys.modules[name]
        assert out[0] == size
    assert len(list(Path(tmp_path, "cache").rglob("*.nbc"))) == 2


def test_stored_runs_rest_on_the_engine_and_on_no_bound():
    found = {name.removeprefix("tailaudit.") for name in modules_behind([simulate.__name__])}
    assert {f"simulation.{name}" for name in ("runner", "runs", "streams", "turns")} <= found
    assert not [name for name in found if name.startswith(("audit", "checks", "report"))]
