"""Large tables: `python -m tests.benchmarks.scale [million | growth | quick | default | memory | cores]`."""

import json
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from lightgbm import LGBMClassifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score

import fourfold as ff
from fourfold.numerics import Moments
from tests.benchmarks.commands import FOURFOLD, run, time_and_memory
from tests.benchmarks.timing import heading, row, seconds, shown, wanted


def synthetic(rows, columns, classes=3):
    """Ten of the columns tell the class."""
    generator = np.random.default_rng(0)
    X, y = generator.normal(size=(rows, columns)), generator.integers(classes, size=rows)
    X[:, :10] += 0.6 * generator.normal(size=(classes, 10))[y, :columns]
    return X, y


def extra_bytes(work):
    """The peak of what Python and NumPy allocate during the work."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def million():
    (X, y), system = synthetic(1_000_000, 50), ff.System("forward(size=10)", "wilks", "lda")
    heading("on 1,000,000 x 50", "Fourfold", "peer", "its figure", "ratio")
    ours, theirs = seconds(lambda: Moments.of(lambda rows: X.take(rows, axis=0), y, 3))[0], seconds(lambda: X.T @ X)[0]
    row("class moments", shown(ours), "`X.T @ X`", shown(theirs), f"{ours / theirs:.2f}")
    peers = {
        solver: seconds(lambda s=solver: LinearDiscriminantAnalysis(s).fit(X, y))[0]
        for solver in ("svd", "lsqr", "eigen")
    }
    ours, fastest = seconds(lambda: system.fit(X, y))[0], min(peers, key=peers.get)
    row(
        "choosing 10 and fitting lda",
        shown(ours),
        f"scikit-learn's LDA ({fastest})",
        shown(peers[fastest]),
        f"{ours / peers[fastest]:.2f}",
    )
    extra = extra_bytes(lambda: system.fit(X, y))
    row("its extra memory", f"{extra / 1e6:.0f} MB", "the table", f"{X.nbytes / 1e6:.0f} MB", f"{extra / X.nbytes:.2f}")


def growth():
    heading("the fit of `quick`", "time", "growth", "extra memory", "growth", peers=())
    for shapes in [[(2000, 50), (20_000, 50), (200_000, 50)], [(200, 2000), (200, 20_000)]]:
        before = None
        for shape in shapes:
            table = synthetic(*shape)
            now = np.array(
                [
                    seconds(lambda t=table: ff.System.named("quick").fit(*t))[0],
                    extra_bytes(lambda t=table: ff.System.named("quick").fit(*t)),
                ]
            )
            grown = ["", ""] if before is None else [f"{each:.1f}x" for each in now / before]
            row("{:,} x {:,}".format(*shape), shown(now[0]), grown[0], f"{now[1] / 1e6:.0f} MB", grown[1])
            before = now


def whole_command(X, y, *flags):
    """The seconds and the peak bytes of `fourfold fit` on a Parquet file, on one thread, and its error."""
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(X).with_columns(label=y).write_parquet(file := Path(folder, "table.parquet"))
        elapsed, peak, printed = time_and_memory("fit", file, "--jobs", "1", "--json", *flags)
        return elapsed, peak, json.loads(printed)["error"]


def compared(name, X, figures, peer, theirs):
    ours, peak, error = figures
    heading("on 1,000,000 x 50", "time", "peer", "its time", "ratio", "peak memory", "over the table's", "error")
    memory = f"{peak / 1e6:,.0f} MB", f"{peak / X.nbytes:.2f}"
    row(name, shown(ours), peer, shown(theirs), f"{ours / theirs:.2f}", *memory, f"{error:.1%}")


def quick():
    X, y = synthetic(1_000_000, 50)
    theirs = seconds(lambda: LinearDiscriminantAnalysis("lsqr").fit(X, y))[0]
    compared("`quick`", X, whole_command(X, y, "--system", "quick"), "one fit of LDA (lsqr)", theirs)


def with_an_interaction():
    """Two more columns tell the class only together, so the trees and the kernel have work to do."""
    X, y = synthetic(1_000_000, 50)
    X[:, 10] += 1.5 * (y - 1) * np.sin(2 * X[:, 11])
    ff.System("all", None, "boosted_trees").fit(ff.read_table("sample:iris"))  # It compiles.
    return X, y


def default():
    X, y = with_an_interaction()
    began = time.perf_counter()
    error = 1 - cross_val_score(LGBMClassifier(n_jobs=1, force_col_wise=True, verbose=-1), X, y, cv=5).mean()
    theirs = time.perf_counter() - began
    compared("the default", X, whole_command(X, y), f"5 folds of LightGBM, with an error of {error:.1%}", theirs)


def memory():
    """The default without its peer, which takes longer than it does."""
    X, y = with_an_interaction()
    ours, peak, error = whole_command(X, y)
    heading("on 1,000,000 x 50", "time", "peak memory", "over the table's", "error", peers=())
    row("the default", shown(ours), f"{peak / 1e6:,.0f} MB", f"{peak / X.nbytes:.2f}", f"{error:.1%}")


def cores():
    heading("command", "one core", "two", "ratio", peers=("joblib",))
    arguments = ["compare", "sample:breast_cancer", "sample:wine", "sample:digits", "--repeats", "1"]
    one, two = (run(FOURFOLD, *arguments, "--jobs", jobs) for jobs in "12")
    row(f"`fourfold {' '.join(arguments)}`", shown(one), shown(two), f"{one / two:.2f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ff.FourfoldWarning)
    for benchmark in (million, growth, quick, default, cores):
        if wanted(benchmark.__name__):
            benchmark()
    if "memory" in sys.argv:
        memory()
