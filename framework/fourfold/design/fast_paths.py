"""Which optional shortcuts of a part may be taken. They are resolved here, and nowhere else."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import attrs

from fourfold.arrays import Array, Indices
from fourfold.data.view import DataView
from fourfold.numerics.forms import QuadraticForm
from fourfold.plugin import capabilities as can
from fourfold.plugin.contracts import Discriminant, DiscriminantCriterion, Extractor, Scorer
from fourfold.plugin.tags import Tags

BatchScores: TypeAlias = Callable[[Sequence[int], Indices], Array | None]
AnyTrial: TypeAlias = can.Trial | can.TriesSubsets


@attrs.frozen
class ScorerPaths:
    """A scorer's shortcuts. Each is None if it has none."""

    _scorer: Scorer
    additions: BatchScores | None
    block_additions: BatchScores | None
    removals: BatchScores | None

    @classmethod
    def of(cls, scorer: Scorer) -> "ScorerPaths":
        return cls(
            scorer,
            additions=scorer.additions if isinstance(scorer, can.ScoresAdditions) else None,
            block_additions=scorer.block_additions if isinstance(scorer, can.ScoresBlockAdditions) else None,
            removals=scorer.removals if isinstance(scorer, can.ScoresRemovals) else None,
        )

    @property
    def chance(self) -> Callable[[int], float] | None:
        return self._scorer.chance if isinstance(self._scorer, can.KnowsChance) else None

    @property
    def importances(self) -> Callable[[Sequence[int]], Array] | None:
        return self._scorer.importances if isinstance(self._scorer, can.RanksColumns) else None

    def empty(self) -> float:
        """The score of no columns, or NaN if the scorer has none."""
        return float(self._scorer.empty) if isinstance(self._scorer, can.ScoresEmpty) else math.nan

    def quadratic(self) -> QuadraticForm | None:
        return self._scorer.quadratic() if isinstance(self._scorer, can.HasQuadraticForm) else None


@attrs.frozen
class DiscriminantPaths:
    """A discriminant's shortcuts, as far as they give all that the discriminant criterion reads.

    They are `soft` if their scores must be turned into probabilities, for the criterion or for the loss. With
    `decisions_suffice`, a row's loss follows from its own decision alone.
    """

    soft: bool
    decisions_suffice: bool
    prefixes: Callable[[DataView], can.PrefixScores | None] | None = None
    trial: Callable[[DataView, Array, bool], AnyTrial | None] | None = None
    leave_one_out: Callable[[DataView], Array | None] | None = None

    @classmethod
    def of(cls, discriminant: Discriminant, criterion: DiscriminantCriterion, has_loss: bool) -> "DiscriminantPaths":
        judge = Tags.of(criterion)
        soft = "probabilities" in Tags.of(discriminant).offers and (has_loss or not judge.decisions_only)
        if not soft and "estimates" in judge.needs:  # Estimates that are not probabilities come only from a rule.
            return cls(soft, decisions_suffice=False)
        return cls(
            soft,
            decisions_suffice=judge.decisions_only and not soft,
            prefixes=discriminant.prefixes if isinstance(discriminant, can.FitsPrefixes) else None,
            trial=discriminant.trial if isinstance(discriminant, can.RunsTrials) else None,
            leave_one_out=discriminant.leave_one_out if isinstance(discriminant, can.LeavesOneOut) else None,
        )


def totals_of(trials: Sequence[can.Trial], payoffs: Sequence[Array]) -> list[can.Totals] | None:
    """For each trial, the function that sums its payoffs; or None unless they all have one."""
    totals = [
        trial.totals(each) for trial, each in zip(trials, payoffs, strict=True) if isinstance(trial, can.SumsPayoffs)
    ]
    return totals if len(totals) == len(trials) else None


def steps_of(trials: Sequence[AnyTrial | None]) -> list[can.Trial] | None:
    """The trials, if they can all try every change of one column at once."""
    able = [trial for trial in trials if isinstance(trial, can.Trial)]
    return able if len(able) == len(trials) else None


def subsets_of(trials: Sequence[AnyTrial | None]) -> list[can.TriesSubsets] | None:
    """The trials, if they can all decide on any set of columns."""
    able = [trial for trial in trials if isinstance(trial, can.TriesSubsets)]
    return able if len(able) == len(trials) else None


def leading(extractors: Sequence[Extractor], widest: int) -> list[int]:
    """The position of one extractor, and of those whose outputs are the first of its own."""
    kinds = {type(extractor): extractor for extractor in extractors}
    able = {kind for kind, example in kinds.items() if isinstance(example, can.Leads)}
    return [
        position
        for position, extractor in enumerate(extractors)
        if position == widest or (type(extractor) in able and _leads(extractor, extractors[widest]))
    ]


def _leads(extractor: Extractor, other: Extractor) -> bool:
    return extractor.width > 0 and extractor.leads(other)  # type: ignore[attr-defined]
