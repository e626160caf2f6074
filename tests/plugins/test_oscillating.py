import numpy as np
import pytest

import fourfold as ff
from fourfold.testing import parametrize_with_checks
from tests.plugins.test_searches import sets, steps
from tests.spies import Counting
from tests.tables import blobs

SIX = ff.Dataset(*blobs(60, 6))


@parametrize_with_checks(["oscillating(1, size=2)", "oscillating(target=0.5)"])
def test_other_settings_conform(check):
    check()


def test_a_deeper_swing_finds_a_pair_that_is_good_only_together():
    def score(columns):
        return sum(6 - column for column in columns) + 20 * ({3, 4} <= set(columns))

    assert sets("oscillating(depth=1, size=2)", SIX, Counting(score)) == [[0, 1]]
    assert sets("oscillating(depth=3, size=2)", SIX, Counting(score)) == [[3, 4]]


@pytest.mark.parametrize("seed", range(4))
def test_every_size_scores_between_forward_and_the_best_of_all(seed):
    data = ff.Dataset(*blobs(80, 9, seed=seed, apart=0.4))
    low, found, high = (
        np.array([step.score for step in steps(t, data)]) for t in ("forward", "oscillating", "exhaustive")
    )
    assert (low - 1e-9 <= found).all()
    assert (found <= high + 1e-9).all()


def test_it_finds_the_best_sets_that_forward_misses(real):
    data = real("breast_cancer")
    greedy, found, best = (sets(f"{t}(size=8)", data) for t in ("forward", "oscillating", "branch_and_bound"))
    assert greedy != found == best


def test_it_ends_on_a_set_of_the_size_whose_scores_all_tie():
    assert sets("oscillating(depth=9, size=3)", SIX, Counting(len)) == [[0, 1, 2]]
