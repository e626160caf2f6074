"""The figures that describe one system's held-out decisions."""

import math

import attrs

from fourfold.arrays import Array

Z = 1.959963984540054
"""The standard normal quantile of a 95% interval."""

SHARED_TRAINING = 2 / 3
"""Folds share training rows, so a cross-validated error is as uncertain as one on this share of the rows."""


Interval = tuple[float, float]


@attrs.frozen
class Figure:
    """A `value` with its 95% `interval`."""

    value: float
    interval: Interval


def wilson(share: float, count: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share of so many independent cases."""
    if not count > 0 or math.isnan(share):
        return 0.0, 1.0
    share = min(max(share, 0.0), 1.0)
    centre = share + Z**2 / (2 * count)
    half = Z * math.sqrt(share * (1 - share) / count + (Z / (2 * count)) ** 2)
    low, high = ((centre + sign * half) / (1 + Z**2 / count) for sign in (-1, 1))
    return 0.0 if share == 0 else low, 1.0 if share == 1 else high


def nogueira(shares: Array, folds: int) -> float:
    """Nogueira's stability, from the share of the folds that chose each feature: 1 if all agree, 0 by chance."""
    mean = float(shares.mean())
    if folds < 2:
        return math.nan
    if mean in (0, 1):
        return 1.0
    return 1 - folds / (folds - 1) * float((shares * (1 - shares)).mean()) / (mean * (1 - mean))


@attrs.frozen
class PredictiveValues:
    """Each figure has a `value` and a 95% `interval`.

    Attributes:
        prevalence: The share of the positive class among the cases to be tested.
        positive: The chance that a case is positive, if the rule says so.
        negative: The chance that it is negative, if the rule says so.
        positive_likelihood_ratio: sensitivity / (1 − specificity).
        negative_likelihood_ratio: (1 − sensitivity) / specificity.
    """

    prevalence: float
    positive: Figure
    negative: Figure
    positive_likelihood_ratio: Figure
    negative_likelihood_ratio: Figure

    @classmethod
    def of(cls, prevalence: float, sensitivity: Figure, specificity: Figure) -> "PredictiveValues":
        rising = _ratio(sensitivity, _complement(specificity))
        falling = _ratio(_complement(sensitivity), specificity)
        return cls(prevalence, _chance(prevalence, rising), _complement(_chance(prevalence, falling)), rising, falling)


def _complement(share: Figure) -> Figure:
    low, high = share.interval
    return Figure(1 - share.value, (1 - high, 1 - low))


def _ratio(top: Figure, bottom: Figure) -> Figure:
    """On the log scale, the two intervals' arms add in squares (Zou and Donner, 2008)."""
    value = _divided(top.value, bottom.value)
    if not 0 < value < math.inf:  # One of the shares is 0, and has no logarithm.
        return Figure(
            value, (_divided(top.interval[0], bottom.interval[1]), _divided(top.interval[1], bottom.interval[0]))
        )
    down = math.hypot(_arm(top.value, top.interval[0]), _arm(bottom.interval[1], bottom.value))
    up = math.hypot(_arm(top.interval[1], top.value), _arm(bottom.value, bottom.interval[0]))
    return Figure(value, (value * math.exp(-down), value * math.exp(up)))


def _arm(higher: float, lower: float) -> float:
    return math.log(higher / lower) if lower > 0 else math.inf


def _divided(top: float, bottom: float) -> float:
    if bottom > 0:
        return top / bottom
    return math.inf if top > 0 else math.nan


def _chance(prevalence: float, ratio: Figure) -> Figure:
    """By Bayes' rule, the chance of the positive class after a result with this likelihood ratio."""

    def after(likelihood_ratio: float) -> float:
        return 1 - 1 / (1 + likelihood_ratio * prevalence / (1 - prevalence))

    return Figure(after(ratio.value), (after(ratio.interval[0]), after(ratio.interval[1])))
