"""Judging candidates in the inner folds: their losses, and the held-out scores that those came from."""

from collections.abc import Hashable, Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Array, Indices, Mask
from fourfold.data.splits import Split
from fourfold.data.training import TrainingSet
from fourfold.plugin.contracts import DiscriminantCriterion
from fourfold.selection.folds import Fold
from fourfold.selection.loss_sums import Estimate, LossSums
from fourfold.selection.plan import Plan
from fourfold.selection.proposals import CandidateKey, propose
from fourfold.workers import one_thread, run_all

_MOST_SCORES = 1 << 22
"""A design keeps about this many held-out scores. Past that, it keeps those of a sample of the rows."""
_FEWEST_ROWS = 2000
"""The sample has at least so many rows. For a threshold, it has so many of each class."""


@attrs.frozen(eq=False)
class HeldOut:
    """One candidate's scores (rows x classes) for some `rows`, each from a fit that had not seen that row.

    If its discriminant gives probabilities, the scores are their logarithms, up to a constant for each row.
    `known` marks the rows whose class that fit had learned.
    """

    rows: Indices
    scores: Array
    known: Mask


@attrs.frozen(eq=False)
class FoldChoice:
    """The `columns` that a candidate had in one fold, which learned from the rows `train` and was scored on `test`."""

    train: Indices
    test: Indices
    columns: tuple[int, ...]


@attrs.frozen(eq=False)
class FoldJudgement:
    """What one fold found. `sums` and `scores` have an entry for each of the `keys`. The scores are for `rows`.

    `known` marks those of them whose class was in the fold's training side, `train`. For a design in stages,
    `columns` has those that each step read, by its search and its key.
    """

    keys: list[CandidateKey]
    sums: LossSums
    rows: Indices
    scores: list[Array]
    known: Mask
    train: Indices
    columns: dict[tuple[int, Hashable], tuple[int, ...]]


class InnerSplit:
    """One split of a design's rows. If it is `kept`, judging it again in this process finds its earlier fits."""

    def __init__(self, training: TrainingSet, split: Split, kept: bool) -> None:
        self.training = training
        self.split = split
        self._kept = kept
        self._fold: Fold | None = None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return InnerSplit, (self.training, self.split, False)

    def fold(self, criterion: DiscriminantCriterion) -> Fold:
        fold = self._fold or Fold(self.training.view, *self.split, criterion)
        if self._kept:
            self._fold = fold
        return fold


def judge(plan: Plan, splits: Sequence[InnerSplit], keys: Sequence[CandidateKey], jobs: int) -> "Judgement":
    """Judge some candidates in all the inner folds."""
    return Judgement(list(run_all(judge_fold, [(plan, split, frozenset(keys)) for split in splits], jobs)))


def judge_fold(plan: Plan, inner: InnerSplit, wanted: frozenset[CandidateKey]) -> FoldJudgement | None:
    """Run the searches on one side of a split, and judge the wanted candidates on the other."""
    training = inner.training
    data = training.view
    train, test = inner.split
    fold = inner.fold(plan.criterion)
    if len(fold.train.classes) < 2:  # Every candidate would decide alike.
        return None
    share = max(_MOST_SCORES / (len(wanted) * len(data.classes)), _FEWEST_ROWS) / len(data)
    if training.data.problem.target.shapes_the_decision:
        share = max(share, _FEWEST_ROWS / np.bincount(data.y).min())
    kept = _rows_to_keep(len(test), share, data.seed)
    keys: list[CandidateKey] = []
    sums: list[LossSums] = []
    scores: list[Array] = []
    tasks = progress.Tasks(2)
    with one_thread():
        with tasks.next():
            proposals = propose(plan, fold.train)
        with tasks.rest():
            for position, search in enumerate(plan.searches):
                steps = [step for key, step in proposals.steps[position].items() if (position, key, 0) in wanted]
                for batch in fold.batches(search.discriminants, [step.extractor for step in steps], kept):
                    keys += [CandidateKey(position, steps[each].key, batch.discriminant) for each in batch.extractors]
                    sums.append(LossSums.of(batch.losses, fold.mass, fold.test.groups))
                    scores += list(batch.scores)
                    progress.reach(len(keys) / len(wanted))
    columns = {}
    if training.data.problem.target.staged:
        columns = {(key.search, key.step): tuple(proposals.step(key).extractor.columns) for key in keys}
    known = np.isin(fold.test.y[kept], fold.known)
    return FoldJudgement(keys, LossSums.concatenated(sums), test[kept], scores, known, train, columns)


def _rows_to_keep(rows: int, share: float, seed: int) -> Indices:
    if share >= 1:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, max(1, int(share * rows)), replace=False))


class Judgement:
    """What all the folds found, for the candidates that every one of them had."""

    def __init__(self, folds: Sequence[FoldJudgement | None]) -> None:
        self._folds = [fold for fold in folds if fold is not None]
        self._places = [{key: place for place, key in enumerate(fold.keys)} for fold in self._folds]

    @cached_property
    def estimates(self) -> dict[CandidateKey, Estimate]:
        if not self._folds:
            return {}
        keys = [key for key in self._places[0] if all(key in places for places in self._places)]
        aligned = [
            fold.sums.take([places[key] for key in keys])
            for fold, places in zip(self._folds, self._places, strict=True)
        ]
        return dict(zip(keys, LossSums.added(aligned).estimates(), strict=True))

    def held_out(self, key: CandidateKey) -> HeldOut | None:
        if key not in self.estimates:
            return None
        scores = [fold.scores[places[key]] for fold, places in zip(self._folds, self._places, strict=True)]
        rows = np.concatenate([fold.rows for fold in self._folds])
        return HeldOut(rows, np.concatenate(scores, dtype=float), np.concatenate([fold.known for fold in self._folds]))

    def choices(self, key: CandidateKey) -> list[FoldChoice]:
        """In the order of the rows of `held_out`."""
        return [FoldChoice(fold.train, fold.rows, fold.columns[key.search, key.step]) for fold in self._folds]
