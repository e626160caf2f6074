import importlib
import shutil
import subprocess
import sys

import numpy as np
import pytest
from distributed import LocalCluster
from sklearn.ensemble import RandomForestClassifier

import fourfold as ff
from fourfold.comparison import cache, run
from tests.tables import blobs, mixed

X, y = blobs()
SYSTEMS = {
    "a": ff.System("forward(size=2)", None, "lda"),
    "b": ff.System("spa(3, 2)", None, "qda"),
    "c": RandomForestClassifier(3),
}
PART = """
import attrs
from fourfold_fisher import Lda

@attrs.frozen
class Mine(Lda):
    name = "mine"
    def fit(self, data):
        return Lda({}).fit(data)
"""


def figures(comparison):
    return [{name: value for name, value in row.items() if name != "seconds"} for row in comparison.rows()]


def compared(systems=SYSTEMS, table=(X, y), **options):
    return ff.compare(systems, {"t": table}, cv=3, repeats=1, **options)


@pytest.fixture
def attempts(monkeypatch):
    """The trials that were really run."""
    made, attempt = [], run._attempt
    monkeypatch.setattr(run, "_attempt", lambda *task: made.append(task) or attempt(*task))
    return made


def test_jobs_a_cluster_and_a_cache_give_identical_results(tmp_path):
    expected = figures(compared(table=mixed()))
    assert figures(compared(table=mixed(), jobs=2, cache=tmp_path)) == expected
    assert figures(compared(table=mixed(), cache=tmp_path)) == expected
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        assert figures(compared(table=mixed(), scheduler=cluster.scheduler_address)) == expected


def test_the_folder_may_be_deleted_during_a_run(tmp_path, monkeypatch):
    expected = figures(compared())
    folder = tmp_path / "cache"
    attempt = run._attempt

    def deleting(*task):
        shutil.rmtree(folder)
        return attempt(*task)

    monkeypatch.setattr(run, "_attempt", deleting)
    assert figures(compared(cache=folder)) == expected
    assert len(list(folder.iterdir())) == 1


def test_a_cache_that_cannot_be_written_gives_one_warning(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    attempt = run._attempt

    def blocking(*task):
        if folder.is_dir():
            folder.rmdir()
            folder.touch()
        return attempt(*task)

    monkeypatch.setattr(run, "_attempt", blocking)
    with pytest.warns(ff.FourfoldWarning, match="not kept in the cache") as caught:
        assert SYSTEMS.keys() < compared(cache=folder).results["t"].keys()
    assert len(caught) == 1


def test_a_killed_run_goes_on_where_it_stopped(tmp_path, attempts, monkeypatch):
    counting = run._attempt

    def dying(*task):
        if len(attempts) == 5:
            raise KeyboardInterrupt
        return counting(*task)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, "_attempt", dying) or compared(cache=tmp_path)
    next(tmp_path.iterdir()).write_bytes(b"cut short")
    resumed = compared(cache=tmp_path)
    assert len(attempts) == 4 * 3 + 1
    assert figures(resumed) == figures(compared())


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({}, 0),
        ({"table": (X + 1e-9 * np.eye(120, 6), y)}, 12),
        ({"table": (X, np.roll(y, 1))}, 12),
        ({"seed": 1}, 12),
        ({"loss": "balanced"}, 12),
        ({"ignore": 0}, 12),
        ({"systems": SYSTEMS | {"a": ff.System("forward(size=2)", None, "lda(0.1)")}}, 3),
        ({"systems": SYSTEMS | {"c": RandomForestClassifier(4)}}, 3),
    ],
    ids=["nothing", "a cell", "labels", "seed", "loss", "ignore", "a setting", "an estimator"],
)
def test_only_what_changed_is_run_again(tmp_path, attempts, change, again):
    compared(cache=tmp_path)
    attempts.clear()
    compared(cache=tmp_path, **change)
    assert len(attempts) == again


@pytest.mark.parametrize("file", ["mine_part.py", "mine_part/__init__.py"])
def test_an_installed_part_whose_source_changed_is_run_again(tmp_path, attempts, monkeypatch, file):
    (source := tmp_path / "site-packages" / file).parent.mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    counts = []
    for shrinkage in (0, 0, 0.75):
        source.write_text(PART.format(shrinkage))
        importlib.invalidate_caches()
        mine = ff.System("all", None, importlib.import_module("mine_part").Mine())
        compared({"mine": mine, "other": "quick"}, cache=tmp_path / "cache")
        del sys.modules["mine_part"]
        counts.append(len(attempts))
    assert counts == [9, 9, 12]


def test_a_part_with_no_source_file_is_never_cached(tmp_path, attempts):
    exec(PART.format(0), cell := {"__name__": "__main__"})
    for _ in range(2):
        with pytest.warns(ff.FourfoldWarning, match='"mine" is not cached'):
            compared({"mine": ff.System("all", None, cell["Mine"]()), "other": "quick"}, cache=tmp_path)
    assert len(attempts) == 6 + 2 * 3


@pytest.mark.parametrize("runner", [[], ["-m", "cProfile", "-o", "profile"]], ids=["plain", "cProfile"])
def test_a_script_gets_no_stale_result_after_its_source_or_its_argument_changed(tmp_path, runner):
    script = """
import sys, attrs, fourfold as ff
from fourfold.comparison import entrants
from fourfold_fisher import Lda

SIGN = int(sys.argv[1])
entrants.on_all_features = ff.System("all", None, "lda").with_all_features

@attrs.frozen
class Signed:
    rule: object
    def scores(self, X):
        return {} * SIGN * self.rule.scores(X)

@attrs.frozen
class Mine:
    name = "mine"
    def fit(self, data):
        return Signed(Lda().fit(data))

systems = {{"mine": ff.System("all", None, Mine()), "other": ff.System("all", None, "lda")}}
found = ff.compare(systems, "sample:iris", cv=3, repeats=1, cache="cache", checks=False)
print(found.results["iris"]["mine"].error)
"""

    def error(factor, argument):
        (tmp_path / "script.py").write_text(script.format(factor))
        command = [sys.executable, *runner, "script.py", str(argument)]
        return float(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout)

    assert error(1, 1) < 0.1
    assert error(-1, 1) > 0.9
    assert error(-1, -1) < 0.1
    assert len(list((tmp_path / "cache").iterdir())) == 3  # The folds of "other", which each run found again.


def test_a_new_version_of_a_plugin_is_run_again(tmp_path, attempts, monkeypatch):
    compared(cache=tmp_path)
    monkeypatch.setattr(cache, "version", lambda name: "99")
    compared(cache=tmp_path)
    assert len(attempts) == 24


def test_a_part_or_a_pipeline_that_holds_the_users_own_code_is_never_cached(tmp_path, attempts, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    script = """
import functools, attrs, far_helper
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

class Scorer:
    def score(self, columns):
        return far_helper.value(columns)

@attrs.frozen
class Criterion:
    name = "criterion"
    def bind(self, data):
        return Scorer()

def scores(X, y, power):
    return far_helper.SIGN * X.std(axis=0) ** power

pipeline = make_pipeline(SelectKBest(functools.partial(scores, power=2), k=1), SVC())
"""
    (tmp_path / "far_helper.py").write_text("SIGN = 1\ndef value(columns):\n    return sum(columns)\n")
    (tmp_path / "far_script.py").write_text(script)
    importlib.invalidate_caches()
    made = importlib.import_module("far_script")
    del sys.modules["far_helper"]
    systems = {
        "part": ff.System("forward(size=1)", made.Criterion(), "lda"),
        "peer": made.pipeline,
        "lambda": made.make_pipeline(made.SelectKBest(lambda X, y: X.std(axis=0), k=1), made.SVC()),
    }
    for _ in range(2):
        with pytest.warns(ff.FourfoldWarning, match="is not cached") as caught:
            compared(systems, cache=tmp_path / "c")
    del sys.modules["far_script"]
    assert [str(each.message).split('"')[1] for each in caught] == list(systems)
    assert len(attempts) == 3 + 2 * 9
