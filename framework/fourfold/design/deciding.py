"""Learning the decision from a candidate's held-out scores: its calibration, and any threshold. It costs no fit."""

import attrs
import numpy as np

from fourfold.design.inner_folds import InnerFolds
from fourfold.model.calibration import Calibration
from fourfold.model.decision import Decision, confidences, lead, scores_of
from fourfold.model.thresholds import Abstention, OperatingPoint
from fourfold.plugin.candidate import HeldOutScores


def learn_decision(folds: InnerFolds, held_out: HeldOutScores | None, soft: bool) -> Decision:
    """The scores are `soft` if they are log probabilities."""
    data = folds.training.view
    target = folds.target
    decision = Decision.for_problem(data)
    if held_out is None:
        return decision
    y = held_out.y
    mass = held_out.mass * data.cases / len(data)
    if soft and folds.calibrate:
        centre = np.log(data.priors) if data.has("loss") else np.zeros(len(data.classes))
        # A row whose class its fold never saw says nothing of how sure the final rule may be.
        fair = held_out.known
        if fair.any():
            decision = attrs.evolve(
                decision, calibration=Calibration.fit(held_out.scores[fair], y[fair], mass[fair], centre)
            )
    if not target.shapes_the_decision:
        return decision

    outcome = decision.on_scores(held_out.scores[None], soft)
    if target.abstain is not None:
        groups = None if data.groups is None else data.groups[held_out.rows]
        abstention = Abstention.fit(target.abstain, confidences(outcome), outcome.decisions[0] != y, mass, groups)
        return attrs.evolve(decision, abstention=abstention)
    assert target.positive is not None
    leads = lead(scores_of(outcome)[0], target.positive)
    return attrs.evolve(decision, operating_point=OperatingPoint.fit(target, leads, y == target.positive, mass))
