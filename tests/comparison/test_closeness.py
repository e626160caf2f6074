import json

import numpy as np
import pytest
from scipy import stats

import fourfold as ff
from fourfold.comparison.leaderboard import Leaderboard, Ranking
from fourfold.data.table import Table
from fourfold.evaluation.cases import Cases, Splitting
from fourfold.evaluation.fold_result import FoldResult
from fourfold.evaluation.result import Result


def result(wrong, size, folds=1, groups=None, loss=None, kind=None, classes=2):
    """A system of `size` measurements that errs on the rows marked in `wrong`."""
    rows = np.arange(len(wrong))
    y = rows % classes
    names = tuple(f"x{number}" for number in range(9))
    tests = tuple(np.array_split(rows, folds))
    trials = tuple(FoldResult((y + wrong)[test] % classes, None, None, names[:size], size, 0.0, 0.0) for test in tests)
    cases = Cases(Table(names, np.zeros((len(y), 9))), rows, y, np.ones(len(y)), groups, {}, None)
    kind = kind or ("test" if folds == 1 else "folds")
    return Result(np.arange(classes), names, cases, tests, trials, None, loss, Splitting(kind))


def standing(large, small, **how):
    results = {"large": result(large, 9, **how), "small": result(small, 1, **how)}
    return Leaderboard(results, len(large) * 0.8)


def erring(rows, *stretches):
    wrong = np.zeros(rows, dtype=int)
    for start, stop in stretches:
        wrong[start:stop] = 1
    return wrong


def test_a_far_worse_system_is_not_named_because_a_weak_test_cannot_tell_it_apart():
    found = standing(erring(350, (0, 23)), erring(350, (0, 23), (70, 140)), folds=5)
    assert found.results["small"].error == pytest.approx(0.266, abs=0.001)
    assert (found.tied, found.close, found.cheapest) == (["large", "small"], ["large"], "large")


def test_a_system_that_is_surely_worse_by_a_trifle_is_named():
    found = standing(erring(5000, (0, 500)), erring(5000, (0, 520)))
    assert (found.tied, found.cheapest) == (["large"], "small")


def test_on_folds_the_bound_is_the_corrected_t_with_the_rule_of_three():
    found = standing(erring(500, (0, 10)), erring(500, (0, 12), (100, 101), (300, 303)), folds=5)
    differences = np.array([2, 1, 0, 3, 0]) / 100
    reach = stats.t.ppf(0.975, 4) * np.sqrt((1 / 5 + 1 / 4) * differences.var(ddof=1))
    assert found.bounds["small"] == pytest.approx(0.012 + np.hypot(reach, stats.beta.ppf(0.95, 1, 500)))


@pytest.mark.parametrize("size", [1, 20])
def test_on_a_test_table_the_bound_is_the_paired_t_over_cases_or_groups(size):
    large, small = erring(400, (0, 10)), erring(400, (4, 25))
    found = standing(large, small, groups=np.arange(400) // size if size > 1 else None)
    differences = (small - large).reshape(-1, size).mean(axis=1)
    reach = stats.ttest_1samp(differences, 0, alternative="less").confidence_interval(0.975).high - 11 / 400
    assert found.bounds["small"] == pytest.approx(11 / 400 + np.hypot(reach, stats.beta.ppf(0.95, 1, 400)))


@pytest.mark.parametrize(("rows", "gap"), [(60, 0.03), (200, 0.02), (200, 0.08), (1000, 0.03)])
def test_the_bound_holds_the_true_difference(rows, gap):
    draws = np.random.default_rng(0).random((400, rows))
    pairs = [standing(each < 0.05, (each > 0.005) & (each < 0.055 + gap)) for each in draws]
    assert np.mean([each.excess("small", "large").bound >= gap for each in pairs]) >= 0.93


@pytest.mark.parametrize(("wrong", "classes", "margin"), [(300, 2, 0.02), (600, 2, 0), (10, 10, 0.03)])
def test_the_margin_is_a_tenth_of_the_gain_and_at_most_three_points(wrong, classes, margin):
    errors = erring(1000, (0, wrong))
    assert standing(errors, errors, classes=classes).margin == pytest.approx(margin)


def test_the_unit_of_a_loss_changes_no_verdict():
    errors = erring(2000, (0, 100)), erring(2000, (0, 110))
    cents, euros = (standing(*errors, loss=unit * np.array([[0, 1.0], [2, 0]])) for unit in (100, 1))
    assert (cents.margin, cents.bounds["small"]) == pytest.approx((100 * euros.margin, 100 * euros.bounds["small"]))
    assert cents.cheapest == euros.cheapest == "small"


@pytest.mark.parametrize("how", [{"kind": "train"}, {"groups": np.zeros(5000, dtype=int)}])
def test_training_rows_or_a_single_group_show_nothing_to_be_close(how):
    assert standing(erring(5000, (0, 500)), erring(5000, (0, 501)), **how).cheapest == "large"


@pytest.mark.parametrize(("extra", "cheapest"), [([2, 4, 3, 5], "small"), ([2, 4, 3, 400], "large")])
def test_over_tables_the_mean_must_be_shown_to_be_close(extra, cheapest):
    tables = {str(more): standing(erring(2000, (0, 100)), erring(2000, (0, 100 + more))) for more in extra}
    ranking = Ranking.of(tables)
    assert (ranking.tied, ranking.cheapest) == (["large", "small"], cheapest)


def test_every_output_names_the_same_system_with_its_bound_and_margin():
    generator = np.random.default_rng(2)
    y = np.arange(3000) % 2
    X = generator.normal(size=(3000, 3)) + np.outer(y, [3, 0.6, 0])
    systems = {"one": ff.System("forward(size=1)", "wilks", "lda"), "three": ff.System("all", None, "lda")}
    comparison = ff.compare(systems, {"t": (X, y)}, checks=False)
    exported = json.loads(comparison.to_json())
    table, row = exported["tables"]["t"], exported["results"][1]
    assert (table["cheapest"], table["margin"], row["system"], row["close_to_best"]) == ("one", 0.03, "one", True)
    assert 'The cheapest system shown to be within 3.0 points of it is "one", with 1 measurement' in str(comparison)
    assert f"worse by at most {100 * row['worse_by_at_most']:.1f} points" in str(comparison)


def test_on_ionosphere_no_far_worse_system_is_named(shared):
    systems = {f"size {size}": ff.System(f"forward(size={size})", "wilks", "lda") for size in range(1, 7)}
    comparison = ff.compare(systems, {"t": ff.read_table(shared / "data/ionosphere.csv")}, repeats=1, checks=False)
    found = comparison.standings["t"]
    errors = {name: each.error for name, each in found.results.items()}
    assert errors["size 1"] > errors[found.best] + 0.05
    assert errors[found.cheapest] < errors[found.best] + 0.03
