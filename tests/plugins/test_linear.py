"""Logistic regression and the lasso, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import fourfold as ff
from fourfold_linear import Logistic
from tests.tables import blobs


@pytest.mark.parametrize(("rows", "columns", "classes"), [(120, 6, 2), (120, 6, 3), (40, 90, 2), (150, 30, 5)])
def test_logistic_regression_is_scikit_learns(rows, columns, classes):
    X, y = blobs(rows, columns, classes, apart=0.4)
    weights = 1 + np.arange(rows) % 3
    data = ff.Dataset(X, y, weights=weights)
    Z = (X - data.centre) * data.moments.scale
    peer = LogisticRegression(C=0.5, tol=1e-10, max_iter=5000).fit(Z, y, weights * data.cases / weights.sum())
    assert Logistic(ridge=2).fit(data).probabilities(X) == pytest.approx(peer.predict_proba(Z), abs=2e-3)


def test_taming_reads_a_skewed_column_much_as_its_logarithm():
    generator = np.random.default_rng(0)
    logs = generator.normal(0, 2, (1000, 2))
    y = logs[:, 0] > logs[:, 1] + 1
    errors = {
        tame: ff.evaluate(ff.System("all", None, Logistic(tame=tame)), np.exp(logs), y, repeats=1, checks=False).error
        for tame in (False, True)
    }
    assert errors[True] < 0.6 * errors[False]


@pytest.mark.parametrize("columns", [12, 150])
def test_the_lasso_keeps_the_features_of_scikit_learns_path(columns):
    generator = np.random.default_rng(1)
    X = generator.normal(size=(100, columns))
    y = X[:, :4] @ [3, 2.5, 2, 1.5] + generator.normal(size=100) > 0
    fits = (LogisticRegression(C=c, l1_ratio=1, solver="liblinear").fit(scale(X), y) for c in np.geomspace(0.02, 1, 99))
    expected = next(np.flatnonzero(fit.coef_) for fit in fits if np.count_nonzero(fit.coef_) == 4)
    assert ff.System("lasso(size=4)", None, "logistic").fit(X, y).support == expected.tolist()


def test_the_lasso_prefers_the_cheaper_of_two_equal_features():
    X, y = blobs(200, 1, 2, seed=3, apart=2)
    twins = np.column_stack([X, X + 0.01 * np.random.default_rng(0).normal(size=X.shape)])
    for costs, cheaper in ([1, 9], 0), ([9, 1], 1):
        assert ff.System("lasso(size=1)", None, "lda").fit(twins, y, costs=costs, groups=False).support == [cheaper]


def test_logistic_regression_in_blocks_of_rows_is_the_same(monkeypatch):
    data = ff.read_table("sample:wine").view
    whole = Logistic().fit(data).probabilities(data.X)
    monkeypatch.setattr("fourfold_linear.logistic._ROWS_AT_ONCE", 50)
    monkeypatch.setattr("fourfold_linear.likelihood._MANY_ROWS", 50)
    assert Logistic().fit(data).probabilities(data.X) == pytest.approx(whole, abs=1e-3)
