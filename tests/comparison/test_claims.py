"""What a comparison claims, and of which rows."""

import sys
import types

import numpy as np
import pytest
from scipy import stats

import fourfold as ff
from fourfold.comparison.leaderboard import Leaderboard, Ranking
from fourfold.comparison.run import timed_warm
from fourfold.evaluation.fold_result import FoldResult
from tests.simulations import false_claims, made_up_result

TWO = ff.System("forward(size=2)", "wilks", "lda")


def board(generator, errors, rows=200, **how):
    results = {name: made_up_result(generator.random(rows) < error, 1) for name, error in errors.items()}
    return Leaderboard(results | {"baseline": made_up_result(np.arange(rows) % 2, 0)}, 0.8 * rows, **how)


def test_the_reference_rows_enter_no_rank_or_test():
    generator = np.random.default_rng(0)
    boards = {str(at): board(generator, {"a": 0.2, "b": 0.2, "c": 0.2, "all features": 0.01}) for at in range(7)}
    errors = np.array([[each.results[name].error for name in "abc"] for each in boards.values()]).round(9)
    ranking = Ranking.of(boards)
    assert ranking.friedman == pytest.approx(stats.friedmanchisquare(*errors.T).pvalue)
    assert ranking.mean_ranks == pytest.approx(dict(zip("abc", stats.rankdata(errors, axis=1).mean(0), strict=True)))
    first = boards["0"]
    assert (sorted(first.order), first.references) == (["a", "b", "c"], ["all features", "baseline"])
    assert {*first.front, *first.close, *first.tied, *first.bounds, *sum(first.p_values, ())} == set("abc")


def test_the_user_learns_when_nothing_beats_the_baseline():
    X, y = np.random.default_rng(0).normal(size=(100, 4)), np.arange(100) % 2
    comparison = ff.compare([TWO], {"noise": (X, y), "signal": (X + y[:, None], y)}, repeats=1, checks=False)
    assert [each.beats_baseline for each in comparison.standings.values()] == [False, True]
    assert str(comparison).count("Nothing is shown to beat the baseline") == 1


def test_the_least_p_value_is_corrected_for_every_pair_and_table():
    found = board(np.random.default_rng(0), {"a": 0.02, "b": 0.4, "c": 0.4, "d": 0.4}, 2000, share=1 / 4)
    assert min(found.p_values.values()) == pytest.approx(6 * 4 * min(found.raw_p_values.values()))


@pytest.mark.parametrize(
    ("errors", "tables", "runs"), [([0.2] * 10, 1, 60), ([0.5] * 10, 1, 40), ([0.2] * 10, 30, 6), ([0.2] * 3, 12, 30)]
)
def test_equal_systems_are_seldom_told_apart(errors, tables, runs):
    false = sum(false_claims(seed, errors, tables, rows=100)[2] for seed in range(runs))
    assert false <= stats.binom.ppf(0.9, runs, 0.05)


def test_a_pair_that_differs_keeps_half_its_level_for_its_bound():
    found = board(np.random.default_rng(1), {"a": 0.02, "b": 0.3, "c": 0.4}, 2000)
    assert found.p_values["b", "c"] == pytest.approx((1 + 2 / 2) * found.raw_p_values["b", "c"])


def test_all_features_takes_the_discriminant_that_the_systems_share():
    wine = ff.read_table("sample:wine")
    systems = ff.grid("forward(size=2)", ["wilks", "mrmr"], "knn(k=3)")
    comparison = ff.compare(systems, {"t": wine}, repeats=1, checks=False)
    alone = ff.evaluate(ff.System("all", None, "knn(k=3)"), wine, repeats=1, checks=False)
    assert comparison.results["t"]["all features"].predictions.tolist() == alone.predictions.tolist()
    assert '"all features" is knn(k=3) on all the features' in str(comparison)


def test_a_trial_that_had_to_import_is_timed_by_a_second_run(monkeypatch):
    def run():
        cold = "made_up" not in sys.modules
        monkeypatch.setitem(sys.modules, "made_up", types.ModuleType("made_up"))
        runs.append(cold)
        return FoldResult(np.zeros(1, dtype=int), None, None, (), 0, 0.0, 2.2 if cold else 0.1)

    runs = []
    assert [timed_warm(run).seconds for _ in range(2)] == [0.1, 0.1]
    assert runs == [True, False, False]


def test_a_trial_that_had_to_compile_is_timed_by_a_second_run():
    import numba

    numba.njit(lambda x: x - 1)(1)  # It imports all that compiling needs.
    loop = numba.njit(lambda x: x + 1)

    def run():
        seconds = 0.1 if loop.signatures else 2.2
        return FoldResult(np.array([loop(0)]), None, None, (), 0, 0.0, seconds)

    assert timed_warm(run).seconds == 0.1


def test_a_pipeline_that_selects_inside_the_discriminant_is_not_counted_as_using_every_feature():
    from sklearn.feature_selection import SelectKBest
    from sklearn.naive_bayes import GaussianNB
    from sklearn.pipeline import make_pipeline

    from fourfold_sklearn import Sklearn

    pipeline = make_pipeline(SelectKBest(k=2), GaussianNB())
    systems = {"inside": ff.System("all", None, Sklearn(pipeline)), "itself": pipeline}
    systems["plain"] = ff.System("all", None, Sklearn(GaussianNB()))
    comparison = ff.compare(systems, "sample:iris", repeats=1, checks=False)
    counts = {row["system"]: row["measurements"] for row in comparison.rows()}
    assert [counts[name] for name in systems] == [None, 2, 4]
