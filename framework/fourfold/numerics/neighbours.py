"""Distances between rows, a block of rows at a time, so that memory grows with the rows and not with their square."""

from collections.abc import Callable, Iterator, Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.numerics.moments import Moments
from fourfold.numerics.variables import Variables

_BLOCK_CELLS = 1 << 17
_TIE = 1e-9


def distance_scale(moments: Moments, categories: Sequence[Sequence[int]]) -> Array:
    """What gives every feature a variance of 1. The indicators of a text feature share that, with one factor, so
    it weighs as much as a number, and any two of its levels are equally far apart."""
    scale = moments.scale.copy()
    for columns in map(list, categories):
        varied = scale[columns][scale[columns] > 0]
        if varied.size:
            scale[columns] = (varied**-2).sum() ** -0.5
    return scale


def row_blocks(rows: int, cells: int) -> Iterator[Indices]:
    """The positions of so many rows, in blocks that stay in the cache if each row needs so many cells."""
    step = max(_BLOCK_CELLS // max(cells, 1), 1)
    return (np.arange(start, min(start + step, rows)) for start in range(0, rows, step))


def squared_distances(first: Array, second: Array) -> Array:
    """Rows of the first x rows of the second. They come from differences, so equal rows are exactly 0 apart."""
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(first, second, "sqeuclidean"))


def nearest(squares: Array, count: int) -> Array:
    """Along the last axis, a vote of 1 for each of the `count` nearest. Those that tie for the last places share
    them, and one that is infinitely far has none."""
    place = min(count, squares.shape[-1]) - 1
    reach = np.minimum(np.partition(squares, place, axis=-1)[..., place, None], np.finfo(float).max / 2)
    within = squares <= reach * (1 + _TIE)
    votes = within.astype(float)
    if (crowded := np.count_nonzero(within, axis=-1) > count).any():
        sure = squares[crowded] < reach[crowded] * (1 - _TIE)
        tied = within[crowded] & ~sure
        votes[crowded] = sure + tied * ((count - sure.sum(axis=-1)) / tied.sum(axis=-1))[:, None]
    return votes


@attrs.frozen(eq=False, slots=False)
class DistanceScorer:
    """A base for criteria that add up something over the rows, from each row's distances to all rows.

    A subclass writes `tally`, and perhaps `finish`. `X` is already scaled, and `blocks` are its features' columns.
    A step works out the distances on the chosen columns once, and updates them for each candidate.
    """

    X: Array
    variables: Variables

    def tally(self, squares: Array, rows: Indices, size: int) -> Array:
        """What some rows contribute, with the subsets along the first axis. Each subset has `size` variables.

        `squares` holds the squared distances, subsets x these rows x all rows, and may be overwritten.
        """
        raise NotImplementedError

    def finish(self, totals: Array, size: int) -> Array:
        """Each subset's score, from the sum of its tallies."""
        return totals

    def score(self, columns: Sequence[int]) -> float:
        chosen = self.X[:, list(columns)].copy()
        return float(
            self._scores(lambda rows: squared_distances(chosen[rows], chosen)[None], 1, self._size(columns))[0]
        )

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        if self._has_category(candidates):
            return None
        chosen, added = self.X[:, list(columns)].copy(), self.X.T[candidates].copy()

        def squares(rows: Indices) -> Array:
            terms = _terms(added, rows)
            terms += squared_distances(chosen[rows], chosen)
            return terms

        return self._scores(squares, len(candidates), self._size(columns) + 1)

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        if self._has_category(candidates):
            return None
        staying = self.X[:, np.setdiff1d(columns, candidates)].copy()
        removed = self.X.T[candidates].copy()

        def squares(rows: Indices) -> Array:
            # Subtracting a term would leave its rounding error where 0 is due. So add those before it and after it.
            terms = _terms(removed, rows)
            others = np.empty_like(terms)
            others[0] = squared_distances(staying[rows], staying)
            for place in range(1, len(terms)):
                np.add(others[place - 1], terms[place - 1], out=others[place])
            for place in range(len(terms) - 1, 0, -1):
                others[place - 1] += terms[place]
                terms[place - 1] += terms[place]
            return others

        return self._scores(squares, len(candidates), self._size(columns) - 1)

    def _scores(self, squares: Callable[[Indices], Array], subsets: int, size: int) -> Array:
        blocks = row_blocks(len(self.X), subsets * len(self.X))
        return self.finish(np.asarray(sum(self.tally(squares(rows), rows, size) for rows in blocks)), size)

    def _has_category(self, columns: Indices) -> bool:
        return bool(self.variables.categorical[self.variables.owners[columns]].any())

    def _size(self, columns: Sequence[int]) -> int:
        return len(set(self.variables.owners[list(columns)].tolist()))


def _terms(columns: Array, rows: Indices) -> Array:
    """Each column's squared differences: columns x these rows x all rows."""
    terms = np.subtract(columns[:, rows, None], columns[:, None, :], order="C")
    return np.asarray(np.square(terms, out=terms))
