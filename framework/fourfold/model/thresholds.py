"""Thresholds on a rule's confidence, chosen on held-out rows: for an operating point, and for making no call."""

import numpy as np

from fourfold.arrays import Array, Mask
from fourfold.data.target import Target
from fourfold.records import record


@record("fourfold.OperatingPoint")
class OperatingPoint:
    """The class at position `positive` is decided if its log odds, or else its score's lead, is above `threshold`.

    That was chosen so that the `measure`, "sensitivity" or "specificity", would be `rate`.
    """

    positive: int
    threshold: float
    measure: str
    rate: float

    @classmethod
    def fit(cls, target: Target, leads: Array, is_positive: Mask, mass: Array) -> "OperatingPoint":
        assert target.positive is not None
        assert target.measure is not None
        if target.measure == "specificity":
            threshold = _exceeded_by_few(leads[~is_positive], mass[~is_positive], target.rate)
        else:
            threshold = -_exceeded_by_few(-leads[is_positive], mass[is_positive], target.rate)
        return cls(target.positive, threshold, target.measure, target.rate)


def _exceeded_by_few(values: Array, mass: Array, share: float) -> float:
    """A value below which this share of new values will lie. For the kth lowest of n, that share is k/(n + 1)."""
    if not len(values):
        return 0.0
    order = np.argsort(values, kind="stable")
    count = mass.sum() ** 2 / (mass @ mass)
    below = np.cumsum(mass[order]) / mass.sum() * count / (count + 1)
    return float(np.interp(share, below, values[order])) + 1e-9  # Values that tie with it stay below.


@record("fourfold.Abstention")
class Abstention:
    """A case is decided only if that class's probability is at least `confidence`. It is infinite if none ever is.

    That was chosen so that the error among the decided cases would be at most `error`.
    """

    confidence: float
    error: float

    @classmethod
    def fit(cls, error: float, confidences: Array, wrong: Mask, mass: Array) -> "Abstention":
        """The lowest confidence at which the held-out rows, with one more mistake among them, stay within the error.

        Without that mistake, the threshold would settle wherever these rows happened to be lucky.
        """
        order = np.argsort(-confidences, kind="stable")
        ordered = confidences[order]
        weights = mass[order] / mass.mean()
        errors = (np.cumsum(weights * wrong[order]) + 1) / (np.cumsum(weights) + 1)
        ends_a_tie = np.append(ordered[1:] < ordered[:-1], True)
        allowed = np.flatnonzero((errors <= error) & ends_a_tie)
        if not len(allowed):
            return cls(np.inf, error)
        last = int(allowed[-1])
        return cls(0.0 if last == len(ordered) - 1 else float(ordered[last : last + 2].mean()), error)
