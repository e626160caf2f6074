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
        weights = (1 / np.maximum(np.bincount(y), 1))[y]
        order = np.argsort(y.astype(np.min_scalar_type(y.max())), kind="stable")  # Short integers sort by radix.
        steps = (np.arange(_PROBES) + 0.5) * weights.sum() / _PROBES
        centres = np.array(sorted(set(order[weights[order].cumsum().searchsorted(steps)].tolist())))
        return cls._measured(points, centres, _nearest_of_many(points, centres))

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
    step = max(1, _CACHED_CELLS // len(columns))
    for start in range(0, len(rows), step):
        block = points[start : start + step]
        np.subtract(table.cells(rows[start : start + step], columns), median, out=block)
        if (missing := np.isnan(block)).any():
            block[missing] = 0
        block /= spread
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


def _nearest_of_many(points: ff.Array, centres: ff.Indices) -> ff.Indices:
    """The same for a few centres. The nearest in a sample rule out nearly all the others, which need no ordering."""
    stride = -(-len(points) // _SAMPLED_POINTS)
    nearest = _nearest(points, centres, stride)
    if stride == 1:
        return nearest
    # The farness |p|²/2 − p·c is one product, once each point has its half square as a last column.
    probes = np.vstack([-points[centres].T, np.ones(len(centres))])
    step = _CACHED_CELLS // len(centres)
    extended = np.empty((step, len(probes)))

    def farness(some: ff.Array) -> ff.Array:
        extended[: len(some), :-1] = some
        extended[: len(some), -1] = _half_squares(some)
        return extended[: len(some)] @ probes

    least = np.array([farness(points[own])[:, place] for place, own in enumerate(nearest)])
    limits = np.tile(least.max(axis=1), step)
    places = []
    values = []
    for start in range(0, len(points), step):
        block = farness(points[start : start + step]).ravel()
        within = np.flatnonzero(block < limits[: len(block)])
        places.append(within + start * len(centres))
        values.append(block[within])
    others, owners = np.divmod(np.concatenate(places), len(centres))
    found = np.concatenate(values)
    owners[(others % stride == 0) | (others == centres[owners])] = -1
    for place in range(len(centres)):
        own = np.flatnonzero(owners == place)
        kept = np.concatenate([least[place], found[own]]).argpartition(NEIGHBOURS - 1)[:NEIGHBOURS]
        nearest[place] = np.concatenate([nearest[place], others[own]])[kept]
    return nearest


def _half_squares(points: ff.Array) -> ff.Array:
    return np.asarray(np.einsum("ij,ij->i", points, points) / 2)
