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
