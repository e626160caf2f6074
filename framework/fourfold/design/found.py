"""What a design has found."""

from collections.abc import Sequence

import attrs

from fourfold.data.training import TrainingSet
from fourfold.design.deciding import learn_decision
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.plan import Plan
from fourfold.design.stages import Stages, stages_of
from fourfold.design.steps import Steps
from fourfold.model.decision import Decision
from fourfold.plugin.candidate import Candidate
from fourfold.plugin.contracts import DecisionRule
from fourfold.plugin.fits import fitted_or_known, with_known_fits
from fourfold.workers import one_thread


def rule_and_decision(candidate: Candidate, folds: InnerFolds) -> tuple[DecisionRule, Decision]:
    rule = fitted_or_known(candidate.part, with_known_fits(folds.training.view, candidate.step.extractor))
    return rule, learn_decision(folds, candidate.held_out, candidate.gives_probabilities)


@attrs.frozen(eq=False)
class Design:
    """What `design` found. `plan` has the searches that ran. `picked` is one of the `candidates`, or blends some."""

    plan: Plan
    folds: InnerFolds
    steps: Sequence[Steps]
    candidates: Sequence[Candidate]
    picked: Candidate
    rule: DecisionRule
    decision: Decision
    stages: Stages | None = None
    flash_sizes: dict[tuple[object, ...], int] = attrs.field(factory=dict)
    """The flash that each candidate needs, by its identity, as far as that has been worked out."""

    @property
    def training(self) -> TrainingSet:
        return self.folds.training

    def ending_in(self, candidate: Candidate, with_stages: bool = False) -> "Design":
        """The same design, had it picked another candidate."""
        if candidate.identity == self.picked.identity:
            return attrs.evolve(self, stages=self.stages if with_stages else None)
        with one_thread():
            rule, decision = rule_and_decision(candidate, self.folds)
            is_staged = with_stages and self.folds.target.staged
            stages = stages_of(candidate, decision, self.plan, self.folds, 1) if is_staged else None
        return attrs.evolve(self, picked=candidate, rule=rule, decision=decision, stages=stages)
