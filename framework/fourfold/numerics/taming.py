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
        origin, gain = np.zeros((2, X.shape[1]))
        if not plain.all():
            origin[~plain], gain[~plain] = _origins_and_gains(X[:: -(-len(X) // _MOST_ROWS)].T[~plain])
        bent = cls(origin, gain, np.zeros(len(gain)), np.ones(len(gain)))._bent(X)
        centre = bent.sum(axis=0) / len(bent)
        bent -= centre
        spread = np.sqrt(np.einsum("ij,ij->j", bent, bent) / len(bent))
        return cls(origin, gain, centre, 1 / np.where(spread > 1e-14 * np.abs(centre), spread, np.inf))

    def apply(self, X: Array) -> Array:
        """The transformed rows."""
        Z = self._bent(X)
        Z -= self.centre
        Z *= self.scale
        return Z

    def _bent(self, X: Array) -> Array:
        tamed = self.gain > 0
        Z: Array = np.subtract(X, np.where(tamed, self.origin, 0.0))
        if tamed.all():
            Z *= self.gain
            return np.arcsinh(Z, out=Z)
        Z[:, tamed] = np.arcsinh(Z[:, tamed] * self.gain[tamed])
        return Z

    def expressions(self, inputs: Sequence[str]) -> list[str]:
        """For a formula: each column before it is centred and scaled. Its two numbers keep all their digits."""
        return [
            f"asinh(({name} {'-' if origin >= 0 else '+'} {abs(origin)!r}) * {gain!r})" if gain else name
            for name, origin, gain in zip(inputs, self.origin.tolist(), self.gain.tolist(), strict=True)
        ]


def _origins_and_gains(sample: Array) -> tuple[Array, Array]:
    """From columns x rows, which it sorts."""
    sample.sort(axis=1)
    places = (_LEVELS * (sample.shape[1] - 1)).round().astype(np.intp)
    least, low, lower, median, upper, high, most = sample[:, places].T
    origin = sample.mean(axis=1)
    width = _WIDE * sample.std(axis=1)
    for end, near, far, outer in ((least, low, high, upper), (most, high, low, lower)):
        # With a logarithm from this end, a column's median falls midway between its tails.
        skewed = np.abs(far - median) > _SKEWED * np.abs(median - near)
        reach = np.where(median != end, np.abs(median - end), np.abs(np.where(outer != end, outer, far) - end))
        origin = np.where(skewed, end, origin)
        width = np.where(skewed, reach / 2, width)
    tamed = (width > 1e-12 * np.abs(origin)) & (width > 0)
    return origin, np.where(tamed, 1 / np.where(tamed, width, 1), 0)
