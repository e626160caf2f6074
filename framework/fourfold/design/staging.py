"""The earlier stages of a picked candidate: its discriminant on fewer of its features, with when each may decide."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.training import TrainingSet
from fourfold.data.view import DataView
from fourfold.design.batches import batches
from fourfold.design.deciding import learn_decision
from fourfold.design.judgement import FoldChoice, HeldOut
from fourfold.design.ladder import rung_sizes, rungs
from fourfold.design.stopping import Stopping
from fourfold.model.decision import Decision
from fourfold.plugin.contracts import DecisionRule, Discriminant, DiscriminantCriterion, Extractor, FeatureCriterion
from fourfold.plugin.extractors import Subset, extracted
from fourfold.plugin.rules import fitted
from fourfold.plugin.tags import Tags
from fourfold.workers import one_thread, run_all


@attrs.frozen(eq=False)
class Rung:
    """A stage before the last. It decides the cases whose margin reaches its `threshold`, which are this `share`.

    `stopped` marks them among the held-out rows.
    """

    subset: Subset
    rule: DecisionRule
    decision: Decision
    threshold: float
    share: float
    stopped: Mask


@attrs.frozen(eq=False)
class Staging:
    """The parts of the picked pipeline, and the rows that it learned from. Its search ran on those of `searched`."""

    training: TrainingSet
    searched: DataView
    feature_criterion: FeatureCriterion
    discriminant: Discriminant
    criterion: DiscriminantCriterion
    calibrates: bool

    def early_rungs(
        self, extractor: Extractor, last: Decision, held_out: HeldOut, folds: Sequence[FoldChoice], jobs: int
    ) -> tuple[Rung, ...]:
        """Each of the inner `folds` builds a ladder from its own choice of features, so no row judges its own."""
        data = self.training.view
        sizes = rung_sizes(data, extractor.columns)
        if not sizes:
            return ()
        scores = np.concatenate(list(run_all(_scores, [(self, fold, sizes) for fold in folds], jobs)), axis=1)
        target = self.training.data.problem.target
        soft = "probabilities" in Tags.of(self.discriminant).offers
        with one_thread():
            decisions = [
                learn_decision(data, attrs.evolve(held_out, scores=each), target, soft, self.calibrates)
                for each in scores
            ]
            pairs = zip([*decisions, last], [*scores, held_out.scores], strict=True)
            outcomes = [decision.on_scores(each[None], soft) for decision, each in pairs]
            mass = held_out.mass
            stopping = Stopping([*decisions, last], outcomes, data.y[held_out.rows], mass, data.loss, target)
            thresholds = stopping.thresholds()
            stops = stopping.stops(thresholds)
            shares = np.bincount(stops, mass, len(sizes)) / mass.sum()
            subsets = rungs(self.searched, extractor.columns, self.feature_criterion, sizes)
            # A stage at which no case stopped is not worth a rule, so its measurements join the next.
            return tuple(
                Rung(
                    subset, fitted(self.discriminant, extracted(data, subset)), decision, threshold, share, stops == at
                )
                for at, (subset, decision, threshold, share) in enumerate(
                    zip(subsets, decisions, thresholds.tolist(), shares.tolist(), strict=False)
                )
                if share > 0
            )


def _scores(staging: Staging, choice: FoldChoice, sizes: list[int]) -> Array:
    """Stages x held-out rows x classes."""
    fold = choice.split.fold(choice.split.side(), staging.criterion, choice.rows)
    everyone: Indices = np.arange(len(choice.rows))
    scores = np.empty((len(sizes), len(everyone), len(fold.test.classes)))
    with one_thread():
        subsets = rungs(fold.train, choice.columns, staging.feature_criterion, sizes)
        for batch in batches([fold], [staging.discriminant], subsets, [everyone]):
            scores[batch.extractors] = batch.scores[0]
    return scores
