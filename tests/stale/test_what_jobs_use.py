"""A job is redone after a change to anything that it used, and after no other."""

import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyarrow import feather

from tailaudit import InputError
from tailaudit.pipeline import stamp

RUNS = ("simulate",)


def store(name, size):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame({"v": [size]})
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            table.to_sql("t", database, if_exists="replace")
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".arrow":
        feather.write_feather(table, path)
    elif path.suffix == ".bin":
        np.array([size], float).tofile(path)
    else:
        path.write_text(f"v = {size}" if path.suffix == ".py" else str(size))


PANDAS, ARROW = "import pandas as pd", "import pyarrow as pa, pyarrow.parquet as pq"
MAPPED = "pa.ipc.open_file(pa.memory_map({})).read_all()['v'][0].as_py()"
SQL = "sqlite3.connect({}).execute('select v from t').fetchone()[0]"
# What a study imports, how its late step gets a number, and the file that holds it.
READS = [
    ("", "np.loadtxt(f'data/{self.name}.txt')", "data/a.txt"),
    ("", "np.memmap(f'{self.name}.bin', float)[0]", "a.bin"),
    ("", "np.fromfile(Path.cwd().parent / 'far' / f'{self.name}.bin')[0]", "../far/a.bin"),
    ("", "np.loadtxt(f'results/{self.name}.txt')", "results/a.txt"),
    (PANDAS, "pd.read_parquet(f'data/{self.name}.parquet').v[0]", "data/a.parquet"),
    (PANDAS, "pd.read_parquet(Path.cwd().parent / 'far').v[0]", "../far/a.parquet"),
    (PANDAS, "pd.read_parquet(Path('a.parquet').resolve().as_uri()).v[0]", "a.parquet"),
    (ARROW, "pq.read_table(f'../far/{self.name}.parquet')['v'][0].as_py()", "../far/a.parquet"),
    (ARROW, MAPPED.format("f'{self.name}.arrow'"), "a.arrow"),
    (ARROW, MAPPED.format("f'../far/{self.name}.arrow'"), "../far/a.arrow"),
    (f"{ARROW}\nD = Path.cwd().parent / 'far'", MAPPED.format("f'{D}/a.arrow'"), "../far/a.arrow"),
    (ARROW, MAPPED.format("str(Path.cwd().parent / 'far' / 'a.arrow')"), "../far/a.arrow"),
    (ARROW, MAPPED.format("os.path.join(os.pardir, 'far', 'a.arrow')"), "../far/a.arrow"),
    ("import sqlite3", SQL.format("Path.cwd().parent / 'far' / 'a.db'"), "../far/a.db"),
    ("import importlib", "importlib.import_module(f'_{self.name}').v", "studies/_a.py"),
    ("import runpy", "runpy.run_path(f'../{self.name}.py')['v']", "../a.py"),
    (
        "from concurrent.futures import ThreadPoolExecutor",
        "ThreadPoolExecutor(1).submit(np.loadtxt, f'{self.name}.txt').result()",
        "a.txt",
    ),
]


@pytest.mark.parametrize(("setup", "late", "file"), READS)
def test_a_file_read_in_a_late_step(project, setup, late, file):
    project.study(setup=setup, late=late)
    store(file, 1)
    project.run(RUNS)
    project.write("notes.md", "Nothing reads this.")
    project.write("studies/_draft.py", "")
    assert not project.due(RUNS)
    store(file, 4)
    assert len(project.due(RUNS)) == 2


@pytest.mark.parametrize(
    ("setup", "late", "file"),
    [
        (PANDAS, "pd.read_parquet('da' + 'ta').v.max()", "data/b.parquet"),
        ("", "len(glob.glob('da' + 'ta/*'))", "data/b.txt"),
        ("", "len(list(Path().glob('*/*.parquet')))", "more/b.parquet"),
        ("", "1 + len(glob.glob(f'{self.name}.txt'))", "a.txt"),
        ("", "1 + Path(f'{self.name}.txt').exists()", "a.txt"),
        ("", "1 + os.path.isfile(f'../{self.name}.txt')", "../a.txt"),
        ("def f(n):\n try: return int(open(n).read())\n except OSError: return 1", "f('b')", "b"),
    ],
)
def test_a_file_that_appears(project, setup, late, file):
    project.study(setup=setup, late=late)
    store("data/a.parquet", 1)
    project.run(RUNS)
    assert not project.due(RUNS)
    store(file, 4)
    assert project.due(RUNS)


def test_a_file_that_one_member_of_a_family_reads(project):
    early = "np.loadtxt(f'data/{name}.txt')"
    project.study(early=early, dynamic="Family(Mean, name=['a', 'b', 'c'])")
    for name in "abc":
        store(f"data/{name}.txt", 1)
    project.run()
    assert not project.due()
    for name in "abc":
        store(f"data/{name}.txt", 4)
        assert "verdict mine-last" in [job.key for job in project.due()]
        store(f"data/{name}.txt", 1)


@pytest.mark.parametrize(
    "fields",
    [
        {"setup": "TEXT = os.environ.get('NOISE', '1')", "late": "float(TEXT)"},
        {"setup": "os.environ.setdefault('NOISE', '1')", "late": "float(os.environ['NOISE'])"},
        {"early": "float(os.getenv('NOISE', 1))"},
        {"setup": "from os import environ", "late": "1 + ('NOISE' in environ)"},
        {"late": "1 + sum(name.startswith('NOI') for name in os.environ)"},
    ],
)
def test_an_environment_variable(project, monkeypatch, fields):
    project.study(**fields)
    project.run(RUNS)
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert not project.due(RUNS)
    monkeypatch.setenv("NOISE", "1.2345678")
    assert project.due(RUNS)
    project.run(RUNS)
    assert not project.due(RUNS)
    assert not [p for p in Path().rglob("*.json") if "1.2345678" in p.read_text()]


@pytest.mark.parametrize(
    ("library", "late", "file"),
    [
        ("import os; v = int(os.getenv('N_THREADS', 1))", "shelf.v", ""),
        ("v = int(open('a.txt').read())", "shelf.v", "a.txt"),
        ("v = int(open(__path__[0] + '/a.txt').read())", "shelf.v", "{}/a.txt"),
        ("", "np.loadtxt(shelf.__path__[0] + '/a.txt')", "{}/a.txt"),
        ("import pkgutil", "int(shelf.pkgutil.get_data('shelf', 'a.txt'))", "{}/a.txt"),
    ],
)
def test_what_an_installed_library_reads_or_holds(project, monkeypatch, library, late, file):
    folder = Path.cwd().parent / "site-packages" / "shelf"
    project.write(folder / "__init__.py", library)
    monkeypatch.syspath_prepend(folder.parent)
    project.study(setup="import shelf", late=late)
    store(file.format(folder) or "unread.txt", 1)
    for job in (plan := project.plan()).of("simulate"):
        del sys.modules["shelf"]  # A job has a process of its own.
        with project.doing(plan, job):
            pass
    assert not project.due(RUNS)
    store(file.format(folder), 4) if file else monkeypatch.setenv("N_THREADS", "4")
    due = project.due(RUNS)
    del sys.modules["shelf"]
    assert len(due) == 2


@pytest.mark.parametrize(
    ("files", "key", "due"),
    [
        ("['d/a', 'd/b']", "os.path.getmtime", 2),
        ("os.scandir('d')", "lambda entry: entry.stat().st_mtime_ns", 2),
        ("Path('d').glob('*')", "lambda path: path.stat().st_size", 0),
    ],
)
def test_a_file_that_is_chosen_by_its_time(project, files, key, due):
    project.study(late=f"int(open(max({files}, key={key})).read())")
    for name in ("d/a", "d/b"):
        store(name, 1)
    os.utime("d/a", (1, 1))
    project.run(RUNS)
    assert not project.due(RUNS)
    os.utime("d/a", (2e9, 2e9))
    assert len(project.due(RUNS)) == due


def test_the_script_that_reads_the_results_is_no_part_of_a_study(project, monkeypatch):
    project.study(setup="import sys; sys.modules['__mp_main__'] = sys.modules['__main__']")
    project.run(RUNS)
    project.write("script.py", "")
    monkeypatch.setattr(sys.modules["__main__"], "__file__", "script.py", raising=False)
    monkeypatch.delitem(sys.modules, "__mp_main__", raising=False)
    assert not project.due(RUNS)


def test_a_study_that_starts_a_program_is_always_redone(project):
    project.study(setup="import subprocess", late="int(subprocess.check_output(['cat', '../a']))")
    store("../a", 1)
    project.run(RUNS)
    assert len(project.due(RUNS)) == 2


@pytest.mark.parametrize(
    ("setup", "late"),
    [
        ("", "print(t, file=open('steps.log', 'a')) or 1"),
        ("", "np.save('kept.npy', [1]) or np.load('kept.npy')[0]"),
        (PANDAS, "pd.Series([t]).to_csv('steps.csv') or 1"),
        ("Path('c').exists() or Path('c').write_text('1')\nC = Path('c').read_text()", "int(C)"),
        ("import tempfile", "tempfile.NamedTemporaryFile().write(b'x')"),
        (PANDAS, "pd.read_csv(Path('data') / 'a.txt', header=None)[0][0]"),
    ],
)
def test_what_a_study_writes_or_never_reads_redoes_nothing(project, monkeypatch, setup, late):
    project.study(setup=setup, late=late)
    store("data/a.txt", 1)
    project.run(RUNS)
    store("data/b.parquet", 1)
    store("data/a.txt", 1)
    monkeypatch.setenv("UNREAD", "1")
    assert not project.due(RUNS)


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_folder_stays_current_and_follows_its_own_files(project, move):
    project.study(late="np.loadtxt(Path(__file__).resolve().parent / f'{self.name}.txt')")
    store("studies/a.txt", 1)
    project.run(RUNS)
    os.chdir(move(Path.cwd(), Path.cwd().with_name("elsewhere")))
    assert not project.due(RUNS)
    store("studies/a.txt", 4)
    assert project.due(RUNS)


def test_a_copy_follows_a_file_that_it_names_in_the_original(project):
    project.study(late=f"np.loadtxt({str(original := Path.cwd())!r} + '/a.txt')")
    store("a.txt", 1)
    project.run(RUNS)
    os.chdir(shutil.copytree(original, original.with_name("elsewhere")))
    store(original / "a.txt", 4)
    assert project.due(RUNS)


def test_a_verdict_follows_what_its_runs_read_though_they_are_deleted(project):
    project.study(late="np.loadtxt(f'{self.name}.txt')")
    store("a.txt", 1)
    project.run()
    shutil.rmtree("results/quick/runs")
    shutil.rmtree("results/quick/records/simulate")
    assert not project.due(["verdict"])
    store("a.txt", 4)
    assert project.due(["verdict"])


def edit_and_undo(path):
    status, content = path.stat(), path.read_bytes()
    time.sleep(0.02)  # A file's clock may tick only every 10 ms.
    path.write_bytes(content + b"\n1")
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("file", ["studies/mine.py", "studies/helper.py", "../module.py"])
def test_code_that_was_edited_during_the_run_gets_no_stamp(project, monkeypatch, file):
    project.study(setup="import helper", late="helper.v")
    for name in ("studies/helper.py", "../module.py"):
        store(name, 1)
    # It stands for one of the package's modules, which a test must not edit.
    monkeypatch.setattr(stamp, "__file__", str(Path("../module.py").resolve()))
    monkeypatch.setenv(stamp.STARTED, str(time.time_ns()))
    job = (plan := project.plan()).of("simulate")[0]
    edit_and_undo(Path(file))
    with pytest.raises(InputError, match=f"{file} was changed during"), project.doing(plan, job):
        assert Path(job.outputs[0]).exists()
    assert not Path(job.outputs[0]).exists()
    assert job in project.due(RUNS)


def test_data_that_was_edited_during_the_run_leaves_the_job_due(project):
    project.study(late="np.loadtxt(f'{self.name}.txt')")
    store("a.txt", 1)
    first, second = (plan := project.plan()).of("simulate")
    with project.doing(plan, first):
        edit_and_undo(Path("a.txt"))
    store("a.txt", 4)
    with project.doing(plan, second):
        pass
    store("a.txt", 1)
    assert project.due(RUNS) == [first, second]


def test_a_papers_late_step_is_followed_too(project, tailaudit):
    tailaudit("new", "third", "--paper")
    dynamic = Path("studies/third/dynamic.py")
    head, step, rest = dynamic.read_text().partition("    def observe(")
    late = "        if t == 300:\n            open('step' + '.txt').close()\n\n"
    dynamic.write_text(head + late + step + rest)
    store("step.txt", 1)
    job = (plan := project.plan()).of("simulate")[0]
    with project.doing(plan, job):
        pass
    theorem = Path("studies/third/theorem.py")
    theorem.write_text(theorem.read_text().replace("8*log", "7*log"))
    assert job not in project.due(RUNS)
    store("step.txt", 4)
    assert job in project.due(RUNS)
