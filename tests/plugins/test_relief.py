import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.testing import parametrize_with_checks
from tests.criteria import assert_steps_equal_scores, bind
from tests.tables import blobs, subjects

X, y = blobs(60, 4)


def kononenko(frame, labels, k, priors=None, groups=None):
    """The published algorithm, one row and one neighbour at a time."""

    def differences(column):
        values = column.to_numpy()
        if pd.api.types.is_numeric_dtype(column):
            return np.abs(values[:, None] - values) / np.ptp(values)
        return (values[:, None] != values).astype(float)

    diff = np.array([differences(frame[name]) for name in frame])
    priors = np.bincount(labels) / len(labels) if priors is None else priors
    groups = np.arange(len(labels)) if groups is None else groups
    weights = np.zeros(len(diff))
    for row, own in enumerate(labels):
        order = np.argsort(diff[:, row].sum(axis=0))
        for label, prior in enumerate(priors):
            near = [other for other in order if labels[other] == label and groups[other] != groups[row]][:k]
            factor = -1 if label == own else prior / (1 - priors[own])
            for other in near:
                weights += factor * diff[:, row, other] / len(near) * priors[own] / (labels == own).sum()
    return weights


def weights_of(text, data):
    scorer = bind(text, data.view)
    return [scorer.score(block) for block in data.view.blocks]


def parity(rows, noise):
    table = np.random.default_rng(0).normal(size=(rows, noise + 2))
    return table, table[:, 3] * table[:, 7] > 0


@parametrize_with_checks(["relief(k=1)", "relief(samples=50)"])
def test_other_settings_conform(check):
    check()


@pytest.mark.parametrize("k", [1, 10, 40])
@pytest.mark.parametrize("facts", [{}, {"priors": [0.1, 0.2, 0.7]}, {"groups": np.arange(60) // 4}], ids=list)
def test_the_weights_are_kononenkos_for_numbers_and_text(k, facts):
    text = {"side": np.where(X[:, 0] > 0, "left", "right"), "kind": np.array(list("abcd"))[y + np.arange(60) % 2]}
    frame = pd.DataFrame(X, columns=list("pqrs")).assign(**text)
    found = weights_of(f"relief(k={k})", ff.Dataset(frame, y, **facts))
    assert found == pytest.approx(kononenko(frame, y, k, **facts))


def test_a_step_scores_as_its_sets_do():
    assert_steps_equal_scores("relief", ff.Dataset(X, y).view, [0, 2], [1, 3])


def test_it_finds_a_pair_that_tells_the_class_only_together():
    assert sorted(ff.System("individual(size=2)", "relief", "qda").fit(*parity(300, 18)).support) == [3, 7]


def test_recursive_finds_the_neighbours_again_on_the_features_that_remain():
    importances = bind("relief", ff.Dataset(X, y).view).importances([0, 2, 3])
    expected = kononenko(pd.DataFrame(X[:, [0, 2, 3]]), y, 10)
    assert importances == pytest.approx(expected - expected.min())


def test_the_rows_of_a_subject_do_not_vouch_for_one_another():
    table, labels, people = subjects()
    honest = weights_of("relief(k=3)", ff.Dataset(table, labels, groups=people))
    fooled = weights_of("relief(k=3)", ff.Dataset(table, labels, groups=False))
    assert np.mean(honest) < 0.05 < 0.1 < np.mean(fooled)


def test_the_order_of_rows_that_tie_changes_nothing():
    coarse = (X > 0).astype(float)
    first, second = (weights_of("relief", ff.Dataset(coarse[::way], y[::way], groups=False)) for way in (1, -1))
    assert first == pytest.approx(second)
