"""Whether one system is shown to be nearly as good as another: a test of non-inferiority.

Failing to find a difference is not finding none. So a system counts as close only if an upper confidence bound on how
much worse it is lies within a margin.
"""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.evaluation.effective_cases import distinct_cases
from fourfold.evaluation.result import Result
from fourfold.evaluation.significance import LEVEL, corrected_standard_error, size_ratio
from fourfold.evaluation.statistics import Figure

SHARE_OF_GAIN = 0.1
"""A close system may give up this share of what the best gains over the baseline."""

WIDEST_MARGIN = 0.03
"""It may never make more than so many further mistakes for each case, however poor the baseline is."""


@attrs.frozen
class Excess:
    """How much more one system errs or loses than another, and how far above that the truth may lie."""

    estimate: float
    reach: float

    @property
    def bound(self) -> float:
        """The one-sided upper bound. It is infinite if the test can bound nothing."""
        return self.estimate + self.reach


def risk(result: Result) -> float:
    """What systems are judged by: the loss if one was given, else the error."""
    return round(result.error if result.loss is None else result.loss, 12)


def stake(result: Result) -> float:
    """The mean cost of the worst mistake on a case, which turns an error into a loss. Without a loss it is 1."""
    if result.loss_matrix is None:
        return 1.0
    truth = result.cases.y[np.concatenate(result.tests)]
    stakes = np.ptp(result.loss_matrix, axis=1)[truth]
    return float(np.average(stakes, weights=result.case_weights)) or 1.0


def margin_of(best: Result) -> float:
    """How much worse than the best a system may be and still count as close."""
    baseline = best.baseline if best.baseline_loss is None else best.baseline_loss
    gain = max(baseline - risk(best), 0.0)
    return min(SHARE_OF_GAIN * gain, WIDEST_MARGIN * stake(best))


def excess_of(other: Result, best: Result, trained: float, level: float) -> Excess:
    """For two results on the same splits, which trained on so many rows on average."""
    estimate = risk(other) - risk(best)
    if best.optimistic:  # Rows that were trained on say nothing of how two systems differ on new ones.
        return Excess(estimate, math.inf)
    if len(best.tests) > 1:
        # The folds' mean and the pooled figure differ if the folds weigh unequally, and the worse is taken.
        estimate = max(estimate, float((other.fold_losses - best.fold_losses).mean()))
    return Excess(estimate, _paired_reach(other, best, trained, level))


def difference(first: Result, second: Result, trained: float) -> Figure:
    """The first less the second, for two results on the same splits, which trained on so many rows on average."""
    estimate = risk(first) - risk(second)
    reach = _paired_reach(first, second, trained, LEVEL / 2)
    return Figure(estimate, (estimate - reach, estimate + reach))


def mean_excess(excesses: Sequence[Excess], level: float) -> Excess:
    """Over tables. Tables that happen to agree leave the mean no surer than their own tests make it."""
    estimates: Array = np.array([each.estimate for each in excesses])
    between = t_reach(float(estimates.std(ddof=1)) / math.sqrt(len(excesses)), len(excesses), level)
    within = math.hypot(*(each.reach for each in excesses)) / len(excesses)
    return Excess(float(estimates.mean()), max(between, within))


def _paired_reach(other: Result, best: Result, trained: float, level: float) -> float:
    """How far to one side the true difference may lie, but for a chance of `level`."""
    if len(best.tests) > 1:
        differences = other.fold_losses - best.fold_losses
        seen = t_reach(corrected_standard_error(differences, size_ratio(best, trained)), len(differences), level)
    else:
        seen = _reach_on_one_test(other, best, level)
    return math.hypot(seen, stake(best) * unseen_share(best, best.case_weights))


def _reach_on_one_test(other: Result, best: Result, level: float) -> float:
    """The paired t bound of a weighted mean, whose independent units are the groups or else the cases."""
    rows = best.tests[0]
    weights = best.case_weights
    units = rows if best.cases.groups is None else best.cases.groups[rows]
    distinct, positions = np.unique(units, return_inverse=True)
    if len(distinct) < 2:
        return math.inf
    differences = other.case_losses - best.case_losses
    residuals = np.bincount(positions, differences - weights * differences.sum() / weights.sum())
    return t_reach(float(residuals.std(ddof=1) * math.sqrt(len(distinct)) / weights.sum()), len(distinct), level)


def unseen_share(result: Result, weights: Array) -> float:
    """How common mistakes could be and still spare every tested case: about 3/n (the rule of three).

    Two systems that seldom disagree have almost no variance, and t alone would call them close on a handful of rows.
    """
    rows, once = np.unique(np.concatenate(result.tests), return_index=True)
    cases = distinct_cases(result.cases, rows, weights[once])
    return 1 - math.pow(LEVEL, 1 / cases)


def t_reach(standard_error: float, count: int, level: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, 1 - level)) * standard_error
