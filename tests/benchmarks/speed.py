"""What users wait for with the default: `python -m tests.benchmarks.speed [study] [command] [shapes]`."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from lightgbm import LGBMClassifier
from scipy.stats import gmean
from sklearn.feature_selection import RFECV
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split

import fourfold as ff
from tests.benchmarks.commands import FOURFOLD, ONE_THREAD, time_and_memory
from tests.benchmarks.default import in_parallel
from tests.benchmarks.peers import cells
from tests.benchmarks.real_tables import MODERN, table
from tests.benchmarks.timing import SHARED, heading, row, seconds, shown

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def once(work):
    return seconds(work, patience=0)[0]


def compile_loops():
    ff.study(ff.System(), ff.read_table("sample:iris"), repeats=1)


def study_and_rfecv(name):
    data, _ = table(name)
    rows = np.flatnonzero(np.bincount(data.y)[data.y] >= 10)
    if len(rows) > 800:
        rows = np.sort(train_test_split(rows, train_size=800, stratify=data.y[rows], random_state=0)[0])
    data = ff.Dataset(data.problem.table.take(data.rows[rows]), data.labels[rows], groups=False)
    compile_loops()
    peer = RFECV(LGBMClassifier(n_jobs=1, verbose=-1), step=0.1, cv=5)
    theirs = once(lambda: cross_val_score(peer, data.X, data.y, cv=FOLDS)) + once(lambda: peer.fit(data.X, data.y))
    return once(lambda: ff.study(ff.System(), data, repeats=1)), theirs


def command_and_catboost(name):
    """CatBoost starts from cells in memory, and has its default settings. One fold is timed for all five."""
    from catboost import CatBoostClassifier

    data, _ = table(name)
    X, is_category = cells(data)
    X = X.astype(object)
    X[:, is_category] = X[:, is_category].astype(str)
    settings = {"thread_count": 1, "verbose": False, "allow_writing_files": False}

    train, test = next(FOLDS.split(X, data.y))
    peer = CatBoostClassifier(cat_features=np.flatnonzero(is_category).tolist(), **settings)
    theirs = FOLDS.n_splits * once(lambda: peer.fit(X[train], data.y[train]).predict(X[test]))
    flags = ["--categorical", "capillary_refill_time"] if name == "horse_colic" else []
    command = [FOURFOLD, "fit", SHARED / "bench" / "tables" / f"{name}.csv.gz", "--jobs", "1", *flags]
    return once(lambda: subprocess.run(command, check=True, capture_output=True, env=ONE_THREAD)), theirs


def on_each_table(work):
    compile_loops()
    heading("table", "Fourfold", "the peer", "ratio", peers=("scikit-learn", "lightgbm", "catboost"))
    times = np.array(in_parallel(work, MODERN))
    for name, (ours, theirs) in [*zip(MODERN, times, strict=True), ("geometric mean", gmean(times))]:
        row(name, shown(ours), shown(theirs), f"{theirs / ours:.1f}x")


def many_classes(count):
    """Ten rows for each, in 20 columns of which 10 tell them apart."""
    generator = np.random.default_rng(0)
    y = generator.permutation(np.repeat(np.arange(count), 10))
    centres = 2 * generator.normal(size=(count, 20)) * (np.arange(20) < 10)
    return pl.DataFrame(centres[y] + generator.normal(size=(len(y), 20))).with_columns(label=y)


def shapes():
    compile_loops()
    heading("`fourfold fit` on", "time", "peak memory", "beside", "its time", "ratio", peers=())
    levels = pl.read_csv(SHARED / "cases" / "guesses" / "many_levels.csv")
    pairs = [
        {"10 text columns of 100 levels": levels, "the first two": levels.select("t0", "t1", "class")},
        {"200 classes of 10 rows": many_classes(200), "60 such classes": many_classes(60)},
    ]
    with tempfile.TemporaryDirectory() as folder:
        for pair in pairs:
            figures = []
            for frame in pair.values():
                frame.write_csv(file := Path(folder, "table.csv"))
                figures.append(time_and_memory("fit", file, "--jobs", "1"))
            (hard, peak, _), (easy, *_) = figures
            first, second = pair
            row(first, shown(hard), f"{peak / 1e6:,.0f} MB", second, shown(easy), f"{hard / easy:.1f}x")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {
        "study": lambda: on_each_table(study_and_rfecv),
        "command": lambda: on_each_table(command_and_catboost),
        "shapes": shapes,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
