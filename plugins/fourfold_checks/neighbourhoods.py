"""The rows of a table as points, and each point's nearest others."""

from __future__ import annotations

import attrs
import numpy as np

import fourfold as ff

NEIGHBOURS = 32
FINE_ROWS = 500
"""So many rows show whether a column is finely measured."""
_PROBES = 48
_ORDERED_AT_ONCE = 12
_FEWEST_POINTS = 20
_FEW_POINTS = 6000
_SAMPLED_POINTS = 20_000
_MOST_CELLS = 6_000_000
_CACHED_CELLS = 1 << 16
_FEWEST_COLUMNS = 12
_MOST_COLUMNS = 200


@attrs.frozen(eq=False)
class Neighbourhoods:
    """Some points (`centres`), with the positions of their nearest others and the distances to them, nearest first."""

    points: ff.Array
    centres: ff.Indices
    neighbours: ff.Indices
    distances: ff.Array

    @classmethod
    def of_a_sample(cls, points: ff.Array, y: ff.Indices) -> Neighbourhoods:
        """A few points, drawn alike from every class. They are enough to clear most tables, at little cost."""
        counts = np.bincount(y)
        order = np.argsort(y.astype(np.min_scalar_type(len(counts))), kind="stable")  # Short integers sort by radix.
        ends = np.append(0, counts[counts > 0].cumsum())
        places = np.interp((np.arange(_PROBES) + 0.5) * (len(ends) - 1) / _PROBES, np.arange(len(ends)), ends)
        centres = np.unique(order[np.ceil(places).astype(np.intp) - 1])
        return cls._measured(points, centres, _nearest_of_many(points, y, centres))

    @classmethod
    def of_all(cls, points: ff.Array) -> Neighbourhoods:
        centres = np.arange(len(points))
        if len(points) <= _FEW_POINTS:  # Importing scikit-learn would take longer than the search.
            return cls._measured(points, centres, _nearest(points, centres))
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points)
        return cls._measured(points, centres, search.kneighbors(return_distance=False))

    def in_columns(self, columns: ff.Mask) -> Neighbourhoods:
        """The same neighbours, measured in only some of the columns."""
        return self if columns.all() else self._measured(self.points[:, columns], self.centres, self.neighbours)

    @classmethod
    def _measured(cls, points: ff.Array, centres: ff.Indices, neighbours: ff.Indices) -> Neighbourhoods:
        """The distances are worked out from the differences, since small ones lose their digits in a product."""
        distances = np.empty(neighbours.shape)
        for block in blocks(len(centres), points.shape[1]):
            offsets = points.take(neighbours[block], axis=0)
            offsets -= points[centres[block], None]
            distances[block] = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
        order = np.argsort(distances, axis=1, kind="stable")
        order += np.arange(len(order))[:, None] * order.shape[1]
        return cls(points, centres, neighbours.take(order), distances.take(order))


def blocks(centres: int, width: int) -> list[slice]:
    """Few enough neighbourhoods at a time that their offsets take little memory."""
    step = max(1, (1 << 20) // (NEIGHBOURS * max(width, NEIGHBOURS)))
    return [slice(start, start + step) for start in range(0, centres, step)]


def distinct_rows(survey: ff.Survey) -> tuple[ff.Indices, ff.Indices]:
    """The places of the rows that repeat no other, and for every row which of those it is."""
    if survey.originals is None:
        return np.arange(len(survey.rows)), np.arange(len(survey.rows))
    is_first = np.bincount(survey.originals) > 0
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[survey.originals]


def number_columns(survey: ff.Survey, rows: ff.Indices) -> ff.Indices:
    """The features that are numbers or, in a large table, some that are spread over it. None if there are too few."""
    columns = np.array([column for column in survey.features if not survey.is_text(column)], dtype=np.intp)
    if len(columns) < 2 or len(rows) < _FEWEST_POINTS:
        return columns[:0]
    most = min(_MOST_COLUMNS, max(_FEWEST_COLUMNS, _MOST_CELLS // len(rows)))
    return columns if len(columns) <= most else columns[np.linspace(0, len(columns) - 1, most).astype(np.intp)]


def as_points(survey: ff.Survey, rows: ff.Indices, columns: ff.Indices) -> ff.Array:
    """Some of the survey's rows about their median, in units of their spread, with a missing value at 0.

    The spread is the mean deviation, which a few far values hardly change.
    """
    table = survey.table
    rows = survey.rows[rows]
    sample = table.cells(rows[:: -(-len(rows) // 2000)], columns)
    sample.sort(axis=0)  # Missing values sort last.
    known = (sample == sample).sum(axis=0)
    median = sample[known // 2, np.arange(len(columns))]
    median[known == 0] = 0
    sample -= median
    spread = np.fmax(np.abs(sample, out=sample), 0, out=sample).sum(axis=0) / np.maximum(known, 1)
    spread[spread == 0] = np.inf
    points = np.empty((len(rows), len(columns)))
    step = min(max(1, _CACHED_CELLS // len(columns)), len(rows))
    medians, spreads = np.tile(median, (step, 1)), np.tile(spread, (step, 1))  # NumPy is slow to repeat a short row.
    for start in range(0, len(rows), step):
        block = points[start : start + step]
        np.subtract(table.cells(rows[start : start + step], columns), medians[: len(block)], out=block)
        if (missing := np.isnan(block)).any():
            block[missing] = 0
        block /= spreads[: len(block)]
    return points


def is_fine(cells: ff.Array) -> ff.Mask:
    """The columns that have ten values or more, in a sample of the rows."""
    ordered = np.sort(cells[:: -(-len(cells) // FINE_ROWS)], axis=0)
    return np.asarray((ordered[1:] > ordered[:-1]).sum(axis=0) >= 9)


def _nearest(points: ff.Array, centres: ff.Indices, stride: int = 1) -> ff.Indices:
    """Each centre's nearest other points, in no order. With a `stride`, it looks at just one point in so many."""
    others = points[::stride]
    half_squares = _half_squares(others)
    count = min(NEIGHBOURS, len(points) - 1)
    step = max(_PROBES, _CACHED_CELLS // len(others))
    found = np.empty((len(centres), count), dtype=np.intp)
    for start in range(0, len(centres), step):
        some = centres[start : start + step]
        farness = points[some] @ others.T
        np.subtract(half_squares, farness, out=farness)
        among = np.flatnonzero(some % stride == 0)
        farness[among, some[among] // stride] = np.inf
        for first in range(0, len(some), _ORDERED_AT_ONCE):
            nearest = farness[first : first + _ORDERED_AT_ONCE].argpartition(count - 1)[:, :count]
            found[start + first : start + first + len(nearest)] = nearest
    return found * stride


def _nearest_of_many(points: ff.Array, y: ff.Indices, centres: ff.Indices) -> ff.Indices:
    """The same for a few centres. In a large table it looks at a centre's whole class, and at a sample of the others.

    Replicates and interpolated rows keep their class, so none of them is missed.
    """
    stride = -(-len(points) // _SAMPLED_POINTS)
    nearest = _nearest(points, centres, stride)
    if stride == 1:
        return nearest
    for label in np.unique(y[centres]).tolist():
        unseen = y == label
        unseen[::stride] = False
        own = y[centres] == label
        nearest[own] = _with_nearer(points, centres[own], nearest[own], np.flatnonzero(unseen))
    return nearest


def _with_nearer(points: ff.Array, centres: ff.Indices, nearest: ff.Indices, others: ff.Indices) -> ff.Indices:
    """The nearest among those known and some `others`. The known ones rule out most, which then need no ordering."""
    probes = points[centres]
    least = np.array([_half_squares(points[own]) - points[own] @ at for at, own in zip(probes, nearest, strict=True)])
    limits = least.max(axis=1, keepdims=True)
    found = [(np.arange(len(centres)).repeat(NEIGHBOURS), nearest.ravel(), least.ravel())]
    for some in np.array_split(others, 1 + len(others) * max(probes.shape) // _CACHED_CELLS):
        block = points.take(some, axis=0)
        farness = _half_squares(block) - probes @ block.T
        owners, places = np.divmod(np.flatnonzero(farness < limits), max(len(some), 1))
        found.append((owners, some[places], farness[owners, places]))
    owners, candidates, values = map(np.concatenate, zip(*found, strict=True))
    each = (np.flatnonzero((owners == at) & (candidates != centre)) for at, centre in enumerate(centres))
    return np.array([candidates[own[values[own].argpartition(NEIGHBOURS - 1)[:NEIGHBOURS]]] for own in each])


def _half_squares(points: ff.Array) -> ff.Array:
    return np.asarray(np.einsum("ij,ij->i", points, points) / 2)
