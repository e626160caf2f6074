"""Recursive elimination, the criterion that asks a model, and the other searches and settings that the default uses."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import fourfold as ff
from fourfold_fisher import Wilks
from fourfold_search import Importance
from tests.tables import blobs


def exclusive_or(rows=400, columns=12, seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, columns))
    return X, X[:, 2] * X[:, 5] > 0


@pytest.mark.parametrize("size", [1, 3, 5])
def test_one_step_at_a_time_it_is_scikit_learns_elimination(size):
    X, y = blobs(200, 6, 2, apart=0.5)
    X = scale(X)
    expected = RFE(LogisticRegression(), n_features_to_select=size).fit(X, y).get_support(indices=True)
    system = ff.System(f"recursive(size={size})", "importance(LogisticRegression())", "lda")
    assert system.fit(X, y).support == expected.tolist()


@pytest.mark.parametrize(
    "b", ["importance(boosted_trees)", "importance(kda(laplace))", Importance(RandomForestClassifier(40))], ids=str
)
def test_a_nonlinear_model_finds_two_features_that_act_only_together(b):
    assert ff.System("recursive(size=2)", b, "qda").fit(*exclusive_or()).support == [2, 5]


def test_learned_weights_let_the_kernel_see_past_the_noise():
    X, y = exclusive_or()
    equal, learned = (
        ff.evaluate(ff.System("all", None, f"kda(laplace, reweightings={count})"), X, y, repeats=1, checks=False).error
        for count in (0, 3)
    )
    assert learned < equal / 2


def test_a_model_without_importances_is_refused_by_name():
    with pytest.raises(ff.FourfoldError, match="knn has none"):
        ff.System("recursive", "importance", "knn").fit(*blobs())


def test_the_ridge_of_wilks_is_added_to_both_correlation_matrices():
    X, y = blobs(60, 4)
    Z = scale(X)
    within = Z - np.array([Z[y == label].mean(axis=0) for label in range(3)])[y]
    W, T = (np.linalg.slogdet(each.T @ each / 60 + 3 * np.eye(4))[1] for each in (within, Z))
    assert Wilks(ridge=3).bind(ff.Dataset(X, y)).score(range(4)) == pytest.approx(T - W, rel=0.02)


@pytest.mark.parametrize(("rows", "searches"), [(120, {"forward"}), (11, {"forward", "if_wide"})])
def test_a_pipeline_for_wide_tables_sits_out_on_others(rows, searches):
    union = ff.System.any_of(ff.System("forward", "wilks", "lda"), ff.System("if_wide", "wilks(ridge=3)", "lda"))
    assert {each.extraction for each in union.fit(*blobs(rows)).path} == searches
