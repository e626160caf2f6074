"""The default system beside the strongest peers, on the same splits.

`python -m tests.benchmarks.default [modern] [sizes] [wide] [earlier] [trees]`
"""

import sys

import numpy as np
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier
from scipy.stats import gmean
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score
from threadpoolctl import threadpool_limits

import fourfold as ff
from tests.benchmarks import peers
from tests.benchmarks.real_tables import MODERN, NARROW, VERY_WIDE, table
from tests.benchmarks.timing import SHARED, compiled_seconds, heading, row, seconds

PEERS = ("scikit-learn", "lightgbm")
SIZES = (6, 3)


def in_parallel(work, names, *arguments):
    return Parallel(-1, batch_size=1)(delayed(work)(name, *arguments) for name in names)


def figures(data, splits, probabilities):
    """The error, the AUC and the log loss, each a mean over the splits. Both sides of a comparison are rated here."""
    found = []
    for (train, test), chances in zip(splits, probabilities, strict=True):
        known = np.unique(data.y[train])
        chances = chances[:, known] if chances.shape[1] > len(known) else chances
        y = np.searchsorted(known, data.y[test])
        area = np.mean([roc_auc_score(y == label, chances[:, label]) for label in np.unique(y)])
        found.append([np.mean(chances.argmax(axis=1) != y), area, log_loss(y, chances, labels=range(len(known)))])
    return np.mean(found, axis=0)


def ours(data, splits, size=None):
    trials = ff.evaluate(ff.System(), data, size=size, cv=splits, checks=False).trials
    return figures(data, splits, [each.probabilities for each in trials]), [len(each.features) for each in trials]


def rated(name, peer):
    data, splits = table(name)
    with threadpool_limits(1):
        theirs = figures(data, splits, [peer(data, *split) for split in splits])
    return len(data.features), *ours(data, splits), theirs


def accuracy(names, peer, title):
    heading("table", "features", "default", "its size", title, peers=(*PEERS, "catboost"))
    totals, own, sizes, theirs = zip(*in_parallel(rated, names, peer), strict=True)

    def cell(error, area, loss):
        return f"{error:.1%}, {area:.3f}, {loss:.3f}"

    for name, total, mine, size, other in zip(names, totals, own, sizes, theirs, strict=True):
        row(name, f"{total:,}", cell(*mine), f"{np.mean(size):.0f}", cell(*other))
    share = np.mean([np.mean(size) / total for size, total in zip(sizes, totals, strict=True)])
    pooled = np.concatenate(sizes)
    size = f"{share:.0%}; median {np.median(pooled):.0f}, most {pooled.max()}"
    row("mean", "", cell(*np.mean(own, axis=0)), size, cell(*np.mean(theirs, axis=0)))


def errors_by_size(name):
    """Systems x sizes."""
    data, splits = table(name)
    errors = [[ours(data, splits, size)[0][0] for size in SIZES]]
    with threadpool_limits(1):
        for peer in (peers.eliminated_lightgbm, peers.abess):
            by_size = zip(*(peer(data, *split, SIZES) for split in splits), strict=True)
            errors.append([figures(data, splits, each)[0] for each in by_size])
    return errors


def at_sizes():
    heading("features", "default", "LightGBM after elimination", "abess", peers=(*PEERS, "abess"))
    for size, errors in zip(SIZES, np.transpose(in_parallel(errors_by_size, MODERN)), strict=True):
        others = (f"{each.mean():.1%}, and better on {(each < errors[0]).sum()}" for each in errors[1:])
        row(size, f"{errors[0].mean():.1%}", *others)


def trees():
    """One fit of `boosted_trees`, against two libraries with the same settings."""
    ours = ff.System(discriminant="boosted_trees").discriminant
    libraries = {
        "HistGradientBoosting": HistGradientBoostingClassifier(
            learning_rate=ours.rate,
            max_iter=ours.rounds,
            max_leaf_nodes=ours.leaves,
            min_samples_leaf=ours.leaf_rows,
            max_features=ours.columns,
            l2_regularization=ours.ridge,
            max_bins=64,
            early_stopping=False,
        ),
        "LightGBM": LGBMClassifier(
            learning_rate=ours.rate,
            n_estimators=ours.rounds,
            num_leaves=ours.leaves,
            min_child_samples=ours.leaf_rows,
            colsample_bytree=ours.columns,
            reg_lambda=ours.ridge,
            max_bin=64,
            force_col_wise=True,
            n_jobs=1,
            verbose=-1,
        ),
    }
    ratios = []
    for name in NARROW:
        data, splits = table(name)
        view = data.view.training(splits[0][0])
        own = compiled_seconds(lambda: ours.fit(view), patience=0.1)[0]  # noqa: B023
        ratios.append([seconds(lambda: each.fit(view.X, view.y), 0.1)[0] / own for each in libraries.values()])  # noqa: B023
    heading("library", "its time over ours, by geometric mean", "least", "most", peers=PEERS)
    for library, each in zip(libraries, np.transpose(ratios), strict=True):
        row(library, f"{gmean(each):.1f}x", f"{each.min():.1f}x", f"{each.max():.1f}x")


if __name__ == "__main__":
    if not SHARED.is_dir():
        sys.exit("This needs the tables of ../shared.")
    parts = {
        "modern": lambda: accuracy(MODERN, peers.catboost, "CatBoost"),
        "sizes": at_sizes,
        "wide": lambda: accuracy(VERY_WIDE, peers.ridge_logistic, "ridge logistic regression"),
        "earlier": lambda: accuracy(NARROW, peers.lightgbm, "LightGBM"),
        "trees": trees,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
