import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fourfold as ff
from fourfold.evaluation.cases import intraclass_correlation

LDA = ff.System("all", None, "lda")


def wilson(share, count):
    """The roots of (p − share)² = z²·p(1 − p)/count."""
    k = stats.norm.ppf(0.975) ** 2 / count
    return pytest.approx(tuple(np.sort(np.roots([1 + k, -2 * share - k, share**2]))), abs=1e-9)


def korn_graubard(hits, groups, weights=None):
    weights = np.ones(len(hits)) if weights is None else weights
    sums = pd.DataFrame({"hits": hits * weights, "rows": weights}).groupby(groups).sum()
    share, count = np.average(hits, weights=weights), len(sums)
    variance = count / (count - 1) * ((sums.hits - share * sums.rows) ** 2).sum() / weights.sum() ** 2
    rows = min(weights.sum() ** 2 / (weights**2).sum(), share * (1 - share) / variance)
    return share, rows * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, count - 1)) ** 2


def table(rows, seed=0, apart=30):
    """Two classes that the first column parts."""
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 4))).add_prefix("m")
    y = np.arange(rows) % 2
    return frame.assign(m0=frame.m0 + apart * y), y


def sites(wrong=(4, 10, 22, 8), seed=0, names=("north", "east", "south", "west")):
    """Sites of 100 rows, in each of which so many are labelled against their measurements."""
    frame, y = table(100 * len(wrong), seed)
    flipped = np.concatenate([np.arange(100) < count for count in wrong])
    return frame.assign(site=np.repeat(names, 100)), y ^ flipped, flipped


def intervals(result):
    return np.array(
        [result.interval, result.loss_interval, *result.recall_intervals.values(), *result.precision_intervals.values()]
    )


@pytest.mark.parametrize("repeats", [1, 3])
def test_with_subjects_each_interval_is_korn_and_graubards(repeats):
    frame, y, flipped = sites()
    result = ff.evaluate(LDA, frame, y, groups="site", repeats=repeats, checks=False)
    for interval, hits, among in [
        (result.interval, flipped, y >= 0),
        (result.recall_intervals[1], ~flipped, y == 1),
        (result.precision_intervals[1], ~flipped, (y ^ flipped) == 1),
    ]:
        share, count = korn_graubard(hits[among], frame.site.to_numpy()[among])
        assert interval == wilson(share, count * 2 / 3)


def test_the_spread_between_subjects_decides_however_alike_their_rows_are():
    wrong = 7, 9, 11, 13, 15, 17, 19, 21, 23, 25
    frame, y, flipped = sites(wrong, names=list("abcdefghij"))
    frame[["m0", "m1", "m2", "m3"]] += 3 * np.random.default_rng(1).normal(size=(10, 4)).repeat(100, axis=0)
    result = ff.evaluate(LDA, frame, y, groups="site", repeats=1, checks=False)
    share, count = korn_graubard(flipped, frame.site.to_numpy())
    assert result.interval == wilson(share, count * 2 / 3)
    assert 0.1 < result.interval[0] < result.interval[1] < 0.25


def test_weights_and_priors_weigh_the_variance_between_subjects():
    frame, y, flipped = sites()
    weights = np.random.default_rng(0).uniform(1, 4, 400)
    mass = weights * (np.array([0.6, 0.4]) / np.bincount(y, weights))[y]
    result = ff.evaluate(LDA, frame, y, groups="site", weights=weights, priors=[0.6, 0.4], checks=False)
    share, count = korn_graubard(flipped, frame.site.to_numpy(), mass)
    assert result.interval == wilson(share, count * 2 / 3)
    assert result.group_errors["north"] == pytest.approx(np.average(flipped[:100], weights=mass[:100]))


def test_the_subjects_of_a_test_table_count_in_full_under_their_own_names():
    frame, y, _ = sites()
    new, truth, flipped = sites((2, 12, 7), seed=1, names=("x", "y", "z"))
    result = ff.evaluate(LDA, frame, y, groups="site", test=(new, truth), checks=False)
    assert result.interval == wilson(*korn_graubard(flipped, new.site.to_numpy()))
    assert result.group_errors == pytest.approx({"x": 0.02, "y": 0.12, "z": 0.07})


def test_one_subject_is_one_case():
    frame, y, _ = sites()
    new, truth, _ = sites((10,), seed=1, names=("x",))
    assert ff.evaluate(LDA, frame, y, groups="site", test=(new, truth), checks=False).interval == wilson(0.1, 1)


def test_classes_that_fail_together_do_not_narrow_the_interval_of_the_loss():
    frame, y, _ = sites()
    result = ff.evaluate(LDA, frame, y, groups="site", loss=[[0, 5], [5, 0]], checks=False)
    assert result.loss_interval[0] <= 5 * result.interval[0] + 1e-9
    assert result.loss_interval[1] >= 5 * result.interval[1] - 1e-9


@pytest.mark.parametrize("apart", [2, 30], ids=["some errors", "no errors"])
@pytest.mark.parametrize("within_sites", [False, True], ids=["alone", "within sites"])
def test_a_test_row_copied_ten_times_is_one_case(apart, within_sites):
    training, (new, truth) = table(200, apart=apart), table(120, seed=1, apart=apart)
    found = []
    for rows in (np.arange(120), np.arange(120).repeat(10)):
        test = new.iloc[rows], truth[rows]
        if within_sites:
            test = ff.Dataset(*test, groups=rows // 30)
        found.append(intervals(ff.evaluate(LDA, *training, test=test, loss=[[0, 1], [3, 0]], checks=False)))
    assert found[1] == pytest.approx(found[0], abs=0.005)


def test_a_row_copied_ten_times_is_one_case_when_no_error_is_made():
    frame, y = table(60)
    rows = np.arange(60).repeat(10)
    result = ff.evaluate(LDA, frame.iloc[rows], y[rows], checks=False)
    assert result.interval == wilson(0, 40)
    assert result.recall_intervals[0] == wilson(1, 20)
    assert result.precision_intervals[0] == wilson(1, 20)
    assert result.group_errors == {}


def test_near_identical_rows_of_a_subject_are_one_case_when_no_error_is_made():
    frame, y = table(60)
    rows = np.arange(60).repeat(10)
    readings = frame.iloc[rows] + np.random.default_rng(1).normal(scale=0.01, size=(600, 4))
    result = ff.evaluate(LDA, readings, y[rows], groups=rows, checks=False)
    assert result.interval == pytest.approx((0, stats.binomtest(0, 40).proportion_ci(method="wilson").high), abs=0.005)


def test_sites_that_agree_and_make_no_error_are_worth_more_than_a_case_each():
    frame, y, _ = sites((0, 0, 0, 0))
    count = 400 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 3)) ** 2
    assert ff.evaluate(LDA, frame, y, groups="site", checks=False).interval == wilson(0, count * 2 / 3)


@pytest.mark.parametrize("correlation", [0, 0.3, 0.9])
def test_the_intraclass_correlation_is_spearmans_of_a_normal_pair(correlation):
    generator, groups = np.random.default_rng(0), np.arange(8000) // 4
    shared, own = generator.normal(size=2000)[groups], generator.normal(size=8000)
    values = correlation**0.5 * shared + (1 - correlation) ** 0.5 * own + 5 * (groups % 2)
    expected = 6 / np.pi * np.arcsin(correlation / 2)
    assert intraclass_correlation(values, groups % 2, groups) == pytest.approx(expected, abs=0.03)


def test_each_groups_error_is_shown_everywhere_also_for_a_second_figure(command, tmp_path):
    frame, y, _ = sites()
    frame.assign(outcome=y * 7, label=y).to_csv(tmp_path / "sites.csv", index=False)
    arguments = "fit", "sites.csv", "--system", "quick", "--group", "site", "--repeats", 1
    result = ff.evaluate(ff.System.named("quick"), ff.read_table(tmp_path / "sites.csv", groups="site"), repeats=1)
    terminal = command(*arguments, "--report", "page.html").out
    for text in (terminal, (tmp_path / "page.html").read_text(), result._repr_html_()):
        assert text.count("south") == 2
        assert "22.0%" in text
    summary = json.loads(command(*arguments, "--json").out)
    assert summary["group_errors"] == {"east": 0, "north": 0, "south": 0, "west": 0}
    without_the_leak = summary["cautions"][0]["second_result"]["group_errors"]
    assert without_the_leak == pytest.approx({"east": 0.1, "north": 0.04, "south": 0.22, "west": 0.08})


@pytest.mark.parametrize(("count", "shown"), [(12, True), (13, False)])
def test_up_to_a_dozen_groups_are_printed(count, shown):
    groups = [f"ward {row // 10}" for row in range(10 * count)]
    result = ff.evaluate(LDA, *table(10 * count), groups=groups, repeats=1, checks=False)
    assert len(result.group_errors) == count
    assert ("ward 3" in result._repr_html_()) == shown


def test_three_sites_that_agree_beat_the_baseline(command, made_up):
    found = json.loads(
        command("fit", made_up / "verdicts/three_sites.csv", "--system", "quick", "--group", "site", "--json").out
    )
    assert 0.02 < found["error"] < 0.04
    assert found["interval"][1] < 0.2
    assert set(found["group_errors"]) == {"north", "south", "west"}
