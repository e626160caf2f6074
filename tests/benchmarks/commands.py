"""Whole processes, from start to exit: `python -m tests.benchmarks.commands`."""

import os
import subprocess
import sys
from pathlib import Path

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
ONE_THREAD["LOKY_MAX_CPU_COUNT"] = "1"  # A command that may use one core starts no workers.


def time_and_memory(*arguments):
    """The seconds and the peak bytes of one run of a command on one thread, and what it printed."""
    # A child's peak counts what it inherits, so a small process starts it and reports on it.
    report = (
        "import resource, subprocess, sys; "
        "printed = subprocess.run(sys.argv[1:], check=True, capture_output=True, text=True).stdout; "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, printed)"
    )
    command = [sys.executable, "-c", report, FOURFOLD, *arguments]
    environment = ONE_THREAD | {"POLARS_MAX_THREADS": "1"}
    time, output = seconds(lambda: subprocess.check_output(command, env=environment, text=True), patience=0)
    peak, printed = output.split(maxsplit=1)
    return time, 1024 * int(peak), printed


def run(*arguments):
    return seconds(lambda: subprocess.run(arguments, check=True, capture_output=True, env=ONE_THREAD), 10, 20)[0]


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
