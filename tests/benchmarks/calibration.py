"""Coverage and false alarms, by simulation.

`python -m tests.benchmarks.calibration [rows | metrics | default | groups]`
"""

import numpy as np
from joblib import Parallel, delayed

import fourfold as ff
from tests.benchmarks.timing import heading, row, wanted
from tests.simulations import called_different, called_different_by, covers, group_intervals

QUICK = ff.System.named("quick")


def share(simulate, runs, *problem):
    return np.mean(Parallel(-1)(delayed(simulate)(seed, *problem) for seed in range(runs)), axis=0)


def by_rows():
    heading("rows", "in groups of", "means apart", "interval covers (200 runs)", "false alarms (300 runs)", peers=())
    for rows, apart, size in [(50, 0.0, 1), (50, 1.0, 1), (200, 0.5, 1), (200, 1.5, 1), (200, 1.0, 5)]:
        rates = share(covers, 200, rows, apart, size, QUICK), share(called_different, 300, rows, apart, size)
        row(rows, size, apart, *(f"{rate:.1%}" for rate in rates))


def by_metrics():
    """The last problem has a real difference, and shows the tests' power."""
    metrics = ["error", "balanced_accuracy", "f1", "mcc", "auc", "log_loss"]
    heading("rows", "smaller class", "means apart", *(f"`{name}`" for name in metrics), peers=())
    for rows, minority, apart in [
        (150, 0.5, (0, 0)),
        (150, 0.5, (1, 1)),
        (150, 0.25, (0.5, 0.5)),
        (150, 0.25, (1, 1)),
        (150, 0.1, (1.5, 1.5)),
        (600, 0.25, (1, 1)),
        (150, 0.25, (0.5, 1.5)),
    ]:
        rates = share(called_different_by, 500, metrics, rows, minority, apart)
        row(rows, f"{minority:.0%}", f"{apart[0]} and {apart[1]}", *(f"{rate:.1%}" for rate in rates))


def of_the_default():
    """The default takes longer, so there are fewer runs, and its folds are repeated only in the last row."""
    heading("rows", "in groups of", "means apart", "repeats", "interval covers (200 runs)", peers=())
    for rows, apart, size, repeats in [(50, 0.0, 1, 1), (50, 1.0, 1, 1), (200, 1.0, 5, 1), (200, 1.0, 5, 3)]:
        row(rows, size, apart, repeats, f"{share(covers, 200, rows, apart, size, ff.System(), repeats):.1%}")


def by_groups():
    heading("groups", "rows in each", "the groups", "error", "loss", "recall", "precision", "mean width", peers=())
    for count, size in [(3, 100), (5, 60), (10, 30), (40, 10)]:
        kinds = {"agree": (0, 1.5, False), "differ": (1, 3, False)}
        if count >= 10:
            kinds["differ, and each has one class"] = (2, 6, True)
        for kind, problem in kinds.items():
            *rates, width = share(group_intervals, 300, count, size, *problem)
            row(count, size, kind, *(f"{rate:.1%}" for rate in rates), f"{100 * width:.0f} points")


if __name__ == "__main__":
    if wanted("rows"):
        by_rows()
    if wanted("metrics"):
        by_metrics()
    if wanted("default"):
        of_the_default()
    if wanted("groups"):
        by_groups()
