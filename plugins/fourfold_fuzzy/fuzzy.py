"""The fuzzy relational classifier."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, Indices, option, record, settings
from fourfold.numerics import row_blocks, softmax
from fourfold_fuzzy.cover import Cover, Firing

_MOST_FIRING = 256
_MOST_ENTRIES = 1 << 22
_FEWEST_SAMPLED = 10_000
_MOST_PRINTED = 100
_SMOOTHING = 0.01
"""Added to each feature's output before they are multiplied, so that none has a veto."""


@attrs.frozen
class Fuzzy:
    """Rules in words such as small and large: class j gets the largest D(c) ⊗ R(c, j) over the cells c.

    A cell is one fuzzy set for each feature, and D(c) is how far a row belongs to it. The relation R starts at the
    class shares of the cells that the rows activate, and descends the squared error. Each feature also has a relation
    of its own. Their outputs are multiplied for a cell that was never seen, and for all cells once a row could
    activate more than 256: past 8 numbers, or 4 to 5 with masking. The rule's `memberships(X)` are the outputs, and
    the probabilities are those scaled to add up to 1. After Pedrycz, and Ray.

    `kind` picks the operators. D is the minimum of the memberships in 1 and 3, and their product in 2 and 4. ⊗ is the
    product in 1 and 2, and the minimum in 3 and 4.
    `sets` is the number of triangles spread evenly over each number's range. Text has a set for each level.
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
    epochs: int = settings.whole(50, 0)
    decay: float = settings.number(0.5, 0, 1)
    memberships: str | None = settings.setting(None, 'text, such as "is_"', lambda value: isinstance(value, str))

    def fit(self, data: DataView) -> "FuzzyRule":
        return self._fit(data, None)

    def prefixes(self, data: DataView) -> Callable[[Array, Sequence[int]], Array] | None:
        """A feature's own relation is the same among any others, so those are learned once."""
        if len(data) > _FEWEST_SAMPLED or (np.diff(data.space.by_variable.owners) < 0).any():
            return None
        whole = self.fit(data)

        @functools.cache
        def rule(width: int) -> FuzzyRule:
            return whole if width == len(data.column_names) else self._fit(data.select(range(width)), whole.singles)

        return lambda X, widths: np.log([rule(width).scores(X[:, :width]) for width in widths])

    def _fit(self, data: DataView, singles: Array | None) -> "FuzzyRule":
        cover = Cover.of(data, self.sets, self.masking)
        features = len(cover.blocks)
        firing = cover.overlap ** cover.crisp.count(False)
        joint = firing <= _MOST_FIRING and math.prod(cover.counts.tolist()) < 1 << 62
        activations = cover.overlap * features + (firing if joint else 0)
        rows = _rows_within_memory(data, activations)
        sets = int(cover.counts.sum())
        X = data.X[rows]
        y = data.y[rows]
        targets = self._targets(data)[rows]
        # The features' own relations see equally likely classes, or their product would count the priors many times.
        even = data.mass[rows] / np.bincount(y, data.mass[rows])[y]
        if singles is None:
            singles, _ = self._learn(cover.singly(X), sets, targets.repeat(features, axis=0), even.repeat(features))
        cells = np.zeros(0, dtype=np.int64)
        relation = singles[:0]
        support = singles[:0, 0]
        if joint:
            grid = cover.jointly(X, product=self.kind in (2, 4))
            cells, seen = np.unique(grid.cells, return_inverse=True)
            relation, support = self._learn(grid._replace(cells=seen), len(cells), targets, even * data.priors[y])
        return FuzzyRule(cover, self.kind, data.priors, singles[:sets], cells, relation, support, len(rows) / len(data))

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


@record("fourfold_fuzzy.FuzzyRule")
class FuzzyRule:
    """`singles` is the relation of every feature's own sets. `relation` is that of the `cells` of the grid that were
    seen, with a total activation of `support`; there are none if the grid is not used. `share` of the rows taught it.
    """

    cover: Cover
    kind: int
    priors: Array
    singles: Array
    cells: Indices
    relation: Array
    support: Array
    share: float

    @property
    def notes(self) -> tuple[str, ...]:
        grid = f"The fuzzy relation has {len(self.cells):,} rules, one for each cell that the training rows reach."
        singly = "With so many features, each has its own fuzzy rules, and their outputs are multiplied."
        sample = f"To bound the memory, it learned from a random {self.share:.0%} of the rows."
        rules = grid if len(self.cells) else singly
        return (rules, sample) if self.share < 1 else (rules,)

    def memberships(self, X: Array) -> Array:
        """Rows x classes, each from 0 to 1. From a recognizer: `rule.memberships(recognizer.transform(cases))`."""
        outputs = np.empty((len(X), len(self.priors)))
        on_grid = len(self.cells) > 0
        for rows in row_blocks(len(X), _MOST_FIRING if on_grid else X.shape[1] * len(self.priors)):
            outputs[rows] = self._jointly(X[rows]) if on_grid else self._singly(X[rows])
        return outputs

    def scores(self, X: Array) -> Array:
        """The memberships, with a trace of the priors to settle ties."""
        return self.memberships(X).round(9) + 1e-6 * self.priors

    def probabilities(self, X: Array) -> Array:
        scores = self.scores(X)
        return np.asarray(scores / scores.sum(axis=1, keepdims=True))

    def sentences(self, names: Sequence[str], classes: Sequence[str]) -> list[str]:
        """Where the sets peak, then the rules, those that the most rows activate first."""
        phrases, lines = self.cover.phrases(names)

        def verdict(strengths: Array) -> str:
            order = np.argsort(-strengths, kind="stable")
            shown = [each for each in order if strengths[each] >= max(strengths.max() / 2, 0.1)] or order[:1]
            return "; ".join(f"{classes[each]}, {strengths[each]:.2f}" for each in shown)

        if not len(self.cells):
            lines.append("Each feature gives each class a degree by these rules. Multiply them, and the class's prior.")
            return lines + [f"{phrase}: {verdict(each)}" for phrase, each in zip(phrases, self.singles, strict=True)]
        order = np.argsort(-self.support, kind="stable")
        printed = order[:_MOST_PRINTED]
        rest = order[_MOST_PRINTED:]
        for sets, strengths in zip(self.cover.sets_of(self.cells[printed]), self.relation[printed], strict=True):
            lines.append(f"{' and '.join(phrases[each] for each in sets)}: {verdict(strengths)}")
        if len(rest):
            share = self.support[rest].sum() / self.support.sum()
            lines.append(f"Rarer rules, not shown: {len(rest):,}, with {share:.1%} of the activation.")
        return lines

    def _jointly(self, X: Array) -> Array:
        firing = self.cover.jointly(X, product=self.kind in (2, 4))
        cells, own = np.unique(firing.cells, return_inverse=True)
        places = np.minimum(np.searchsorted(self.cells, cells), len(self.cells) - 1)
        relation = self.relation[places]
        unseen = self.cells[places] != cells
        relation[unseen] = self._multiplied(self.singles[self.cover.sets_of(cells[unseen])])
        return self._composed(firing._replace(cells=own), relation)

    def _singly(self, X: Array) -> Array:
        outputs = self._composed(self.cover.singly(X), self.singles)
        return self._multiplied(outputs.reshape(len(X), -1, len(self.priors)))

    def _composed(self, firing: Firing, relation: Array) -> Array:
        from fourfold_fuzzy.relation import compose

        return compose(firing.starts, firing.cells, firing.degrees, relation, self.kind < 3)

    def _multiplied(self, outputs: Array) -> Array:
        """From cases x features x classes: the product over the features, and the prior, scaled to add up to 1."""
        return softmax(np.log(outputs + _SMOOTHING).sum(axis=1) + np.log(self.priors))


def _rows_within_memory(data: DataView, entries: int) -> Indices:
    """All the rows or, if their activations would take too much memory, a sample with each class in it."""
    most = max(_MOST_ENTRIES // entries, _FEWEST_SAMPLED)
    if len(data) <= most:
        return np.arange(len(data))
    order = np.random.default_rng(data.seed).permutation(len(data))
    quotas = np.maximum(np.bincount(data.y) * most // len(data), 100)
    return np.concatenate([order[data.y[order] == label][:quota] for label, quota in enumerate(quotas)])
