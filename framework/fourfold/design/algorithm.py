"""The one algorithm that designs every system. `fit`, `evaluate`, `study` and `compare` all call `design`."""

from collections.abc import Sequence

import attrs

from fourfold.data.training import TrainingSet
from fourfold.design.candidates import candidates_of, chosen_among, is_contested
from fourfold.design.deciding import learn_decision
from fourfold.design.inner_folds import InnerFolds
from fourfold.design.plan import Plan
from fourfold.design.probe import worth_running
from fourfold.design.stages import Stages, stages_of
from fourfold.design.steps import Steps
from fourfold.design.store import Store
from fourfold.model.decision import Decision
from fourfold.plugin.candidate import Candidate
from fourfold.plugin.contracts import DecisionRule
from fourfold.plugin.fits import fitted_or_known, with_known_fits
from fourfold.workers import one_thread


def design(plan: Plan, folds: InnerFolds, store: Store) -> "Design":
    """Design a recognizer on the rows of `folds`. The store computes each search once for each set of training rows."""
    data = folds.training.view
    with one_thread():
        # Leave out the searches that do not suit the table, and the costly ones that look unable to win.
        plan = worth_running(plan.suited_to(data), folds, store)
        # Each search proposes feature spaces on all the rows. A candidate is one of those with a discriminant.
        steps = store.steps(plan, folds)
        # In each inner fold the searches run again, and each candidate is fitted and scored on the held-out rows.
        scores = store.held_out_scores(plan, folds) if is_contested(plan, steps, folds) else None
        candidates = candidates_of(plan, steps, scores, data)
        # The discriminant criterion chooses. Its choice is fitted to all the rows, and calibrated on its scores.
        picked = chosen_among(candidates, plan.criterion, data)
        rule, decision = _fit(picked, folds)
        # If they are asked for, its discriminant is fitted to fewer of its features too, for the easy cases.
        stages = stages_of(picked, decision, plan, folds, store.jobs) if folds.target.staged else None
    return Design(plan, folds, steps, candidates, picked, rule, decision, stages)


def _fit(candidate: Candidate, folds: InnerFolds) -> tuple[DecisionRule, Decision]:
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

    @property
    def training(self) -> TrainingSet:
        return self.folds.training

    def ending_in(self, candidate: Candidate, with_stages: bool = False) -> "Design":
        """The same design, had it picked another candidate."""
        if candidate.identity == self.picked.identity:
            return attrs.evolve(self, stages=self.stages if with_stages else None)
        with one_thread():
            rule, decision = _fit(candidate, self.folds)
            is_staged = with_stages and self.folds.target.staged
            stages = stages_of(candidate, decision, self.plan, self.folds, 1) if is_staged else None
        return attrs.evolve(self, picked=candidate, rule=rule, decision=decision, stages=stages)
