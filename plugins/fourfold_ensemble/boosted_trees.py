"""Gradient boosting of decision trees."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import DataView, settings
from fourfold_ensemble.trees import TreeEnsemble, tree_inputs

_MOST_BINS = 64


@attrs.frozen
class BoostedTrees:
    """A sum of small decision trees: each round adds one that takes a Newton step on the log loss, times `rate`.

    A tree grows by its best split until it has `leaves` leaves, each of at least `leaf_rows` rows. It may split on a
    random share `columns` of the features. A leaf's value is −Σg / (Σh + ridge), for the gradients g and Hessians h of
    its rows. With more than two classes, each has its own trees.

    Missing values and categories are taken as they are: a split sends the missing values to the side where they do
    best, and parts the levels of a category into two sets. Numbers are cut only between 64 quantiles. After Friedman
    (2001), with the histograms of Ke and others (2017).
    """

    name: ClassVar[str] = "boosted_trees"
    offers: ClassVar[set[str]] = {"probabilities", "missing_values"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    opaque: ClassVar[bool] = True
    rounds: int = settings.whole(60, 1, 10_000)
    rate: float = settings.number(0.15, 0, 1, above=True)
    leaves: int = settings.whole(12, 2, 1000)
    leaf_rows: int = settings.whole(5)
    columns: float = settings.number(0.6, 0, 1, above=True)
    ridge: float = settings.number(0.3, 0)

    def fit(self, data: DataView) -> TreeEnsemble:
        from fourfold_ensemble import growing

        data = data.unrolled()
        space = data.space
        inputs = tree_inputs(space)
        levels = np.array([len(columns) if is_category else 0 for columns, is_category in inputs], dtype=np.intp)
        cells = TreeEnsemble.cells(data.with_missing(), inputs)
        bins, cuts, widths = growing.binned(cells, np.argsort(cells, axis=1), levels, _MOST_BINS)

        log_priors = np.log(data.priors)
        start = log_priors[1:] - log_priors[0] if len(log_priors) == 2 else log_priors
        tried = max(min(len(inputs), 3), round(self.columns * len(inputs)))
        # A small table could not be split at all under the usual least size of a leaf.
        leaf_rows = max(1, min(self.leaf_rows, len(data) // (4 * len(data.classes))))
        options = growing.Options(self.rounds, float(self.rate), self.leaves, leaf_rows, tried, float(self.ridge))
        y = data.y.astype(np.intp)
        grown = growing.boosted(bins, widths, levels > 0, y, data.mass, start, options, data.seed)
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
