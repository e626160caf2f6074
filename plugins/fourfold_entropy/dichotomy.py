"""Zagoruiko's dichotomy."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import attrs
import numpy as np

from fourfold import Array, DataView, Indices
from fourfold.numerics import Pairs, Variables
from fourfold_entropy.bins import category_levels


@attrs.frozen
class Dichotomy:
    """The share of mixed pairs that cuts can part: (R₀ − R′) / R₀.

    R counts the pairs of rows from different classes that share a cell, R₀ before any cut and R′ after them. A set
    grows a tree with one level for each feature. At each level every cell is cut at its own best threshold, on
    whichever unused feature parts most pairs. Even a useless feature parts half, and once the cells are pure all
    additions tie, so it suits a few features. Text is cut along one order of its levels, which puts together those
    with like classes. After Zagoruiko.
    """

    name: ClassVar[str] = "dichotomy"
    honours: ClassVar[set[str]] = {"weights", "priors"}

    def bind(self, data: DataView) -> "DichotomyScorer":
        return DichotomyScorer(data)


class Level(NamedTuple):
    """Each row's cell, or −1 once that is pure; the classes in each cell; and the mixed pairs that remain."""

    cells: Indices
    table: Array
    mixed: float


class DichotomyScorer:
    empty = 0.0

    def __init__(self, data: DataView) -> None:
        from fourfold_entropy import cuts

        variables = Variables.of(data.space.by_variable.blocks, data.space.indicators)
        self._cuts = cuts
        self._data = data
        self._owners = variables.owners
        kinds = zip(variables.blocks, variables.categorical, strict=True)
        self._ranks = np.array([_ranks(data, block, categorical) for block, categorical in kinds], dtype=np.intp)
        self._orders = np.argsort(self._ranks, axis=1, kind="stable")
        self._rows = np.array(data.y, dtype=np.intp), np.array(data.mass)
        cells = np.zeros(len(data), dtype=np.intp)
        self._root = Level(cells, *cuts.settle(*self._rows, cells, 1, len(data.classes)))

    def score(self, columns: Sequence[int]) -> float:
        return self._finish(self._root, np.unique(self._owners[list(columns)]))

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        """A candidate's tree is that of the columns, down to the level at which the candidate is the best to cut."""
        features = np.unique(self._owners[list(columns)])
        added = self._owners[candidates]
        if np.isin(added, features).any():
            return None
        scores = np.empty(len(added))
        waiting = np.arange(len(added))
        last = self._root
        for feature, gain, level in self._grow(last, features):
            gains = self._gains(last, added[waiting])
            wins = (gains > gain) | ((gains == gain) & (added[waiting] < feature))
            for place in waiting[wins].tolist():
                scores[place] = self._finish(self._cut(last, added[place]), features)
            waiting = waiting[~wins]
            features = features[features != feature]
            last = level
        scores[waiting] = [self._share(last.mixed - gain) for gain in self._gains(last, added[waiting]).tolist()]
        return scores

    def chance(self, width: int) -> float:
        """An even cut parts ½ + d'S⁻¹d / 8 of two classes' pairs. Choosing a threshold is worth about 3 columns."""
        return 0.5 + Pairs.of(self._data.priors).chance(self._data.moments, max(width, 3)) / 8

    def _grow(self, level: Level, features: Indices) -> Iterator[tuple[int, float, Level]]:
        """The feature, the gain and the outcome of each further level. Ties go to the earlier feature."""
        while len(features) and len(level.table):
            gains = self._gains(level, features)
            best = int(gains.argmax())
            feature = int(features[best])
            level = self._cut(level, feature)
            features = features[features != feature]
            yield feature, gains[best], level

    def _finish(self, level: Level, features: Indices) -> float:
        return self._share(min([level.mixed, *(each.mixed for _, _, each in self._grow(level, features))]))

    def _gains(self, level: Level, features: Indices) -> Array:
        return self._cuts.gains(self._orders, self._ranks, *self._rows, level.cells, level.table, features)

    def _cut(self, level: Level, feature: int) -> Level:
        order = self._orders[feature]
        ranks = self._ranks[feature]
        return Level(*self._cuts.cut(order, ranks, *self._rows, level.cells, level.table))

    def _share(self, mixed: float) -> float:
        return 1 - mixed / self._root.mixed if self._root.mixed else 0.0


def _ranks(data: DataView, block: tuple[int, ...], categorical: bool) -> Indices:
    """Each row's rank on a variable. Levels are ranked on the first principal axis of their class shares."""
    if not categorical:
        return np.unique(data.X[:, block[0]], return_inverse=True)[1]
    levels, table = category_levels(data, block)
    weights = table.sum(axis=1, keepdims=True)
    profiles = table / weights - data.priors
    axis = np.linalg.eigh(profiles.T @ (weights * profiles))[1][:, -1]
    return np.argsort(np.argsort(profiles @ axis, kind="stable"))[levels]
