"""Small versions of tests/benchmarks/calibration.py."""

import numpy as np
import pytest
from scipy.stats import binomtest

import fourfold as ff
from tests.simulations import called_different, covers, group_intervals, sample


@pytest.mark.parametrize("size", [1, 5], ids=["rows", "groups"])
def test_the_interval_covers_the_true_error_nine_times_in_ten(size):
    system = ff.System("forward(size=2)", "wilks", "lda")
    assert sum(covers(seed, 100, 0.8, size, system) for seed in range(50)) >= 45


@pytest.mark.parametrize(("count", "size"), [(3, 100), (5, 60), (10, 30), (40, 10)])
@pytest.mark.parametrize(("differ", "apart"), [(0, 1.5), (1, 3)], ids=["agree", "differ"])
def test_with_groups_every_interval_covers_and_is_narrower_than_by_counting_groups(count, size, differ, apart):
    *covered, width = np.mean([group_intervals(seed, count, size, differ, apart) for seed in range(20)], axis=0)
    assert min(covered) >= 0.85
    assert np.mean(covered) >= 0.93
    assert width < np.ptp(binomtest(round(0.1 * count), count).proportion_ci(method="wilson"))


def test_subjects_of_one_class_count_by_the_likeness_of_their_rows_although_most_have_some_errors():
    """Five rows that correlate by 0.64 are worth 5 / (1 + 4 · 0.64) cases, and cross-validation counts two thirds."""
    X, y, groups = sample(np.random.default_rng(0), 1000, 0.3, size=5)
    result = ff.evaluate(ff.System("all", None, "lda"), X, y, groups=groups, repeats=1, checks=False)
    cases = round(2 / 3 * 1000 / (1 + 4 * 0.64))
    expected = binomtest(round(result.error * cases), cases).proportion_ci(method="wilson")
    assert np.ptp(result.interval) == pytest.approx(np.ptp(expected), rel=0.03)


def test_equally_good_systems_are_seldom_called_different():
    alarms = sum(called_different(seed, 60, 1.0) for seed in range(40))
    assert binomtest(alarms, 40, 0.07, alternative="greater").pvalue > 0.05
