"""The inner folds of a design. On a large table, they hold a sample of its rows."""

from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.sampled import reweighted, sample_weights, sampled
from fourfold.data.splits import Split, inner_splits, splits_by_fold
from fourfold.data.target import Target
from fourfold.data.training import TrainingSet
from fourfold.data.view import DataView
from fourfold.design.folds import Fold
from fourfold.design.plan import Plan
from fourfold.numerics.sampling import stratified_sample
from fourfold.plugin.compatibility import honours
from fourfold.plugin.contracts import DiscriminantCriterion

MOST_ROWS = 30_000
MOST_ROWS_IF_COSTLY = 20_000
_ROWS_OF_RAREST = 500
_FEWEST_SHARED_FOLDS = 5
"""With fewer, leaving out two folds at once would leave too few rows to learn from."""
_MOST_SCORES = 16_000
"""Each candidate keeps about this many held-out scores. Past that, it keeps those of a sample of the rows."""
_FEWEST_SCORED_ROWS = 2000
"""That sample has at least so many rows. For a threshold, it has so many of each class."""


@attrs.frozen(eq=False, slots=False)
class InnerFolds:
    """The rows of one design, and how a `plan` splits them.

    If they are the `training` side of a cross-validation, `outer` has the outer fold of every row of the Dataset.
    """

    plan: Plan
    training: TrainingSet
    outer: Indices | None = None

    @property
    def target(self) -> Target:
        return self.training.data.problem.target

    @property
    def are_outer_folds(self) -> bool:
        """Whether they are the other folds of that cross-validation, so that its designs can share their searches."""
        cv = self.plan.criterion.cv
        return self.outer is not None and isinstance(cv, int) and _FEWEST_SHARED_FOLDS <= cv == self.outer.max() + 1

    @cached_property
    def folds(self) -> list["InnerFold"]:
        training = self.training
        if self.outer is not None and self.are_outer_folds:
            whole = splits_by_fold(self.outer[training.positions], training.row_facts.originals)
        else:
            whole = inner_splits(training.view, self.plan.criterion.cv)
        splits = thinned(whole, self._drawn)
        drawn = None if splits is whole else self._drawn
        return [InnerFold(training, number, train, test, drawn) for number, (train, test) in enumerate(splits)]

    @cached_property
    def searched(self) -> DataView:
        """The rows on which the final features are chosen. Costly searches get only the sample."""
        view = self.training.view
        return sampled(view, self._drawn) if self.plan.has_probes else view

    @property
    def are_a_sample(self) -> bool:
        return self._drawn is not None

    @property
    def calibrate(self) -> bool:
        """Whether their scores are to calibrate the probabilities. Not if the only fold tests on its training rows."""
        tests_on_itself = len(self.folds) == 1 and np.array_equal(self.folds[0].train, self.folds[0].test)
        return getattr(self.plan.criterion, "calibrate", None) is not False and not tests_on_itself

    @cached_property
    def _drawn(self) -> Array | None:
        """How many rows each row stands for. A rare class is drawn at a higher rate, if every part takes weights.

        Splits that are given need all the rows. Designs that share their folds share their sample too.
        """
        if not isinstance(self.plan.criterion.cv, int):
            return None
        data = self.training.data
        most = MOST_ROWS_IF_COSTLY if self.plan.has_probes else MOST_ROWS
        y = data.y if self.are_outer_folds else self.training.row_facts.y
        may_weigh = len(y) > most and all(honours(team, "weights") for team in self.plan.teams())
        drawn = sample_weights(y, most, _ROWS_OF_RAREST, data.seed, may_weigh)
        return drawn[self.training.positions] if drawn is not None and self.are_outer_folds else drawn


@attrs.frozen(eq=False, slots=False)
class InnerFold:
    """One split of the rows of its `owner`. If they are a sample, `drawn` says how many rows each one stands for."""

    owner: TrainingSet
    number: int
    train: Indices
    test: Indices
    drawn: Array | None

    @cached_property
    def learns_from(self) -> TrainingSet:
        """Its training side. That is encoded from its own rows alone, so folds with the same one can share its fits."""
        return self.owner.part(self.train, self._stands_for(self.train))

    @cached_property
    def kept(self) -> tuple[Indices, Array]:
        """The places, among its test rows, of those whose scores are kept, and how many rows each stands for."""
        y = self.owner.row_facts.y
        rows = len(self.train) + len(self.test)
        share = max(_MOST_SCORES / (y.max() + 1), _FEWEST_SCORED_ROWS) / rows
        if self.owner.data.problem.target.shapes_the_decision:
            share = max(share, _FEWEST_SCORED_ROWS * len(y) / np.bincount(y).min() / rows)
        size = max(1, int(share * len(self.test)))
        places, stands_for = stratified_sample(y[self.test], size, self.owner.data.seed)
        return places, stands_for * self._stands_for(self.test[places])

    def encoded(self, side: TrainingSet, criterion: DiscriminantCriterion, test: Indices | None = None) -> Fold:
        """`side` holds its training rows. The test rows are its own, or some of them."""
        test = self.test if test is None else test
        facts = self.owner.row_facts
        stands_for = self._stands_for(test)
        cases = side.encoded(reweighted(facts.take(test, facts.losses if "loss" in facts.given else None), stands_for))
        known = np.flatnonzero(np.bincount(facts.y[self.train]))
        return Fold(side.view, cases, self.owner.mass[test] * stands_for, known, criterion)

    def _stands_for(self, rows: Indices) -> Array:
        return np.ones(len(rows)) if self.drawn is None else self.drawn[rows]


def thinned(splits: list[Split], drawn: Array | None) -> list[Split]:
    """Some splits without the rows whose weight is 0, unless that leaves none of them."""
    if drawn is None:
        return splits
    sides = [(train[drawn[train] > 0], test[drawn[test] > 0]) for train, test in splits]
    return [(train, test) for train, test in sides if len(train) and len(test)] or splits
