"""The principal axes of a table: coordinates in which no column is dependent, and their order does not matter."""

from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.numerics.cholesky import DEPENDENT, FLOOR
from fourfold.numerics.moments import Moments


@attrs.frozen(eq=False, slots=False)
class Axes:
    """A row's coordinates are (x − centre) @ directions. There is an axis for each dimension that the rows span.

    The axes are orthonormal once the columns are multiplied by a scale, and their `variances` (divisor n) descend.

    Attributes:
        moments: The class moments that the axes came from.
        directions: Columns x axes.
        variances: The variance along each axis.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import Axes
        >>> data = ff.read_table("sample:iris").view
        >>> axes = Axes.of(data.moments, data.moments.scale)
        >>> axes.variances.round(2).tolist()
        [2.92, 0.91, 0.15, 0.02]
    """

    moments: Moments
    directions: Array
    variances: Array

    @classmethod
    def of(cls, moments: Moments, scale: Array) -> "Axes":
        """The principal axes of the scaled columns.

        Args:
            moments: The class moments: `data.moments`.
            scale: What each column is multiplied by.
        """
        between = np.sqrt(moments.counts)[:, None] * moments.deviations * scale
        if moments.scatter is None:
            rows = np.concatenate([*(each * scale for each in moments.centred), between])
            vectors, lengths, _ = np.linalg.svd(rows.T, full_matrices=False)
            values = lengths**2
        else:
            values, vectors = np.linalg.eigh(moments.scatter.sum(axis=0) * np.outer(scale, scale) + between.T @ between)
            values = values[::-1]
            vectors = vectors[:, ::-1]
        kept = values > DEPENDENT * values.mean()
        return cls(moments, oriented(vectors[:, kept] * scale[:, None], moments), values[kept] / moments.total)

    def __len__(self) -> int:
        return len(self.variances)

    def coordinates(self, X: Array) -> Array:
        """Each row's position along each axis: rows x axes.

        Args:
            X: Rows x columns.
        """
        return (X - self.moments.centre) @ self.directions

    @cached_property
    def means(self) -> Array:
        """Classes x axes."""
        return self.moments.deviations @ self.directions

    @cached_property
    def scatter(self) -> Array:
        """Classes x axes x axes."""
        if self.moments.scatter is not None:
            return self.directions.T @ self.moments.scatter @ self.directions
        return np.stack([rows.T @ rows for rows in (each @ self.directions for each in self.moments.centred)])

    def whitened_means(self) -> tuple[Array, Array]:
        """A with A'SA = I for the pooled covariance S, and M with MM' = A'(T − W)A / n.

        S has the same floor on every axis, so directions with no spread within the classes rank first, and among
        themselves by the distance between the means.
        """
        values, vectors = np.linalg.eigh(self.scatter.sum(axis=0) / self.moments.pooled_freedom)
        whitener = vectors / np.sqrt(np.maximum(values, FLOOR * self.variances.sum() / max(len(self), 1)))
        return whitener, whitener.T @ self.means.T * np.sqrt(self.moments.counts / self.moments.total)


def oriented(directions: Array, moments: Moments) -> Array:
    """Directions with their signs fixed: the first class whose mean is off the centre lies on the negative side.

    Where all the means coincide, the first column that counts has a positive weight.

    Args:
        directions: Columns x directions.
        moments: The class moments: `data.moments`.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> from fourfold.numerics import oriented
        >>> data = ff.read_table("sample:iris").view
        >>> float(oriented(-np.eye(4, 1), data.moments)[0, 0])
        1.0
    """
    loadings = directions * moments.spread[:, None]
    marks = np.concatenate([-moments.deviations @ directions, loadings])
    first = (np.abs(marks) > 1e-6 * np.abs(loadings).max(axis=0)).argmax(axis=0)
    return directions * np.where(marks[first, np.arange(len(first))] < 0, -1.0, 1.0)
