"""How the time of `quick` grows with the columns, and with the levels of text.

`python -m tests.benchmarks.shapes [text] [wide]`
"""

import sys
import warnings

import numpy as np
import polars as pl

import fourfold as ff
from tests.benchmarks.timing import heading, row, seconds, shown

ROWS = 5000
INFORMATIVE = 3


def made_up(columns, levels=None):
    """Two Gaussian classes. With `levels`, each column is cut into so many equal parts, which get shuffled names."""
    generator = np.random.default_rng(0)
    y = generator.integers(2, size=ROWS)
    X = generator.normal(size=(ROWS, columns))
    X[:, :INFORMATIVE] += 0.7 * y[:, None]
    if levels is None:
        return ff.Dataset(X, y)
    parts = X.argsort(axis=0).argsort(axis=0) * levels // ROWS
    names = np.array([f"level {number}" for number in range(levels)])
    return ff.Dataset(pl.DataFrame({f"x{at}": generator.permutation(names)[parts[:, at]] for at in range(columns)}), y)


def side_by_side(name, hard, other_name, easy):
    quick = ff.System.named("quick")
    for work, run in {"`fit`": quick.fit, "`study`": lambda data: ff.study(quick, data).recognizer}.items():
        slow, recognizer = seconds(lambda: run(hard))  # noqa: B023
        fast, other = seconds(lambda: run(easy))  # noqa: B023
        picks = f"{len(recognizer.features)} and {len(other.features)}"
        row(work, name, shown(slow), other_name, shown(fast), f"{slow / fast:.1f}x", picks)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    asked = sys.argv[1:] or ["text", "wide"]
    ff.study(ff.System.named("quick"), ff.read_table("sample:iris"), repeats=1)  # It imports what it needs.
    heading("work", "columns", "time", "beside", "its time", "ratio", "features chosen", peers=())
    if "text" in asked:
        side_by_side("10 of text", made_up(10, levels=150), "10 of numbers", made_up(10))
    if "wide" in asked:
        side_by_side("2,000", made_up(2000), "200", made_up(200))
