"""Each class's own covariance, made safe to invert on any subset by choices that are made once for the table."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.numerics.cholesky import factorise
from fourfold.numerics.covariances import Covariances
from fourfold.numerics.moments import Moments

_SINGULAR = 1e-7
"""A class is singular if, in some direction, it has less than this share of the pooled variance."""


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
