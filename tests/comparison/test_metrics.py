import json

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score

import fourfold as ff
from tests.simulations import Only
from tests.tables import blobs

NAMES = ["balanced_accuracy", "f1", "auc", "log_loss", "mcc"]
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
PEERS = {"plain": LogisticRegression(), "balanced": LogisticRegression(class_weight="balanced")}


def rare(rows=300):
    """One row in ten is of the second class."""
    y = (np.arange(rows) % 10 == 0).astype(int)
    return np.random.default_rng(0).normal(size=(rows, 3)) + 0.7 * y[:, None], y


def compared(systems, table, **options):
    return ff.compare(systems, {"t": table}, checks=False, **({"repeats": 1} | options))


def row_of(comparison, name):
    return next(row for row in comparison.rows() if row["system"] == name)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_each_metric_is_scikit_learns_on_the_held_out_decisions(classes, weighted):
    X, y = blobs(150, 4, classes, apart=0.5)
    weights = 1.0 + np.arange(150) % 4 if weighted else None
    comparison = compared({"lda": ff.System("all", None, "lda")}, (X, y), metrics=NAMES, weights=weights)
    result = comparison.results["t"]["lda"]
    soft = result.probabilities if classes > 2 else result.probabilities[:, 1]
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(y, result.predictions, sample_weight=weights),
        "f1": metrics.f1_score(y, result.predictions, average="macro", sample_weight=weights),
        "auc": metrics.roc_auc_score(y, soft, multi_class="ovr", sample_weight=weights),
        "log_loss": metrics.log_loss(y, soft, sample_weight=weights),
        "mcc": metrics.matthews_corrcoef(y, result.predictions, sample_weight=weights),
    }
    assert {name: row_of(comparison, "lda")[name] for name in NAMES} == pytest.approx(expected)
    baseline = row_of(comparison, "baseline")
    assert (baseline["balanced_accuracy"], baseline["auc"], baseline["mcc"]) == pytest.approx((1 / classes, 0.5, 0))


def test_f1_is_that_of_the_positive_class_if_one_is_named():
    X, y = rare()
    comparison = compared(PEERS, (X, y), metrics="f1", positive=1)
    decided = cross_val_predict(PEERS["plain"], X, y, cv=FOLDS)
    assert row_of(comparison, "plain")["f1"] == pytest.approx(metrics.f1_score(y, decided))
    assert row_of(comparison, "baseline")["f1"] == pytest.approx(metrics.f1_score(y, np.ones(300)))


def test_the_first_metric_orders_the_systems_and_drives_the_test():
    X, y = rare()
    by_error = compared(PEERS, (X, y), metrics="error,balanced_accuracy").standings["t"]
    board = compared(PEERS, (X, y), metrics="balanced_accuracy,error").standings["t"]
    assert (by_error.order[-1], board.best) == ("balanced", "balanced")
    plain, balanced = (cross_val_score(each, X, y, cv=FOLDS, scoring="balanced_accuracy") for each in PEERS.values())
    t = np.mean(balanced - plain) / np.sqrt(2 * (1 / 5 + 1 / 4) * np.var(balanced - plain, ddof=1))
    assert board.raw_p_values["balanced", "plain"] == pytest.approx(2 * stats.t.sf(t, 4))
    assert board.ratings["plain"].deviation == pytest.approx(plain.std(ddof=1))
    assert board.bounds["plain"] > np.mean(balanced - plain)


def test_the_error_may_order_systems_that_decide_by_a_loss():
    board = compared({"lda": ff.System("all", None, "lda")}, rare(), metrics="error", loss="balanced").standings["t"]
    assert (board.beats_baseline, board.ratings["baseline"].value) == (False, pytest.approx(0.1))


def test_on_a_test_table_the_log_loss_gets_the_paired_t_test():
    X, y = rare()
    board = compared(PEERS, (X[40:], y[40:]), tests={"t": (X[:40], y[:40])}, metrics="log_loss").standings["t"]
    losses = [-each.fit(X[40:], y[40:]).predict_log_proba(X[:40])[np.arange(40), y[:40]] for each in PEERS.values()]
    assert board.raw_p_values["plain", "balanced"] == pytest.approx(stats.ttest_rel(*losses).pvalue)


def test_leaving_one_out_tests_an_auc_that_no_fold_defines():
    board = compared({"lda": ff.System("all", None, "lda")}, blobs(40, 3, 2, apart=2), cv="loo", metrics="auc")
    assert board.standings["t"].beats_baseline
    assert board.standings["t"].ratings["lda"].deviation is None


def test_guessing_does_not_beat_the_baseline_by_f1():
    guesser = DummyClassifier(strategy="stratified", random_state=5)
    assert not compared({"guess": guesser}, (blobs(400, 2, 2, apart=0)), metrics="f1").standings["t"].beats_baseline


def test_a_system_without_the_first_metric_keeps_its_other_figures_and_is_not_ranked():
    tables = {"a": rare(), "b": rare(200)}
    comparison = ff.compare(PEERS | {"ridge": RidgeClassifier()}, tables, metrics="log_loss,auc", repeats=1)
    row = row_of(comparison, "ridge")
    assert (row["log_loss"], row["p_against_best"], row["auc"] > 0.7) == (None, None, True)
    assert comparison.standings["a"].unrated == ["ridge"]
    assert set(comparison.ranking.mean_ranks) == {"plain", "balanced"}
    assert 'There is no log loss for "ridge"' in comparison.to_markdown()


def test_the_command_takes_metrics_and_refuses_an_unknown_one(command):
    ran = command("compare", "sample:iris", "-u", "lda", "-u", "knn", "--metrics", "mcc,f1", "--repeats", 1, "--json")
    found = json.loads(ran.out)
    values = [row["mcc"] for row in found["results"][:-2]]
    assert (found["tables"]["iris"]["metric"], values) == ("mcc", sorted(values, reverse=True))
    refused = command("compare", "sample:iris", "--metrics", "auk")
    assert (refused.code, 'Did you mean "auc"' in refused.err) == (2, True)


@pytest.mark.parametrize("metric", ["error", "balanced_accuracy"])
def test_one_more_mistake_in_each_fold_shows_no_more_than_a_sign_test(metric):
    y = np.arange(100) % 2
    right = y + np.random.default_rng(0).normal(0, 0.01, 100)
    X = np.column_stack([right, right])
    X[[test[y[test] == 0][0] for _, test in FOLDS.split(X, y)], 1] = 1
    systems = {name: ff.System(Only(column), None, "lda") for column, name in enumerate(["right", "nearly"])}
    board = compared(systems, (X, y), metrics=metric).standings["t"]
    assert board.raw_p_values["right", "nearly"] == pytest.approx(stats.binomtest(5, 5).pvalue)


@pytest.mark.parametrize(("metric", "margin"), [("error", "3 more mistakes"), ("brier", "0.06 in Brier score")])
def test_the_widest_margin_is_given_once_and_on_the_scale_of_the_metric(metric, margin):
    text = ff.compare(PEERS, rare(), cv=FOLDS, metrics=metric, checks=False).to_markdown()
    key = text.partition("How to read this")[2]
    assert key.count("at most") == 1
    assert f"at most {margin}" in key
