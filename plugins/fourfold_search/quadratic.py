"""Hands a node of branch and bound to the compiled search, where the criterion is a regular quadratic form."""

from collections.abc import Iterator

import attrs
import numpy as np

from fourfold import Array, Evaluator, Features
from fourfold.numerics import QuadraticForm, factorise, invert_lower
from fourfold_search.incumbents import Incumbents

_REGULAR = 1e-8
"""The compiled updates keep enough digits if the others leave this share of every column's variance."""
_MOST_CELLS = 1 << 25
_FEW_DEPENDENT = 8
_WORK = 1 << 21
"""The matrix entries visited in one piece of work, which takes about a millisecond."""


@attrs.frozen
class QuadraticSearch:
    evaluator: Evaluator
    form: QuadraticForm

    @classmethod
    def of(cls, evaluator: Evaluator) -> "QuadraticSearch | None":
        space = evaluator.data.space
        # Each feature's first column must say it all, as either indicator of a category with two levels does.
        if evaluator.allowances.any() or "sensor" in space.kinds or (space.dimensions > 1).any():
            return None
        if (form := evaluator.quadratic()) is None:
            return None
        first = [block[0] for block in space.blocks]
        return cls(evaluator, QuadraticForm(form.matrices[:, first][:, :, first], form.vectors[:, first]))

    def explore(self, fixed: Features, open_: Features, incumbents: Incumbents) -> Iterator[None] | None:
        """The work of settling a node, or None if it is too near singular or too large."""
        depth = min(max(incumbents.merits) - len(fixed), len(open_))
        if depth < 1 or depth * len(open_) ** 2 > _MOST_CELLS:
            return None
        columns = np.array(fixed + open_)
        kept, lower = factorise(self.form.matrices[:, columns][:, :, columns])
        start = int((kept < len(fixed)).sum())
        if start + len(open_) != len(kept):
            return None
        inverse = invert_lower(lower[-1])
        if not (inverse**2).sum(axis=0).max() < 1 / _REGULAR:
            return None
        solved = self.form.vectors[:, columns[kept]] @ inverse.T
        return self._work(fixed, open_, incumbents, depth, lower[-1, start:, start:], solved, inverse[start:, start:])

    def obstacle(self, fixed: Features, open_: Features) -> int | None:
        """An open feature that depends on others, if there are few enough that settling them first pays."""
        columns = np.array(fixed + open_)
        kept, lower = factorise(self.form.matrices[:, columns][:, :, columns])
        dependent = [each for each in np.delete(columns, kept).tolist() if each in open_]
        weak = columns[kept][(invert_lower(lower[-1]) ** 2).sum(axis=0) >= 1 / _REGULAR].tolist()
        obstacles = dependent or [each for each in weak if each in open_]
        return obstacles[-1] if 0 < len(obstacles) <= _FEW_DEPENDENT else None

    def _work(
        self,
        fixed: Features,
        open_: Features,
        incumbents: Incumbents,
        depth: int,
        lower: Array,
        solved: Array,
        inverse: Array,
    ) -> Iterator[None]:
        from fourfold_search.quadratic_tree import Tree

        known = np.square(solved[:, : -len(open_)]).sum()
        solved = solved[:, -len(open_) :]
        # The incumbents are entered a little low, so that the tree reports any set that ties with them.
        to_beat = np.full(depth + 1, np.inf)
        for size, features in incumbents.sets.items():
            if 0 < size - len(fixed) <= depth:
                to_beat[size - len(fixed)] = self.form.value(features) * (1 - 1e-6) - known - 1e-300
        tree = Tree(lower @ lower.T, solved @ lower.T, inverse.T @ inverse, solved @ inverse, np.array(open_), to_beat)
        found: set[Features] = set()
        while not tree.finished:
            self.evaluator.count(tree.advance(_WORK))
            for features in set(tree.best_sets()) - found:
                found.add(features)
                incumbents.offer(fixed + features)
            yield
