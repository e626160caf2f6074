"""The default system beside the strongest peers, on the same splits.

`python -m tests.benchmarks.default [narrow] [wide] [speed] [trees]`
"""

import sys
import warnings

import numpy as np
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier
from scipy.stats import gmean
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    StratifiedShuffleSplit,
    cross_val_score,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, l1_min_c
from threadpoolctl import threadpool_limits

import fourfold as ff
from tests.benchmarks.timing import SHARED, compiled_seconds, heading, row, seconds, shown

NARROW = [
    *["chess", "german", "letter", "phoneme", "saheart", "spambase", "tic_tac_toe", "wisconsin", "dermatology"],
    *["spectfheart", "page_blocks", "car", "glass", "ionosphere", "sonar", "vehicle", "satellite", "pima", "madelon"],
]
WIDE = ["colon", "prostate_ge", "warpar10p", "lymphoma"]
PEERS = ("scikit-learn", "lightgbm")


def table(name):
    """A table with its splits. One of over 1300 rows trains on 800 and tests on up to 3000, twice."""
    warnings.simplefilter("ignore")
    data = ff.read_table(next((SHARED / "data").rglob(f"{name}.csv*")), groups=False)
    if len(data) <= 1300:
        splitter = StratifiedKFold(5, shuffle=True, random_state=0)
    elif name == "madelon":
        splitter = StratifiedShuffleSplit(1, train_size=2000, test_size=600, random_state=0)
    else:
        splitter = StratifiedShuffleSplit(2, train_size=800, test_size=min(3000, len(data) - 800), random_state=0)
    return data, [(np.sort(train), np.sort(test)) for train, test in splitter.split(data.y, data.y)]


def peers(columns, wide):
    grid = {"gamma": np.array([0.1, 0.3, 1, 3]) / columns, "C": [1, 10, 100]}
    trees = {"n_estimators": 150, "num_leaves": 16, "learning_rate": 0.06, "min_child_samples": 5}
    logistic = GridSearchCV(
        LogisticRegression(max_iter=500), {"C": np.logspace(-3, 2, 6)}, cv=4, scoring="neg_log_loss"
    )
    return {
        "SVM": make_pipeline(StandardScaler(), GridSearchCV(SVC(), grid, cv=4)),
        "LightGBM": LGBMClassifier(**trees, colsample_bytree=0.05 if wide else 0.7, n_jobs=1, verbose=-1),
        "logistic": make_pipeline(StandardScaler(), logistic),
    }


class LassoOfTen:
    """L1 logistic regression, at the weakest penalty of a fine grid that keeps at most ten features."""

    def fit(self, X, y):
        self.scaler = StandardScaler().fit(X)
        Z = self.scaler.transform(X)
        for strength in l1_min_c(Z, y, loss="log") * 1.05 ** np.arange(1, 100):
            model = LogisticRegression(C=strength, l1_ratio=1, solver="liblinear", random_state=0).fit(Z, y)
            if np.count_nonzero(model.coef_) > 10:
                break
            self.model = model
        return self

    def predict(self, X):
        return self.model.predict(self.scaler.transform(X))


def rating_of_peer(peer, data, splits):
    """Its error, and its log loss if it gives probabilities."""
    wrong, surprises = [], []
    with threadpool_limits(1):
        for train, test in splits:
            peer.fit(data.X[train], data.y[train])
            wrong += list(peer.predict(data.X[test]) != data.y[test])
            if hasattr(peer, "predict_proba"):
                chances = peer.predict_proba(data.X[test])[np.arange(len(test)), data.y[test]]
                surprises += list(-np.log(np.maximum(chances, 1e-15)))
    return np.mean(wrong), np.mean(surprises) if surprises else np.nan


def rated(name):
    data, splits = table(name)
    results = {each: ff.evaluate(ff.System.named(each), data, cv=splits, checks=False) for each in ("default", "quick")}
    ratings = {each: rating_of_peer(peer, data, splits) for each, peer in peers(data.X.shape[1], name in WIDE).items()}
    return len(data.features), results, ratings


def accuracy(names):
    heading("table", "features", "default", "`quick`", "SVM", "LightGBM", "logistic", peers=PEERS)
    figures, log_losses, sure = [], [], []
    every_rating = Parallel(-1, return_as="generator", batch_size=1)(map(delayed(rated), names))
    for name, (features, results, ratings) in zip(names, every_rating, strict=True):
        errors = [error for error, _ in ratings.values()]
        ours = [f"{each.error:.1%} with {each.measurements:,.0f}" for each in results.values()]
        row(name, f"{features:,}", *ours, *(f"{error:.1%}" for error in errors))
        figures.append([*np.ravel([(each.error, each.measurements / features) for each in results.values()]), *errors])
        log_losses.append([*(each.log_loss for each in results.values()), *(loss for _, loss in ratings.values())])
        sure.append([each.held_out.wrong[each.held_out.confidences > 0.99] for each in results.values()])
    means = np.mean(figures, axis=0)
    ours = [f"{error:.1%} with {share:.0%}" for error, share in means[:4].reshape(2, 2)]
    row("mean", "", *ours, *(f"{error:.1%}" for error in means[4:]))
    row("mean log loss", "", *("" if np.isnan(loss) else f"{loss:.3f}" for loss in np.mean(log_losses, axis=0)))
    pooled = [np.concatenate(each) for each in zip(*sure, strict=True)]
    row("wrong, of calls over 99% sure", "", *(f"{each.sum():,} of {len(each):,}" for each in pooled), "", "", "")


def at_ten():
    heading("ten features of", "default", "lasso")
    for name in WIDE[:2]:
        data, splits = table(name)
        ours = ff.evaluate(ff.System(), data, size=10, cv=splits, checks=False, jobs=-1).error
        row(name, f"{ours:.1%}", f"{rating_of_peer(LassoOfTen(), data, splits)[0]:.1%}")


def timed(name):
    """On at most 800 rows: the seconds of a study without and with its checks, those of the peer, and both errors."""
    data, _ = table(name)
    if len(data) > 800:
        rows = np.sort(train_test_split(np.arange(len(data)), train_size=800, stratify=data.y, random_state=0)[0])
        data = ff.Dataset(data.problem.table.take(data.rows[rows]), data.labels[rows], groups=False)
    ff.System("all", None, "average(boosted_trees, kda(laplace))").fit(ff.read_table("sample:iris"))  # It compiles.
    peer = RFECV(LGBMClassifier(n_jobs=1, verbose=-1), step=0.1, cv=5)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    def peers_work():
        accuracy = cross_val_score(peer, data.X, data.y, cv=folds).mean()
        peer.fit(data.X, data.y)
        return 1 - accuracy

    alone, finding = seconds(lambda: ff.study(ff.System(), data, repeats=1, checks=False), patience=0)
    checked, _ = seconds(lambda: ff.study(ff.System(), data, repeats=1), patience=0)
    theirs, error = seconds(peers_work, patience=0)
    return alone, checked, theirs, finding.result.error, error


def speed():
    columns = "`study`", "RFECV of LightGBM", "ratio", "with the checks", "our error", "the peer's"
    heading("table", *columns, peers=PEERS)
    slowest_first = sorted(NARROW, key=lambda name: name not in ("letter", "madelon", "satellite", "vehicle"))
    found = dict(zip(slowest_first, Parallel(-1, batch_size=1)(map(delayed(timed), slowest_first)), strict=True))
    for name in NARROW:
        alone, checked, theirs, *errors = found[name]
        ratios = f"{theirs / alone:.1f}x", f"{theirs / checked:.1f}x"
        row(name, shown(alone), shown(theirs), *ratios, *(f"{error:.1%}" for error in errors))
    alone, checked, theirs, *errors = np.transpose(list(found.values()))
    ratios = f"{gmean(theirs / alone):.1f}x", f"{gmean(theirs / checked):.1f}x"
    row("mean", "", "", *ratios, *(f"{each.mean():.1%}" for each in errors))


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
        sys.exit("This needs the tables of ../shared/data.")
    asked = sys.argv[1:] or ["narrow", "wide", "speed", "trees"]
    if "narrow" in asked:
        accuracy(NARROW)
    if "wide" in asked:
        accuracy(WIDE)
        at_ten()
    if "speed" in asked:
        speed()
    if "trees" in asked:
        trees()
