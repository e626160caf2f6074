"""Stacks of covariance matrices, described by class moments and formed only where needed, and their factors."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.numerics.cholesky import DEPENDENT, FLOOR, GrowingFactor, factorise, invert_lower
from fourfold.numerics.moments import Moments

_MOST_CELLS = 1 << 23
_MOST_COLUMNS = 512
_CACHED_ROWS = 16
"""A large matrix is formed so many rows at a time, which stay in the cache."""
_SINGULAR = 1e-7
"""A class is singular if, in some direction, it has less than this share of the pooled variance."""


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


def own_covariances(
    moments: Moments, X: Array, categories: Sequence[Sequence[int]], blends: Array | None = None
) -> Covariances:
    """The reference, then Sᵢ for each class, then Σᵢ blends[k, i]·Sᵢ for each row k of `blends`.

    Sᵢ is the textbook's, with two exceptions. Neither depends on the subset, so a monotone criterion stays so.

    - An indicator's variance only repeats its mean, and is 0 by chance in a class that lacks its level. So text of
      three levels or more, and a two-valued column that is constant in some class, have the pooled covariance S in
      every class, and none with the other columns.
    - A class that is singular on the other columns borrows one row's worth of S: ((nᵢ − 1)Sᵢ + S) / nᵢ.

    Args:
        moments: The class moments: `data.moments`.
        X: The rows that they came from.
        categories: The indicator columns of each category: `data.space.categories`.
        blends: Blends x classes: the weights of any further matrices.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import own_covariances
        >>> data = ff.read_table("sample:iris").view
        >>> own_covariances(data.moments, data.X, data.space.categories).whole.shape  # The reference, and 3 classes.
        (4, 4, 4)
    """
    classes = len(moments.counts)
    indicators = _indicators(moments, X, categories)
    borrowed = _singular(moments, np.flatnonzero(~indicators))[:, None]
    mix = (np.eye(classes) + borrowed / moments.pooled_freedom) / (moments.freedom[:, None] + borrowed)
    if blends is not None:
        mix = np.concatenate([mix, blends @ mix])
    own = Covariances.of(moments, mix)
    if not indicators.any():
        return own
    pooled = Covariances.of(moments, np.full(mix.shape, 1 / moments.pooled_freedom))
    return _PartlyPooled(**attrs.asdict(own, recurse=False), shared=pooled, indicators=indicators)


@attrs.frozen(eq=False, slots=False, kw_only=True)
class _PartlyPooled(Covariances):
    """Block diagonal matrices: `shared` among the `indicators`, and their own among the other columns."""

    shared: Covariances
    indicators: Mask

    @cached_property
    def diagonal(self) -> Array:
        return np.where(self.indicators, self.shared.diagonal, super().diagonal)

    def _form(self, diagonal: Indices, first: Indices | slice, second: Indices | slice) -> Array:
        down = self.indicators[first][:, None]
        across = self.indicators[second]
        matrices = np.where(down, self.shared._form(diagonal, first, second), super()._form(diagonal, first, second))
        return np.asarray(matrices * (down == across))


def _indicators(moments: Moments, X: Array, categories: Sequence[Sequence[int]]) -> Mask:
    indicators = np.zeros(len(moments.scale), dtype=bool)
    for column in np.flatnonzero((moments.squares == 0).any(axis=0)):
        indicators[column] = len(np.unique(X[:, column])) <= 2
    for block in categories:
        if len(block) > 2:
            indicators[list(block)] = True
    return indicators


def _singular(moments: Moments, columns: Indices) -> Mask:
    """Which classes have no spread in some direction in which the pooled covariance has some."""
    classes = len(moments.counts)
    if len(columns) >= moments.rows:
        return np.ones(classes, dtype=bool)
    mix = np.concatenate([np.full((1, classes), 1 / moments.pooled_freedom), np.diag(1 / moments.freedom)])
    kept, lower = factorise(Covariances.of(moments, mix).block(columns))
    pivots = np.diagonal(lower, axis1=1, axis2=2) ** 2
    return np.asarray((pivots[2:] < _SINGULAR * pivots[1]).any(axis=1) | (moments.counts <= len(kept)))


@attrs.frozen(eq=False)
class Factors:
    """A = LL' for each matrix, on those of the `chosen` columns that are independent, whose places are `kept`.

    Attributes:
        covariances: The matrices A.
        chosen: The columns that were asked for.
        kept: The places in `chosen` of the independent ones.
        lower: L for each matrix.
        inverse: L⁻¹ for each matrix.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import Covariances, Factors
        >>> data = ff.read_table("sample:iris").view
        >>> factors = Factors.of(Covariances.pooled(data.moments), [2, 3])
        >>> factors.columns.tolist(), factors.lower.shape
        ([2, 3], (2, 2, 2))
    """

    covariances: Covariances
    chosen: Indices
    kept: Indices
    lower: Array
    inverse: Array

    @classmethod
    def of(
        cls, covariances: Covariances, columns: Sequence[int] | Indices, growing: GrowingFactor | None = None
    ) -> "Factors":
        """Factorise each matrix on some columns.

        Args:
            covariances: The matrices.
            columns: The positions of the columns.
            growing: A factor of the same matrices. On a wide table, it saves the work that it has done before.
        """
        chosen = np.asarray(columns, dtype=np.intp)
        if len(chosen) > covariances.moments.rows:  # Most are dependent, so their matrix is never formed.
            growing = growing or covariances.growing()
            growing.move_to(chosen.tolist())
            kept: Indices = np.flatnonzero(np.isin(chosen, growing.kept))
            lower = growing.lower
        else:
            kept, lower = factorise(covariances.block(chosen))
        return cls(covariances, chosen, kept, lower, invert_lower(lower))

    @property
    def columns(self) -> Indices:
        """The independent columns."""
        return self.chosen[self.kept]

    def border(self, candidates: Indices) -> tuple[Array, Array, Mask]:
        """What each candidate would add to the factors.

        That is its new row of L (matrices x columns x candidates), the variance that the columns leave it (matrices x
        candidates), and whether it is independent of them. If it is not, that variance is 1.

        Args:
            candidates: The columns to add, one at a time.
        """
        rows = self.inverse @ self.covariances.rows(self.columns)[:, :, candidates]
        residuals = self.covariances.diagonal[:, candidates] - np.einsum("kpm,kpm->km", rows, rows)
        independent = residuals[0] > DEPENDENT
        return rows, np.where(independent, np.maximum(residuals, FLOOR / 2 * residuals[0]), 1.0), independent

    def replaceable(self) -> Mask:
        """Which independent columns an ignored one depends on. Without one of them, the ignored one would count."""
        if len(self.kept) == len(self.chosen):
            return np.zeros(len(self.kept), dtype=bool)
        ignored = self.covariances.rows(self.columns)[0][:, np.delete(self.chosen, self.kept)]
        return np.asarray((np.abs(self.inverse[0].T @ (self.inverse[0] @ ignored)) > 1e-7).any(axis=1))
