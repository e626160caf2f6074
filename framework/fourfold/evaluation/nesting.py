"""The designs and the trials of all the outer folds, with the fits that the two levels can share."""

from collections.abc import Sequence
from itertools import groupby

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset
from fourfold.data.splits import Split
from fourfold.data.training import TrainingSet
from fourfold.design.algorithm import Draft, needs_judging, sample_for
from fourfold.design.judging import Assignment, Marks
from fourfold.design.menu import Request
from fourfold.design.sampling import Sample
from fourfold.design.sharing import judge_together
from fourfold.design.system import System
from fourfold.evaluation.trial import Trials, trials_of
from fourfold.workers import run_all

_PAIRS_TO_FOLDS = 3, 2
"""How the time of a repeat divides between its inner searches and its outer designs."""


@attrs.frozen(eq=False)
class Nest:
    """A system on a table. `whole` is its design on all the rows, if that is under way.

    The inner folds of that design are the outer folds of the first repeat, so those judge its candidates as they go.
    """

    system: System
    data: Dataset
    requests: Sequence[Request]
    whole: Draft | None
    jobs: int

    def trials(self, pairs: Sequence[Split], folds: Sequence[Indices | None]) -> list[Trials]:
        """`folds` has, for each split, the fold of every row in its repeat, if the splits are such folds."""
        runs = [list(run) for _, run in groupby(zip(pairs, folds, strict=True), key=lambda each: id(each[1]))]
        return [trials for run in progress.track(runs, len(runs)) for trials in self._repeat(run)]

    def _repeat(self, splits: Sequence[tuple[Split, Indices | None]]) -> list[Trials]:
        plan = self.system.plan
        robust = self.system.robust
        samples = [sample_for(plan, TrainingSet(self.data, train, robust, folds)) for (train, _), folds in splits]
        inner, outer = _PAIRS_TO_FOLDS
        shares = samples[0].takes_outer_folds and self._has_a_choice(samples[0])
        tasks = progress.Tasks(inner * shares + outer)
        if shares:
            with tasks.next(inner):
                judge_together(plan, samples, self.jobs)

        extras = [self._for_the_whole(split) for split, _ in splits]
        work = [
            (self.system, sample, test, self.requests, extra)
            for sample, ((_, test), _), extra in zip(samples, splits, extras, strict=True)
        ]
        found = []
        with tasks.rest():
            for extra, (trials, marks) in zip(extras, run_all(_fold, work, self.jobs), strict=True):
                found.append(trials)
                if extra is not None:
                    extra.record(marks)
        return found

    def _has_a_choice(self, sample: Sample) -> bool:
        if self.whole is not None:
            return self.whole.needs_judging
        return len(sample.training.row_facts.classes) > 1 and needs_judging(self.system.plan, sample)

    def _for_the_whole(self, split: Split) -> Assignment | None:
        whole = self.whole
        if whole is None or not whole.needs_judging:
            return None
        for inner in whole.sample.splits:
            if all(map(np.array_equal, inner.split, split)):
                return Assignment.of([(inner, whole.proposals.plan.searches)], whole.proposals.plan.criterion)
        return None


def _fold(
    system: System, sample: Sample, test: Indices, requests: Sequence[Request], extra: Assignment | None
) -> tuple[Trials, list[list[Marks | None]]]:
    if extra is not None and extra.splits:  # The probe of the whole design may have fitted these rows already.
        sample.training.adopt(extra.splits[0].side())
        extra.splits[0].forget_fits()
    trials = trials_of(system, sample, test, requests)
    with progress.quietly():
        marks = [] if extra is None else extra.marks(sample.training)
    sample.release()
    return trials, marks
