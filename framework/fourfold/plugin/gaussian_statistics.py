"""Fitting Gaussian densities so that they can be fitted again with more rows, without the earlier ones."""

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.numerics.gaussian import Densities, in_span_of_rows
from fourfold.numerics.moments import Moments
from fourfold.plugin.class_totals import ClassTotals
from fourfold.records import record

_ROUNDING_OF_EIGENVALUES = 1e-14


@record("fourfold.GaussianStatistics")
class GaussianStatistics:
    """The sufficient statistics of some `Densities`, from which they learn online. They hold no row.

    Attributes:
        totals: The weight and the mean of each class.
        scatter: Each class's scatter or, if the classes share a covariance, just their sum. Where the densities have
            a basis it is in that basis, so that it does not grow with the columns of a wide table.
        pooling: From 0, for each class's own covariance, to 1, for the pooled one.
        shrinkage: From 0, for the full covariance, to 1, for a diagonal one.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> data = ff.read_table("sample:iris").view
        >>> densities, statistics = ff.GaussianStatistics.fit(data.take(np.arange(0, 150, 2)), 1, 0)
        >>> densities, statistics = statistics.including(data.take(np.arange(1, 150, 2)), densities)
        >>> int((densities.scores(data.X).argmax(axis=1) != data.y).sum())
        3
    """

    totals: ClassTotals
    scatter: Array
    pooling: float
    shrinkage: float

    @classmethod
    def fit(cls, data: DataView, pooling: float, shrinkage: float) -> tuple[Densities, "GaussianStatistics"]:
        """The densities of some rows, and their statistics.

        Args:
            data: The rows to learn from.
            pooling: As for `Densities.fit`.
            shrinkage: As for `Densities.fit`.
        """
        return cls._fit(ClassTotals.of(data), data.moments, pooling, shrinkage)

    def including(self, data: DataView, densities: Densities) -> tuple[Densities, "GaussianStatistics"]:
        """What `fit` would give for the earlier rows and some new ones together.

        Args:
            data: The new rows, in the same columns.
            densities: The densities that came with these statistics.
        """
        # Where only the sum of the scatters counts, the first class may hold all of it.
        empty = len(self.totals.classes) - len(self.scatter)
        scatter = np.pad(self.scatter, [(0, empty), (0, 0), (0, 0)])
        if densities.basis is None:
            totals, moments = self.totals.including(data, scatter)
        else:
            to_columns = densities.basis.T / np.where(densities.scale > 0, densities.scale, np.inf)
            totals, moments = self.totals.including(data, factors=tuple(_root(each) @ to_columns for each in scatter))
        return self._fit(totals, moments, self.pooling, self.shrinkage)

    @classmethod
    def _fit(
        cls, totals: ClassTotals, moments: Moments, pooling: float, shrinkage: float
    ) -> tuple[Densities, "GaussianStatistics"]:
        whole = slice(None)
        if moments.scatter is None and len(moments.origin) < moments.rows:
            # The densities need all of the scatter too, so it is formed once for both.
            moments = attrs.evolve(moments, scatter=moments.block(whole, whole), centred=())  # type: ignore[misc]
        densities = Densities.fit(moments, totals.priors, pooling, shrinkage)
        scatter = (moments if densities.basis is None else in_span_of_rows(moments)[2]).block(whole, whole)
        if pooling == 1:
            scatter = scatter.sum(axis=0, keepdims=True)
        return densities, cls(totals, scatter, pooling, shrinkage)


def _root(scatter: Array) -> Array:
    """An R with R'R equal to the scatter, and as few rows as its rank."""
    values, vectors = np.linalg.eigh(scatter)
    kept = values > _ROUNDING_OF_EIGENVALUES * values.max(initial=0)
    return np.asarray((vectors[:, kept] * np.sqrt(values[kept])).T)
