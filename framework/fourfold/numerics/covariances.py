"""Stacks of covariance matrices, described by class moments and formed only where they are needed."""

from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.numerics.cholesky import FLOOR, GrowingFactor
from fourfold.numerics.moments import Moments

_MOST_CELLS = 1 << 23
_MOST_COLUMNS = 512
_CACHED_ROWS = 16
"""A large matrix is formed so many rows at a time, which stay in the cache."""


@attrs.frozen(eq=False, slots=False)
class Covariances:
    """Matrix k is Σᵢ mix[k, i]·scatterᵢ + between[k]·D'D + diag(ridge[k]), on columns multiplied by `scale`.

    The first matrix is the reference that says which columns are dependent.

    Attributes:
        moments: The class moments, which hold each scatterᵢ.
        scale: What each column is multiplied by.
        mix: Matrices x classes.
        between: The weight of D'D in each matrix.
        deviations: D, the weighted and scaled deviations of the class means: classes x columns.
        ridge: Matrices x columns, or None.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import Covariances
        >>> data = ff.read_table("sample:iris").view
        >>> total, pooled = Covariances.pooled(data.moments).diagonal
        >>> pooled.round(2).tolist()  # As a share of each column's variance.
        [0.39, 0.61, 0.06, 0.07]
    """

    moments: Moments
    scale: Array
    mix: Array
    between: Array
    deviations: Array
    ridge: Array | None = None

    @classmethod
    def of(cls, moments: Moments, mix: Array) -> "Covariances":
        """The total covariance, then one floored matrix for each row of `mix`, all on standardised columns.

        Args:
            moments: The class moments: `data.moments`.
            mix: Matrices x classes: the weight of each class's scatter.
        """
        between = np.concatenate([[1], np.full(len(mix), FLOOR)]) / moments.total
        mix = np.concatenate([np.zeros((1, mix.shape[1])), mix]) + between[:, None]
        deviations = np.sqrt(moments.counts)[:, None] * moments.deviations * moments.scale
        return cls(moments, moments.scale, mix, between, deviations)

    @classmethod
    def pooled(cls, moments: Moments) -> "Covariances":
        """The total covariance, then the pooled one, S = W / (n − s).

        Args:
            moments: The class moments: `data.moments`.
        """
        return cls.of(moments, np.full((1, len(moments.counts)), 1 / moments.pooled_freedom))

    @classmethod
    def within(cls, moments: Moments) -> "Covariances":
        """T / n, then W / n. The floor is taken out of W first, so that W = T where the means are equal.

        Args:
            moments: The class moments: `data.moments`.
        """
        return cls.of(moments, np.full((1, len(moments.counts)), (1 - FLOOR) / moments.total))

    @cached_property
    def diagonal(self) -> Array:
        """Matrices x columns."""
        diagonal = self.mix @ self.moments.squares * self.scale**2
        diagonal += np.outer(self.between, (self.deviations**2).sum(axis=0))
        return diagonal if self.ridge is None else diagonal + self.ridge

    @cached_property
    def whole(self) -> Array:
        """Matrices x columns x columns. Not for a wide table."""
        width = len(self.scale)
        if self.moments.scatter is None or width <= _MOST_COLUMNS:
            return self._form(np.arange(width), slice(None), slice(None))
        whole = np.empty((len(self.mix), width, width))
        for start in range(0, width, _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            whole[:, rows] = self._form(np.arange(width)[rows], rows, slice(None))
        return whole

    def rows(self, columns: Indices) -> Array:
        """Matrices x these columns x all columns.

        Args:
            columns: The positions of the columns.
        """
        if self._kept_whole:
            return self.whole.take(columns, axis=1)
        return self._form(columns, columns, slice(None))

    def block(self, columns: Indices) -> Array:
        """Matrices x these columns x these columns.

        Args:
            columns: The positions of the columns.
        """
        if self._kept_whole:
            return self.rows(columns).take(columns, axis=2)
        return self._form(np.arange(len(columns)), columns, columns)

    def growing(self, vectors: Array | None = None) -> GrowingFactor:
        """Their factors on no columns, ready to grow.

        Args:
            vectors: The v whose quadratic forms are wanted too: matrices x vectors x columns.
        """
        return GrowingFactor(lambda column: self.rows(np.array([column]))[:, 0], self.diagonal, vectors, self.rows)

    @cached_property
    def _kept_whole(self) -> bool:
        """Not on a wide table, nor where a matrix for every pair of classes would dwarf the scatter itself.

        Nor with so many columns that a search reads each row once at most.
        """
        scatter = self.moments.scatter
        if scatter is None or len(self.scale) > _MOST_COLUMNS:
            return False
        return len(self.mix) * len(self.scale) ** 2 <= max(2 * scatter.size, _MOST_CELLS)

    def _form(self, diagonal: Indices, first: Indices | slice, second: Indices | slice) -> Array:
        scatter = self.moments.block(first, second)
        classes, height, width = scatter.shape
        matrices = (self.mix @ scatter.reshape(classes, height * width)).reshape(len(self.mix), height, width)
        matrices *= np.outer(self.scale[first], self.scale[second])
        matrices += self.between[:, None, None] * (self.deviations[:, first].T @ self.deviations[:, second])
        if self.ridge is not None:
            matrices[:, np.arange(height), diagonal] += self.ridge[:, first]
        return matrices
