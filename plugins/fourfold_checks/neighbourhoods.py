"""The rows of a table as points, and each point's nearest others."""

from __future__ import annotations

import attrs
import numpy as np

import fourfold as ff

NEIGHBOURS = 32
_PROBES = 48
_FEWEST_POINTS = 20
_FEW_POINTS = 6000
_MOST_CELLS = 6_000_000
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
        weights = 1 / np.bincount(y)[y]
        order = np.argsort(y, kind="stable")
        steps = (np.arange(_PROBES) + 0.5) * weights.sum() / _PROBES
        centres = np.unique(order[np.searchsorted(np.cumsum(weights[order]), steps)])
        return cls._measured(points, centres, _nearest(points, centres))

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
            offsets = points[neighbours[block]] - points[centres[block], None]
            distances[block] = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
        order = np.argsort(distances, axis=1, kind="stable")
        return cls(points, centres, np.take_along_axis(neighbours, order, 1), np.take_along_axis(distances, order, 1))


def blocks(centres: int, width: int) -> list[slice]:
    """Few enough neighbourhoods at a time that their offsets take little memory."""
    step = max(1, (1 << 20) // (NEIGHBOURS * max(width, NEIGHBOURS)))
    return [slice(start, start + step) for start in range(0, centres, step)]


def distinct_rows(survey: ff.Survey) -> tuple[ff.Indices, ff.Indices]:
    """The places of the rows that repeat no other, and for every row which of those it is."""
    if survey.originals is None:
        return np.arange(len(survey.rows)), np.arange(len(survey.rows))
    return np.unique(survey.originals, return_inverse=True)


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
    points = survey.table.values.take(columns, axis=1)
    if len(rows) < len(points):
        points = points[survey.rows[rows]]
    sample = np.sort(points[:: -(-len(points) // 2000)], axis=0)  # Missing values sort last.
    known = np.count_nonzero(sample == sample, axis=0)
    median = np.nan_to_num(sample[known // 2, np.arange(len(columns))])
    spread = np.nansum(np.abs(sample - median), axis=0) / np.maximum(known, 1)
    points -= median
    points[np.isnan(points)] = 0
    points /= np.where(spread > 0, spread, np.inf)
    return points


def is_fine(cells: ff.Array) -> ff.Mask:
    """The columns that have ten values or more, in a sample of the rows."""
    ordered = np.sort(cells[:: -(-len(cells) // 500)], axis=0)
    return np.asarray(np.count_nonzero(np.diff(ordered, axis=0) > 0, axis=0) >= 9)


def _nearest(points: ff.Array, centres: ff.Indices) -> ff.Indices:
    """Each centre's nearest other points, in no order."""
    half_squares = np.einsum("ij,ij->i", points, points) / 2
    count = min(NEIGHBOURS, len(points) - 1)
    step = max(1, _MOST_CELLS // len(points))
    found = []
    for start in range(0, len(centres), step):
        some = centres[start : start + step]
        farness = half_squares - points[some] @ points.T
        farness[np.arange(len(some)), some] = np.inf
        if len(points) <= _FEW_POINTS:
            # A slice would keep every row's position in memory.
            found.append(np.argpartition(farness, count - 1, axis=1)[:, :count].copy())
            continue
        # The nearest among the first points rule out nearly all the others, which is quicker than ordering them.
        for row in farness:
            near = np.flatnonzero(row <= np.partition(row[:_FEW_POINTS], count - 1)[count - 1])
            found.append(near[np.argpartition(row[near], count - 1)[None, :count]])
    return np.concatenate(found)
