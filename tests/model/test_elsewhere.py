"""Recalibrating a model for another cohort, and the intervals of its odds ratios."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import fourfold as ff


def cohort(seed, intercept, slope=1.0, rows=1000):
    random = np.random.default_rng(seed)
    X = random.uniform(-2, 2, size=(rows, 2))
    return X, (random.random(rows) < expit(intercept + slope * X.sum(axis=1))).astype(int)


def fitted(rule="logistic", **options):
    return ff.System("all", None, rule).fit(*cohort(0, 0), calibrate=True, **options)


def test_recalibration_is_logistic_regression_on_the_log_odds_and_the_formula_agrees(tmp_path):
    before, (X, y) = fitted(), cohort(1, -2, 0.6)
    before.recalibrated(X, y).save(tmp_path / "new.fourfold")
    after = ff.load(tmp_path / "new.fourfold")
    odds = logit(before.predict_proba(X)[:, 1:])
    expected = LogisticRegression(C=1e9).fit(odds, y).predict_proba(odds)
    assert after.predict_proba(X) == pytest.approx(expected, abs=0.003)
    assert (after.predict(X) == after.predict_proba(X).argmax(axis=1)).all()
    assert after.provenance.measured.error < ff.score(before, X, y).error - 0.1
    assert ff.score(after, X, y).optimistic
    for row in X[:20]:
        names = {"row": dict(zip(after.features, row, strict=True))}
        exec(after.formula(), names)
        assert names["chance"][1] == pytest.approx(after.predict_proba([row])[0, 1])
        assert names["predicted"] == after.predict([row])[0]


def test_a_threshold_decides_the_same_cases_after_recalibration():
    before, (X, y) = fitted(positive=0, sensitivity=0.9), cohort(1, -2, 0.6)
    assert (before.recalibrated(X, y).predict(X) == before.predict(X)).all()


def test_score_gives_the_error_of_each_subgroup():
    model, (X, y) = fitted(), cohort(1, -2)
    site = np.arange(len(y)) % 2
    wrong = model.predict(X) != y
    errors = [row.error.value for row in ff.score(model, X, y, by=site).subgroups.rows]
    assert errors == pytest.approx([wrong[::2].mean(), wrong[1::2].mean()])


def test_abstention_and_reversed_labels_are_refused():
    with pytest.raises(ff.FourfoldError, match="may abstain"):
        fitted(abstain=0.1).recalibrated(*cohort(1, -2))
    with pytest.raises(ff.FourfoldError, match="no better than chance"):
        fitted().recalibrated(*cohort(1, 0, -1))


@pytest.mark.parametrize("copies", [1, 3])
def test_the_interval_of_a_two_by_two_table_is_woolfs_however_often_a_subject_is_repeated(copies):
    cells = np.array([60, 20, 30, 50])
    x, y = np.repeat([0.0, 0, 1, 1], cells * copies), np.repeat([0, 1, 0, 1], cells * copies)
    groups = False if copies == 1 else np.arange(len(y)) // copies
    model = ff.System("all", None, "logistic(ridge=0)").fit(x[:, None], y, groups=groups, calibrate=False)
    woolf = 5 * np.exp(np.array([-1.96, 1.96]) * np.sqrt((1 / cells).sum()))
    assert model.effects()[0].points[-1].interval == pytest.approx(woolf, rel=0.005)


def test_calibrated_intervals_of_an_additive_rule_surround_the_ratios_of_the_positive_class():
    for effect in fitted("additive", positive=0).effects():
        point = effect.points[-1]
        assert point.interval[0] < point.odds_ratio < point.interval[1] < 1
