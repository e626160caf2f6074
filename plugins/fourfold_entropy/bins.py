"""Features as bins that are fixed once for the table, and the information that such bins share."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold import Array, DataView, Indices
from fourfold.numerics import Variables, chi_square_limit, row_blocks


@attrs.frozen(eq=False)
class Bins:
    """`codes`, variables x rows, holds each row's bin. `shares` are the rows' weights, which add up to 1.

    Each numeric column is binned by itself, and so counts here as a feature of its own.
    """

    codes: Indices
    owners: Indices
    shares: Array
    y: Indices
    count: int
    cases: float

    @classmethod
    def of(cls, data: DataView, count: int | None, merge: bool = True) -> "Bins":
        """A number gets `count` bins of equal weight, and with `merge` text is brought down to as many.

        A feature keeps its own values if it has no more than there are bins, or classes.
        """
        count = count or max(round(len(data) ** 0.25), 2)
        most = max(count, len(data.classes))
        shares = data.mass / len(data)
        variables = Variables.of(data.space.by_variable.blocks, data.space.indicators)
        codes = np.empty((len(variables.blocks), len(data)), dtype=np.int32)
        for variable, block in enumerate(variables.blocks):
            if variables.categorical[variable]:
                levels, table = category_levels(data, block)
                codes[variable] = _merged(table, most)[levels] if merge else levels
                continue
            values, ranks = np.unique(data.X[:, block[0]], return_inverse=True)
            codes[variable] = ranks
            if len(values) > most:
                weights = np.bincount(ranks, shares)
                middles = np.cumsum(weights) - weights / 2
                codes[variable] = np.minimum(middles * count + 1e-9, count - 1).astype(np.intp)[ranks]
        return cls(codes, variables.owners, shares, data.y, count, data.cases)

    def features(self, columns: Sequence[int]) -> Indices:
        return np.unique(self.owners[list(columns)])

    def entropies(self, cells: Indices, features: Indices) -> Array:
        """The joint entropy of a partition of the rows into `cells` and of each feature, in nats."""
        entropies = np.empty(len(features))
        rows = len(cells)
        for block in row_blocks(len(features), rows):
            codes = self.codes[features[block]]
            width = (int(cells.max()) + 1) * (int(codes.max()) + 1)
            keys = cells * (int(codes.max()) + 1) + codes + width * np.arange(len(block))[:, None]
            if width > 8 * rows:  # Most combinations are empty, so number only those that occur.
                found, keys = np.unique(keys, return_inverse=True)
            else:
                found = np.arange(width * len(block))
            weights = np.bincount(keys.ravel(), np.tile(self.shares, len(block)), len(found))
            entropies[block] = np.bincount(found // width, entropy_terms(weights))
        return entropies

    def entropy(self, cells: Indices) -> float:
        return float(entropy_terms(np.bincount(cells, self.shares)).sum())

    def information(self, cells: Indices, features: Indices) -> Array:
        """The mutual information of a partition with each feature."""
        alone = self.entropies(np.zeros(len(cells), dtype=np.intp), features)
        return np.maximum(self.entropy(cells) + alone - self.entropies(cells, features), 0)

    def chance(self, width: int) -> float:
        """For a useless feature, 2n times its information is χ². Even one column has `count` bins."""
        return chi_square_limit(max(width, self.count - 1) * max(int(self.y.max()), 1)) / (2 * self.cases)


def entropy_terms(shares: Array | Indices) -> Array:
    """−p ln p, which is 0 at 0."""
    return np.asarray(-shares * np.log(np.where(shares > 0, shares, 1)))


def crossed(first: Indices, second: Indices) -> Indices:
    """The cells in which two partitions of the rows meet, numbered from 0."""
    return np.unique(first.astype(np.intp) * (int(second.max()) + 1) + second, return_inverse=True)[1]


def category_levels(data: DataView, block: tuple[int, ...]) -> tuple[Indices, Array]:
    """Each row's level of a category, and the weight of each class at each level that occurs."""
    levels = np.unique(data.X[:, block] @ np.arange(1, len(block) + 1), return_inverse=True)[1]
    table = np.zeros((levels.max() + 1, len(data.classes)))
    np.add.at(table, (levels, data.y), data.mass)
    return levels, table


def _merged(table: Array, most: int) -> Indices:
    """A bin for each level, by joining again and again the two that lose least information about the class."""

    def weighted_entropy(weights: Array) -> Array:
        return np.asarray(entropy_terms(weights).sum(axis=-1) - entropy_terms(weights.sum(axis=-1)))

    bins = np.arange(len(table))
    while len(table) > most:
        first, second = np.triu_indices(len(table), 1)
        own = weighted_entropy(table)
        least = np.argmin(weighted_entropy(table[first] + table[second]) - own[first] - own[second])
        kept = first[least]
        gone = second[least]
        table[kept] += table[gone]
        table = np.delete(table, gone, axis=0)
        bins = np.where(bins == gone, kept, bins - (bins > gone))
    return bins
