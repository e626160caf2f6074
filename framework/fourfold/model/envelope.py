"""The region that the training rows fill, and which new cases lie far outside it.

A case is tested in each number alone, and in their combination. Both limits are set on held-out training rows, so they
widen for a table with heavy tails, few rows or many features. The classes count alike, or a rare one would be unusual
for being rare.
"""

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.encoding import medians
from fourfold.data.splits import Split
from fourfold.records import record

_MOST_COMBINED = 60
_MOST_ROWS = 5000
_ORDINARY = 0.99
"""The limits lie a factor `_ROOM` beyond this share of the held-out rows."""
_ROOM = 1.35
_LEAST_REACH = 1.4
_LEAST_DISTANCE = 4.5


@record("fourfold.Envelope")
class Envelope:
    """For some numbers, of which any may be NaN.

    A number's *reach* is its distance from the `median`, as a multiple of the furthest that training went on that side,
    `below` or `above`. The *distance* of the first few together is Mahalanobis' from their `mean`, with this
    `precision` for the numbers times their `scale`. A case is unusual past `most_reach` or `most_distance`.
    """

    median: Array
    below: Array
    above: Array
    mean: Array
    scale: Array
    precision: Array
    most_reach: float = np.inf
    most_distance: float = np.inf

    @classmethod
    def fit(cls, numbers: Array, y: Indices, splits: list[Split]) -> "Envelope":
        reaches = []
        distances = []
        by_number = np.ascontiguousarray(numbers.T)  # Sorting and summing are far quicker along this layout.
        for train, test in splits:
            fold = cls._around(by_number.take(train, axis=1))
            tested = by_number.take(test, axis=1).T
            reaches.append(fold.reaches(tested).max(axis=1))
            distances.append(fold.distances(tested))
        classes = y[np.concatenate([test for _, test in splits])]
        weights = 1 / np.bincount(classes)[classes]
        reach, distance = (
            float(np.quantile(np.concatenate(each), _ORDINARY, weights=weights, method="inverted_cdf"))
            for each in (reaches, distances)
        )
        return attrs.evolve(  # type: ignore[misc]
            cls._around(by_number),
            most_reach=max(_LEAST_REACH, _ROOM * reach),
            most_distance=max(_LEAST_DISTANCE, _ROOM * distance),
        )

    @classmethod
    def _around(cls, by_number: Array) -> "Envelope":
        """Of some rows, given as numbers x rows."""
        sample = by_number[:, :: -(-by_number.shape[1] // _MOST_ROWS)]
        median = medians(sample.T)
        below = np.fmax(median - np.fmin.reduce(by_number, axis=1), 0)
        above = np.fmax(np.fmax.reduce(by_number, axis=1) - median, 0)
        # A side on which training hardly went anywhere borrows from the other. A constant tells nothing.
        least = np.where(below + above > 0, (below + above) / 4, np.inf)
        filled = np.where(np.isnan(sample), median[:, None], sample)[:_MOST_COMBINED].T
        mean = filled.sum(axis=0) / len(filled)
        Z = filled - mean
        spread = np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z))
        scale = 1 / np.where((filled != filled[0]).any(axis=0), np.maximum(spread, 1e-300), np.inf)
        Z *= scale
        shrinkage = 0.01 + Z.shape[1] / len(Z) / 4
        precision = np.linalg.inv(Z.T @ Z / len(Z) + shrinkage * np.eye(Z.shape[1]))
        return cls(median, np.maximum(below, least), np.maximum(above, least), mean, scale, precision)

    def reaches(self, numbers: Array) -> Array:
        """Rows x numbers. It is 0 for a missing one."""
        offsets = numbers - self.median
        return np.asarray(np.fmax(np.fmax(offsets / self.above, -offsets / self.below), 0))

    def distances(self, numbers: Array) -> Array:
        Z = self._completed(numbers)
        return np.asarray(np.sqrt(np.abs(((Z @ self.precision) * Z).sum(axis=1))))

    def unusual(self, numbers: Array) -> Mask:
        """Rows x numbers: those that lie far out alone or, if only the combination does, the one that fits it least."""
        blamed: Mask = self.reaches(numbers) > self.most_reach
        rows: Indices = np.flatnonzero(self.distances(numbers) > self.most_distance)
        if len(rows):
            rows = rows[~blamed[rows].any(axis=1)]
            # Each number's residual, given all the others, in its own standard deviations.
            residuals = self._completed(numbers[rows]) @ self.precision / np.sqrt(np.diagonal(self.precision))
            blamed[rows, np.abs(residuals).argmax(axis=1)] = True
        return blamed

    def _completed(self, numbers: Array) -> Array:
        """The standardised numbers, with each missing one at the value that best fits the others."""
        Z: Array = np.clip((numbers[:, : len(self.mean)] - self.mean) * self.scale, -1e50, 1e50)
        missing = np.isnan(Z)
        if not missing.any():
            return Z
        Z[missing] = 0
        incomplete = np.flatnonzero(missing.any(axis=1))
        patterns, kinds = np.unique(missing[incomplete], axis=0, return_inverse=True)
        for rows, pattern in zip(_by_kind(incomplete, kinds.ravel()), patterns, strict=True):
            pull = Z[rows] @ self.precision[:, pattern]
            Z[np.ix_(rows, pattern)] = -np.linalg.solve(self.precision[np.ix_(pattern, pattern)], pull.T).T
        return Z


def _by_kind(rows: Indices, kinds: Indices) -> list[Indices]:
    return np.split(rows[np.argsort(kinds, kind="stable")], np.cumsum(np.bincount(kinds))[:-1])
