import sys
import types
import warnings

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold import progress
from fourfold.evaluation.validation import Validation
from fourfold.evaluation.waiting import Workload


class Run:
    """Watched work on a clock that moves only when it is told to."""

    def __init__(self):
        self.now = 0.0
        self.shown = []

    def watching(self):
        return progress.watching(self.shown.append, clock=lambda: self.now)

    def reach(self, done, after):
        self.now += after
        progress.reach(done)
        return self.shown[-1].left


@pytest.fixture
def run():
    run = Run()
    with run.watching(), warnings.catch_warnings(action="ignore"):
        yield run


def test_nested_loops_refine_one_fraction(run):
    for _ in progress.track(range(2), 2):
        tasks = progress.Tasks(2)
        with tasks.next():
            pass
        with tasks.rest():
            progress.reach(0.5)
    assert sorted({status.done for status in run.shown}) == [0.25, 0.375, 0.5, 0.75, 0.875, 1]


def test_the_estimate_is_the_rate_of_the_finished_work(run):
    assert run.reach(0.1, after=10) == pytest.approx(90)
    assert run.reach(0.1, after=500) == pytest.approx(90)


def test_nothing_is_estimated_from_a_sliver_of_the_work(run):
    assert run.reach(0.001, after=3) is None
    assert run.reach(0.002, after=3) is None
    assert run.reach(0.5, after=4) == pytest.approx(10)


def test_very_long_work_is_estimated_once_its_rate_is_steady(run):
    estimates = [run.reach(step * 1e-4, after=5) for step in (1, 2, 3, 4)]
    assert estimates == [None, None, None, pytest.approx(50_000 - 20)]


def test_a_sliver_whose_rate_changes_gives_no_estimate(run):
    assert [run.reach(done, after=10) for done in (1e-4, 2e-4, 2e-3, 4e-3)][2:] == [None, None]


def test_compiling_is_not_taken_for_the_rate(run):
    progress.pause()
    assert run.reach(0.1, after=60) is None
    assert run.reach(0.2, after=3) == pytest.approx(24)


def test_importing_is_not_taken_for_the_rate(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "slow_to_import", types.ModuleType("slow_to_import"))
    assert run.reach(0.1, after=10) is None
    assert run.reach(0.2, after=3) == pytest.approx(24)


def test_workers_count_by_their_own_time_and_share_the_rest(run):
    progress.expect_speedup(lambda: 3)
    run.now += 1000  # The workers start.
    with progress.Tasks(10).next():
        progress.finished_elsewhere(progress.Cost(5.0, {}))
    assert run.shown[-1].left == pytest.approx(9 * 5 / 3)


def test_a_later_stage_has_its_own_name_and_estimate(run):
    run.reach(1, after=1000)
    with progress.afterwards("Checking"):
        assert run.shown[-1] == (0, None, "Checking")
        assert run.reach(0.5, after=4) == pytest.approx(4)


def test_work_that_begins_again_is_estimated_again(run):
    run.reach(1, after=10)
    assert run.reach(0.1, after=50) is None
    assert run.reach(0.2, after=5) == pytest.approx(40)


def test_long_work_says_once_how_long_and_which_part_is_slow(run):
    with progress.spent_on("the search forward"):
        run.now += 10
    with pytest.warns(ff.FourfoldWarning) as caught, progress.spent_on("the discriminant kda"):
        [run.reach(done, after) for done, after in [(0.1, 50), (0.2, 60)]]
    assert [str(each.message) for each in caught] == [
        "At this rate the work will take about 9 minutes more. Most of the time goes to the discriminant kda."
    ]


def test_a_part_that_began_by_compiling_is_still_named(run):
    with progress.spent_on("the search forward"):
        progress.pause()
        run.reach(0.01, after=10)
        with pytest.warns(ff.FourfoldWarning, match="Most of the time goes to the search forward"):
            run.reach(0.1, after=60)


def test_a_study_gives_the_advice_for_its_own_table():
    ticks = iter(range(0, 10**9, 30))
    with progress.watching(clock=lambda: next(ticks)), pytest.warns(ff.FourfoldWarning, match="repeated 2 times"):
        ff.study(ff.System.named("quick"), ff.read_table("sample:iris"), repeats=2, checks=False)


def advice(X, cv=5, repeats=1):
    return Workload(ff.Dataset(X, np.arange(len(X)) % 2), Validation(cv, repeats)).advice({})


def test_advice_names_only_the_causes_that_hold():
    numbers = np.random.default_rng(0).normal
    assert advice(numbers(size=(50, 3))) == ""
    assert advice(numbers(size=(12_000, 3))).startswith("The table has 12,000 rows")
    assert advice(numbers(size=(50, 300))).startswith("There are 300 features")
    assert advice(numbers(size=(50, 3)), repeats=4) == "The folds are repeated 4 times. Try repeats=1."
    assert advice(numbers(size=(50, 3)), cv="loo").endswith("left out. Try cv=5.")


def test_advice_names_the_text_column_with_most_levels():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=3000)})
    for name, levels in (("colour", 40), ("town", 90)):
        table[name] = [f"{name}_{level}" for level in random.integers(levels, size=3000)]
    assert advice(table).startswith("The levels of the text columns make")
    assert advice(table).endswith('ignore="town".')
