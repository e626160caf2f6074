"""The store of held-out scores. It runs each search once for each set of training rows, whoever asks.

The inner folds of each outer design are the other outer folds. So the design that is tested on fold i, and scores its
candidates on fold j, learns from the same rows as the design that is tested on j and scores on i. One job serves both,
and each is given only the scores of its own rows. Likewise the inner folds of the final design are the outer folds.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from fourfold import progress
from fourfold.data.training import TrainingSet
from fourfold.design.inner_folds import InnerFold, InnerFolds
from fourfold.design.plan import Plan, Search, distinct
from fourfold.design.scoring import FoldScores, SearchScores, joined, scored
from fourfold.design.steps import Steps, propose
from fourfold.plugin.contracts import DiscriminantCriterion
from fourfold.workers import one_thread, run_all

_MOST_KEPT_CELLS = 1 << 18
"""Of a larger training set, only the steps and the fits are kept for a later job."""


class Store:
    """Its work is spread over so many `jobs`, and its progress is the finished share of the `expected` jobs.

    What is learned from the training sets that are `wanted` is kept for the designs that will have those rows.
    """

    def __init__(self, jobs: int = 1, expected: int = 1, wanted: Iterable[TrainingSet] = ()) -> None:
        self.jobs = jobs
        self.tasks = progress.Tasks(expected)
        self._wanted = {training.key for training in wanted}
        self._learned: dict[bytes, _Learned] = {}
        # By the rows of a design, and then by the number of its inner fold.
        self._scores: dict[bytes, dict[int, list[tuple[Search, FoldScores | None]]]] = {}

    def training_set(self, training: TrainingSet) -> TrainingSet:
        """The same rows, with any fits that have been kept."""
        return self._learned[training.key].training if self._learned and training.key in self._learned else training

    def steps(self, plan: Plan, folds: InnerFolds) -> list[Steps]:
        """What each search proposes on all the rows of a design or, if it is costly, on its sample of them."""
        training = folds.training
        if folds.searched is not training.view:
            with self.tasks.next():
                return [propose(each, plan.criterion, folds.searched) for each in progress.each(plan.searches)]
        learned = self._learned.setdefault(training.key, _Learned(training))
        with self.tasks.next(0 if learned.steps else 1):
            return [learned.steps_of(each, plan.criterion) for each in progress.each(plan.searches)]

    def held_out_scores(self, plan: Plan, folds: InnerFolds, more_to_come: bool = False) -> list[SearchScores]:
        """For each search, the scores of its candidates on the rows of one design."""
        self.fill([(plan, folds)], more_to_come)
        known = [(fold, self._scores_of(fold)) for fold in folds.folds]
        return [joined([(fold, _of(search, scores)) for fold, scores in known]) for search in plan.searches]

    def fill(self, wishes: Sequence[tuple[Plan, InnerFolds]], more_to_come: bool = False) -> None:
        """Run the jobs that some designs lack. If there is `more_to_come`, their fits are kept for it."""
        by_rows: dict[bytes, list[tuple[InnerFold, list[Search]]]] = defaultdict(list)
        for plan, folds in wishes:
            for fold in folds.folds:
                done = [search for search, _ in self._scores_of(fold)]
                if lacking := [search for search in plan.searches if search not in done]:
                    by_rows[fold.learns_from.key].append((fold, lacking))
        jobs = [
            _Job(
                self._learned.pop(key, _Learned(attrs.evolve(sharing[0][0].learns_from))),
                distinct(search for _, searches in sharing for search in searches),
                [fold for fold, _ in sharing],
                wishes[0][0].criterion,
                keep=more_to_come or key in self._wanted,
            )
            for key, sharing in by_rows.items()
        ]
        if jobs:
            with self.tasks.next(len(jobs)):
                for key, job, (scores, learned) in zip(by_rows, jobs, self._run(jobs), strict=True):
                    for fold, found in zip(job.folds, scores, strict=True):
                        self._scores_of(fold).extend(zip(job.searches, found, strict=True))
                    if learned is not None:
                        self._learned[key] = learned

    def hand_over(self, training: TrainingSet, expected: int) -> "Store":
        """Give up all that belongs to the design on these rows, as a store for one core."""
        own = Store(expected=expected)
        if training.key in self._learned:
            own._learned[training.key] = self._learned.pop(training.key)
        own._scores[training.key] = self._scores.pop(training.key, {})
        return own

    def clear(self) -> None:
        """Free everything, once its design is done."""
        self._learned.clear()
        self._scores.clear()

    @property
    def seconds(self) -> float:
        """How long it took to compute what it holds."""
        found = (scores for design in self._scores.values() for fold in design.values() for _, scores in fold)
        return sum(each.seconds for each in found if each) + sum(each.seconds for each in self._learned.values())

    def _scores_of(self, fold: InnerFold) -> list[tuple[Search, FoldScores | None]]:
        return self._scores.setdefault(fold.owner.key, {}).setdefault(fold.number, [])

    def _run(self, jobs: list["_Job"]) -> Iterable[tuple[list[list[FoldScores | None]], "_Learned | None"]]:
        return run_all(_Job.run, [(job,) for job in jobs], self.jobs)


def _of(search: Search, scores: list[tuple[Search, FoldScores | None]]) -> FoldScores | None:
    """Searches are compared and not hashed, since a part's setting may be a list."""
    return next(found for known, found in scores if known == search)


@attrs.define(eq=False)
class _Learned:
    """What has been learned from one training set: the `steps` of some searches, and the fits that its view holds."""

    training: TrainingSet
    steps: list[tuple[Search, Steps]] = attrs.field(factory=list)
    seconds: float = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        """A training set travels without its fits."""
        return _Learned._with_fits, (self.training, self.steps, self.seconds, self.training.fits)

    @staticmethod
    def _with_fits(training: TrainingSet, steps: Any, seconds: float, fits: Any) -> "_Learned":
        training.fits.update(fits)
        return _Learned(training, steps, seconds)

    def steps_of(self, search: Search, criterion: DiscriminantCriterion) -> Steps:
        if (steps := next((steps for known, steps in self.steps if known == search), None)) is None:
            began = time.perf_counter()
            steps = propose(search, criterion, self.training.view)
            self.steps.append((search, steps))
            self.seconds += time.perf_counter() - began
        return steps


@attrs.define(eq=False)
class _Job:
    """Some searches on one training set, to be scored on the test rows of all the `folds` that learn from it."""

    learned: _Learned
    searches: Sequence[Search]
    folds: Sequence[InnerFold]
    criterion: DiscriminantCriterion
    keep: bool

    def run(self) -> tuple[list[list[FoldScores | None]], _Learned | None]:
        """Folds x searches, and what was learned if it is to be kept. Rows of one class give no scores."""
        learned = self.learned
        training = learned.training
        self.learned = _Learned(attrs.evolve(training))  # A finished job holds no encoded rows.
        if len(training.row_facts.classes) < 2:
            return [[None] * len(self.searches) for _ in self.folds], None
        found = []
        with one_thread():
            for search in progress.each(self.searches):
                halves = progress.Tasks(2)
                began = time.perf_counter()
                with halves.next():
                    steps = learned.steps_of(search, self.criterion)
                with halves.next():
                    found.append(scored(search, steps, training, self.folds, self.criterion, began))
        if len(training.view) * len(training.view.column_names) > _MOST_KEPT_CELLS:
            learned.training = attrs.evolve(training)
            learned.training.fits.update(training.fits)
        return [list(each) for each in zip(*found, strict=True)], learned if self.keep else None
