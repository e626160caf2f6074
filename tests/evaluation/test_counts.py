"""Whole-number weights are repeated rows: a weighted table against its unrolled twin, and against fresh rows."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

import fourfold as ff

LDA = ff.System("all", None, "lda")
QUICK = ff.System.named("quick")
NEAREST = ff.System("all", None, "knn(1)")
ONCE = {"repeats": 1, "checks": False}


def cases(count, seed, levels=(2, 4), signal=0.8):
    """Independent cases with coarse columns. The last column gives the class of a share `signal` of them."""
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame({f"m{at}": generator.integers(size, size=count) for at, size in enumerate(levels)})
    return frame.assign(label=(frame.iloc[:, -1] >= levels[-1] / 2) ^ (generator.random(count) > signal))


def counted(frame):
    return frame.value_counts(sort=False).rename("n").reset_index()


def unrolled(table):
    return table.loc[table.index.repeat(table.n)].drop(columns="n")


def dataset(table, **facts):
    return ff.Dataset(table.drop(columns="label"), table.label, weights="n" if "n" in table else None, **facts)


def assert_alike(result, twin):
    assert result.error == pytest.approx(twin.error)
    assert result.interval == pytest.approx(twin.interval)
    assert result.auc_interval == pytest.approx(twin.auc_interval)
    assert result.confusion == pytest.approx(twin.confusion)


def wilson(share, count):
    return pytest.approx(
        tuple(stats.binomtest(round(share * count), round(count)).proportion_ci(method="wilson")), abs=2 / count
    )


@pytest.mark.parametrize(("count", "levels"), [(60, (2, 2)), (3000, (2, 4)), (900, (3, 3, 3, 4)), (500, (2,) * 7)])
def test_a_table_of_counts_is_its_cases_in_the_outer_and_the_inner_folds(count, levels):
    table = counted(cases(count, count, levels))
    found, twin = (ff.study(QUICK, dataset(each), **ONCE) for each in (table, unrolled(table)))
    assert_alike(found.result, twin.result)
    assert [step.estimate for step in found.recognizer.path] == pytest.approx(
        [step.estimate for step in twin.recognizer.path]
    )
    fresh = cases(5000, 1, levels)
    low, high = found.result.interval
    assert low < np.mean(found.recognizer.predict(fresh) != fresh.label) < high


@pytest.mark.parametrize("count", [600, 20_000], ids=["sparse", "full"])
def test_columns_that_depend_on_one_another_do_not_hide_the_counts(count):
    generator = np.random.default_rng(0)
    severity = generator.exponential(size=count)
    frame = pd.DataFrame(np.minimum(generator.poisson(severity[:, None] / 2, (count, 5)), 2)).add_prefix("m")
    frame = frame.assign(both=3 * frame.m0 + frame.m1, label=generator.random(count) < severity / (1 + severity))
    table = counted(frame)
    assert_alike(*(ff.evaluate(LDA, dataset(each), **ONCE) for each in (table, unrolled(table))))


@pytest.mark.parametrize("fact", ["groups", "time"])
def test_counts_by_site_or_by_day_are_their_cases(fact):
    table = counted(cases(3000, 0, (8, 2, 4)))
    result, twin = (ff.evaluate(LDA, dataset(each, **{fact: "m0"}), **ONCE) for each in (table, unrolled(table)))
    assert_alike(result, twin)
    assert result.interval[1] - result.interval[0] < 0.07


def test_counts_are_their_cases_in_a_test_table_and_in_score():
    training = dataset(cases(200, 0, (3, 3, 3, 4)))
    table = counted(cases(400, 1, (3, 3, 3, 4)))
    recognizer = QUICK.fit(training, size=1)
    tested, twin = (ff.evaluate(LDA, training, test=dataset(each), checks=False) for each in (table, unrolled(table)))
    assert_alike(tested, twin)
    for scored in (ff.score(recognizer, table, table.label, weights="n"), ff.score(recognizer, dataset(table))):
        assert_alike(scored, ff.score(recognizer, dataset(unrolled(table))))
        assert scored.interval == wilson(scored.error, 400)


def test_a_class_may_be_one_row_with_a_large_count():
    table = counted(cases(2000, 0)).astype({"label": str})
    table.loc[len(table)] = 1, 9, "rare", 300
    result = ff.evaluate(LDA, dataset(table, positive="rare"), **ONCE)
    assert result.recall_intervals["rare"] == wilson(1, 200)


def test_a_threshold_needs_enough_cases_and_not_enough_rows():
    result = ff.evaluate(LDA, dataset(counted(cases(2000, 0)), positive=True, sensitivity=0.95), **ONCE)
    assert result.sensitivity > 0.93


def test_one_finely_measured_case_is_no_class_whatever_its_weight():
    X = np.random.default_rng(0).normal(size=(41, 3))
    with pytest.raises(ff.FourfoldError, match='Class "2" has 1 row'):
        ff.evaluate(LDA, X, [0, 1] * 20 + [2], weights=[300] * 41)


def test_counts_in_the_billions_are_dealt_into_few_pieces_and_all_count():
    table = counted(cases(3000, 0))
    table["n"] *= 1_000_000
    result = ff.evaluate(LDA, dataset(table), **ONCE)
    assert len(result.cases.y) < 25_000
    assert result.error == pytest.approx(np.average((table.m1 >= 2) != table.label, weights=table.n))
    assert result.interval == wilson(result.error, 2e9)


@pytest.mark.parametrize("seed", range(3))
def test_large_counts_with_no_signal_do_not_beat_the_baseline(seed):
    """Folds that all held the same shares of a row would test on what they had learned."""
    generator = np.random.default_rng(seed)
    table = pd.DataFrame({"m0": np.arange(200) // 2, "label": np.arange(200) % 2, "n": generator.poisson(5000, 200)})
    result = ff.evaluate(LDA, dataset(table, categorical="m0"), **ONCE)
    assert result.interval[0] < 0.5 < result.interval[1]


@pytest.mark.parametrize("weights", [(1, 4), (50, 500), (10**5, 10**6)], ids=["oversampled", "survey", "census"])
@pytest.mark.parametrize("levels", [(10**6,), (10**6,) * 3, (5,) * 8, (2,) * 6, (60, 10)], ids=str)
def test_a_weighted_case_is_never_on_both_sides_of_a_split(levels, weights):
    """There is no signal, so the true error is a half. The nearest neighbour of a split row would be that row."""
    table = cases(200, 0, levels, signal=0.5).assign(n=np.random.default_rng(0).integers(*weights, 200))
    result = ff.evaluate(NEAREST, dataset(table), **ONCE)
    assert result.interval == wilson(result.error, table.n.sum() ** 2 / (table.n**2).sum() * 2 / 3)
    assert result.interval[1] > 0.5


def test_an_oversampled_row_is_one_case_as_its_copies_are():
    table = cases(300, 0, (10**6,) * 3).assign(n=lambda frame: 1 + 4 * frame.label)
    training = dataset(cases(100, 1, (10**6,) * 3))
    result, twin = (ff.evaluate(LDA, training, test=dataset(each), checks=False) for each in (table, unrolled(table)))
    assert result.interval == pytest.approx(twin.interval)


def test_given_splits_keep_the_cases_of_a_row_together():
    table = counted(cases(500, 0))
    result = ff.evaluate(LDA, dataset(table), cv=[(np.arange(8), np.arange(8, 16))], checks=False)
    assert result.confusion.sum() == table.n[8:].sum()


def test_shuffled_labels_are_those_of_the_cases():
    result = ff.evaluate(LDA, dataset(counted(cases(2000, 0))), permutations=20, **ONCE)
    assert result.permutations.p_value == pytest.approx(1 / 21)


def test_an_outside_estimator_gets_the_weights_of_repeated_rows():
    table = cases(60, 0, (100, 100, 100)).assign(n=np.random.default_rng(0).integers(2, 9, 60))
    estimator = LogisticRegression(C=1e-4, tol=1e-10)
    comparison = ff.compare({"outside": estimator}, {"table": dataset(table)}, cv=[(np.arange(40), np.arange(40, 60))])
    twin, new = unrolled(table[:40]), table[40:].drop(columns="n")
    expected = estimator.fit(twin.drop(columns="label"), twin.label).predict_proba(new.drop(columns="label"))
    assert comparison.results["table"]["outside"].probabilities == pytest.approx(expected, abs=1e-4)


def test_a_plain_command_reads_sixteen_counts_as_ten_thousand_cases(command, tmp_path):
    counted(cases(10_000, 0)).to_csv(tmp_path / "counts.csv", index=False)
    arguments = "fit", "counts.csv", "--weights", "n", "--class", "label", "--system", "quick", "--json"
    found = json.loads(command(*arguments).out)
    assert found["error"] == pytest.approx(0.2, abs=0.01)
    assert tuple(found["interval"]) == wilson(found["error"], 10_000 * 2 / 3)
    assert not found["cautions"]


@pytest.mark.parametrize("times", [1, 1000])
def test_held_out_predictions_have_a_line_for_each_row_and_the_confusion_counts_the_cases(times, tmp_path):
    table = counted(cases(2000, 0))
    table["n"] *= times
    result = ff.evaluate(LDA, dataset(table), predictions=tmp_path / "held_out.csv", checks=False)
    saved = pd.read_csv(tmp_path / "held_out.csv")
    assert saved.row.tolist() == list(range(1, 17))
    assert saved.actual.tolist() == table.label.tolist()
    assert saved.predicted.tolist() == (table.m1 >= 2).tolist()
    assert result.confusion.sum(axis=1) == pytest.approx(table.groupby("label").n.sum().to_numpy())


def test_a_wrapped_classifier_gets_the_weights_of_repeated_rows():
    table = cases(60, 0, (100, 100, 100)).assign(n=np.random.default_rng(0).integers(2, 9, 60))
    system = ff.System("all", None, "sklearn(LogisticRegression(C=0.01, tol=1e-10))")
    weighted, twin = (system.fit(dataset(each, groups=False)).predict_proba(table) for each in (table, unrolled(table)))
    assert weighted == pytest.approx(twin, abs=1e-5)


def test_the_command_score_sees_counts_in_columns_that_the_model_does_not_use(command, tmp_path):
    cases(300, 0, (3, 3, 3, 4)).to_csv(tmp_path / "training.csv", index=False)
    counted(cases(400, 1, (3, 3, 3, 4))).to_csv(tmp_path / "new.csv", index=False)
    command("fit", "training.csv", "--class", "label", "--system", "quick", "--size", 1, "--out", "model")
    found = json.loads(command("score", "model", "new.csv", "--weights", "n", "--json").out)
    assert tuple(found["interval"]) == wilson(found["error"], 400)
