"""Judging candidates in the inner folds: their losses, and the held-out scores that those came from."""

import time
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Array, Indices, Mask
from fourfold.data.sampled import SampledSet, reweighted
from fourfold.data.splits import Split
from fourfold.data.training import TrainingSet
from fourfold.design.batches import batches
from fourfold.design.folds import Fold
from fourfold.design.loss_sums import LossSums
from fourfold.design.pipeline import distinct
from fourfold.design.plan import Search
from fourfold.design.proposals import steps_of
from fourfold.numerics.sampling import stratified_sample
from fourfold.plugin.contracts import DiscriminantCriterion
from fourfold.workers import one_thread, run_all

_MOST_SCORES = 16_000
"""Each candidate keeps about this many held-out scores. Past that, it keeps those of a sample of the rows."""
_FEWEST_ROWS = 2000
"""The sample has at least so many rows. For a threshold, it has so many of each class."""
_MOST_KEPT_CELLS = 1 << 22
"""A larger training side is not kept in memory between the probe and the searches."""


@attrs.frozen(eq=False)
class Marks:
    """What one fold found of one search. `keys` has each candidate's step and the position of its discriminant.

    `sums` and `scores` have an entry for each of them. The scores are for the `rows`, each of which `stands_for` so
    many, and `known` marks those whose class was in the training side. For a design in stages, `columns` has those
    that each step read. It all took so many `seconds`.
    """

    keys: list[tuple[Hashable, int]]
    sums: LossSums
    rows: Indices
    stands_for: Array
    scores: list[Array]
    known: Mask
    columns: dict[Hashable, tuple[int, ...]]
    seconds: float


class Kept(NamedTuple):
    """The `places`, among a split's test rows, of those whose scores are kept, and how many each `stands_for`."""

    places: Indices
    stands_for: Array


class InnerSplit:
    """One split of a design's rows, with the searches that it has judged so far.

    Its training side is encoded from its own rows alone, so two designs whose splits have the same one can share all
    its fits. If it `keeps_fits`, judging it again in this process finds the earlier ones. If its rows are a sample,
    `drawn` says how many each row of the design stands for.
    """

    def __init__(self, training: TrainingSet, split: Split, keeps_fits: bool, drawn: Array | None = None) -> None:
        self.training = training
        self.split = split
        self._drawn = drawn
        self._keeps_fits = keeps_fits and len(split[0]) * len(training.data.problem.positions) <= _MOST_KEPT_CELLS
        self._judged: list[tuple[Search, Marks | None]] = []
        self._side: TrainingSet | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_side": None}

    def side(self) -> TrainingSet:
        """The rows that it learns from."""
        train = self.split[0]
        side = self._side or SampledSet.of(self.training.part(train), self._stands_for(train))
        if self._keeps_fits:
            self._side = side
        return side

    def forget_fits(self) -> None:
        self._side = None

    def fold(self, side: TrainingSet, criterion: DiscriminantCriterion, test: Indices | None = None) -> Fold:
        """`side` holds its training rows. The test rows are its own, or some of them."""
        train, own = self.split
        test = own if test is None else test
        facts = self.training.row_facts
        stands_for = self._stands_for(test)
        cases = side.encoded(reweighted(facts.take(test, facts.losses if "loss" in facts.given else None), stands_for))
        mass = self.training.mass[test] * stands_for
        return Fold(side.view, cases, mass, np.flatnonzero(np.bincount(facts.y[train])), criterion)

    def lacks(self, searches: Sequence[Search]) -> list[Search]:
        return [search for search in searches if all(search != known for known, _ in self._judged)]

    def add(self, searches: Sequence[Search], marks: Sequence[Marks | None]) -> None:
        self._judged += zip(searches, marks, strict=True)

    def marks_of(self, search: Search) -> Marks | None:
        """None if the training side has one class, so that every candidate would decide alike."""
        return next(marks for known, marks in self._judged if known == search)

    @property
    def seconds(self) -> float:
        return sum(marks.seconds for _, marks in self._judged if marks is not None)

    @cached_property
    def kept(self) -> Kept:
        y = self.training.row_facts.y
        train, test = self.split
        share = max(_MOST_SCORES / (y.max() + 1), _FEWEST_ROWS) / (len(train) + len(test))
        if self.training.data.problem.target.shapes_the_decision:
            share = max(share, _FEWEST_ROWS * len(y) / np.bincount(y).min() / (len(train) + len(test)))
        places, stands_for = stratified_sample(y[test], max(1, int(share * len(test))), self.training.data.seed)
        return Kept(places, stands_for * self._stands_for(test[places]))

    def _stands_for(self, rows: Indices) -> Array:
        return np.ones(len(rows)) if self._drawn is None else self._drawn[rows]


@attrs.frozen(eq=False)
class Assignment:
    """Some `searches` to judge in some `splits`, which all have the same training side."""

    splits: Sequence[InnerSplit]
    searches: Sequence[Search]
    criterion: DiscriminantCriterion

    @classmethod
    def of(
        cls, wishes: Sequence[tuple[InnerSplit, Sequence[Search]]], criterion: DiscriminantCriterion
    ) -> "Assignment":
        """For the searches that each split is to judge, and has not judged yet."""
        lacking = [(split, split.lacks(searches)) for split, searches in wishes]
        searches = distinct(search for _, each in lacking for search in each)
        return cls([split for split, each in lacking if each], searches, criterion)

    def marks(self, side: TrainingSet | None = None) -> list[list[Marks | None]]:
        """Searches x splits. `side` is their training side, if it is at hand."""
        if not self.searches:
            return []
        side = side or self.splits[0].side()
        if len(side.row_facts.classes) < 2:
            return [[None] * len(self.splits) for _ in self.searches]
        with one_thread():
            folds = [split.fold(side, self.criterion) for split in self.splits]
            return [list(self._judged(each, folds)) for each in progress.track(self.searches, len(self.searches))]

    def record(self, marks: list[list[Marks | None]]) -> None:
        for place, split in enumerate(self.splits):
            split.add(self.searches, [each[place] for each in marks])

    def _judged(self, search: Search, folds: list[Fold]) -> list[Marks]:
        began = time.perf_counter()
        tasks = progress.Tasks(2)
        with tasks.next():
            steps = list(steps_of(search, self.criterion, folds[0].train).values())
        found = []
        with tasks.rest():
            keys: list[tuple[Hashable, int]] = []
            extractors = [step.extractor for step in steps]
            for batch in batches(folds, search.discriminants, extractors, [split.kept.places for split in self.splits]):
                keys += [(steps[each].key, batch.discriminant) for each in batch.extractors]
                pairs = zip(batch.losses, folds, strict=True)
                found.append(([LossSums.of(each, fold.mass, fold.test.groups) for each, fold in pairs], batch.scores))
                progress.reach(len(keys) / len(steps) / len(search.discriminants))
        columns = {}
        if self.splits[0].training.data.problem.target.staged:
            columns = {step.key: tuple(step.extractor.columns) for step in steps}
        return [
            Marks(
                keys=keys,
                sums=LossSums.concatenated([sums[place] for sums, _ in found]),
                rows=split.split[1][split.kept.places],
                stands_for=split.kept.stands_for,
                scores=[each for _, scores in found for each in scores[place]],
                known=np.isin(fold.test.y[split.kept.places], fold.known),
                columns=columns,
                seconds=time.perf_counter() - began,
            )
            for place, (split, fold) in enumerate(zip(self.splits, folds, strict=True))
        ]


def carry_out(assignments: Sequence[Assignment], jobs: int) -> None:
    """Run some assignments, and leave what each found with its splits."""
    assignments = [assignment for assignment in assignments if assignment.searches]
    for assignment, marks in zip(
        assignments, run_all(Assignment.marks, [(each,) for each in assignments], jobs), strict=True
    ):
        assignment.record(marks)
