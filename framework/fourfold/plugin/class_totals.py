"""What a rule keeps of its classes, so that it can later add the moments of more rows to its own."""

import numpy as np

from fourfold.arrays import Array, Labels
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.numerics.moments import Moments
from fourfold.records import record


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
