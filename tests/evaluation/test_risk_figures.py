"""The figures of a risk study, against scikit-learn, SciPy and sums worked by hand."""

import numpy as np
import polars as pl
import pytest
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

import fourfold as ff
from fourfold.evaluation.description import cases_by_class

LDA = ff.System("all", None, "lda")


def cohort(count, seed, strength=1.0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(count, 2))
    return X, (random.random(count) < special.expit(strength * X.sum(axis=1) - 2)).astype(int)


@pytest.fixture(scope="module")
def rule():
    return LDA.fit(*cohort(500, 0))


def test_weighted_calibration_figures_agree_with_outside_fits(rule):
    X, y = cohort(800, 1, 1.5)
    weights = np.random.default_rng(2).uniform(0.5, 2, 800)
    result = ff.score(rule, X, y, weights=weights)
    p = rule.predict_proba(X)[:, 1]
    odds = special.logit(p)
    slope = LogisticRegression(C=1e12, tol=1e-10).fit(odds[:, None], y, weights).coef_[0, 0]
    intercept = optimize.brentq(lambda shift: weights @ (y - special.expit(odds + shift)), -5, 5)
    assert result.calibration_slope.value == pytest.approx(slope, abs=1e-4)
    assert result.calibration_intercept.value == pytest.approx(intercept, abs=1e-6)
    assert result.observed_over_expected.value == pytest.approx(weights @ y / (weights @ p))
    assert result.brier == pytest.approx(brier_score_loss(y, p, sample_weight=weights))
    benefit = result.net_benefit
    at = benefit.thresholds.tolist().index(0.2)
    assert benefit.rule[at] == pytest.approx(np.average((p >= 0.2) * (y - (1 - y) / 4), weights=weights))
    assert benefit.treat_all[at] == pytest.approx(np.average(y - (1 - y) / 4, weights=weights))


def test_intervals_and_the_curve_agree_with_the_textbook(rule):
    X, y = cohort(2900, 3, 1.5)
    result = ff.score(rule, X, y)
    p = rule.predict_proba(X)[:, 1]
    columns = np.column_stack([np.ones(len(y)), special.logit(p)])
    fit = LogisticRegression(C=1e12).fit(columns[:, 1:], y)
    fitted = fit.predict_proba(columns[:, 1:])[:, 1]
    wald = 1.96 * np.linalg.inv((columns.T * fitted * (1 - fitted)) @ columns)[1, 1] ** 0.5
    assert np.ptp(result.calibration_slope.interval) / 2 == pytest.approx(wald, rel=0.1)
    assert np.ptp(result.brier_interval) / 2 == pytest.approx(1.96 * stats.sem((p - y) ** 2), rel=0.01)
    curve = result.risks.curve
    assert curve.observed == pytest.approx(fit.predict_proba(special.logit(curve.given)[:, None])[:, 1], abs=0.04)


def test_more_rows_of_the_same_subjects_do_not_narrow_the_intervals(rule):
    X, y = cohort(300, 4)
    once = ff.score(rule, X, y)
    thrice = ff.score(rule, np.tile(X, (3, 1)), np.tile(y, 3), groups=np.tile(np.arange(300), 3))
    assert thrice.calibration_slope.interval == pytest.approx(once.calibration_slope.interval)
    assert thrice.observed_over_expected.interval == pytest.approx(once.observed_over_expected.interval)
    assert thrice.brier_interval == pytest.approx(once.brier_interval)


def test_separated_classes_have_no_slope(rule):
    X, _ = cohort(100, 5)
    assert ff.score(rule, X, (rule.predict_proba(X)[:, 1] > 0.2).astype(int)).calibration_slope is None


def test_gains_over_the_required_features_agree_with_scikit_learn():
    X, y = cohort(600, 6)
    finding = ff.study(ff.System("forward(size=2)", "wilks", "lda"), X, y, require=["x1"], repeats=1, checks=False)
    both, alone = (each.probabilities[:, 1] for each in (finding.result, finding.required_only))
    assert finding.auc_gain_over_required.value == pytest.approx(roc_auc_score(y, both) - roc_auc_score(y, alone))
    assert finding.log_loss_gain_over_required.value == pytest.approx(log_loss(y, alone) - log_loss(y, both))
    assert finding.auc_gain_over_required.interval[0] > 0


def test_subgroups_and_the_table_of_cases_agree_with_the_rows():
    X, y = cohort(300, 7)
    X[:20, 0] = np.nan
    site = np.array(["a", "b", None] * 100)
    frame = pl.DataFrame({"u": X[:, 0], "v": X[:, 1], "site": site.tolist()})
    result = ff.evaluate(LDA, frame, y, ignore=["site"], by="site", repeats=1, checks=False)
    assert [row.value for row in result.subgroups.rows] == ["a", "b", None]
    for start, row in enumerate(result.subgroups.rows):
        own = slice(start, None, 3)
        assert (row.cases, row.events) == (100, y[own].sum())
        assert row.auc.value == pytest.approx(roc_auc_score(y[own], result.probabilities[own, 1]))
        assert row.error.value == pytest.approx(np.mean(result.predictions[own] != y[own]))
    assert [row.cases for row in result.by("v").subgroups.rows] == [75] * 4
    described = cases_by_class(result).features[0]
    assert described.missing == np.bincount(y[:20], minlength=2).tolist()
    assert described.quartiles[1] == pytest.approx(np.nanquantile(X[y == 1, 0], [0.25, 0.5, 0.75]))
    with pytest.raises(ff.FourfoldError, match='no column "sight"'):
        ff.evaluate(LDA, frame, y, by="sight")
