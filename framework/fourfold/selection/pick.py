"""Picking one of the judged candidates."""

import math
from collections.abc import Sequence

from fourfold.errors import FourfoldError
from fourfold.model.candidate import Candidate
from fourfold.selection.evaluator import exceeds


def pick(candidates: Sequence[Candidate], cheapest: bool) -> int:
    """The position of the cheapest candidate within a standard error of the lowest mean loss, or of the lowest."""
    if len(candidates) == 1:
        return 0
    losses = {
        position: candidate.estimate
        for position, candidate in enumerate(candidates)
        if candidate.estimate is not None and not math.isnan(candidate.estimate)
    }
    if not losses:
        raise FourfoldError("The discriminant criterion gave NaN for every candidate, so none can be picked.")
    best = min(losses, key=losses.__getitem__)
    limit = losses[best]
    if cheapest and math.isfinite(limit):
        limit += candidates[best].standard_error or 0.0
    good = [position for position, loss in losses.items() if not exceeds(loss, limit)]
    least_cost = min(_cost(candidates[position]) for position in good)
    finalists = [position for position in good if _cost(candidates[position]) == least_cost]
    lowest = min(losses[position] for position in finalists)
    return next(position for position in finalists if not exceeds(losses[position], lowest))


def _cost(candidate: Candidate) -> tuple[float, int, int]:
    return candidate.price, len(candidate.features), candidate.width
