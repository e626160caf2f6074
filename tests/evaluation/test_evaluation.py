import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.model_selection import RepeatedStratifiedKFold, ShuffleSplit, StratifiedKFold

import fourfold as ff
from fourfold.evaluation.statistics import nogueira
from tests.tables import blobs

X, y = blobs(150, 5, apart=0.7)
LDA = ff.System("all", None, "lda")


def test_each_row_is_decided_by_a_design_that_never_saw_it():
    gapped = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    expected = np.empty(len(y))
    folds = StratifiedKFold(5, shuffle=True, random_state=2)
    for train, test in folds.split(X, y):
        with pytest.warns(ff.FourfoldWarning, match="Filled"):
            expected[test] = ff.System.named("quick").fit(gapped[train], y[train], seed=2).predict(gapped[test])
    assert ff.evaluate(ff.System.named("quick"), gapped, y, cv=folds, seed=2).predictions.tolist() == expected.tolist()


def test_a_number_of_folds_is_repeated_three_times_or_once_past_2000_rows():
    repeated = ff.evaluate(LDA, X, y, cv=RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0))
    assert ff.evaluate(LDA, X, y).fold_losses.tolist() == repeated.fold_losses.tolist()
    assert len(ff.evaluate(LDA, *blobs(2001)).trials) == 5


def test_the_figures_are_scikit_learns_on_the_same_decisions():
    result = ff.evaluate(LDA, X, y, repeats=1)
    assert result.error == pytest.approx(metrics.zero_one_loss(y, result.predictions))
    assert result.confusion.tolist() == metrics.confusion_matrix(y, result.predictions).tolist()
    assert list(result.recall.values()) == pytest.approx(metrics.recall_score(y, result.predictions, average=None))
    assert list(result.precision.values()) == pytest.approx(
        metrics.precision_score(y, result.predictions, average=None)
    )
    assert result.baseline == pytest.approx(1 - np.bincount(y).max() / len(y))


def test_the_interval_is_wilsons_on_two_thirds_of_the_rows():
    labels = np.arange(150) % 2
    table = np.where(np.arange(150) < 15, 1 - labels, labels)[:, None] + 0.01 * X[:, :1]
    assert ff.evaluate(LDA, table, labels).interval == pytest.approx(
        tuple(binomtest(10, 100).proportion_ci(method="wilson"))
    )


def test_a_test_table_uses_its_full_number_of_rows():
    labels = y == 0
    result, recognizer = ff.evaluate(LDA, X[:90], labels[:90], test=(X[90:], labels[90:])), LDA.fit(X[:90], labels[:90])
    wrong = int((recognizer.predict(X[90:]) != labels[90:]).sum())
    assert result.interval == pytest.approx(tuple(binomtest(wrong, 60).proportion_ci(method="wilson")))
    assert result.auc == pytest.approx(metrics.roc_auc_score(labels[90:], recognizer.predict_proba(X[90:])[:, 1]))


@pytest.mark.parametrize(("fact", "message"), [("groups", 'shares "9"'), ("time", "later than the training")])
def test_a_test_table_that_breaks_a_fact_is_refused(fact, message):
    frame = pd.DataFrame({"a": X[:, 0], "when": np.arange(150) // 10})
    with pytest.raises(ff.FourfoldError, match=message):
        ff.evaluate(LDA, frame[:95], y[:95], test=(frame[95:], y[95:]), **{fact: "when"})


def test_weights_and_priors_weigh_the_error():
    weights = np.random.default_rng(0).uniform(1, 3, 150)
    result = ff.evaluate(LDA, X, y, repeats=1, weights=weights)
    assert result.error == pytest.approx(np.average(result.predictions != y, weights=weights))
    result = ff.evaluate(LDA, X, y, repeats=1, priors=[0.1, 0.1, 0.8])
    assert 1 - result.error == pytest.approx(
        metrics.recall_score(y, result.predictions, average=None) @ [0.1, 0.1, 0.8]
    )
    assert result.baseline == pytest.approx(0.2)


def test_a_loss_is_reported_beside_the_error():
    result = ff.evaluate(LDA, X, y, repeats=1, loss="balanced")
    assert result.error == pytest.approx((result.predictions != y).mean())
    assert result.loss == pytest.approx(3 * (1 - metrics.balanced_accuracy_score(y, result.predictions)))
    assert result.baseline_loss == pytest.approx(2)
    assert result.loss_interval[0] < result.loss < result.loss_interval[1] < 2


def test_judging_on_the_training_rows_is_labelled_optimistic():
    result = ff.evaluate(LDA, X, y, cv="train")
    assert result.error == pytest.approx((LDA.fit(X, y).predict(X) != y).mean())
    assert "optimistic" in repr(result)


def test_only_tested_rows_have_predictions():
    splitter = ShuffleSplit(2, test_size=20, random_state=0)
    result = ff.evaluate(LDA, X, y, cv=splitter)
    assert result.rows.tolist() == sorted({row for _, test in splitter.split(X) for row in test})
    assert len(result.predictions) == len(result.rows)


def test_nogueiras_index_of_a_worked_case():
    # Two folds choose {0, 1} and {0, 2} of four features: the variances are 0, ½, ½, 0, against ¼ by chance.
    assert nogueira(np.array([1, 0.5, 0.5, 0]), 2) == pytest.approx(0)
    assert nogueira(np.array([1, 1, 0, 0]), 2) == 1


@pytest.mark.parametrize(
    ("name", "trial"), [("breast_cancer", 4.0), ("wine", 1.8), ("ionosphere", 7.5), ("vehicle", 15.8), ("sonar", 22.8)]
)
def test_the_quick_system_is_within_two_points_of_its_trial(real, name, trial):
    quick = ff.System.named("quick")
    errors = [ff.evaluate(quick, real(name), seed=seed, repeats=1, checks=False).error for seed in range(5)]
    assert 100 * np.mean(errors) < trial + 2


def test_the_quick_system_runs_on_every_clean_table(shared, real):
    names = [path.name.partition(".")[0] for path in (shared / "data").glob("*.csv*") if "costs" not in path.name]
    assert len(names) == 13
    for name in names:
        result = ff.evaluate(ff.System.named("quick"), real(name), cv=2, repeats=1, checks=False)
        assert result.error < result.baseline, name


def test_rows_taken_from_a_dataset_never_bring_back_the_rest():
    data, early = ff.Dataset(X, y, weights=1 + np.arange(150) % 2), np.arange(90)
    expected = LDA.fit(X[:90], y[:90], weights=1 + early % 2, priors="equal").predict_proba(X)
    assert LDA.fit(data.take(early), priors="equal").predict_proba(X) == pytest.approx(expected)
    assert len(ff.evaluate(LDA, data.take(early), test=data.take(np.arange(90, 150))).rows) == 60
    assert (
        LDA.fit(data.select([3, 1])).predict(X[:, [3, 1]]).tolist()
        == LDA.fit(data.select([1, 3])).predict(X[:, [1, 3]]).tolist()
    )


GROUPS = np.arange(150) // 10


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"groups": GROUPS, "test": ff.Dataset(X, y, groups=GROUPS + 14)}, 'shares "14"'),
        ({"groups": GROUPS, "test": (X, y)}, "groups cannot be honoured"),
        ({"priors": "equal", "test": (X[y > 0], y[y > 0])}, 'No test row is of class "0"'),
        ({"test": ff.Dataset(X, y, loss="balanced")}, "its own loss"),
        ({"test": (X, y), "cv": 10}, "leave out cv"),
        ({"time": GROUPS, "repeats": 2}, "Leave out the repeats"),
        ({"cv": [(range(80), range(110, 500))]}, "names row 150"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_honoured_is_refused(keywords, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.evaluate(LDA, X, y, **keywords)


def test_a_shuffling_splitter_with_no_state_takes_the_seed():
    unseeded, seeded = (StratifiedKFold(5, shuffle=True, random_state=state) for state in (None, 4))
    assert (
        ff.evaluate(LDA, X, y, cv=unseeded, seed=4).predictions.tolist()
        == ff.evaluate(LDA, X, y, cv=seeded).predictions.tolist()
    )


def test_two_groups_are_enough_for_a_wrapper():
    assert len(ff.evaluate(ff.System("forward", "wrapper", "lda"), X, y, groups=GROUPS % 2, repeats=1).trials) == 2
