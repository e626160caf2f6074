"""Wrapper searches against scikit-learn's and mlxtend's: `python -m tests.benchmarks.wrapper [SEARCH] [U] [TABLE]`.

All three start from X and y, use the same five splits, and stop at the same size. Fourfold also fits the final rule.
The peers get the fastest solver that works on the table, and scikit-learn's input checks are off.

`python -m tests.benchmarks.wrapper mlxtend [small|text|kda]` runs other cases against mlxtend alone: a small table,
text features, and `kda` on a sample of satellite.

`python -m tests.benchmarks.wrapper repeated` runs a table with repeated rows against scikit-learn alone.
"""

import contextlib
import statistics
import sys
import warnings

import numpy as np
import polars as pl
from mlxtend.feature_selection import SequentialFeatureSelector as MlxtendSelector
from scipy.spatial.distance import pdist
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

import fourfold as ff
from tests.benchmarks.timing import SHARED, compiled_seconds, heading, row, seconds, shown, table, wanted

TABLES = ["breast_cancer", "digits", "3 classes", "12 classes"]
PEERS = {
    "lda": [LinearDiscriminantAnalysis(solver) for solver in ("svd", "lsqr", "eigen")],
    "qda": [QuadraticDiscriminantAnalysis(solver=solver, tol=0) for solver in ("svd", "eigen")],
    "knn(k=5)": [KNeighborsClassifier(5, algorithm=algorithm) for algorithm in ("brute", "kd_tree")],
}
CASES = [("forward", "lda", name, 10) for name in TABLES]
CASES += [("forward", "qda", name, 10) for name in ("breast_cancer", "3 classes", "12 classes")]
CASES += [(search, u, "breast_cancer", 10) for search in ("backward", "floating") for u in ("lda", "qda")]
CASES += [("backward", "lda", "digits", 10), ("floating", "lda", "digits", 10), ("floating", "lda", "3 classes", 10)]
CASES += [("forward", "knn(k=5)", "breast_cancer", 10)]

SMALL_CASES = [(search, u) for u in ("lda", "qda") for search in ("forward", "backward", "floating")]
TEXT_CASES = [("forward", "german", 10), ("backward", "german", 10), ("forward", "chess", 5)]
KERNEL_ROWS = 1000
KERNEL_SIZE = 3


class KernelTwin(ClassifierMixin, BaseEstimator):
    """KernelRidge on the centred class indicators, with columns from 0 to 1. Without settings it tries kda's grid."""

    def __init__(self, sigma=None, ridge=None):
        self.sigma = sigma
        self.ridge = ridge

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.origin_ = X.min(axis=0)
        self.range_ = np.ptp(X, axis=0)
        scaled = (X - self.origin_) / self.range_
        indicators = np.eye(len(self.classes_))[codes]
        self.shares_ = indicators.mean(axis=0)
        if self.sigma is None:
            distances = pdist(scaled)
            widths = np.median(distances[distances > 0]) * np.array([1, 2, 0.5, 0.25])
            grid = {"gamma": 0.5 / widths**2, "alpha": np.logspace(-5, 2, 15) / 2}
            folds = KFold(5, shuffle=True, random_state=0)
            self.ridge_ = GridSearchCV(KernelRidge(kernel="rbf"), grid, scoring="neg_mean_squared_error", cv=folds)
        else:
            self.ridge_ = KernelRidge(alpha=self.ridge, kernel="rbf", gamma=0.5 / self.sigma**2)
        self.ridge_.fit(scaled, indicators - self.shares_)
        return self

    def predict(self, X):
        outputs = self.ridge_.predict((X - self.origin_) / self.range_) + self.shares_
        return self.classes_[outputs.argmax(axis=1)]


def fastest(estimators, X, y, splits):
    times = {}
    for estimator in estimators:
        with contextlib.suppress(ValueError, np.linalg.LinAlgError):
            times[estimator] = seconds(
                lambda e=estimator: cross_val_score(e, X, y, cv=splits, error_score="raise"), 0.2
            )[0]
    return min(times, key=times.get)


def measure(search, u, name, size):
    X, y = table(name)
    X = scale(X) if u.startswith("knn") else X
    splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
    ours, recognizer = compiled_seconds(
        lambda: ff.System(f"{search}(size={size})", "wrapper", u, "error(cv=5)").fit(X, y)
    )
    typical = X[:, : (X.shape[1] + size) // 2] if search == "backward" else X[:, recognizer.support[: size // 2 + 1]]
    estimator, forward = fastest(PEERS[u], typical, y, splits), search != "backward"
    floating = search == "floating"
    theirs = {}
    if not floating:
        direction = "forward" if forward else "backward"
        selector = SequentialFeatureSelector(estimator, n_features_to_select=size, direction=direction, cv=splits)
        theirs["scikit-learn"] = seconds(lambda: selector.fit(X, y).get_support(indices=True).tolist())
    selector = MlxtendSelector(clone(estimator), size, forward, floating, cv=splits, clone_estimator=False)
    theirs["mlxtend"] = seconds(lambda: sorted(selector.fit(X, y).k_feature_idx_))
    cells = [
        f"{shown(theirs[p][0])} ({theirs[p][0] / ours:,.0f}x)" if p in theirs else "-"
        for p in ("scikit-learn", "mlxtend")
    ]
    common = min(len(set(picked) & set(recognizer.support)) for _, picked in theirs.values())
    row(f"{search} to {size}", u, name, shown(ours), *cells, f"{common} of {size}")
    return [time / ours for time, _ in theirs.values()]


def wrapped(search, u, size, X, y):
    return ff.System(f"{search}(size={size})", "wrapper", u, "error(cv=5)").fit(X, y)


def by_mlxtend(search, estimator, size, X, y, splits, groups=None):
    """Its time, from one run, and the features that it picked."""
    selector = MlxtendSelector(
        clone(estimator),
        size,
        forward=search != "backward",
        floating=search == "floating",
        cv=splits,
        clone_estimator=False,
        feature_groups=groups,
    )
    time, columns = seconds(lambda: set(selector.fit(X, y).k_feature_idx_), most=1)
    if groups is None:
        return time, columns
    return time, {feature for feature, group in enumerate(groups) if group[0] in columns}


def report(search, u, name, ours, recognizer, theirs, picked):
    size = len(recognizer.support)
    common = "-" if picked is None else f"{len(picked & set(recognizer.support))} of {size}"
    peer = shown(theirs) if picked is not None else f"about {theirs / 60:.0f} min"
    row(f"{search} to {size}", u, name, shown(ours), peer, f"{theirs / ours:,.0f}x", common)


def measure_small(search, u):
    X, y = make_classification(
        365, 19, n_informative=8, n_redundant=0, n_classes=3, n_clusters_per_class=1, random_state=0
    )
    splits = ff.splits(ff.Dataset(X, y), 5)
    ours, recognizer = compiled_seconds(lambda: wrapped(search, u, 10, X, y))
    estimator = fastest(PEERS[u], X[:, : 14 if search == "backward" else 6], y, splits)
    report(search, u, "365 x 19", ours, recognizer, *by_mlxtend(search, estimator, 10, X, y, splits))


def measure_text(search, name, size):
    """mlxtend is given the indicators ready made, without each feature's first, so that no column is redundant."""
    frame = pl.read_csv(SHARED / "data" / "suite" / f"{name}.csv.gz")
    X = frame.drop("class")
    y = frame["class"].to_numpy()
    blocks = [each.to_dummies(drop_first=True) if each.dtype == pl.String else each.to_frame() for each in X]
    encoded = np.hstack([block.to_numpy() for block in blocks]).astype(float)
    ends = np.cumsum([block.width for block in blocks])
    groups = [group.tolist() for group in np.split(np.arange(ends[-1]), ends[:-1])]
    splits = ff.splits(ff.Dataset(X, y), 5)
    ours, recognizer = compiled_seconds(lambda: wrapped(search, "lda", size, X, y))
    typical = encoded[:, : ends[(len(groups) + size) // 2 if search == "backward" else size // 2]]
    estimator = fastest(PEERS["lda"], typical, y, splits)
    codes = np.unique(y, return_inverse=True)[1]
    report(search, "lda", name, ours, recognizer, *by_mlxtend(search, estimator, size, encoded, codes, splits, groups))


def measure_kernel(u, twin):
    """A twin that tunes itself would take most of an hour, so one of its fits is timed, and multiplied."""
    frame = pl.read_csv(SHARED / "data" / "satellite.csv")
    frame = frame[np.sort(np.random.default_rng(0).choice(len(frame), KERNEL_ROWS, replace=False))]
    X = frame.drop("class").to_numpy().astype(float)
    y = np.unique(frame["class"].to_numpy(), return_inverse=True)[1]
    splits = ff.splits(ff.Dataset(X, y), 5)
    wrapped("forward", u, KERNEL_SIZE, X[::5, :4], y[::5])  # This compiles.
    ours, recognizer = seconds(lambda: wrapped("forward", u, KERNEL_SIZE, X, y), most=1)
    if twin.sigma is None:
        fits = len(splits) * sum(X.shape[1] - chosen for chosen in range(KERNEL_SIZE))
        one_fit, _ = seconds(lambda: cross_val_score(twin, X[:, recognizer.support[:2]], y, cv=splits[:1]), most=1)
        theirs = fits * one_fit, None
    else:
        theirs = by_mlxtend("forward", twin, KERNEL_SIZE, X, y, splits)
    report("forward", u, f"{KERNEL_ROWS:,} rows of satellite", ours, recognizer, *theirs)


def with_repeated_rows():
    """One row in eleven is a copy. Fourfold's time includes finding them, and the peer is given the splits."""
    heading("search", "discriminant", "table", "Fourfold", "scikit-learn", "ratio", "same picks")
    X, y = make_classification(
        5000, 40, n_informative=20, n_redundant=0, n_classes=11, n_clusters_per_class=1, random_state=0
    )
    generator = np.random.default_rng(0)
    rows = generator.permutation(np.append(np.arange(5000), generator.choice(5000, 500, replace=False)))
    X, y = X[rows], y[rows]
    splits = ff.splits(ff.Dataset(X, y), 5)
    ours, recognizer = compiled_seconds(lambda: wrapped("forward", "lda", 10, X, y))
    estimator = fastest(PEERS["lda"], X[:, recognizer.support[:6]], y, splits)
    selector = SequentialFeatureSelector(estimator, n_features_to_select=10, cv=splits)
    theirs = seconds(lambda: set(selector.fit(X, y).get_support(indices=True).tolist()))
    report("forward", "lda", "5,500 x 40, 11 classes", ours, recognizer, *theirs)


def against_mlxtend():
    heading("search", "discriminant", "table", "Fourfold", "mlxtend", "ratio", "same picks", peers=("mlxtend",))
    if wanted("mlxtend", "small"):
        for case in SMALL_CASES:
            measure_small(*case)
    if wanted("mlxtend", "text"):
        for case in TEXT_CASES:
            measure_text(*case)
    if wanted("mlxtend", "kda"):
        measure_kernel("kda", KernelTwin())
        measure_kernel("kda(sigma=0.5, ridge=0.1)", KernelTwin(0.5, 0.1))


def against_both():
    heading(
        "search", "u", "table", "Fourfold", "scikit-learn", "mlxtend", "same picks", peers=("scikit-learn", "mlxtend")
    )
    ratios = {case: measure(*case) for case in CASES if wanted(*case[:3])}
    if gaussian := [ratio for case, some in ratios.items() if case[1] in ("lda", "qda") for ratio in some]:
        print(f"\nGeometric mean over lda and qda: {statistics.geometric_mean(gaussian):,.0f}x")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if "mlxtend" in sys.argv:
        against_mlxtend()
    elif "repeated" in sys.argv:
        with_repeated_rows()
    else:
        against_both()
