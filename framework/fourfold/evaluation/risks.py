"""Whether the probabilities of one class mean what they say, and what acting on them would gain."""

import math
from functools import cached_property
from typing import final

import attrs
import numpy as np

from fourfold.arrays import Array, Mask
from fourfold.evaluation.cases import Cases
from fourfold.evaluation.effective_cases import distinct_cases
from fourfold.evaluation.held_out import Decisions
from fourfold.evaluation.influence import covariance, positive_with_interval, with_interval
from fourfold.evaluation.statistics import Figure, wilson

_LEAST_RISK = 1e-6
"""Risks are kept this far from 0 and 1, which have no log odds."""

_THRESHOLDS = np.concatenate([np.arange(1, 10) / 1000, np.arange(1, 100) / 100])


@attrs.frozen(eq=False)
class NetBenefit:
    """The decision curve: true positives less weighted false ones, for each case. Treating none has a benefit of 0.

    Attributes:
        thresholds: The risks from which a case would be treated.
        rule: At each, the net benefit of treating by the rule's risks.
        treat_all: That of treating every case.
    """

    thresholds: Array
    rule: Array
    treat_all: Array


@attrs.frozen(eq=False)
class CalibrationCurve:
    """At each risk that was `given`, the share `observed`, with the ends of its 95% interval."""

    given: Array
    observed: Array
    low: Array
    high: Array


@final
@attrs.frozen(eq=False, slots=False)
class Risks:
    """For each of some `decisions`, the probability that was `given` to an event, and whether it `happened`."""

    given: Array
    happened: Mask
    decisions: Decisions
    cases: Cases

    @classmethod
    def of(cls, decisions: Decisions, cases: Cases, label: int | None) -> "Risks | None":
        if label is None or decisions.probabilities is None:
            return None
        return cls(decisions.probabilities[:, label], decisions.truths == label, decisions, cases)

    @property
    def observed(self) -> float:
        return float(self._shares @ self.happened)

    @property
    def expected(self) -> float:
        return float(self._shares @ self.given)

    @cached_property
    def observed_over_expected(self) -> Figure | None:
        if not (expected := self.expected) > 0:
            return None
        if not (ratio := self.observed / expected):
            rows, once = np.unique(self.decisions.rows, return_index=True)
            count = distinct_cases(self.cases, rows, self.decisions.mass[once])
            if self.cases.group_names:
                count = min(count, len(np.unique(self.decisions.units)))
            return Figure(0.0, (0.0, wilson(0.0, count * self.decisions.worth)[1] / expected))
        moves = self._shares * (self.happened - ratio * self.given) / expected
        return positive_with_interval(ratio, moves, self.decisions, self.cases)

    @cached_property
    def slope(self) -> Figure | None:
        """The coefficient of the log odds, in a logistic regression of the event on them."""
        return self._last_coefficient(np.column_stack([np.ones(len(self.given)), self._log_odds]), 0.0)

    @cached_property
    def intercept(self) -> Figure | None:
        """What must be added to the log odds for the mean risk to be right. The slope is held at 1."""
        return self._last_coefficient(np.ones((len(self.given), 1)), self._log_odds)

    @cached_property
    def net_benefit(self) -> NetBenefit:
        order = np.argsort(self.given)
        untreated = np.searchsorted(self.given[order], _THRESHOLDS)
        true, false = (
            np.append(np.cumsum((self._shares * side)[order][::-1])[::-1], 0.0)[untreated]
            for side in (self.happened, ~self.happened)
        )
        odds = _THRESHOLDS / (1 - _THRESHOLDS)
        return NetBenefit(_THRESHOLDS, true - false * odds, self.observed - (1 - self.observed) * odds)

    @cached_property
    def curve(self) -> CalibrationCurve | None:
        """A logistic regression on a restricted cubic spline of the log odds, with as many knots as the events bear."""
        from scipy.special import expit

        fewest = min(len(np.unique(self.decisions.rows[side])) for side in (self.happened, ~self.happened))
        lowest, highest = self.quantiles([0.01, 0.99]).tolist()
        given = np.linspace(lowest, highest, 200)
        for count in range(4 if fewest >= 100 else 3 if fewest >= 20 else 2, 1, -1):
            knots = np.unique(_log_odds(self.quantiles(np.linspace(0.05, 0.95, count).tolist())))
            if (fit := self._regression(_spline(self._log_odds, knots), 0.0)) is not None:
                variance, multiple = covariance(fit[1], self.decisions, self.cases)
                columns = _spline(_log_odds(given), knots)
                centre = columns @ fit[0]
                reach = multiple * np.sqrt(np.maximum(((columns @ variance) * columns).sum(axis=1), 1e-12))
                return CalibrationCurve(given, expit(centre), expit(centre - reach), expit(centre + reach))
        return None

    def quantiles(self, shares: list[float]) -> Array:
        """The risks below which these shares of the cases lie."""
        order = np.argsort(self.given)
        places = np.searchsorted(np.cumsum(self._shares[order]), shares)
        return np.asarray(self.given[order[np.minimum(places, len(order) - 1)]])

    @cached_property
    def _shares(self) -> Array:
        return np.asarray(self.decisions.mass / self.decisions.mass.sum())

    @cached_property
    def _log_odds(self) -> Array:
        return _log_odds(self.given)

    def _last_coefficient(self, columns: Array, offset: Array | float) -> Figure | None:
        if (fit := self._regression(columns, offset)) is None:
            return None
        return with_interval(float(fit[0][-1]), fit[1][:, -1], self.decisions, self.cases)

    def _regression(self, columns: Array, offset: Array | float) -> tuple[Array, Array] | None:
        """The likeliest coefficients by Newton's method, and how far each decision moves them.

        There are none if the columns are redundant, or if they separate the events from the rest.
        """
        from scipy.special import expit

        def loss(coefficients: Array) -> float:
            scores = columns @ coefficients + offset
            return float(self._shares @ np.logaddexp(0, np.where(self.happened, -scores, scores)))

        coefficients = np.zeros(columns.shape[1])
        for _ in range(30):
            fitted = expit(columns @ coefficients + offset)
            curvature = (columns.T * (self._shares * fitted * (1 - fitted))) @ columns
            if np.linalg.eigvalsh(curvature)[0] < 1e-11:
                return None
            moves = (columns * (self._shares * (self.happened - fitted))[:, None]) @ np.linalg.inv(curvature)
            step = moves.sum(axis=0)
            if math.hypot(*step) < 1e-7:
                return coefficients + step, moves
            before = loss(coefficients)
            while loss(coefficients + step) > before + 1e-12:
                step = step / 2
            coefficients = coefficients + step
        return None


def _log_odds(risks: Array) -> Array:
    risks = np.clip(risks, _LEAST_RISK, 1 - _LEAST_RISK)
    return np.asarray(np.log(risks / (1 - risks)))


def _spline(x: Array, knots: Array) -> Array:
    """The basis of the cubic splines that are straight beyond their outer knots. With two knots, that of a line."""
    cubes = [
        (np.maximum(x - knot, 0) ** 3 - np.maximum(x - knots[-1], 0) ** 3) / (knots[-1] - knot) for knot in knots[:-1]
    ]
    return np.column_stack([np.ones(len(x)), x, *(cube - cubes[-1] for cube in cubes[:-1])])
