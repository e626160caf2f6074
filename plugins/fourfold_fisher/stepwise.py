"""Stepwise selection by partial F tests."""

import math
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Evaluator, FeatureCriterion, Features, FourfoldError, Sized, Step, settings
from fourfold_fisher.wilks import Wilks


@attrs.frozen
class Stepwise(Sized):
    """Enter and remove features by significance: F = (n − s − p)/(s − 1)·(Λₚ/Λₚ₊₁ − 1), with p columns already in.

    The feature of least p-value enters if that is below `enter`, and one whose p-value has risen above `remove` leaves.
    A text feature or a sensor is tested as a block, by Rao's F. It uses Wilks' Λ whatever the feature criterion is, and
    proposes one set, which may be empty. With a `size`, it goes on entering until it has that many. The p-values guide
    the search and are not valid as tests, since the best of many is taken.
    """

    name: ClassVar[str] = "stepwise"
    uses_criterion: ClassVar[bool] = False
    enter: float = settings.number(0.05, 0, 1, above=True)
    remove: float = settings.number(0.1, 0, 1, above=True)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.remove < self.enter:
            raise FourfoldError(f"In stepwise, remove ({self.remove:g}) must be at least enter ({self.enter:g}).")

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        self.check_size(len(data.required), len(data.features))
        evaluator = Evaluator(data, Wilks())
        features = data.required
        seen = set()
        while len(features) < (self.size or self.max_size or math.inf) and len(features) < len(data.features):
            outside = [each for each in evaluator.free if each not in features]
            gains = evaluator.additions(features, outside) - evaluator.score(features)
            p_values = _p_values(data, gains, _freedom(data, outside), _freedom(data, features).sum())
            best = int(np.lexsort((-gains, p_values))[0])
            if self.size is None and p_values[best] >= self.enter:
                break
            features = (*features, outside[best])
            if p_values[best] < self.enter and frozenset(features) not in seen:  # A set met twice would be a cycle.
                seen.add(frozenset(features))
                features = self._pruned(evaluator, features)
        return [evaluator.step(features, key="stepwise")]

    def _pruned(self, evaluator: Evaluator, features: Features) -> Features:
        data = evaluator.data
        while inside := features[len(data.required) :]:
            gains = evaluator.score(features) - evaluator.removals(features, inside)
            freedom = _freedom(data, inside)
            p_values = _p_values(data, gains, freedom, _freedom(data, features).sum() - freedom)
            if p_values.max() <= self.remove:
                break
            features = tuple(each for each in features if each != inside[int(p_values.argmax())])
        return features


def _freedom(data: DataView, features: Sequence[int]) -> Array:
    return data.space.dimensions[list(features)].astype(float)


def _p_values(data: DataView, gains: Array, q: Array, p: Array | float) -> Array:
    """Rao's F for the gain in −ln Λ of q columns beside p others. For q = 1 it is the exact partial F."""
    from scipy.special import fdtrc

    h = len(data.classes) - 1
    error = data.cases - len(data.classes) - p
    t = np.sqrt(np.where(q**2 + h**2 > 5, (q**2 * h**2 - 4) / np.maximum(q**2 + h**2 - 5, 1), 1))
    below = (error + h - (q + h + 1) / 2) * t - (q * h - 2) / 2
    F = np.expm1(np.maximum(gains, 0) / t) * below / (q * h)
    return np.where(error >= q, fdtrc(q * h, np.maximum(below, 1), np.maximum(F, 0)), 1.0)
