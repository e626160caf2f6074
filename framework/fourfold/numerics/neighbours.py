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
    """What to multiply each column by, so that every number and every category has a variance of 1.

    The indicators of a category share one factor. It then weighs as much as a number, and any two of its levels are
    equally far apart.

    Args:
        moments: The class moments: `data.moments`.
        categories: The indicator columns of each category: `data.space.categories`.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import distance_scale
        >>> data = ff.read_table("sample:iris").view
        >>> scaled = data.X * distance_scale(data.moments, data.space.categories)
        >>> scaled.var(axis=0).round(6).tolist()
        [1.0, 1.0, 1.0, 1.0]
    """
    scale = moments.scale.copy()
    for columns in map(list, categories):
        varied = scale[columns][scale[columns] > 0]
        if varied.size:
            scale[columns] = (varied**-2).sum() ** -0.5
    return scale


def row_blocks(rows: int, cells: int) -> Iterator[Indices]:
    """The positions of the rows, in blocks that are small enough to stay in the processor's cache.

    Args:
        rows: The number of rows.
        cells: How many numbers the work on one row needs.

    Example:
        >>> from fourfold.numerics import row_blocks
        >>> [block.tolist() for block in row_blocks(5, cells=60_000)]
        [[0, 1], [2, 3], [4]]
    """
    step = max(_BLOCK_CELLS // max(cells, 1), 1)
    return (np.arange(start, min(start + step, rows)) for start in range(0, rows, step))


def squared_distances(first: Array, second: Array) -> Array:
    """Squared Euclidean distances: rows of the first x rows of the second. Equal rows are exactly 0 apart.

    Args:
        first: Rows x columns.
        second: Other rows, in the same columns.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import squared_distances
        >>> squared_distances(np.array([[0.0, 0.0]]), np.array([[3.0, 4.0], [0.0, 0.0]])).tolist()
        [[25.0, 0.0]]
    """
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(first, second, "sqeuclidean"))


def nearest(squares: Array, count: int) -> Array:
    """A vote of 1 for each of the nearest neighbours, and 0 for the others.

    Those that tie for the last places share them, and one that is infinitely far has none.

    Args:
        squares: Squared distances, with the neighbours along the last axis.
        count: The number of votes.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import nearest
        >>> nearest(np.array([[1.0, 4.0, 4.0, 9.0]]), 2).tolist()
        [[1.0, 0.5, 0.5, 0.0]]
    """
    place = min(count, squares.shape[-1]) - 1
    reach = np.minimum(np.partition(squares, place, axis=-1)[..., place, None], np.finfo(float).max / 2)
    within = squares <= reach * (1 + _TIE)
    votes = within.astype(float)
    crowded = np.count_nonzero(within, axis=-1) > count
    if crowded.any():
        sure = squares[crowded] < reach[crowded] * (1 - _TIE)
        tied = within[crowded] & ~sure
        votes[crowded] = sure + tied * ((count - sure.sum(axis=-1)) / tied.sum(axis=-1))[:, None]
    return votes


@attrs.frozen(eq=False, slots=False)
class DistanceScorer:
    """A base for criteria that add up something over the rows, from each row's distances to all rows.

    A subclass writes `tally`, and perhaps `finish`. A step works out the distances on the chosen columns once, and
    updates them for each candidate.

    Attributes:
        X: Rows x columns, already scaled.
        variables: The variables that the columns make up.

    Example:
        >>> import numpy as np
        >>> from fourfold.numerics import DistanceScorer, Variables
        >>> class TotalSquares(DistanceScorer):
        ...     def tally(self, squares, rows, size):
        ...         return squares.sum(axis=(1, 2))
        >>> variables = Variables.of([[0], [1]], np.array([False, False]))
        >>> TotalSquares(np.array([[0.0, 0.0], [3.0, 4.0]]), variables).score([0, 1])
        50.0
    """

    X: Array
    variables: Variables

    def tally(self, squares: Array, rows: Indices, size: int) -> Array:
        """What some rows contribute, with the subsets along the first axis.

        Args:
            squares: The squared distances, subsets x these rows x all rows. They may be overwritten.
            rows: The positions of these rows.
            size: The number of variables in each subset.
        """
        raise NotImplementedError

    def finish(self, totals: Array, size: int) -> Array:
        """Each subset's score, from the sum of its tallies.

        Args:
            totals: The sums of the tallies, with the subsets along the first axis.
            size: The number of variables in each subset.
        """
        return totals

    def score(self, columns: Sequence[int]) -> float:
        """The score of some columns. Higher is better.

        Args:
            columns: The positions of the columns.
        """
        chosen = self.X[:, list(columns)].copy()
        return float(
            self._scores(lambda rows: squared_distances(chosen[rows], chosen)[None], 1, self._size(columns))[0]
        )

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        """The score with each candidate added. None if a candidate belongs to a category.

        Args:
            columns: The columns that are chosen so far.
            candidates: The columns to add, one at a time.
        """
        if self._has_category(candidates):
            return None
        chosen = self.X[:, list(columns)].copy()
        added = self.X.T[candidates].copy()

        def squares(rows: Indices) -> Array:
            terms = _terms(added, rows)
            terms += squared_distances(chosen[rows], chosen)
            return terms

        return self._scores(squares, len(candidates), self._size(columns) + 1)

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        """The score with each candidate removed. None if a candidate belongs to a category.

        Args:
            columns: The columns that are chosen so far.
            candidates: Those of them to remove, one at a time.
        """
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
