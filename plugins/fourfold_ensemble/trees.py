"""A fitted sum of trees, as plain arrays."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from fourfold import Array, Indices, Mask, Pen, Space, record
from fourfold.numerics import softmax

TreeInput: TypeAlias = tuple[tuple[int, ...], bool]
"""The columns of something that a tree may split on, and whether they are the indicators of a category."""


def tree_inputs(space: Space) -> tuple[TreeInput, ...]:
    """Each category as a whole, and each other column by itself."""
    numbers = [((column,), False) for column in np.flatnonzero(~space.indicators).tolist()]
    return tuple(sorted([*numbers, *((columns, True) for columns in space.categories)]))


@record("fourfold_ensemble.TreeEnsemble")
class TreeEnsemble:
    """Class i scores start[i] plus the values of its trees. Of two classes, the first has none and scores 0.

    The trees take turns among the classes, and begin at the nodes `roots`. A node splits on `inputs[features[node]]`,
    or is a leaf with a value if its feature is −1. Its left child is `children[node]`, and the right one follows that.
    A number goes left if it is at most the threshold, and a missing one if `missing_left`. For a category the threshold
    is a row of `left_levels`, which marks the levels that go left. `importances` is each column's total gain.
    """

    inputs: tuple[TreeInput, ...]
    start: Array
    roots: Indices
    features: Indices
    thresholds: Array
    missing_left: Mask
    children: Indices
    values: Array
    left_levels: Mask
    importances: Array

    @staticmethod
    def cells(X: Array, inputs: Sequence[TreeInput]) -> Array:
        """Inputs x rows: each number as it is, and each category as the position of its level."""
        cells = np.ascontiguousarray(X.T[[columns[0] for columns, _ in inputs]])
        for position, (columns, is_category) in enumerate(inputs):
            if is_category:  # One more than the last level stands for one whose indicator is not among the columns.
                indicators = X[:, list(columns)]
                cells[position] = np.where(indicators.any(axis=1), indicators.argmax(axis=1), len(columns))
        return cells

    def scores_of(self, cells: Array) -> Array:
        """Rows x classes, from `cells`."""
        from fourfold_ensemble.descending import summed

        is_category = np.array([flag for _, flag in self.inputs], dtype=bool)
        nodes = self.features, self.thresholds, self.missing_left, self.children, self.values
        scores = summed(cells, is_category, self.roots, *nodes, self.left_levels, len(self.start)).T + self.start
        return np.column_stack([np.zeros(len(scores)), scores]) if len(self.start) == 1 else scores

    def scores(self, X: Array) -> Array:
        return self.scores_of(self.cells(X, self.inputs))

    def followed_by(self, later: "TreeEnsemble") -> "TreeEnsemble":
        """These trees, and then some more on the same inputs."""
        is_category = np.array([flag for _, flag in self.inputs], dtype=bool)
        splits_a_category = (later.features >= 0) & is_category[later.features]
        thresholds = later.thresholds + splits_a_category * len(self.left_levels)
        return TreeEnsemble(
            inputs=self.inputs,
            start=self.start,
            roots=np.concatenate([self.roots, later.roots + len(self.features)]),
            features=np.concatenate([self.features, later.features]),
            thresholds=np.concatenate([self.thresholds, thresholds]),
            missing_left=np.concatenate([self.missing_left, later.missing_left]),
            children=np.concatenate([self.children, later.children + len(self.features)]),
            values=np.concatenate([self.values, later.values]),
            left_levels=np.concatenate([self.left_levels, later.left_levels]),
            importances=self.importances + later.importances,
        )

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        pen.reserve(len(self.features))
        trees = [
            pen.define(f"tree{number}", self._subtree(pen, inputs, root)) for number, root in self._numbered_roots()
        ]
        outputs = len(self.start)
        sums = [
            pen.linear([1] * len(trees[output::outputs]), trees[output::outputs], start)
            for output, start in enumerate(self.start.tolist())
        ]
        return ["0", *sums] if outputs == 1 else sums

    def _numbered_roots(self) -> list[tuple[int, int]]:
        return list(enumerate(self.roots.tolist(), start=1))

    def _subtree(self, pen: Pen, inputs: Sequence[str], node: int) -> str:
        if self.features[node] < 0:
            return pen.number(self.values[node])
        columns, is_category = self.inputs[self.features[node]]
        left, right = (self._subtree(pen, inputs, int(self.children[node]) + side) for side in (0, 1))
        threshold = float(self.thresholds[node])
        if is_category:
            goes_left = self.left_levels[int(threshold), : len(columns) + 1]
            # The side that takes a level with no indicator is the one that is not listed.
            listed = [
                inputs[column] for column, side in zip(columns, goes_left[:-1], strict=True) if side != goes_left[-1]
            ]
            sides = (right, left) if goes_left[-1] else (left, right)
            return pen.where(pen.linear([1] * len(listed), listed), ">", 0.5, *sides)
        # A comparison with a missing value is false, so its side comes second.
        if self.missing_left[node]:
            return pen.where(inputs[columns[0]], ">", threshold, right, left)
        return pen.where(inputs[columns[0]], "<=", threshold, left, right)
