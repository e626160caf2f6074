"""Thresholds on a rule's confidence, chosen on held-out rows: for an operating point, and for making no call."""

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.target import Target
from fourfold.numerics.sampling import design_effect
from fourfold.records import record

_FEWEST_TIED = 3
_NEARBY = 10
"""A level is looked at among so many distinct values to each side, which is more than there are folds."""


@record("fourfold.OperatingPoint")
class OperatingPoint:
    """The class at position `positive` is decided if its log odds, or else its score's lead, is above `threshold`.

    That was chosen so that the `measure`, "sensitivity" or "specificity", would be `rate`. It is infinite if only
    giving every case one class would do that.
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
            threshold = _threshold(leads, ~is_positive, mass, target.rate)
        else:
            threshold = -_threshold(-leads, is_positive, mass, target.rate)
        return cls(target.positive, threshold, target.measure, target.rate)


def _threshold(leads: Array, among: Mask, mass: Array, share: float) -> float:
    """A lead below which this share of new cases like those `among` will lie. For the kth of n, that is k/(n + 1)."""
    if not among.any():
        return 0.0
    order = np.argsort(leads[among], kind="stable")
    values = leads[among][order]
    weights = mass[among][order]
    count = weights.sum() ** 2 / (weights @ weights)
    below = np.cumsum(weights) / weights.sum() * count / (count + 1)
    reached = values[min(int(np.searchsorted(below, share)), len(values) - 1)]
    if np.count_nonzero(leads == reached) < _FEWEST_TIED:
        return float(np.interp(share, below, values))
    return _past_level(np.unique(leads), float(reached))


def _past_level(distinct: Array, lead: float) -> float:
    """Midway from one level of a coarse score to the next, or infinity if it is the highest.

    Each fold's rule puts a level at a slightly different value, and so does the final rule. A threshold among those
    values would leave it to chance on which side the whole level falls.
    """
    start = int(np.searchsorted(distinct, lead))
    gaps = np.diff(distinct)
    nearby = gaps[max(0, start - _NEARBY) : start + _NEARBY]
    wide = np.flatnonzero(gaps[start : start + _NEARBY] >= nearby.max(initial=0) / 4)
    if not len(wide) and start + _NEARBY >= len(gaps):
        return np.inf
    end = start + int(wide[0] if len(wide) else gaps[start : start + _NEARBY].argmax())
    return float(distinct[end : end + 2].mean())


@record("fourfold.Abstention")
class Abstention:
    """A case is decided only if that class's probability is at least `confidence`. It is infinite if none ever is.

    That was chosen so that the error among the decided cases would be at most `error`.
    """

    confidence: float
    error: float

    @classmethod
    def fit(cls, error: float, confidences: Array, wrong: Mask, mass: Array, groups: Indices | None) -> "Abstention":
        """The lowest confidence at which the held-out rows stay within the error, with an allowance for luck.

        That is one more mistake, and half a standard deviation of their number. Without it, the threshold would settle
        wherever these rows happened to be lucky. Where mistakes come a group at a time, so does the extra one.
        """
        order = np.argsort(-confidences, kind="stable")
        ordered = confidences[order]
        weights = mass[order] / mass.mean() / design_effect(wrong.astype(np.intp), groups)
        mistakes = np.cumsum(weights * wrong[order]) + 1
        errors = (mistakes + np.sqrt(mistakes) / 2) / (np.cumsum(weights) + 1)
        ends_a_tie = np.append(ordered[1:] < ordered[:-1], True)
        allowed = np.flatnonzero((errors <= error) & ends_a_tie)
        if not len(allowed):
            return cls(np.inf, error)
        last = int(allowed[-1])
        return cls(0.0 if last == len(ordered) - 1 else float(ordered[last : last + 2].mean()), error)
