"""Picking one of the judged candidates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.data.view import DataView
from fourfold.design.evaluator import exceeds
from fourfold.errors import FourfoldError
from fourfold.model.candidate import Candidate
from fourfold.plugin.capabilities import SetsLimit
from fourfold.plugin.contracts import DiscriminantCriterion
from fourfold.plugin.tags import Tags

_FEWEST_MISTAKES = 2
"""The margin is never less than so many mistakes, although the standard error is 0 when a candidate makes none."""

_TIE = 0.5
"""A rule that a person can read ties with an opaque one if it is behind by at most this share of the margin."""


class Contender(NamedTuple):
    """A candidate, and whether its discriminant is opaque."""

    candidate: Candidate
    opaque: bool

    @property
    def cost(self) -> tuple[float, int, int]:
        return self.candidate.price, len(self.candidate.features), self.candidate.width


def pick(contenders: Sequence[Contender], criterion: DiscriminantCriterion, data: DataView) -> int:
    """The position of the cheapest contender whose mean loss is good enough. At one cost, the lowest loss wins."""
    if len(contenders) == 1:
        return 0
    losses = {
        position: loss
        for position, (candidate, _) in enumerate(contenders)
        if (loss := candidate.estimate) is not None and not math.isnan(loss)
    }
    if not losses:
        raise FourfoldError("The discriminant criterion gave NaN for every candidate, so none can be picked.")
    best = min(losses, key=losses.__getitem__)
    room = margin(contenders[best].candidate.standard_error or 0.0, criterion, data)
    if Tags.of(criterion).pick != "cheapest" or not math.isfinite(losses[best]):
        room = 0.0
    limit = criterion.limit_on_loss(losses[best]) if isinstance(criterion, SetsLimit) else None
    if limit is None:
        limit = losses[best] + room

    good = [position for position, loss in losses.items() if not exceeds(loss, limit)]
    least_cost = min(contenders[position].cost for position in good)
    finalists = [position for position in good if contenders[position].cost == least_cost]
    handicapped = {position: losses[position] + _TIE * room * contenders[position].opaque for position in finalists}
    lowest = min(handicapped.values())
    tied = [position for position in finalists if not exceeds(handicapped[position], lowest)]
    return min(tied, key=lambda position: contenders[position].opaque)


def margin(standard_error: float, criterion: DiscriminantCriterion, data: DataView) -> float:
    """How far above a mean loss another may lie, and still be about as good."""
    if not Tags.of(criterion).decisions_only:
        return standard_error
    regrets = data.loss - data.loss.min(axis=1, keepdims=True)
    mildest_mistake = float(regrets[regrets > 0].min(initial=np.inf)) if regrets.any() else 0.0
    return max(standard_error, _FEWEST_MISTAKES * mildest_mistake / len(data))
