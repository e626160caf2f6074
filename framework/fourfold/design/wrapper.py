"""The feature criterion that asks the discriminant itself."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import ClassVar, cast

import attrs
import numpy as np

from fourfold import settings
from fourfold.arrays import Array, Indices, Mask
from fourfold.data.splits import inner_splits
from fourfold.data.view import DataView
from fourfold.design.fast_paths import DiscriminantPaths
from fourfold.design.folds import Fold, judged
from fourfold.design.usage import mean_price
from fourfold.errors import FourfoldError
from fourfold.model.decision import Decision
from fourfold.plugin.capabilities import Totals, Trial, has
from fourfold.plugin.contracts import Discriminant, DiscriminantCriterion
from fourfold.plugin.extractors import Subset
from fourfold.plugin.outcome import Outcome

_BATCH_CELLS = 1 << 22


@attrs.frozen
class Wrapper:
    """How well the discriminant itself does: minus the mean, over the inner folds, of each fold's mean loss.

    In a system with several discriminants, each gets a search of its own. The score is as optimistic as any that a
    search maximises.

    Args:
        discriminant: The discriminant to fit. Left out, it is that of the pipeline.
        criterion: The discriminant criterion that gives the folds and the loss. Left out, it is the system's.

    Example:
        >>> import fourfold as ff
        >>> ff.System("forward(size=1)", ff.Wrapper(), "lda").fit(ff.read_table("sample:iris")).features
        ['petal width (cm)']
    """

    name: ClassVar[str] = "wrapper"
    honours: ClassVar[set[str]] = {"weights"}
    discriminant: Discriminant | None = settings.part("discriminant")
    criterion: DiscriminantCriterion | None = settings.part("discriminant_criterion")

    def bind(self, data: DataView) -> "WrapperScorer":
        """The scorer for these rows."""
        if self.discriminant is None or self.criterion is None:
            raise FourfoldError("Outside a System, wrapper must be given its discriminant and its criterion.")
        return WrapperScorer(data, self.discriminant, self.criterion)


class WrapperScorer:
    """All the folds' test rows are judged in one call, and `_shares` turns their losses into the score."""

    def __init__(self, data: DataView, discriminant: Discriminant, criterion: DiscriminantCriterion) -> None:
        self._data = data
        self._discriminant = discriminant
        self._criterion = criterion
        self._paths = DiscriminantPaths.of(discriminant, criterion, data.has("loss"))
        self._splits = inner_splits(data, criterion.cv)
        self._tested = data.take(np.concatenate([test for _, test in self._splits]))
        self._by_row = isinstance(criterion.cv, str) and criterion.cv == "loo" and not data.has("groups", "time")
        if self._by_row:  # A fold of one row would cancel that row's weight.
            self._shares = data.mass / -len(data)
        else:
            masses = [data.mass[test] for _, test in self._splits]
            self._shares = np.concatenate([mass / mass.sum() for mass in masses]) / -len(masses)

    @cached_property
    def empty(self) -> float:
        return self.score(())

    def chance(self, width: int) -> float:
        """Held-out rows give useless columns no credit."""
        return 0.0

    def score(self, columns: Sequence[int]) -> float:
        subset = Subset(tuple(columns))
        outcome = self._left_out(columns)
        if outcome is None:
            answers = self._tried(columns)
            if all(each is not None for each in answers) and self._payoffs is not None:
                return self._paid(self._payoffs, cast(list[Indices], answers))
            outcomes = [
                fold.outcome(self._discriminant, subset) if each is None else self._outcome(fold, each[None])
                for fold, each in zip(self._folds, answers, strict=True)
            ]
            outcome = Outcome.joined(outcomes)
        return float(self._scores(outcome.priced([mean_price(self._discriminant, subset, self._data)]))[0])

    def additions(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        return self._changes(columns, candidates, adding=True)

    def removals(self, columns: Sequence[int], candidates: Indices) -> Array | None:
        return self._changes(columns, candidates, adding=False) if len(columns) > 1 else None

    @cached_property
    def _folds(self) -> list[Fold]:
        return [Fold.of(self._data, train, test, self._criterion) for train, test in self._splits]

    @cached_property
    def _trials(self) -> list[Trial | None]:
        """The discriminant's trial for each fold, or None where a trial cannot serve."""
        if self._paths.trial is None or self._by_row or any(len(fold.train.classes) < 2 for fold in self._folds):
            return [None] * len(self._splits)
        return [self._paths.trial(fold.train, fold.test.space.matrix(), self._paths.soft) for fold in self._folds]

    def _trials_with(self, method: Callable[..., object]) -> list[Trial] | None:
        """The trials, if every fold has one with some method."""
        return cast(list[Trial], self._trials) if all(has(trial, method) for trial in self._trials) else None

    @cached_property
    def _step_trials(self) -> list[Trial] | None:
        return self._trials_with(Trial.changes)

    @cached_property
    def _subset_trials(self) -> list[Trial] | None:
        return self._trials_with(Trial.subset)

    @cached_property
    def _payoffs(self) -> list[Array] | None:
        """If a row's loss follows from its own decision: what each adds to the score, as a fold's classes x rows."""
        if not self._paths.decisions_suffice or self._data.has("costs"):
            return None
        every_decision = np.arange(len(self._data.classes))[:, None].repeat(len(self._tested), axis=1)
        payoffs = judged(self._criterion, Outcome(every_decision), self._tested) * self._shares
        pieces = np.split(payoffs, np.cumsum([len(fold.test) for fold in self._folds[:-1]]), axis=1)
        return [piece[fold.known] for fold, piece in zip(self._folds, pieces, strict=True)]

    @cached_property
    def _totals(self) -> list[Totals] | None:
        """For each fold, what adds up its share of the score as it decides."""
        trials = self._trials_with(Trial.totals)
        if trials is None or self._payoffs is None:
            return None
        return [trial.totals(payoffs) for trial, payoffs in zip(trials, self._payoffs, strict=True)]

    def _tried(self, columns: Sequence[int]) -> list[Array | Indices | None]:
        """What each fold's trial answers on some columns, or None for a fold that must be fitted."""
        if self._subset_trials is None or not len(columns):
            return [None] * len(self._folds)
        chosen = np.array(columns, dtype=np.intp)
        return [trial.subset(chosen) for trial in self._subset_trials]

    @staticmethod
    def _paid(payoffs: list[Array], decisions: list[Indices]) -> float:
        paid = [table[decided, np.arange(len(decided))] for table, decided in zip(payoffs, decisions, strict=True)]
        return float(np.concatenate(paid).sum())

    def _outcome(self, fold: Fold, answers: Array | Indices) -> Outcome:
        """From what a trial answers for some candidates."""
        if self._paths.soft:
            return fold.in_all_classes(fold.decision.on_scores(cast(Array, answers), soft=True))
        return fold.in_all_classes(Outcome(cast(Indices, answers)))

    def _left_out(self, columns: Sequence[int]) -> Outcome | None:
        """Leave-one-out by the discriminant's shortcut, where it has one."""
        data = self._data
        shortcut = self._paths.leave_one_out
        if shortcut is None or not self._by_row or not len(columns) or np.bincount(data.y).min() < 2:
            return None
        scores = shortcut(data.select(columns))
        return None if scores is None else Decision.for_problem(data).on_scores(scores[None], self._paths.soft)

    def _changes(self, columns: Sequence[int], candidates: Indices, adding: bool) -> Array | None:
        if self._step_trials is None:
            return None
        chosen = np.array(columns, dtype=np.intp)
        if self._totals is not None:
            shares, sound = zip(*[total(chosen, candidates, adding) for total in self._totals], strict=True)
            scores = reduce(np.add, shares)
            exact = reduce(np.logical_and, sound)
        else:
            step = max(1, _BATCH_CELLS // (len(self._tested) * len(self._data.classes)))
            batches = [
                self._batch(self._step_trials, chosen, candidates[start : start + step], adding)
                for start in range(0, len(candidates), step)
            ]
            scores, exact = map(np.concatenate, zip(*batches, strict=True))
        if not exact.all():
            for position in np.flatnonzero(~exact).tolist():
                scores[position] = self.score(sorted({*columns} ^ {int(candidates[position])}))
        return np.asarray(scores)

    def _batch(self, trials: list[Trial], chosen: Indices, candidates: Indices, adding: bool) -> tuple[Array, Mask]:
        """The scores, by way of an Outcome, and which of them are exact."""
        outcomes = []
        exact = np.ones(len(candidates), dtype=bool)
        for fold, trial in zip(self._folds, trials, strict=True):
            answers, sound = trial.changes(chosen, candidates, adding)
            exact &= sound
            answers[~sound] = 0
            outcomes.append(self._outcome(fold, answers))
        outcome = Outcome.joined(outcomes)
        if self._data.has("costs"):
            changed = [Subset(tuple({*chosen.tolist()} ^ {each})) for each in candidates.tolist()]
            outcome = outcome.priced([mean_price(self._discriminant, subset, self._data) for subset in changed])
        return self._scores(outcome), exact

    def _scores(self, outcome: Outcome) -> Array:
        return judged(self._criterion, outcome, self._tested) @ self._shares
