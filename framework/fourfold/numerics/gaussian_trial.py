"""A Gaussian rule on one fold, tried with every one-column change at once, or with any one set of columns."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.numerics.covariances import Covariances

_MOST_COLUMNS = 500
"""Past this, the plain rule's blocked factorisation is quicker than the compiled loop."""


class GaussianTrial:
    """Holds one fold's covariances and its standardised test rows in the layout of the compiled loop."""

    def __init__(self, covariances: Covariances, priors: Array, X: Array, soft: bool) -> None:
        from fourfold.numerics import gaussian_step

        moments = covariances.moments
        self._loop = gaussian_step
        self._covariances = covariances
        self._soft = soft
        self._rows = len(X)
        self._means = np.ascontiguousarray(moments.deviations * moments.scale)
        self._log_priors = np.log(priors)
        self._tiles = self._tiled(X.T)
        self._tiles -= moments.centre[:, None]
        self._tiles *= moments.scale[:, None]

    def changes(self, columns: Indices, candidates: Indices, adding: bool) -> tuple[Array | Indices, Mask]:
        labels = self._tiled(np.arange(len(self._means))[:, None].repeat(self._rows, axis=1))
        found, exact = self._run(
            labels, self._loop.SCORES if self._soft else self._loop.EACH, columns, candidates, adding
        )
        found = found[:, :, : self._rows]
        return np.moveaxis(found, 0, -1) if self._soft else found[0].astype(np.int16), exact

    def totals(self, payoffs: Array) -> Callable[[Indices, Indices, bool], tuple[Array, Mask]]:
        """Like `changes`, but it sums payoffs[decision, row] over the rows, and never stores a decision."""
        run = partial(self._run, self._tiled(payoffs), self._loop.TOTALS)

        def summed(columns: Indices, candidates: Indices, adding: bool) -> tuple[Array, Mask]:
            found, exact = run(columns, candidates, adding)
            return found.ravel(), exact

        return summed

    def subset(self, columns: Indices) -> Array | Indices | None:
        """The decisions, or the scores if it is soft. It is None where the plain rule might give others."""
        from fourfold.numerics.gaussian_subset import decisions, log_densities

        if len(columns) >= self._covariances.moments.rows or len(columns) > _MOST_COLUMNS:
            return None
        matrices = np.ascontiguousarray(self._covariances.block(columns))
        scores = log_densities(matrices, self._means, self._log_priors, self._cases, columns)
        decided, clear = decisions(scores)
        if not clear:
            return None
        return scores.T if self._soft else decided

    @cached_property
    def _cases(self) -> Array:
        """The standardised test rows, as columns x rows."""
        return np.ascontiguousarray(np.hstack(list(self._tiles))[:, : self._rows])

    def _run(
        self, payoffs: Array, wanted: int, columns: Indices, candidates: Indices, adding: bool
    ) -> tuple[Array, Mask]:
        covariances = self._covariances
        fold = covariances.rows(columns), covariances.diagonal, self._means, self._log_priors, self._tiles, payoffs
        found, exact = self._loop.step(*fold, columns, candidates, adding, wanted)
        if len(columns) + 1 >= covariances.moments.rows:  # The plain rule then works in the span of the rows.
            exact[:] = False
        return found, exact

    def _tiled(self, values: np.ndarray) -> Array:
        """From something x rows to tiles x something x TILE, padded with zeros."""
        size = self._loop.TILE
        count = -(-self._rows // size)
        tiles = self._loop.aligned(count * len(values)).reshape(count, len(values), size)
        for tile, start in zip(tiles, range(0, self._rows, size), strict=True):
            tile[:, : self._rows - start] = values[:, start : start + size]
        return tiles
