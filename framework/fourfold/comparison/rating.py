"""One system's figure by one metric, and how it is tested against another system's on the same splits."""

import math
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.evaluation import closeness, significance
from fourfold.evaluation.closeness import SHARE_OF_GAIN, WIDEST_MARGIN, Excess
from fourfold.evaluation.metrics import ERROR
from fourfold.evaluation.result import Result
from fourfold.evaluation.significance import LEVEL
from fourfold.evaluation.statistics import Interval
from fourfold.hookspecs import Metric

_MOST_BLOCKS = 50

_WIDENING_BY_CLASS = math.sqrt(2)
"""Rows that happen to favour a system also train it to call a rare class more often. That hardly moves the error, but
it moves a metric by class, and in every fold alike, so the folds' spread misses it. Simulations need about twice the
variance to keep the test's level: see tests/benchmarks/calibration.py.
"""


@attrs.frozen(eq=False, slots=False)
class Rating:
    """The `value` of a metric for a result, whose splits trained on so many rows on average.

    F1 and the like are no mean over the cases, and a small fold may not define them. So they are tested by the
    jackknife: each fold's pseudo-value stands in for its loss. On one test table, blocks of cases act as folds.
    If it is `joined`, the result is on unions of the splits that were asked for.
    """

    result: Result
    metric: Metric
    value: float
    trained: float
    joined: bool = False

    @property
    def risk(self) -> float:
        """Less is better."""
        return round(self.metric.sign * self.value, 12)

    @cached_property
    def deviation(self) -> float | None:
        """The standard deviation between the splits, if there are several and each of them defines the metric."""
        truths = self.result.held_out.truths
        folds = range(len(self.result.tests))
        if len(folds) < 2 or self.joined:
            return None
        classes = len(np.unique(truths))
        if self.metric.by_class and any(len(np.unique(truths[self._blocks == fold])) < classes for fold in folds):
            return None
        return float(np.std([self._on(self._blocks == fold) for fold in folds], ddof=1))

    @property
    def interval(self) -> Interval:
        """The 95% interval."""
        reach = self._reach(self._pseudo_values, LEVEL / 2)
        least, most = self.metric.limits
        return max(self.value - reach, least), min(self.value + reach, most)

    @property
    def stake(self) -> float:
        """What a share of mistakes is multiplied by to be on the metric's scale."""
        return self.metric.span

    @property
    def unit(self) -> float:
        """What the risk is divided by to be set beside those of other tables."""
        return 1.0

    def interval_beats(self, baseline: "Rating", level: float) -> bool:
        """The jackknife's interval is too rough to say so, and the paired test is left to decide."""
        return False

    def margin(self, baseline: "Rating") -> float:
        """How much worse another system may be and still count as close."""
        return min(SHARE_OF_GAIN * max(baseline.risk - self.risk, 0.0), WIDEST_MARGIN * self.stake)

    def p_value(self, other: "Rating") -> float:
        differences = self._pseudo_values - other._pseudo_values
        if len(differences) < 2 or np.isnan(differences).any() or self.risk == other.risk:
            return 1.0
        deviations = self._widening * (differences - differences.mean())
        p = significance.corrected_t(deviations + self.risk - other.risk, self._size_ratio)
        if not self.metric.reads_scores:
            p = max(p, significance.least_p_value(self.result, other.result))
        # A handful of cases that happen to agree have no variance, but show no more than their signs do.
        return max(p, 0.5 ** (len(np.unique(self.result.held_out.units)) - 1))

    def excess(self, best: "Rating", level: float) -> Excess:
        estimate = self.risk - best.risk
        if best.result.optimistic:
            return Excess(estimate, math.inf)
        return Excess(estimate, self._reach(self._pseudo_values - best._pseudo_values, level))

    def _reach(self, values: Array, level: float) -> float:
        if len(values) < 2 or np.isnan(values).any():
            return math.inf
        standard_error = self._widening * significance.corrected_standard_error(values, self._size_ratio)
        seen = closeness.t_reach(standard_error, len(values), level)
        weights = self.result.case_weights
        if self.metric.by_class:
            truths = self.result.held_out.truths
            totals = np.bincount(truths, weights)
            weights = weights / np.where(totals > 0, totals, 1)[truths]
        return math.hypot(seen, self.stake * closeness.unseen_share(self.result, weights))

    @property
    def _widening(self) -> float:
        """What the standard error is multiplied by. The rows of a test table train nothing, so there it is 1."""
        return _WIDENING_BY_CLASS if self.metric.by_class and len(self.result.tests) > 1 else 1.0

    @property
    def _size_ratio(self) -> float:
        """The blocks of one test table are independent, and need no correction."""
        return significance.size_ratio(self.result, self.trained) if len(self.result.tests) > 1 else 0.0

    @cached_property
    def _blocks(self) -> Indices:
        """Each decision's split or, on one test table, its block. Blocks share out each class and split no group."""
        tests = self.result.tests
        if len(tests) > 1:
            return np.repeat(np.arange(len(tests)), [len(rows) for rows in tests])
        decisions = self.result.held_out
        _, first, units = np.unique(decisions.units, return_index=True, return_inverse=True)
        places = np.argsort(np.argsort(decisions.truths[first], kind="stable"))
        return np.asarray(places % _MOST_BLOCKS)[units]

    @cached_property
    def _pseudo_values(self) -> Array:
        """k·R - (k - 1)·R₋ᵢ, for the risk R₋ᵢ without block i. For a mean over equal blocks, it is the block's own."""
        count = int(self._blocks.max()) + 1
        without = np.array([self._on(self._blocks != block) for block in range(count)])
        return np.asarray(self.metric.sign * (count * self.value - (count - 1) * without))

    def _on(self, kept: Mask) -> float:
        """The metric of some of the decisions, or NaN."""
        whole = self.result.held_out
        if not whole.mass[kept].any():
            return math.nan
        part = attrs.evolve(
            whole,
            truths=whole.truths[kept],
            decided=whole.decided[kept],
            mass=whole.mass[kept],
            rows=whole.rows[kept],
            units=whole.units[kept],
            strata=whole.strata[kept],
            probabilities=None if whole.probabilities is None else whole.probabilities[kept],
            evidence=None if whole.evidence is None else whole.evidence[kept],
        )
        value = self.metric.of(self.result, part)
        return math.nan if value is None else value


class MistakeRating(Rating):
    """The error and the loss are means over the cases, and have tests and intervals of their own."""

    @property
    def interval(self) -> Interval:
        return self.result.loss_interval or self.result.interval

    @property
    def stake(self) -> float:
        return closeness.stake(self.result)

    @property
    def unit(self) -> float:
        """A loss has its own unit on each table, so it is taken as a share of the baseline's."""
        return self.result.baseline_loss or 1.0

    def interval_beats(self, baseline: Rating, level: float) -> bool:
        """Whether the interval, widened from 95% to this level, lies wholly below the baseline."""
        from scipy.special import ndtri

        widening = float(ndtri(level / 2) / ndtri(LEVEL / 2))
        return self.value + widening * (self.interval[1] - self.value) < baseline.value

    def margin(self, baseline: Rating) -> float:
        return closeness.margin_of(self.result)

    def p_value(self, other: Rating) -> float:
        return significance.p_value(self.result, other.result, self.trained)

    def excess(self, best: Rating, level: float) -> Excess:
        return closeness.excess_of(self.result, best.result, self.trained, level)


def rating_of(result: Result, metric: Metric, trained: float) -> Rating | None:
    """None if the result cannot give the metric."""
    if metric.ranks_cases and result.joined is not None:
        fewer = trained * (1 - 1 / max(len(result.joined.tests), 2))
        value = metric.of(result)
        return None if value is None else Rating(result.joined, metric, value, fewer, joined=True)
    if not metric.counts_mistakes:
        value = metric.of(result)
        return None if value is None else Rating(result, metric, value, trained)
    if metric == ERROR and result.loss is not None:
        result = attrs.evolve(result, loss_matrix=None)
    if result.loss is None:
        return MistakeRating(result, ERROR, result.error, trained)
    return MistakeRating(result, metric, result.loss, trained)
