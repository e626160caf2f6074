"""The inner folds of a design. On a large table, they hold a sample of its rows."""

from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.sampled import sample_weights, sampled
from fourfold.data.splits import Resampling, Split, inner_splits, splits_by_fold
from fourfold.data.training import TrainingSet
from fourfold.data.view import DataView
from fourfold.design.judging import InnerSplit

MOST_ROWS = 30_000
MOST_ROWS_IF_COSTLY = 20_000
_ROWS_OF_RAREST = 500
_FEWEST_SHARED_FOLDS = 5
"""With fewer, leaving out two folds at once would leave too few rows to learn from."""


@attrs.frozen(eq=False, slots=False)
class Sample:
    """The rows of a `training` set on which candidates are judged. If the searches are `costly`, there are fewer.

    If every part `takes_weights`, a rare class is drawn at a higher rate than the rest.
    """

    training: TrainingSet
    cv: Resampling
    costly: bool
    takes_weights: bool

    def __getstate__(self) -> dict[str, object]:
        """A worker gets what the splits have judged, and makes the views again."""
        return {name: value for name, value in vars(self).items() if name != "searched"}

    def release(self) -> None:
        """Free the rows, the fits and the scores, once the design is done."""
        for name in ("searched", "splits"):
            vars(self).pop(name, None)
        self.training.release()

    @property
    def takes_outer_folds(self) -> bool:
        """Whether the inner folds are the other folds of the cross-validation that this training set is part of."""
        folds = self.training.folds
        return folds is not None and isinstance(self.cv, int) and _FEWEST_SHARED_FOLDS <= self.cv == folds.max() + 1

    @cached_property
    def searched(self) -> DataView:
        """The rows on which the final features are chosen."""
        view = self.training.view
        return sampled(view, self._drawn) if self.costly else view

    @cached_property
    def splits(self) -> list[InnerSplit]:
        training = self.training
        if self.takes_outer_folds:
            assert training.folds is not None
            whole = splits_by_fold(training.folds[training.positions], training.row_facts.originals)
        else:
            whole = inner_splits(training.view, self.cv)
        splits = thinned(whole, self._drawn)
        drawn = None if splits is whole else self._drawn
        return [InnerSplit(training, split, self.costly, drawn) for split in splits]

    @property
    def seconds(self) -> float:
        """How long the judging that has been done for it took."""
        return sum(split.seconds for split in vars(self).get("splits", ()))

    @property
    def tests_on_itself(self) -> bool:
        """Whether the only split judges the rows that it trains on."""
        return len(self.splits) == 1 and np.array_equal(*self.splits[0].split)

    @cached_property
    def _drawn(self) -> Array | None:
        """How many rows each row stands for.

        Splits that are given need all the rows. Designs that share their folds share their sample too.
        """
        if not isinstance(self.cv, int):
            return None
        data = self.training.data
        most = MOST_ROWS_IF_COSTLY if self.costly else MOST_ROWS
        if not self.takes_outer_folds:
            return sample_weights(self.training.row_facts.y, most, _ROWS_OF_RAREST, data.seed, self.takes_weights)
        drawn = sample_weights(data.y, most, _ROWS_OF_RAREST, data.seed, self.takes_weights)
        return None if drawn is None else drawn[self.training.positions]


def thinned(splits: list[Split], drawn: Array | None) -> list[Split]:
    """Some splits without the rows whose weight is 0, unless that leaves none of them."""
    if drawn is None:
        return splits
    sides = [(train[drawn[train] > 0], test[drawn[test] > 0]) for train, test in splits]
    return [(train, test) for train, test in sides if len(train) and len(test)] or splits
