import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fourfold.evaluation.significance import signed_rank


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=10))
def test_with_ties_and_zeros_p_is_the_share_of_all_signings_that_are_as_extreme(numbers):
    differences = np.array([each for each in numbers if each])
    ranks = stats.rankdata(np.abs(differences))
    sums = [abs(np.dot(signs, ranks)) for signs in itertools.product((-1, 1), repeat=len(ranks))]
    expected = np.mean(np.array(sums) >= abs(np.sign(differences) @ ranks))
    assert signed_rank(np.array(numbers) / 100) == pytest.approx(expected)


def test_four_equal_wins_among_draws_are_not_significant():
    assert signed_rank(np.array([0.3 - 0.2, 0.1, 0.1, 0.1, 0, 0, 0.1 + 0.2 - 0.3])) == 0.125


@pytest.mark.parametrize(("tables", "method"), [(40, "exact"), (400, "approx")])
def test_without_ties_it_is_scipys(tables, method):
    differences = np.random.default_rng(0).normal(0.15, size=tables)
    assert signed_rank(differences) == pytest.approx(stats.wilcoxon(differences, method=method).pvalue)
