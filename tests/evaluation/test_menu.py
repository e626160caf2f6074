"""The menu of sizes and prices, limits on the error, and how firm the choice is."""

import json

import numpy as np
import pytest

import fourfold as ff
from fourfold.report import plots
from fourfold.report.choice import what_to_measure
from fourfold.report.document import to_markdown
from fourfold.report.finding import whole_finding
from fourfold.report.menu import the_menu
from fourfold.report.summary import finding_summary
from tests.design.test_default import rings

QUICK = ff.System.named("quick")
ONCE = {"repeats": 1, "checks": False}


def graded(rows=400, strengths=(2, 1.5, 1, 0.5, 0, 0), seed=0):
    """Independent columns whose classes are so many standard deviations apart."""
    y = np.arange(rows) % 2
    return np.random.default_rng(seed).normal(size=(rows, len(strengths))) + np.outer(y, strengths), y


@pytest.mark.parametrize(
    ("system", "table", "sizes"),
    [(QUICK, graded(), [1, 3, 6]), (ff.System(), rings(100), [2, 4])],
    ids=["quick", "default"],
)
def test_a_row_of_the_menu_is_what_asking_for_its_size_gives(system, table, sizes):
    options = {"cv": 3, **ONCE}
    rows = {row.size: row for row in ff.study(system, *table, **options).sizes}
    assert list(rows) == list(range(1, table[0].shape[1] + 1))
    for size in sizes:
        sized = ff.study(system, *table, size=size, **options)
        assert list(rows[size].features) == sized.recognizer.features
        assert rows[size].result.predictions.tolist() == sized.result.predictions.tolist()
        assert rows[size].interval == sized.result.interval
    assert rows[sizes[-1]].error == sized.unselected.error


def test_the_menu_does_not_flatter_noise_as_the_inner_curve_of_a_best_pick_would():
    X = np.random.default_rng(0).normal(size=(60, 500))
    finding = ff.study(QUICK, X, np.arange(60) % 2, **ONCE)
    assert [row.size for row in finding.sizes] == [1, 2, 3, 5, 8, 13, 20, 30, 500]
    assert np.mean([row.error for row in finding.sizes]) > 0.4


def test_with_a_test_table_the_menu_is_that_of_the_training_folds():
    new, truth = graded(seed=1)
    plain = ff.study(QUICK, *graded(), **ONCE)
    for labels in (truth, np.random.default_rng(0).permutation(truth)):
        finding = ff.study(QUICK, *graded(), test=(new, labels), checks=False)
        assert [(row.size, row.error) for row in finding.sizes] == [(row.size, row.error) for row in plain.sizes]
        assert finding.menu_result.error == plain.result.error
        assert finding.result.error == pytest.approx(np.mean(QUICK.fit(*graded()).predict(new) != labels))
    assert finding.unselected.error > 0.4 > finding.sizes[-1].error
    assert "come from the training table alone (5 folds)" in the_menu(finding)[-1]
    assert finding_summary(finding)["sizes_tested_by"] == "5 folds"
    assert plots.menu(finding).lines[-1].get_ydata() == pytest.approx([plain.result.error])


def test_a_training_table_that_cannot_be_split_has_no_menu_but_is_still_tested():
    (X, y), (new, truth) = graded(), graded(seed=1)
    system = ff.System("forward", "wilks", "lda", "error(cv='train')")
    test = ff.Dataset(new, truth, time=np.ones(len(truth)))
    finding = ff.study(system, X, y, time=np.zeros(len(y)), test=test, checks=False)
    assert finding.sizes == ()
    assert finding.result.error == pytest.approx(np.mean(finding.recognizer.predict(new) != truth))


@pytest.mark.parametrize("a", ["error", "expenses"])
def test_with_costs_the_menu_is_by_price_and_no_fold_overspends(a):
    finding = ff.study(QUICK.replace(discriminant_criterion=a), *graded(), costs=[50, 4, 2, 1, 1, 1], **ONCE)
    *budgeted, everything = finding.sizes
    assert all(trial.price <= row.budget for row in budgeted for trial in row.result.trials)
    assert all(row.price <= row.budget for row in budgeted)
    assert {"x2", "x3"} <= set(budgeted[-1].features)
    assert (everything.price, everything.budget) == (59, None)
    assert everything.error < budgeted[-1].error < budgeted[0].error


def test_a_limit_takes_the_fewest_features_that_meet_it():
    # The least errors with one, two and three of these features are 15.9%, 10.6% and 8.9%.
    X, y = graded(4000)
    assert QUICK.fit(X, y, at_most=0.2).support == [0]
    assert QUICK.fit(X, y, at_most=0.13).support == [0, 1]
    assert QUICK.fit(X, y, within=0.04).support == [0, 1]
    assert len(QUICK.fit(X, y, within=0).support) >= 3


def test_a_limit_that_nothing_meets_is_said_to_be_missed(command):
    out = command("fit", "sample:iris", "--system", "quick", "--repeats", 1, "--at-most", 0.001).out
    assert "No set of features reaches the target of 0.001" in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--within 0.01 --at-most 0.1", "Give --within or --at-most, not both"),
        ("--size 2 --within 0.01", "Give --size or --within, not both"),
        ("--at-most 5", "For 5%, give 0.05"),
        ("--within 0.01 -a brier", "but brier picks the size"),
    ],
)
def test_a_limit_that_cannot_be_meant_is_refused(command, options, message):
    code, _, err = command("fit", "sample:iris", *options.split())
    assert (code, message in err) == (2, True)


def test_the_json_has_the_menu(command):
    found = json.loads(command("fit", "sample:iris", "--system", "quick", "--repeats", 1, "--json").out)
    assert [(row["size"], len(row["features"])) for row in found["sizes"]] == [(1, 1), (2, 2), (3, 3), (4, 4)]
    assert {key: found["sizes"][-1][key] for key in found["all_features"]} == found["all_features"]


def test_a_near_copy_stands_in_for_a_feature_and_noise_does_not():
    X, y = graded(strengths=(2, 2, 0, 0))
    X[:, 3] = X[:, 0] + 0.1 * X[:, 3]
    finding = ff.study(QUICK, X, y, size=2, **ONCE)
    (twin,) = set(finding.recognizer.features) - {"x2"}
    assert finding.stand_ins == {twin: list({"x1", "x4"} - {twin}), "x2": []}
    assert "could be replaced by" in to_markdown(whole_finding(finding))


def test_a_set_that_the_folds_do_not_repeat_is_called_unstable():
    noise = ff.study(QUICK, *graded(60, np.zeros(300)), size=5, **ONCE)
    signal = ff.study(QUICK, *graded(), size=2, **ONCE)
    assert "This choice is unstable" in to_markdown(what_to_measure(noise))
    assert signal.shares == {"x1": 1, "x2": 1}
    assert "unstable" not in to_markdown(what_to_measure(signal))


@pytest.mark.parametrize("size", [None, 2])
def test_what_the_others_add_to_the_required_has_a_paired_interval(size):
    # Alone, the required feature errs 30.9%. With the other it errs 13.2%.
    finding = ff.study(QUICK, *graded(1000, (1, 2, 0)), require="x1", size=size, checks=False)
    low, high = finding.gain_over_required.interval
    assert 0.1 < low < 0.309 - 0.132 < high < 0.25
    assert "| x1 | required" in to_markdown(what_to_measure(finding))


def test_others_that_add_nothing_are_not_said_to():
    finding = ff.study(QUICK, *graded(strengths=(2, 0, 0)), require="x1", size=2, **ONCE)
    assert "not shown to add anything" in to_markdown(what_to_measure(finding))


def test_the_rows_of_a_large_table_keep_less_of_each_case_and_give_the_same_figures(monkeypatch):
    def rows():
        return ff.study(ff.System("forward", "wilks", "lda"), ff.read_table("sample:wine"), repeats=1).sizes

    whole = rows()
    monkeypatch.setattr("fourfold.evaluation.fold_result._MANY_ROWS", 0)
    for row, compact in zip(whole, rows(), strict=True):
        assert (compact.error, compact.auc, compact.brier) == pytest.approx((row.error, row.auc, row.brier), rel=1e-5)
    assert compact.result.trials[0].probabilities.nbytes < row.result.trials[0].probabilities.nbytes
