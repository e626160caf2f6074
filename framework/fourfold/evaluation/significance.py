"""Tests of whether systems differ."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from fourfold.arrays import Array
from fourfold.evaluation.result import Result

Key = TypeVar("Key", bound=Hashable)

LEVEL = 0.05

_MOST_TABLES_IF_EXACT = 300


def p_value(first: Result, second: Result, trained: float) -> float:
    """For two results on the same splits, which trained on so many rows on average."""
    if len(first.tests) > 1:
        p = corrected_t(first.fold_losses - second.fold_losses, size_ratio(first, trained))
        return max(p, least_p_value(first, second))
    groups = first.cases.groups
    differences = first.case_losses - second.case_losses
    return paired(differences if groups is None else np.bincount(groups[first.tests[0]], differences).astype(float))


def least_p_value(first: Result, second: Result) -> float:
    """That of the sign test, if every row that the two decide differently favoured the same one.

    A few such rows may fall evenly on the folds. The differences then have no variance, and t would be infinite.
    """
    differing = np.concatenate(first.tests)[first.held_out.decided != second.held_out.decided]
    return min(1.0, 2 * math.pow(0.5, len(np.unique(differing))))


def size_ratio(result: Result, trained: float) -> float:
    """The mean number of test rows in a split, for each training row."""
    return float(np.mean([len(rows) for rows in result.tests])) / trained


def corrected_standard_error(differences: Array, test_to_train: float) -> float:
    """Folds share training rows, so the variance of their mean does not shrink as 1/folds."""
    return math.sqrt((1 / len(differences) + test_to_train) * differences.var(ddof=1))


def corrected_t(differences: Array, test_to_train: float) -> float:
    """Nadeau and Bengio's test."""
    from scipy.special import stdtr

    error = corrected_standard_error(differences, test_to_train)
    if (mean := abs(float(differences.mean()))) < 1e-12:
        return 1.0
    return float(2 * stdtr(len(differences) - 1, -mean / error)) if error else 0.0


def paired(differences: Array) -> float:
    """On one test set: McNemar's exact test or, if the cases differ by unequal amounts, the paired t-test."""
    from scipy import stats

    if not len(unequal := differences[differences != 0]):
        return 1.0
    if np.allclose(np.abs(unequal), abs(unequal[0]), atol=0):
        return float(stats.binomtest(int((unequal > 0).sum()), len(unequal)).pvalue)
    return float(stats.ttest_1samp(differences, 0).pvalue)


def signed_rank(differences: Array) -> float:
    """Wilcoxon's two-sided test over tables. Zero differences are dropped, and equal ones share their mean rank.

    The p-value is the share of all the ways to sign those ranks whose sum is as extreme.
    """
    differences = differences.round(12)
    differences = differences[differences != 0]
    _, positions, counts = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    ranks = (2 * np.cumsum(counts) - counts + 1)[positions]  # Doubled, so that a shared rank is whole too.
    smaller = int(min(ranks[differences > 0].sum(), ranks[differences < 0].sum()))
    if len(ranks) > _MOST_TABLES_IF_EXACT:
        z = (ranks.sum() - 2 * smaller) / np.linalg.norm(ranks)
        return math.erfc(z / math.sqrt(2))
    # The chance of each sum up to the one seen, as one rank after another is added or not.
    chances = np.zeros(smaller + 1)
    chances[0] = 1.0
    for rank in ranks.tolist():
        chances[rank:] = chances[rank:] + chances[:-rank]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def bound_level(systems: int, share: float) -> float:
    """The level of one bound. The data choose the best, so any system might have been bounded against any other."""
    return LEVEL * share / max(systems * (systems - 1), 1)


def holm(p_values: Mapping[Key, float], share: float = 1.0, kept: float = 0.0) -> dict[Key, float]:
    """p-values that may all be read at one level, of which this family may spend a share.

    Holm's method hands the level of each rejected pair on to the rest. A part of it may be `kept` back.
    """
    adjusted = {}
    highest = 0.0
    for done, key in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = adjusted[key] = max(highest, min(1.0, (len(p_values) - (1 - kept) * done) * p_values[key] / share))
    return {key: adjusted[key] for key in p_values}


def nemenyi_difference(systems: int, tables: int) -> float:
    """The least difference of mean ranks that Nemenyi's test finds: q·√(k(k + 1)/6N), for k systems on N tables."""
    from scipy.stats import studentized_range

    q = float(studentized_range.ppf(1 - LEVEL, systems, math.inf)) / math.sqrt(2)
    return q * math.sqrt(systems * (systems + 1) / (6 * tables))


def cliques(order: Sequence[str], differ: Callable[[str, str], bool]) -> list[Sequence[str]]:
    """The longest runs of neighbours in the order of which no two differ."""
    runs = []
    end = 0
    for start in range(len(order)):
        reached = end
        end = max(end, start + 1)
        while end < len(order) and not any(differ(name, order[end]) for name in order[start:end]):
            end += 1
        if end > reached and end - start > 1:
            runs.append(order[start:end])
    return runs
