"""What the benchmarks share: one thread, the best of several runs, and a Markdown table."""

import platform
import sys
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import sklearn
from sklearn.datasets import load_breast_cancer, load_digits, make_classification
from threadpoolctl import threadpool_limits

SHARED = Path(__file__).resolve().parents[3] / "shared"


def seconds(work, patience=3.0, most=30):
    """The least time of as many runs as fit in `patience` seconds, and what the last run returned."""
    times = []
    with threadpool_limits(1), sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        while not times or (sum(times) < patience and len(times) < most):
            began = time.perf_counter()
            returned = work()
            times.append(time.perf_counter() - began)
    return min(times), returned


def compiled_seconds(work, patience=3.0):
    """The same, after one run that compiles."""
    work()
    return seconds(work, patience)


def table(name):
    if name == "breast_cancer":
        return load_breast_cancer(return_X_y=True)
    if name == "digits":
        X, y = load_digits(return_X_y=True)
        return X[:, np.ptp(X, axis=0) > 0], y
    classes = {"3 classes": 3, "12 classes": 12}[name]
    return make_classification(
        5000, 100, n_informative=20, n_redundant=0, n_classes=classes, n_clusters_per_class=1, random_state=0
    )


def wanted(*names):
    """Whether the command line, if it names anything, names only things among these."""
    return set(sys.argv[1:]) <= set(names)


def heading(*columns, peers=("scikit-learn",)):
    info = Path("/proc/cpuinfo")
    models = (
        [line.partition(":")[2].strip() for line in info.read_text().splitlines() if "model name" in line]
        if info.exists()
        else []
    )
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", *peers))
    print(f"\n{(models or [platform.processor()])[0]}, Python {platform.python_version()}, {versions}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def shown(time):
    return f"{time * 1000:.3g} ms" if time < 1 else f"{time:.3g} s"
