"""The fuzzy relational classifier."""

import math
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, Indices, option, settings
from fourfold.numerics import stratified_sample
from fourfold_fuzzy.cover import Cover, Firing
from fourfold_fuzzy.groups import feature_groups
from fourfold_fuzzy.rules import MOST_LISTED, FuzzyRule, GroupedRule
from fourfold_fuzzy.shapes import EXAMPLE, DefinedSets, Shapes, checked_shapes, shapes_text
from fourfold_fuzzy.summary import short_rules

_MOST_ENTRIES = 1 << 22
_FEWEST_SAMPLED = 10_000


@attrs.frozen
class Fuzzy:
    """Rules in words such as small and large: class j gets the largest D(c) ⊗ R(c, j) over the cells c.

    A cell is one fuzzy set for each feature, and D(c) is how far a row belongs to it. The relation R starts at the
    class shares of the cells that the rows activate, and descends the squared error. A cell that was never seen takes
    the product of the features' own relations. Past 6 features, or 4 to 5 with masking, random groups of that many each
    have a relation, and the output is their geometric mean. The rule's `memberships(X)` are the outputs, and the
    probabilities are those scaled to add up to 1. After Pedrycz, and Ray.

    `kind` picks the operators. D is the minimum of the memberships in 1 and 3, and their product in 2 and 4. ⊗ is the
    product in 1 and 2, and the minimum in 3 and 4.
    `sets` is the number of triangles spread evenly over each number's range, less its outliers. Text has a set for
    each level.
    `shapes` defines the sets of some columns instead. It gives each word a peak, or the 3 corners of a triangle, or the
    4 of a trapezoid. A cell of such a column may hold one of its words in place of a number.
    `masking` allows for an error of measurement: it widens each triangle by this share of the step between peaks.
    `epochs` is the number of steps of descent, each with a gain of 1 / (2 + epoch^`decay`).
    `memberships` gives graded targets, from 0 to 1, in place of the labels. It is the start of the names of their
    columns: "is_" reads `is_oak` for the class oak. Name those columns in `ignore`, so that they are not features.
    """

    name: ClassVar[str] = "fuzzy"
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    kind: int = settings.one_of(1, 2, 3, 4)
    sets: int = settings.whole(5, 2, 100)
    masking: float = settings.number(0, 0, 1)
    epochs: int = settings.whole(20, 0)
    decay: float = settings.number(0.5, 0, 1)
    memberships: str | None = settings.setting(None, 'text, such as "is_"', lambda value: isinstance(value, str))
    shapes: Shapes | None = settings.setting(
        None, f"words by column, such as {EXAMPLE}", bool, converter=checked_shapes, repr=shapes_text
    )

    def word_values(self) -> dict[str, dict[str, float]]:
        """A word in a cell stands for the middle of its set's top."""
        defined = {column: DefinedSets.of(shapes) for column, shapes in self.shapes or ()}
        return {column: dict(zip(sets.words, sets.centres.tolist(), strict=True)) for column, sets in defined.items()}

    def fit(self, data: DataView) -> FuzzyRule | GroupedRule:
        cover = Cover.of(data, self.sets, self.masking, self.shapes or ())
        groups = [cover.select(group) for group in feature_groups(cover, data)]
        firing = max(math.prod(group.overlaps) for group in groups)
        # Where the activations of all the rows would take too much memory, it learns from a sample.
        most = max(_MOST_ENTRIES // (cover.overlap * len(cover.blocks) + firing), _FEWEST_SAMPLED)
        rows, stands_for = stratified_sample(data.y, most, data.seed)
        targets = self._targets(data)[rows]
        X = data.X[rows]
        members = tuple(self._relation(group, data, rows, X, targets) for group in groups)
        rule = members[0] if len(members) == 1 else GroupedRule(cover, data.priors, members)
        if isinstance(rule, FuzzyRule) and len(rule.cells) <= MOST_LISTED:
            return rule
        weights = stands_for if data.weights is None else data.weights[rows] * stands_for
        return attrs.evolve(rule, summary=short_rules(cover, X, rule.scores(X), weights))  # type: ignore[misc]

    def _relation(self, cover: Cover, data: DataView, rows: Indices, X: Array, targets: Array) -> FuzzyRule:
        """The relation over one cover's grid, from these `rows` of the data, whose values and targets are given."""
        features = len(cover.blocks)
        y = data.y[rows]
        # The features' own relations see equally likely classes, or their product would count the priors many times.
        even = data.mass[rows] / np.bincount(y, data.mass[rows])[y]
        sets = int(cover.counts.sum())
        singles, _ = self._learn(cover.singly(X), sets, targets.repeat(features, axis=0), even.repeat(features))
        grid = cover.jointly(X, product=self.kind in (2, 4))
        cells, seen = np.unique(grid.cells, return_inverse=True)
        relation, support = self._learn(grid._replace(cells=seen), len(cells), targets, even * data.priors[y])
        return FuzzyRule(cover, self.kind, data.priors, singles, cells, relation, support, len(rows) / len(data))

    def _learn(self, firing: Firing, cells: int, targets: Array, mass: Array) -> tuple[Array, Array]:
        """The relation, and the total activation of each cell. A cell that has none favours no class."""
        from fourfold_fuzzy.relation import gradient

        cases = firing.cases
        activations = firing.degrees * mass[cases]
        support = np.bincount(firing.cells, activations, cells).astype(float)
        per_unit = 1 / np.where(support > 0, support, 1)[:, None]
        sums = np.column_stack([np.bincount(firing.cells, activations * each[cases], cells) for each in targets.T])
        relation = np.where(support[:, None] > 0, sums * per_unit, 1 / targets.shape[1])
        for epoch in range(self.epochs):
            slopes = gradient(firing.starts, firing.cells, firing.degrees, relation, self.kind < 3, targets, mass)
            slopes *= per_unit / (2 + epoch**self.decay)
            relation -= slopes
            relation.clip(0, 1, out=relation)
        return relation, support

    def _targets(self, data: DataView) -> Array:
        if self.memberships is None:
            return np.eye(len(data.classes))[data.y]
        table = data.source.table()
        names = [f"{self.memberships}{label}" for label in data.classes]
        positions = [table.position(name, "to read memberships from") for name in names]
        targets = table.values[:, positions]
        for name, column in zip(names, targets.T, strict=True):
            if name in data.source.candidates:
                raise FourfoldError(
                    f'"{name}" holds memberships, and as a feature it would give the class away. '
                    f"Leave out each such column with {option('ignore')}."
                )
            wrong = ~((column >= 0) & (column <= 1)) | (name in table.levels)
            if wrong.any():
                place = table.place(int(wrong.argmax()))
                raise FourfoldError(f'The membership "{name}" at {place} must be a number from 0 to 1.')
        return targets
