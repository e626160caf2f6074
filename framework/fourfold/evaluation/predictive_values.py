"""What a positive and a negative result mean where the class has some prevalence."""

import math

import attrs

from fourfold.evaluation.statistics import Figure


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
