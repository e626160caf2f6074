"""Gradient boosting of decision trees."""

from collections.abc import Iterator
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, settings
from fourfold.numerics import softmax
from fourfold_ensemble.trees import TreeEnsemble, tree_inputs

_MOST_BINS = 64
_USUAL_ROWS = 1000
_ROWS_OF_A_BLOCK = 50_000
_ROWS_OF_RAREST = 1000


@attrs.frozen
class BoostedTrees:
    """A sum of small decision trees: each round adds one that takes a Newton step on the log loss, times `rate`.

    A tree grows by its best split until it has `leaves` leaves, each of at least `leaf_rows` rows. It may split on a
    random share `columns` of the features. A leaf's value is −Σg / (Σh + ridge), for the gradients g and Hessians h of
    its rows. With more than two classes, each has its own trees.

    Missing values and categories are taken as they are: a split sends the missing values to the side where they do
    best, and parts the levels of a category into two sets. Numbers are cut only between 64 quantiles. After Friedman
    (2001), with the histograms of Ke and others (2017).

    If it is `scaled`, the settings are those for up to 1,000 rows. With more, the leaves grow as the square root of the
    rows, up to four times, and the rate as their fourth root.

    Past 100,000 rows, the rows are dealt into blocks of at least 50,000, and each block serves for a share of the
    rounds. That takes a fraction of the time and the memory. A block has 1,000 rows of each class, or all that it has.
    If there are more blocks than rounds, the rest are not learned from.
    """

    name: ClassVar[str] = "boosted_trees"
    title: ClassVar[str] = "boosted trees"
    offers: ClassVar[set[str]] = {"probabilities", "missing_values"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    opaque: ClassVar[bool] = True
    rounds: int = settings.whole(60, 1, 10_000)
    rate: float = settings.number(0.15, 0, 1, above=True)
    leaves: int = settings.whole(12, 2, 1000)
    leaf_rows: int = settings.whole(5)
    columns: float = settings.number(0.6, 0, 1, above=True)
    ridge: float = settings.number(0.3, 0)
    scaled: bool = settings.flag(False)

    def smaller(self) -> list["BoostedTrees"]:
        """Fewer and longer steps, for a limit on flash."""
        counts = [rounds for rounds in (30, 12, 5) if rounds < self.rounds]
        rates = [max(self.rate, min(self.rate * self.rounds / rounds, 3 / rounds**0.75, 0.7)) for rounds in counts]
        return [
            attrs.evolve(self, rounds=n, rate=round(rate, 2), scaled=False)
            for n, rate in zip(counts, rates, strict=True)
        ]

    def fit(self, data: DataView) -> TreeEnsemble:
        data = data.unrolled()
        if self.scaled:
            growth = min(max(len(data) / _USUAL_ROWS, 1), 16) ** 0.5
            leaves, rate = min(round(self.leaves * growth), 1000), min(self.rate * growth**0.5, 1)
            return attrs.evolve(self, leaves=leaves, rate=rate, scaled=False).fit(data)
        count = max(len(data) // _ROWS_OF_A_BLOCK, 1)
        shares = np.array_split(np.arange(self.rounds), min(count, self.rounds))
        trees = None
        for rounds, (block, mass) in zip(shares, _blocks(data, count), strict=False):
            more = self._grown(block, mass, data.priors, len(rounds), trees)
            trees = more if trees is None else trees.followed_by(more)
        assert trees is not None
        return trees

    def _grown(
        self, data: DataView, mass: Array, priors: Array, rounds: int, earlier: TreeEnsemble | None
    ) -> TreeEnsemble:
        """The trees of some rounds, which go on from the `earlier` ones."""
        from fourfold_ensemble import growing
        from fourfold_ensemble.binning import binned

        space = data.space
        inputs = tree_inputs(space)
        levels = np.array([len(columns) if is_category else 0 for columns, is_category in inputs], dtype=np.intp)
        cells = TreeEnsemble.cells(data.with_missing(), inputs)
        bins, cuts, widths = binned(cells, np.argsort(cells, axis=1), levels, _MOST_BINS)

        log_priors = np.log(priors)
        start = log_priors[1:] - log_priors[0] if len(log_priors) == 2 else log_priors
        tried = max(min(len(inputs), 3), round(self.columns * len(inputs)))
        # A small table could not be split at all under the usual least size of a leaf.
        leaf_rows = max(1, min(self.leaf_rows, len(data) // (4 * len(data.classes))))
        options = growing.Options(rounds, float(self.rate), self.leaves, leaf_rows, tried, float(self.ridge))
        chances = np.tile(priors, (len(data), 1)) if earlier is None else softmax(earlier.scores_of(cells))
        seed = data.seed if earlier is None else (data.seed + len(earlier.roots)) % 2**32
        grown = growing.boosted(bins, widths, levels > 0, data.y, mass, chances.T, options, seed)
        roots, features, split_bins, missing_left, children, values, left_levels, gains = grown

        # A split of a category holds its row of `left_levels` in place of a threshold.
        numeric = (features >= 0) & (levels[features] == 0)
        thresholds = split_bins.astype(float)
        thresholds[numeric] = cuts[features[numeric], split_bins[numeric]]
        importances = np.zeros(len(data.column_names))
        for (columns, _), gain in zip(inputs, gains.tolist(), strict=True):
            importances[list(columns)] = gain / len(columns)
        return TreeEnsemble(
            inputs=inputs,
            start=start,
            roots=roots,
            features=features,
            thresholds=thresholds,
            missing_left=missing_left,
            children=children,
            values=values,
            left_levels=left_levels,
            importances=importances,
        )


def _blocks(data: DataView, count: int) -> Iterator[tuple[DataView, Array]]:
    """So many blocks of rows, and the mass of each row. A rare class is dealt into fewer lots, which take turns."""
    if count == 1:
        yield data, data.mass
        return
    lots = np.clip(np.bincount(data.y) // _ROWS_OF_RAREST, 1, count).astype(np.int16)
    lot_of_row = np.random.default_rng(data.seed).integers(lots[data.y], dtype=np.int16)
    for number in range(count):
        rows = np.flatnonzero(lot_of_row == (number % lots)[data.y])
        yield data.take(rows), data.mass[rows] * lots[data.y[rows]] / count
