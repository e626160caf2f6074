"""Learning the decision from a candidate's held-out scores: its calibration, and any threshold. It costs no fit."""

import attrs
import numpy as np

from fourfold.data.target import Target
from fourfold.data.view import DataView
from fourfold.design.judgement import HeldOut
from fourfold.model.calibration import Calibration
from fourfold.model.decision import Decision, confidences, lead, scores_of
from fourfold.model.thresholds import Abstention, OperatingPoint


def learn_decision(data: DataView, held_out: HeldOut | None, target: Target, soft: bool, calibrate: bool) -> Decision:
    """The scores are `soft` if they are log probabilities."""
    decision = Decision.for_problem(data)
    if held_out is None:
        return decision
    y = data.y[held_out.rows]
    mass = held_out.mass * data.cases / len(data)
    if soft and calibrate:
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
