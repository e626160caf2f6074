"""A smooth transform of each column that tames skew and outliers."""

from collections.abc import Sequence

import numpy as np

from fourfold.arrays import Array, Mask
from fourfold.records import record

_LEVELS = np.array([0.0, 0.05, 0.15, 0.5, 0.85, 0.95, 1.0])
_WIDE = 1.5
_SKEWED = 1.8
_MOST_ROWS = 2000


@record("fourfold.Taming")
class Taming:
    """z = (asinh((x − origin)·gain) − centre)·scale, which has mean 0 and spread 1 on the training rows.

    For most columns the origin is the mean and the gain is one over 1.5 standard deviations, so only outliers are drawn
    in. For a skewed column the origin is its short end, and z is much like a logarithm. Where the gain is 0, as for an
    indicator, z = (x − centre)·scale.

    Attributes:
        origin: Where each column's transform is steepest.
        gain: One over the distance from the origin at which it begins to flatten.
        centre: The mean of what asinh gives.
        scale: One over its standard deviation, or 0 where it has none.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import Taming
        >>> X = np.array([[1.0], [10.0], [100.0], [1000.0], [10_000.0]])
        >>> Taming.of(X, plain=np.array([False])).apply(X).round(1).ravel()
        array([-1. , -0.9, -0.4,  0.6,  1.6])
    """

    origin: Array
    gain: Array
    centre: Array
    scale: Array

    @classmethod
    def of(cls, X: Array, plain: Mask) -> "Taming":
        """Learn it from some rows. The columns that `plain` marks are only standardised."""
        sample = np.sort(X[:: -(-len(X) // _MOST_ROWS)], axis=0)
        least, low, lower, median, upper, high, most = sample[(_LEVELS * (len(sample) - 1)).round().astype(np.intp)]
        origin = sample.mean(axis=0)
        width = _WIDE * sample.std(axis=0)
        for end, near, far, outer in ((least, low, high, upper), (most, high, low, lower)):
            # With a logarithm from this end, a column's median falls midway between its tails.
            skewed = np.abs(far - median) > _SKEWED * np.abs(median - near)
            reach = np.where(median != end, np.abs(median - end), np.abs(np.where(outer != end, outer, far) - end))
            origin = np.where(skewed, end, origin)
            width = np.where(skewed, reach / 2, width)
        tamed = ~plain & (width > 1e-12 * np.abs(origin)) & (width > 0)
        gain = np.where(tamed, 1 / np.where(tamed, width, 1), 0)
        bent = cls(origin, gain, np.zeros(len(gain)), np.ones(len(gain))).apply(X)
        centre, spread = bent.mean(axis=0), bent.std(axis=0)
        return cls(origin, gain, centre, 1 / np.where(spread > 1e-14 * np.abs(centre), spread, np.inf))

    def apply(self, X: Array) -> Array:
        """The transformed rows."""
        tamed = self.gain > 0
        Z: Array = np.subtract(X, np.where(tamed, self.origin, 0.0))
        if tamed.any():
            Z *= np.where(tamed, self.gain, 1.0)
            np.arcsinh(Z, out=Z, where=True if tamed.all() else tamed)
        Z -= self.centre
        Z *= self.scale
        return Z

    def expressions(self, inputs: Sequence[str]) -> list[str]:
        """For a formula: each column before it is centred and scaled. Its two numbers keep all their digits."""
        return [
            f"asinh(({name} {'-' if origin >= 0 else '+'} {abs(origin)!r}) * {gain!r})" if gain else name
            for name, origin, gain in zip(inputs, self.origin.tolist(), self.gain.tolist(), strict=True)
        ]
