"""Whole processes, from start to exit: `python -m tests.benchmarks.commands`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from tests.benchmarks.timing import heading, row, seconds, shown

ONE_SELECTION = """
import sklearn
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import StratifiedKFold

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
folds = StratifiedKFold(5, shuffle=True, random_state=0)
selector = SequentialFeatureSelector(LinearDiscriminantAnalysis("lsqr"), n_features_to_select=10, cv=folds)
selector.fit(*load_breast_cancer(return_X_y=True))
"""
FOURFOLD = Path(sys.executable).with_name("fourfold")
# Python may keep its bytecode, as it does in any installed package.
ONE_THREAD = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run(*arguments):
    return seconds(lambda: subprocess.run(arguments, check=True, capture_output=True, env=ONE_THREAD), 10, 20)[0]


def until_it_says(words, *arguments, then_wait=False, **environment):
    """The seconds until a note with these words appears, and until the command ends or is stopped."""
    began = time.perf_counter()
    with subprocess.Popen(
        [FOURFOLD, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=ONE_THREAD | environment,
    ) as process:
        next(line for line in process.stderr if words in line)
        said = time.perf_counter() - began
        process.communicate() if then_wait else process.kill()
    return said, time.perf_counter() - began


def waits():
    heading("command", "it says", "after", "it ends after", peers=())
    with tempfile.TemporaryDirectory() as folder:
        said, ended = until_it_says(
            "Compiling", "fit", "sample:wine", "-b", "wrapper", then_wait=True, NUMBA_CACHE_DIR=folder
        )
        row("`fourfold fit sample:wine -b wrapper`, the first time", "that it is compiling", shown(said), shown(ended))
        X = np.random.default_rng(0).normal(size=(100_000, 20))
        pl.DataFrame(X).with_columns(label=X[:, :2].sum(axis=1) > 0).write_parquet(
            file := Path(folder, "table.parquet")
        )
        for part in ("-t exhaustive", "-b fris", "-u kda"):
            row(
                f"`fourfold fit {part}` on 100,000 x 20",
                "how long it may take",
                shown(until_it_says(" take ", "fit", file, *part.split())[0]),
                "",
            )


if __name__ == "__main__":
    heading("command", "time", "peer", "its time", "ratio")
    for arguments, peer, program in [
        ("fit sample:breast_cancer", "a script with one scikit-learn selection", ONE_SELECTION),
        ("fit sample:breast_cancer --system quick", "the same script", ONE_SELECTION),
        ("--help", "`import numpy`", "import numpy"),
        ("list", "`import numpy`", "import numpy"),
    ]:
        ours, theirs = run(FOURFOLD, *arguments.split()), run(sys.executable, "-c", program)
        row(f"`fourfold {arguments}`", shown(ours), peer, shown(theirs), f"{ours / theirs:.2f}")
    waits()
