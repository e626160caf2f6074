"""The designs of the outer folds, and the jobs that they share with one another and with the design on all the rows."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import attrs

from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset
from fourfold.data.splits import Split
from fourfold.data.training import TrainingSet
from fourfold.design.candidates import is_contested
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.menu import Request
from fourfold.design.probe import probe_of, worth_running
from fourfold.design.store import Store
from fourfold.design.system import System
from fourfold.evaluation.fold_result import FoldResults, run_folds
from fourfold.workers import run_all


@attrs.frozen(eq=False, slots=False)
class OuterFolds:
    """The `pairs` of training and test rows on which a system is tested, and any `joined` ones that the AUC needs.

    For each of them that is a fold, `numbers` has every row's fold in its repeat.
    """

    system: System
    data: Dataset
    pairs: Sequence[Split]
    joined: Sequence[Split]
    numbers: Sequence[Indices | None]

    @cached_property
    def splits(self) -> list[Split]:
        return [*self.pairs, *self.joined]

    def store(self, jobs: int, with_whole: bool) -> Store:
        """One that expects the jobs of all these designs and, before those, perhaps of the design on all the rows."""
        expected = sum(shared + own * len(places) for places, shared, own in self._repeats)
        if not with_whole:
            return Store(jobs, expected)
        whole = self.system.job_count(TrainingSet(self.data, robust=self.system.robust))
        first_repeat = self._repeats[0][0] if self.splits else ()
        return Store(jobs, expected + whole, wanted=[self._inner_folds(place).training for place in first_repeat])

    def trials(self, requests: Sequence[Request], store: Store) -> list[FoldResults]:
        found: list[FoldResults] = []
        for places, shared, own in self._repeats:
            designs = [self._inner_folds(place) for place in places]
            if shared:
                self._fill(designs, store)
            tasks = [
                (self.system, self.data, *self.splits[at], each.outer, requests, store.hand_over(each.training, own))
                for at, each in zip(places, designs, strict=True)
            ]
            del designs
            with store.tasks.next(own * len(tasks)):
                found += run_all(run_folds, tasks, store.jobs)
        return found

    @cached_property
    def _repeats(self) -> list[tuple[list[int], int, int]]:
        """For each repeat: the places of its splits, the jobs that its designs share, and those that each has alone."""
        repeats = []
        for _, run in groupby(range(len(self.splits)), key=lambda place: id(self.numbers[place])):
            places = list(run)
            first = self._inner_folds(places[0])
            jobs = self.system.job_count(first.training)
            if first.are_outer_folds and jobs > 1:
                pairs = len(places) * (len(places) - 1) // 2
                repeats.append((places, pairs * (1 + self.system.plan.has_probes), 1))
            else:
                repeats.append((places, 0, jobs))
        return repeats

    def _inner_folds(self, place: int) -> InnerFolds:
        training = TrainingSet(self.data, self.splits[place][0], self.system.robust)
        return InnerFolds(self.system.plan, training, self.numbers[place])

    def _fill(self, designs: Sequence[InnerFolds], store: Store) -> None:
        """Run the inner jobs of all the designs together. Each would find the same for itself, at twice the cost."""
        plan = self.system.plan
        first = attrs.evolve(designs[0], training=store.training_set(designs[0].training))
        if len(first.training.row_facts.classes) < 2:
            return
        # A lone search may propose a single step, and only running it can tell.
        lone = len(plan.searches) == len(plan.searches[0].discriminants) == 1
        if lone and not is_contested(plan, store.steps(plan, first), first):
            return
        wishes = [(plan.suited_to(self.data.view.take(each.training.positions)), each) for each in designs]
        store.fill([(probe_of(own), each) for own, each in wishes if own.has_probes], more_to_come=True)
        store.fill([(worth_running(own, each, store), each) for own, each in wishes])
