"""What all the inner folds found of a plan's candidates."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.design.judging import Assignment, InnerSplit, Marks, carry_out
from fourfold.design.loss_sums import Estimate, LossSums
from fourfold.design.plan import Plan
from fourfold.design.proposals import CandidateKey


@attrs.frozen(eq=False)
class HeldOut:
    """One candidate's scores (rows x classes) for some `rows`, each from a fit that had not seen that row.

    If its discriminant gives probabilities, the scores are their logarithms, up to a constant for each row.
    `known` marks the rows whose class that fit had learned. `mass` is each row's weight, with the priors and any
    sampling folded in. Use it in place of the table's own, since a rare class has more than its share of the rows.
    """

    rows: Indices
    scores: Array
    known: Mask
    mass: Array


@attrs.frozen(eq=False)
class FoldChoice:
    """The `columns` that a candidate had on the training side of one `split`. It was scored on the `rows`."""

    split: InnerSplit
    rows: Indices
    columns: tuple[int, ...]


def judge(plan: Plan, splits: Sequence[InnerSplit], jobs: int) -> "Judgement":
    """Judge a plan's candidates in all the inner folds, as far as those have not done so yet."""
    carry_out([Assignment.of([(split, plan.searches)], plan.criterion) for split in splits], jobs)
    found = [[(split, split.marks_of(search)) for split in splits] for search in plan.searches]
    return Judgement([[(split, marks) for split, marks in each if marks is not None] for each in found])


@attrs.frozen(eq=False, slots=False)
class Judgement:
    """For each search, the marks of each fold. A candidate counts only if every fold had it."""

    searches: Sequence[Sequence[tuple[InnerSplit, Marks]]] = ()

    @cached_property
    def estimates(self) -> dict[CandidateKey, Estimate]:
        estimates: dict[CandidateKey, Estimate] = {}
        for search, folds in enumerate(self.searches):
            if folds:
                places = self._places[search]
                keys = [key for key in places[0] if all(key in each for each in places)]
                pairs = zip(folds, places, strict=True)
                sums = LossSums.added([marks.sums.take([each[key] for key in keys]) for (_, marks), each in pairs])
                estimates |= dict(zip(keys, sums.estimates(), strict=True))
        return estimates

    def held_out(self, key: CandidateKey) -> HeldOut | None:
        if key not in self.estimates:
            return None
        folds = [marks for _, marks in self.searches[key.search]]
        scores = [marks.scores[places[key]] for marks, places in zip(folds, self._places[key.search], strict=True)]
        rows = np.concatenate([marks.rows for marks in folds])
        stands_for = np.concatenate([marks.stands_for for marks in folds])
        training = self.searches[key.search][0][0].training
        return HeldOut(
            rows=rows,
            scores=np.concatenate(scores, dtype=float),
            known=np.concatenate([marks.known for marks in folds]),
            mass=training.mass[rows] * stands_for / stands_for.min(),
        )

    def choices(self, key: CandidateKey) -> list[FoldChoice]:
        """In the order of the rows of `held_out`."""
        return [FoldChoice(split, marks.rows, marks.columns[key.step]) for split, marks in self.searches[key.search]]

    @cached_property
    def _places(self) -> list[list[dict[CandidateKey, int]]]:
        return [
            [{CandidateKey(search, *key): place for place, key in enumerate(marks.keys)} for _, marks in folds]
            for search, folds in enumerate(self.searches)
        ]
