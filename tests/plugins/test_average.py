"""The average of several rules, and the weights that mix them."""

import numpy as np
import pytest
from scipy.optimize import minimize

import fourfold as ff
from fourfold.numerics import blend_weights
from fourfold.plugin.text import one_part, text_of
from tests.tables import blobs, subjects


def rule(text):
    return one_part(text, "discriminant")


def least_squares_on_the_simplex(residuals):
    flat = residuals.reshape(len(residuals), -1)
    start = np.full(len(flat), 1 / len(flat))
    limits = {"bounds": [(0, 1)] * len(flat), "constraints": {"type": "eq", "fun": lambda w: w.sum() - 1}}
    return minimize(lambda w: np.square(w @ flat).mean(), start, method="SLSQP", tol=1e-14, **limits).x


def test_blend_weights_are_those_of_a_constrained_minimiser():
    noise = np.random.default_rng(0).normal(size=(4, 100, 2))
    residuals = np.array([noise[0], 1.3 * noise[1], 0.5 * noise[0] + noise[2], 3 * noise[0] + noise[3]])
    assert blend_weights(residuals) == pytest.approx(least_squares_on_the_simplex(residuals), abs=1e-5)


def test_a_rule_with_less_than_a_tenth_is_dropped_and_the_rest_are_fitted_again():
    residuals = np.random.default_rng(0).normal(size=(3, 500)) * [[1], [1.2], [4]]
    assert 0 < least_squares_on_the_simplex(residuals)[2] < 0.1
    assert blend_weights(residuals) == pytest.approx([*least_squares_on_the_simplex(residuals[:2]), 0], abs=1e-5)


@pytest.mark.parametrize("residuals", [np.zeros((3, 5)), np.ones((3, 5))])
def test_rules_that_are_perfect_or_alike_still_get_weights(residuals):
    assert blend_weights(residuals).sum() == pytest.approx(1)


def test_given_weights_mix_the_probabilities_of_any_number_of_members():
    X, y = blobs()
    data = ff.Dataset(X, y)
    apart = [rule(each).fit(data).probabilities(X) for each in ("lda", "qda", "naive_bayes", "logistic")]
    mixed = rule("average(lda, qda, naive_bayes, logistic, weights=[4, 0, 1, 3])").fit(data)
    assert mixed.probabilities(X) == pytest.approx(np.average(apart, axis=0, weights=[4, 0, 1, 3]))


def test_fitted_weights_have_the_least_held_out_brier_score():
    X, y = blobs(75, 6, apart=0.6)
    data = ff.Dataset(X, y).view
    residuals = np.zeros((2, len(y), 3))
    for train, test in ff.splits(data, 3):
        for own, name in zip(residuals, ("lda", "qda"), strict=True):
            own[test] = rule(name).fit(ff.Dataset(X[train], y[train])).probabilities(X[test]) - np.eye(3)[y[test]]
    assert rule("average(lda, qda)").fit(data).weights == pytest.approx(least_squares_on_the_simplex(residuals), 1e-4)


def test_a_member_gains_nothing_by_remembering_a_group():
    X, y, groups = subjects(60, 4)
    remembering = rule("average(logistic(ridge=1000), parzen(0.1))")
    assert np.abs(remembering.fit(ff.Dataset(X, y, groups=False).view).probabilities(X) - 0.5).min() > 0.4
    assert np.abs(remembering.fit(ff.Dataset(X, y, groups=groups).view).probabilities(X) - 0.5).max() < 0.25


def test_a_class_or_a_blank_that_a_fold_has_not_met_does_no_harm():
    X, y = blobs(60, 3, classes=2, apart=3)
    y = y + 1
    y[:2] = 0
    X[5, 0] = np.nan
    groups = np.maximum(np.arange(60), 1)
    recognizer = ff.System("all", None, "average(additive, lda)").fit(X, y, groups=groups, use_blanks=True)
    assert (recognizer.predict(X) == y).mean() > 0.9


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("average", ["logistic", "boosted_trees"]),
        ("average(second=qda, first=lda)", ["lda", "qda"]),
        ("average(lda, qda, kda(laplace))", ["lda", "qda", "kda"]),
        ("average(lda, qda, parzen, GaussianNB(), weights=[1, 2, 3, 4])", ["lda", "qda", "parzen", "sklearn"]),
    ],
)
def test_the_members_are_read_from_the_text_and_written_back(text, names):
    for each in rule(text), rule(text_of(rule(text))), rule(text_of(rule(text), full=True)):
        assert [member.name for member in each.members] == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("average(lda, qda, perceptron)", "perceptron gives none"),
        ("average(lda, qda, weights=[1, 2, 3])", "2 members, and needs one weight for each"),
        ("average(lda, qda, weights=[2, -1])", "numbers from 0 up"),
        ("average(lda, qda, weights=[0, 0])", "not all 0"),
    ],
)
def test_what_cannot_be_averaged_is_refused(text, message):
    with pytest.raises(ff.FourfoldError, match=message):
        rule(text)
