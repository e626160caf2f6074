"""The share of new cases that a recognizer which may abstain will decide.

The outer folds cannot tell it. Each sets a threshold of its own on fewer rows, where the allowance for luck is larger,
so that many decide few cases or none. The share is that of the final threshold, on the final design's held-out scores.
"""

import math

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.design.found import Design
from fourfold.evaluation.statistics import SHARED_TRAINING, Figure, Interval, Z, wilson
from fourfold.model.decision import confidences


def share_decided(found: Design) -> Figure | None:
    """None unless the design may abstain."""
    held_out = found.picked.held_out
    if held_out is None or (abstention := found.decision.abstention) is None:
        return None
    calls = confidences(found.decision.on_scores(held_out.scores[None], soft=True)) >= abstention.confidence
    if found.stages is not None:
        calls = calls | found.stages.stopped
    data = found.training.view
    y = held_out.y
    # The rows may be a sample, or only the later ones, so each class is brought back to its prior.
    mass = held_out.mass
    mass = mass * data.priors[y] / np.bincount(y, mass)[y]
    units = held_out.rows if data.groups is None else data.groups[held_out.rows]
    share = float(np.average(calls, weights=mass))
    if abstention.confidence == 0 or (math.isinf(abstention.confidence) and not calls.any()):  # It is all or none.
        return Figure(share, (share, share))
    return Figure(
        share, _interval(share, calls, mass / mass.sum(), units, np.unique(held_out.folds, return_inverse=True)[1])
    )


def _interval(share: float, calls: Mask, mass: Array, units: Indices, folds: Indices) -> Interval:
    """Wilson's, for the luck of these cases and for that of the final rule, which is one more like the folds' rules.

    The rules differ by as much of the spread between the folds as the luck of their cases does not explain.
    """
    from scipy.special import stdtrit

    residuals = np.bincount(units, mass * (calls - share))
    of_cases = max(float(residuals @ residuals), share * (1 - share) * float(mass @ mass))
    variance = of_cases / SHARED_TRAINING
    if (count := int(folds.max()) + 1) > 1:
        fold_mass = np.bincount(folds, mass)
        spread = float(fold_mass @ (np.bincount(folds, mass * calls) / fold_mass - share) ** 2)
        of_rules = max(spread * count / (count - 1) - of_cases * count, 0)
        variance += of_rules * (float(stdtrit(count - 1, 0.975)) / Z) ** 2
    cases = SHARED_TRAINING / float(mass @ mass)
    return wilson(share, share * (1 - share) / variance if calls.any() and not calls.all() else cases)
