"""What a category or a sensor may gain by its width alone, so that features of unequal width meet on significance."""

import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.design.fast_paths import ScorerPaths
from fourfold.plugin.contracts import FeatureCriterion

_SHUFFLES = 12


def allowances(data: DataView, criterion: FeatureCriterion, paths: ScorerPaths) -> Array:
    """For each feature, how much more it could score by chance than one useless column could.

    A scorer may know this in closed form. Otherwise the feature is scored after its rows are shuffled.
    """
    allowed = np.zeros(len(data.features))
    if len(data.features) == len(data.column_names):
        return allowed
    chance = paths.chance
    for feature, block in enumerate(data.blocks):
        dimensions = int(data.space.dimensions[feature])
        if dimensions == 1:
            continue
        if chance is not None:
            allowed[feature] = chance(dimensions) - chance(1)
            continue
        alone = data.select(block)
        generator = np.random.default_rng([data.seed, feature])
        commonest = int((alone.centre * alone.space.indicators).argmax())
        shuffled = [criterion.bind(alone.shuffled(generator)) for _ in range(_SHUFFLES)]
        scores = np.array([[each.score(tuple(range(len(block)))), each.score((commonest,))] for each in shuffled])
        if np.isfinite(scores).all():
            wide, narrow = scores.mean(axis=0) + 2.5 * scores.std(axis=0, ddof=1)
            allowed[feature] = max(wide - narrow, 0)
    return allowed
