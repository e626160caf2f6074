"""What a rule keeps of its classes, so that it can later learn from more rows without the earlier ones."""

import attrs
import numpy as np

from fourfold.arrays import Array, Labels
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.numerics.gaussian import Densities, in_span_of_rows
from fourfold.numerics.moments import Moments
from fourfold.records import record

_ROUNDING_OF_EIGENVALUES = 1e-14


@record("fourfold.ClassTotals")
class ClassTotals:
    """The weight and the mean of each class, for a rule that learns online. It holds no row.

    The rule keeps as much of the scatter as it needs, and hands it to `including`.

    Attributes:
        classes: The labels.
        rows: The number of rows.
        centre: The mean of all the rows.
        counts: The weight of each class.
        deviations: Each class's mean less the centre.
        weight_unit: The weight, as it was given, that counts as one case.
        given_priors: The priors, or None if they are the classes' shares.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> data = ff.read_table("sample:iris").view
        >>> first = data.take(np.arange(0, 150, 2))
        >>> totals = ff.ClassTotals.of(first)
        >>> totals, moments = totals.including(data.take(np.arange(1, 150, 2)), first.moments.scatter)
        >>> totals.counts.tolist(), np.allclose(moments.scatter, data.moments.scatter)
        ([50.0, 50.0, 50.0], True)
    """

    classes: Labels
    rows: int
    centre: Array
    counts: Array
    deviations: Array
    weight_unit: float
    given_priors: Array | None

    @classmethod
    def of(cls, data: DataView) -> "ClassTotals":
        """The totals of some rows.

        Args:
            data: The rows that the rule learns from.
        """
        return cls._of(data.classes, data.moments, data.row_facts.weight_unit, data.row_facts.priors)

    @classmethod
    def _of(cls, classes: Labels, moments: Moments, weight_unit: float, priors: Array | None) -> "ClassTotals":
        # The origin of the moments is a training row, so the means are measured from the centre instead.
        return cls(classes, moments.rows, moments.centre, moments.counts, moments.deviations, weight_unit, priors)

    @property
    def priors(self) -> Array:
        """The priors as given, or else each class's share."""
        return self.counts / self.counts.sum() if self.given_priors is None else self.given_priors

    def including(
        self, data: DataView, scatter: Array | None = None, factors: tuple[Array, ...] = ()
    ) -> tuple["ClassTotals", Moments]:
        """The totals and the moments of the earlier rows and some new ones together.

        Args:
            data: The new rows, in the same columns. They may lack some of the classes.
            scatter: Each class's scatter over the earlier rows.
            factors: In place of `scatter`, a matrix R for each class whose R'R is that scatter.
        """
        if len(data.column_names) != len(self.centre):
            raise FourfoldError(f"The rule has {len(self.centre)} columns, and the rows have {len(data.column_names)}.")
        # As in a single fit, the lightest row of all counts as one case.
        unit = min(self.weight_unit, data.row_facts.weight_unit)
        growth = self.weight_unit / unit
        earlier = Moments(
            self.rows,
            self.centre,
            self.counts * growth,
            self.deviations,
            None if scatter is None else scatter * growth,
            tuple(factor * np.sqrt(growth) for factor in factors),
        )
        weights = np.ones(len(data)) if data.weights is None else data.weights
        weights = weights * (data.row_facts.weight_unit / unit)
        y = data.row_facts.positions_in(self.classes)
        moments = earlier.merged(Moments.of(data.space.read, y, len(self.classes), weights, self.centre))
        return self._of(self.classes, moments, unit, self.given_priors), moments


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
