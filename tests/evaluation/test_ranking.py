"""The AUC ranks a case only against those that the same model scored, wherever pooling would bias it."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

import fourfold as ff
from fourfold.evaluation.ranking import joined_splits
from fourfold.report.diagnostics import ranking

LDA = ff.System("all", None, "lda")
APART = 0.9
TRUE_AUC = norm.cdf(APART / np.sqrt(2))


def sites(shares, rows=200, apart=APART, seed=0):
    random = np.random.default_rng(seed)
    site = np.repeat(np.arange(len(shares)), rows)
    y = (random.random(len(site)) < np.array(shares)[site]).astype(int)
    return random.normal(size=(len(y), 1)) + apart * y[:, None], y, site


def mean_within(areas, y, site):
    sides = [np.bincount(y[site == each], minlength=2) for each in np.unique(site)]
    return np.average(areas, weights=[counts.prod() / counts.sum() for counts in sides])


@pytest.mark.parametrize("held_out_by", ["groups", "time", "cv"])
def test_splits_of_different_prevalence_give_the_auc_of_fresh_rows(held_out_by):
    X, y, site = sites([0.5, 0.9, 0.9, 0.1, 0.1, 0.1] if held_out_by == "time" else [0.1, 0.85, 0.5])
    given = list(LeaveOneGroupOut().split(X, y, site)) if held_out_by == "cv" else site
    result = ff.evaluate(LDA, X, y, checks=False, **{held_out_by: given})
    assert metrics.roc_auc_score(result.truths, result.probabilities[:, 1]) < TRUE_AUC - 0.1
    assert result.auc == pytest.approx(TRUE_AUC, abs=0.05)
    assert result.auc_interval[0] < TRUE_AUC < result.auc_interval[1]
    assert "only against those that were held out with it" in ranking(result)[0]


def test_the_curve_the_permutations_and_compare_give_the_mean_of_the_sites_own_areas():
    X, y, site = sites([0.1, 0.85, 0.5])
    X = X.round()  # Ties give the curves slopes as well as steps.
    areas = cross_val_score(LinearDiscriminantAnalysis(), X, y, groups=site, cv=LeaveOneGroupOut(), scoring="roc_auc")
    expected = pytest.approx(mean_within(areas, y, site))
    result = ff.evaluate(LDA, X, y, groups=site, checks=False, permutations=9)
    assert result.auc == expected
    assert [metrics.auc(*result.held_out.roc(label)) for label in (0, 1)] == [expected, expected]
    assert result.permutations.observed == expected
    assert np.mean(result.permutations.shuffled) == pytest.approx(0.5, abs=0.04)
    comparison = ff.compare({"lda": LDA}, {"t": (X, y)}, groups=site, metrics="auc", checks=False)
    assert comparison.standings["t"].ratings["lda"].value == expected


def test_sites_that_agree_show_a_signal_and_sites_that_differ_widen_the_interval():
    X, y, site = sites([0.1, 0.85, 0.5, 0.3])
    assert ff.evaluate(LDA, X, y, groups=site, checks=False).auc_interval[0] > 0.5
    apart = np.array([0, 0, 2, 2])
    low, high = ff.evaluate(LDA, X + ((apart[site] - APART) * y)[:, None], y, groups=site, checks=False).auc_interval
    assert low < 0.5 < 0.9 < high


def test_a_site_of_one_class_takes_no_part_in_the_auc():
    X, y, site = sites([0.3, 0.7, 0])
    areas = [metrics.roc_auc_score(y[site == each], X[site == each]) for each in (0, 1)]
    result = ff.evaluate(LDA, X, y, groups=site, checks=False)
    assert result.auc == pytest.approx(mean_within(areas, y[site < 2], site[site < 2]))


def test_each_of_three_classes_is_ranked_in_the_sites_that_have_it():
    random = np.random.default_rng(0)
    site = np.repeat(np.arange(4), 150)
    y = np.concatenate([random.choice(each, 150) for each in ([0, 1], [1, 2], [0, 2, 2], [0, 0, 1, 2])])
    result = ff.evaluate(LDA, random.normal(size=(600, 3)) + np.eye(3)[y], y, groups=site, cv="loo", checks=False)
    expected = []
    for label in range(3):
        has = np.isin(site, site[y == label])
        own = [site == each for each in np.unique(site[has])]
        areas = [metrics.roc_auc_score(y[rows] == label, result.probabilities[rows, label]) for rows in own]
        expected.append(mean_within(areas, (y[has] == label).astype(int), site[has]))
    assert result.auc == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("rows", [1, 6])
def test_leaving_out_one_row_or_one_patient_finds_an_auc_of_a_half_in_noise(rows):
    areas, pooled = [], []
    for seed in range(20):
        X, y, patient = sites([0, 1] * 6, rows, apart=0, seed=seed)
        result = ff.evaluate(LDA, X, y, groups=patient if rows > 1 else False, cv="loo", checks=False)
        areas.append(result.auc)
        pooled.append(metrics.roc_auc_score(y, result.probabilities[:, 1]))
    assert np.mean(pooled) < 0.35
    assert np.mean(areas) == pytest.approx(0.5, abs=0.1)


def test_with_one_patient_left_out_compare_and_the_curve_agree_and_the_error_is_still_that_of_leaving_one_out():
    X, y, patient = sites([0, 1] * 6, 20)
    result = ff.evaluate(LDA, X, y, groups=patient, cv="loo", checks=False)
    right = cross_val_score(LinearDiscriminantAnalysis(), X, y, groups=patient, cv=LeaveOneGroupOut())
    assert result.error == pytest.approx(1 - right.mean(), abs=0.01)
    assert result.auc == pytest.approx(metrics.roc_auc_score(y, X), abs=0.04)
    assert metrics.auc(*result.held_out.roc(1)) == pytest.approx(result.auc)
    comparison = ff.compare({"lda": LDA}, {"t": (X, y)}, groups=patient, cv="loo", metrics="auc", checks=False)
    assert comparison.standings["t"].ratings["lda"].value == pytest.approx(result.auc)


def test_joined_splits_keep_apart_what_the_given_ones_do():
    X, y, _ = sites([0.5], 60)
    rows = np.arange(60)
    with_gaps = [(rows[abs(rows - row) > 1], rows[[row]]) for row in rows]
    joined = joined_splits(ff.Dataset(X, y), with_gaps)
    assert sorted(np.concatenate([test for _, test in joined])) == rows.tolist()
    assert all(abs(train[:, None] - test).min() > 1 for train, test in joined)
    timed = ff.Dataset(X, y, time=rows)
    joined = joined_splits(timed, ff.splits(timed, "loo"))
    assert [train.max() < test.min() for train, test in joined] == [True] * 5


def test_stretches_of_time_that_each_hold_one_class_have_no_auc():
    X, y, stretch = sites([0, 1] * 3, 20)
    assert ff.evaluate(LDA, X, y, time=stretch, checks=False).auc is None


def test_the_criterion_auc_agrees_with_the_result_although_a_site_has_one_class():
    X, y, site = sites([0.1, 0.5, 0])
    areas = [metrics.roc_auc_score(y[site == each], X[site == each]) for each in (0, 1)]
    recognizer = ff.System("all", None, "lda", "auc(calibrate=True)").fit(X, y, groups=site)
    assert 1 - recognizer.picked.estimate == pytest.approx(mean_within(areas, y[site < 2], site[site < 2]))
