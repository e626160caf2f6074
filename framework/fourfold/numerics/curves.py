"""A Φ-space in which a weighted sum is one smooth curve for each number, and one value for each level."""

from typing import ClassVar

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.numerics.taming import Taming
from fourfold.records import record

_PERCENTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_MOST_BENT = 150
"""With more numbers than this, there are too few rows or too little time for six terms each."""
_MOST_ROWS = 2000


@record("fourfold.Curves")
class Curves:
    """The terms of some columns: first each column tamed, then the soft steps, and last the signs of a missing value.

    A step is 0.35·tanh(2.5·(z − knot)), for a tamed number z. The knots are its 10th, 30th, 50th, 70th and 90th
    percentiles. An indicator, or any column with only two values, has no steps. A step is lower than the straight
    term beside it, so a ridge bends a curve only where the rows call for that.

    Attributes:
        HEIGHT: That of a step.
        STEEPNESS: That of a step.
        taming: What makes z.
        bent: The column of each step.
        knots: The knot of each step.
        incomplete: The columns that may be missing.
        fills: What each of those is then read as.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import Curves
        >>> X = np.column_stack([np.arange(20.0), np.arange(20) % 2])
        >>> Curves.of(X, indicators=np.array([False, False])).owners.tolist()
        [0, 1, 0, 0, 0, 0, 0]
    """

    HEIGHT: ClassVar[float] = 0.35
    STEEPNESS: ClassVar[float] = 2.5

    taming: Taming
    bent: Indices
    knots: Array
    incomplete: Indices
    fills: Array

    @classmethod
    def of(cls, X: Array, indicators: Mask, unfilled: Array | None = None, straight: bool = False) -> "Curves":
        """Learn them from some rows.

        Args:
            X: Rows x columns, with no missing value.
            indicators: The columns that stand for levels. They are centred, and keep their unit.
            unfilled: The same rows with NaN where a value was missing, if that is to count.
            straight: Whether to leave out the steps.
        """
        taming = Taming.of(X, plain=indicators)
        scale = np.where(indicators, np.sign(taming.scale), taming.scale)
        taming = Taming(taming.origin, taming.gain, taming.centre, scale)
        bent = np.empty(0, dtype=np.intp)
        knots = np.empty(0)
        if not straight and 0 < len(numbers := np.flatnonzero(~indicators)) <= _MOST_BENT:
            Z = np.sort(taming.apply(X[:: -(-len(X) // _MOST_ROWS)])[:, numbers], axis=0)
            places = Z[(_PERCENTILES * (len(Z) - 1)).round().astype(np.intp)].T
            varied = np.count_nonzero(np.diff(Z, axis=0), axis=0) > 1
            kept = varied[:, None] & (np.diff(places, axis=1, prepend=-np.inf) > 0)
            bent = numbers[np.nonzero(kept)[0]]
            knots = places[kept]
        missing = np.zeros((1, X.shape[1]), dtype=bool) if unfilled is None else np.isnan(unfilled)
        incomplete = np.flatnonzero(missing.any(axis=0))
        return cls(taming, bent, knots, incomplete, X[missing.argmax(axis=0)[incomplete], incomplete])

    @property
    def owners(self) -> Indices:
        """The column of each term."""
        return np.concatenate([np.arange(len(self.taming.scale)), self.bent, self.incomplete])

    def apply(self, X: Array) -> Array:
        """Rows x terms.

        Args:
            X: Rows x columns, perhaps with NaN in those that are `incomplete`.
        """
        missing = np.isnan(X[:, self.incomplete])
        if missing.any():
            X = X.copy()
            X[:, self.incomplete] = np.where(missing, self.fills, X[:, self.incomplete])
        Z = self.taming.apply(X)
        steps = Z[:, self.bent]
        steps -= self.knots
        steps *= self.STEEPNESS
        np.tanh(steps, out=steps)
        steps *= self.HEIGHT
        return np.hstack([Z, steps, missing])
