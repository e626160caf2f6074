"""The strongest peers of the default. Each takes a table's training rows, and returns its probabilities for others."""

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import StandardScaler


def cells(data):
    """One column for each feature, with NaN for a blank and a code for a level; and which columns are categories."""
    table = data.problem.table
    positions = list(data.problem.positions)
    return table.values[np.ix_(data.rows, positions)], np.array([kind == "category" for kind in data.space.kinds])


def catboost(data, train, test):
    from catboost import CatBoostClassifier

    X, is_category = cells(data)
    X = X.astype(object)
    X[:, is_category] = X[:, is_category].astype(str)
    classes = len(np.unique(data.y[train]))
    model = CatBoostClassifier(
        iterations=300,
        border_count=32,
        depth=4 if classes > 6 else 6,
        learning_rate=0.12 if classes > 2 else 0.035,
        cat_features=np.flatnonzero(is_category).tolist(),
        one_hot_max_size=255,
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    )
    return model.fit(X[train], data.y[train]).predict_proba(X[test])


def _lightgbm(X, is_category, y):
    model = LGBMClassifier(n_estimators=150, num_leaves=16, learning_rate=0.06, min_child_samples=5, n_jobs=1)
    model.set_params(colsample_bytree=0.7, importance_type="gain", force_col_wise=True, max_bin=64, verbose=-1)
    return model.fit(X, y, categorical_feature=np.flatnonzero(is_category).tolist())


def lightgbm(data, train, test):
    X, is_category = cells(data)
    return _lightgbm(X[train], is_category, data.y[train]).predict_proba(X[test])


def eliminated_lightgbm(data, train, test, sizes):
    """For each of some descending sizes. Each round drops the 40% of the features with the least gain."""
    X, is_category = cells(data)
    kept = np.arange(X.shape[1])
    model = _lightgbm(X[train], is_category, data.y[train])
    for size in sizes:
        while len(kept) > size:
            kept = np.sort(kept[np.argsort(-model.feature_importances_)[: max(size, int(0.6 * len(kept)))]])
            model = _lightgbm(X[train][:, kept], is_category[kept], data.y[train])
        yield model.predict_proba(X[test][:, kept])


def _standardised(data, train):
    return StandardScaler().fit(data.X[train]).transform(data.X)


def abess(data, train, test, sizes):
    """Best-subset logistic regression. A category's indicators count as one feature."""
    from abess import LogisticRegression, MultinomialRegression

    X = _standardised(data, train)
    varied = X[train].std(axis=0) > 0
    groups = np.unique(data.space.owners[varied], return_inverse=True)[1]
    y = np.unique(data.y[train], return_inverse=True)[1]
    kind = LogisticRegression if y.max() == 1 else MultinomialRegression
    for size in sizes:
        model = kind(support_size=size, group=groups, alpha=0.01, thread=1)
        yield model.fit(X[train][:, varied], y).predict_proba(X[test][:, varied])


def ridge_logistic(data, train, test):
    """On the principal components of the training rows, which give the same rule far sooner."""
    X = _standardised(data, train)
    X = X @ np.linalg.svd(X[train], full_matrices=False)[2].T
    model = LogisticRegressionCV(Cs=np.logspace(-3, 2, 6), cv=4, scoring="neg_log_loss", max_iter=500)
    return model.fit(X[train], data.y[train]).predict_proba(X[test])
