"""The count, mean and centred scatter of each class: all that the Gaussian parts need of the rows."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.records import record

ROUNDING = 16 * float(np.finfo(float).eps)
"""Values that differ by less than this share of their size differ only by rounding."""

_BLOCK_CELLS = 1 << 17

_FEWEST_SPARSE = 512
_SPARSE = 0.02
"""With so many columns, and no more than this share of the cells other than 0, only those cells are multiplied."""


def is_wide(rows: int, columns: int, classes: int) -> bool:
    """Whether the centred rows are a much smaller description of the scatter than a matrix for each class."""
    return columns >= rows or (columns > 128 and 2 * columns > rows and classes * columns > 3 * rows)


@record("fourfold.Moments")
class Moments:
    """Class moments, with the classes along the first axis of every array.

    Means are held as `offsets` from an `origin` inside the data, so that a column near 1e9 loses no digits.
    A wide table has no `scatter`. It keeps each class's weighted, centred rows R instead: its scatter is R'R.

    Attributes:
        rows: The number of rows.
        origin: A point inside the data.
        counts: The weight of each class.
        offsets: Each class's mean less the origin.
        scatter: Each class's sums of centred squares and products, or None on a wide table.
        centred: Each class's R on a wide table, and otherwise empty.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import Moments
        >>> X = np.array([[1.0], [3.0], [10.0], [14.0]])
        >>> moments = Moments.of(lambda rows: X[rows], np.array([0, 0, 1, 1]), classes=2)
        >>> moments.means.tolist(), moments.squares.tolist()
        ([[2.0], [12.0]], [[2.0], [8.0]])
    """

    rows: int
    origin: Array
    counts: Array
    offsets: Array
    scatter: Array | None = None
    centred: tuple[Array, ...] = ()

    @classmethod
    def of(
        cls,
        read: Callable[[Indices], Array],
        y: Indices,
        classes: int,
        weights: Array | None = None,
        origin: Array | None = None,
    ) -> "Moments":
        """Accumulate the moments, a block of rows at a time.

        Args:
            read: From the positions of some rows to a new array of them, which is overwritten.
            y: Each row's class, from 0.
            classes: The number of classes.
            weights: Each row's weight, or None.
            origin: The point to measure the means from. Left out, it is the first row.
        """
        if origin is None:
            origin = read(np.zeros(1, dtype=np.intp))[0]
        width = len(origin)
        counts = np.zeros(classes)
        offsets = np.zeros((classes, width))
        members = [(y == label).nonzero()[0] for label in range(classes)]
        if is_wide(len(y), width, classes):
            centred: list[Array] = [np.empty((0, width))] * classes
            for label, rows in enumerate(members):
                if len(rows):
                    counts[label], offsets[label], centred[label] = _centre(read(rows), rows, weights, origin)
            return cls(len(y), origin, counts, offsets, centred=tuple(centred))
        scatter = np.zeros((classes, width, width))
        step = max(_BLOCK_CELLS // max(width, 1), 2 * width)
        for label, rows in enumerate(members):
            for start in range(0, len(rows), step):
                count, offset, products = _scatter(read, rows[start : start + step], weights, origin)
                if not start:
                    counts[label], offsets[label], scatter[label] = count, offset, products
                    continue
                # Chan's rule for merging two sets of moments.
                shift = offset - offsets[label]
                share = count / (counts[label] + count)
                scatter[label] += products
                scatter[label] += np.outer(shift, shift) * (counts[label] * share)
                offsets[label] += shift * share
                counts[label] += count
        return cls(len(y), origin, counts, offsets, scatter)

    def merged(self, other: "Moments") -> "Moments":
        """The moments of these rows and of others with the same origin, by Chan's rule.

        Args:
            other: The moments of the other rows.
        """
        counts = self.counts + other.counts
        shift = other.offsets - self.offsets
        share = other.counts / np.where(counts > 0, counts, 1)
        shared = self.rows + other.rows, self.origin, counts, self.offsets + shift * share[:, None]
        moved = shift * np.sqrt(self.counts * share)[:, None]
        if self.scatter is None and other.scatter is None and is_wide(shared[0], len(self.origin), len(counts)):
            return Moments(*shared, centred=tuple(map(np.vstack, zip(self.centred, other.centred, moved, strict=True))))
        scatter = self.block(slice(None), slice(None)) + other.block(slice(None), slice(None))
        return Moments(*shared, scatter + moved[:, :, None] * moved[:, None, :])

    def without(self, read: Callable[[Indices], Array], y: Indices, weights: Array | None) -> "Moments | None":
        """The moments with some of their rows taken out, or None where subtracting would lose too many digits.

        Args:
            read: From positions among the rows to take out to a new array of them.
            y: The class of each row to take out.
            weights: Their weights, or None.
        """
        classes, width = self.offsets.shape
        if self.scatter is None or is_wide(self.rows - len(y), width, classes):
            return None
        part = Moments.of(read, y, classes, weights, self.origin)
        counts = self.counts - part.counts
        if (counts < 1e-3 * self.counts).any():
            return None
        apart = self.offsets - part.offsets
        shift = apart * (part.counts / counts)[:, None]
        moved = apart * np.sqrt(part.counts * self.counts / counts)[:, None]
        scatter = self.scatter - part.block(slice(None), slice(None))
        scatter -= np.einsum("ki,kj->kij", moved, moved)
        squares = np.diagonal(scatter, axis1=1, axis2=2)
        if (squares < 1e-3 * self.squares).any():
            return None
        return Moments(self.rows - len(y), self.origin, counts, self.offsets + shift, scatter)

    def select(self, columns: Sequence[int] | Indices) -> "Moments":
        """The moments of some columns.

        Args:
            columns: The positions of the columns.
        """
        chosen = np.asarray(columns, dtype=np.intp)
        shared = self.rows, self.origin[chosen], self.counts, self.offsets[:, chosen]
        if is_wide(self.rows, len(chosen), len(self.counts)) and self.scatter is None:
            return Moments(*shared, centred=tuple(rows[:, chosen] for rows in self.centred))
        return Moments(*shared, scatter=self.block(chosen, chosen))

    def block(self, first: Indices | slice, second: Indices | slice) -> Array:
        """Part of each class's scatter: classes x first x second.

        Args:
            first: The columns down the side.
            second: The columns across the top.
        """
        if self.scatter is not None:
            rows = self.scatter[:, first] if isinstance(first, slice) else self.scatter.take(first, axis=1)
            return rows[:, :, second] if isinstance(second, slice) else rows.take(second, axis=2)
        return np.stack([rows[:, first].T @ rows[:, second] for rows in self.centred])

    @cached_property
    def squares(self) -> Array:
        """The diagonal of each class's scatter."""
        if self.scatter is not None:
            return np.diagonal(self.scatter, axis1=1, axis2=2)
        return np.stack([np.einsum("ij,ij->j", rows, rows) for rows in self.centred])

    @cached_property
    def total(self) -> float:
        """The weight of all the rows."""
        return float(self.counts.sum())

    @property
    def freedom(self) -> Array:
        """The divisor of each class's covariance, nᵢ − 1."""
        return np.maximum(self.counts - 1, 1)

    @property
    def pooled_freedom(self) -> float:
        """The divisor of the pooled covariance, n − s."""
        return max(self.total - len(self.counts), 1)

    @property
    def means(self) -> Array:
        """Classes x columns."""
        return self.origin + self.offsets

    @cached_property
    def centre(self) -> Array:
        """The mean of all rows."""
        return self.origin + self.counts @ self.offsets / self.total

    @cached_property
    def deviations(self) -> Array:
        """Each class's mean less the centre."""
        return self.offsets - (self.centre - self.origin)

    @cached_property
    def scale(self) -> Array:
        """What standardises each column: one over its spread (divisor n), or 0 where it has none."""
        spread = np.sqrt((self.squares.sum(axis=0) + self.counts @ self.deviations**2) / self.total)
        return 1 / np.where(spread > ROUNDING / 4 * np.abs(self.centre), spread, np.inf)

    @property
    def spread(self) -> Array:
        """Each column's standard deviation (divisor n), or 1 where it has none: always safe to divide by."""
        return 1 / np.where(self.scale > 0, self.scale, 1)


def _scatter(
    read: Callable[[Indices], Array], rows: Indices, weights: Array | None, origin: Array
) -> tuple[float, Array, Array]:
    """The count, offset and scatter of one block of one class."""
    block = read(rows)
    if block.shape[1] >= _FEWEST_SPARSE and np.count_nonzero(block[::16]) < _SPARSE * block[::16].size:
        return _sparse_scatter(block, np.ones(len(rows)) if weights is None else weights[rows], origin)
    count, offset, centred = _centre(block, rows, weights, origin)
    return count, offset, centred.T @ centred


def _sparse_scatter(block: Array, mass: Array, origin: Array) -> tuple[float, Array, Array]:
    """The same from the cells that are not 0, as B'B − n·mm'.

    That loses no digits in a column that is mostly 0. The other columns are centred first.
    """
    from scipy.sparse import csr_array

    count = float(mass.sum())
    filled = block != 0
    cells = np.flatnonzero(filled)
    rows, columns = np.divmod(cells, block.shape[1])
    dense = np.flatnonzero(np.bincount(columns, mass[rows], minlength=block.shape[1]) > count / 2)
    offset = -origin
    if len(dense):
        first = block[0, dense]
        shifted = block[:, dense] - first
        centre = mass @ shifted / count
        block[:, dense] = shifted - centre
        offset[dense] = first - origin[dense] + centre
        filled[:, dense] = True
        rows, columns = np.divmod(np.flatnonzero(filled), block.shape[1])
    weighted = csr_array((block[rows, columns] * np.sqrt(mass)[rows], (rows, columns)), shape=block.shape)
    mean = np.sqrt(mass) @ weighted / count
    scatter = (weighted.T @ weighted).toarray(order="C")
    scaled = mean * np.sqrt(count)
    for start in range(0, len(mean), 32):  # A strip of the outer product stays in the cache.
        scatter[start : start + 32] -= np.outer(scaled[start : start + 32], scaled)
    return count, offset + mean, scatter


def _centre(block: Array, rows: Indices, weights: Array | None, origin: Array) -> tuple[float, Array, Array]:
    """The count, offset and weighted centred rows of one block of one class. The block is overwritten."""
    first = block[0].copy()
    block -= first  # A column that is constant in the class is now exactly zero.
    mass = np.ones(len(rows)) if weights is None else weights[rows]
    count = float(len(rows) if weights is None else mass.sum())
    mean = mass @ block / count
    block -= mean
    if weights is not None:
        block *= np.sqrt(mass)[:, None]
    return count, first - origin + mean, block
