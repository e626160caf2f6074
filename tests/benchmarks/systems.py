"""The named systems beside three peers, on the clean shared tables: `python -m tests.benchmarks.systems [CACHE]`."""

import sys
import warnings

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fourfold as ff
from fourfold.registry import SYSTEMS, registry
from tests.benchmarks.timing import SHARED, heading, row, shown

PEERS = {
    "L1 logistic regression": GridSearchCV(
        LogisticRegression(l1_ratio=1, solver="saga", tol=1e-3, max_iter=200), {"C": np.logspace(-2, 2, 5)}
    ),
    "shrinkage LDA on everything": LinearDiscriminantAnalysis("lsqr", "auto"),
    "RFECV": RFECV(LogisticRegression(max_iter=300), step=0.05),
}
SLOW = {"ishaku_s1": 10, "ishaku_s2": 10, "ishaku_s3": 8, "ishaku_s4": 20, "marill_green": 100, "zagoruiko": 100}
"""The most features that a system is run on."""


def entrants(data):
    """Those that finish on a table in minutes."""
    names = [offer.name for offer in registry().offers[SYSTEMS] if len(data.features) <= SLOW.get(offer.name, np.inf)]
    return dict(zip(names, names, strict=True)) | {
        name: make_pipeline(StandardScaler(), peer) for name, peer in PEERS.items()
    }


if __name__ == "__main__":
    if not SHARED.is_dir():
        sys.exit("This needs the tables of ../shared/data.")
    warnings.simplefilter("ignore")
    results = {}
    for file in sorted((SHARED / "data").glob("*.csv*")):
        if "costs" not in file.name:
            data, name = ff.read_table(file), file.name.partition(".")[0]
            comparison = ff.compare(
                entrants(data), {name: data}, repeats=1, jobs=-1, checks=False, cache=(sys.argv[1:] or [None])[0]
            )
            results[name] = comparison.results[name]
            print(name, comparison.failures[name] or "", file=sys.stderr)
    names = list(dict.fromkeys(name for each in results.values() for name in each))
    heading(
        "system",
        "tables",
        "mean error",
        "that of `quick`, on the same tables",
        "median measurements",
        "mean share of the features",
        "median time",
    )
    for name in names:
        done = [each for each in results.values() if name in each]
        errors = [f"{np.mean([each[which].error for each in done]):.1%}" for which in (name, "quick")]
        sizes = [each[name].measurements for each in done]
        share = np.mean([size / len(each[name].features) for size, each in zip(sizes, done, strict=True)])
        row(
            name,
            len(done),
            *errors,
            f"{np.median(sizes):.1f}",
            f"{share:.0%}",
            shown(np.median([each[name].seconds for each in done])),
        )
    shown_names = ["quick", "whitney", *PEERS]
    heading("table", "features", *shown_names)
    for table, each in results.items():
        cells = [
            f"{each[name].error:.1%} with {each[name].measurements:.0f}" if name in each else "-"
            for name in shown_names
        ]
        row(table, len(each["quick"].features), *cells)
