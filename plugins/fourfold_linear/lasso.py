"""Selection by the lasso."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FeatureCriterion, Sized, Step, Subset
from fourfold.numerics import softmax

_FALL = 0.85
"""Each penalty on the path is this share of the one before."""
_STEPS = 40
_STEPS_IF_WIDE = 22
"""With more columns than rows the classes can be parted exactly, and low penalties only fit the noise."""


@attrs.frozen
class Lasso(Sized):
    """The features that an L1 penalty keeps in a logistic regression: minimise mean(−ln p) + λ·Σ‖wⱼ‖ as λ falls.

    The norm of a feature's weights is over all its classes and columns, so it enters or leaves as a whole. The set of
    each size is that of the first λ at which so many are in, by their largest weights. Features that never enter follow
    by their gradients. Required features have no penalty, and with costs a feature's penalty rises with the root of its
    price. The feature criterion is not asked. After Tibshirani (1996), and Yuan and Lin (2006).
    """

    name: ClassVar[str] = "lasso"
    uses_criterion: ClassVar[bool] = False

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        count, required = len(data.features), len(data.required)
        self.check_size(required, count, data.space.noun)
        path = _Path(data)
        steps = []
        for size in self.sizes(max(required, 1), count):
            while size < count and path.active < size and path.descend():
                pass
            steps.append(Step(size, Subset(data.space.columns_of(path.ranking()[:size]))))
        return steps


class _Path:
    """The solutions at falling penalties, each started from the last, by accelerated proximal gradient steps."""

    def __init__(self, data: DataView) -> None:
        self._Z = data.standardised()
        self._owners = data.space.owners
        self._truth = np.eye(len(data.classes))[data.y]
        self._shares = (data.mass / len(data))[:, None]
        self._factors = _penalty_factors(data)
        self._weights = np.zeros((self._Z.shape[1], len(data.classes)))
        self._offsets = np.log(data.priors)
        self._steps_left = _STEPS_IF_WIDE if self._Z.shape[1] > len(data) else _STEPS
        self._penalty = 0.0
        self._solve(self._factors == 0)
        self._penalty = float(self._pull().max(initial=0))

    @property
    def active(self) -> int:
        return int(np.count_nonzero((self._norms(self._weights, self._owners) > 0) | (self._factors == 0)))

    def descend(self) -> bool:
        """Move to the next penalty, unless the path has ended."""
        if not self._steps_left:
            return False
        self._steps_left -= 1
        self._penalty *= _FALL
        working = (self._norms(self._weights, self._owners) > 0) | (self._factors == 0)
        entering = ~working & (self._pull() > self._penalty)
        while True:  # Features outside the working set stay at zero for as long as their gradients allow.
            working |= entering
            self._solve(working)
            entering = ~working & (self._pull() > self._penalty * 1.001)
            if not entering.any():
                return True

    def ranking(self) -> list[int]:
        """The required features, then the others by their weights, then by their gradients."""
        norms = self._norms(self._weights, self._owners)
        order: list[int] = np.lexsort((-self._pull().round(9), -norms.round(9), self._factors > 0)).tolist()
        return order

    def _pull(self) -> Array:
        """The penalty at which each feature would enter."""
        gradient = self._Z.T @ self._residuals(self._Z, self._weights, self._offsets)
        return self._norms(gradient, self._owners) / np.where(self._factors > 0, self._factors, np.inf)

    def _solve(self, working: np.ndarray) -> None:
        columns = np.flatnonzero(working[self._owners])
        if not len(columns):
            return
        Z, owners = self._Z[:, columns], self._owners[columns]
        weighed = Z * np.sqrt(self._shares)
        gram = weighed.T @ weighed if len(columns) < len(Z) else weighed @ weighed.T
        rate = 2 / max(np.linalg.eigvalsh(gram)[-1], 1)  # The curvature of −ln p is at most a half.
        weights = ahead = self._weights[columns]
        for iteration in range(200):
            residuals = self._residuals(Z, ahead, self._offsets)
            self._offsets = self._offsets - rate * residuals.sum(axis=0)
            moved = ahead - rate * (Z.T @ residuals)
            norms = np.maximum(self._norms(moved, owners), 1e-300)
            moved *= np.maximum(1 - rate * self._penalty * self._factors / norms, 0)[owners, None]
            change = moved - weights
            weights = moved
            ahead = weights + iteration / (iteration + 3) * change
            if np.abs(change).max() < 0.01 * rate * max(self._penalty, 0.01):
                break
        self._weights[columns] = weights

    def _residuals(self, Z: Array, weights: Array, offsets: Array) -> Array:
        return (softmax(Z @ weights + offsets) - self._truth) * self._shares

    def _norms(self, by_column: Array, owners: np.ndarray) -> Array:
        return np.sqrt(np.bincount(owners, (by_column**2).sum(axis=1), len(self._factors)))


def _penalty_factors(data: DataView) -> Array:
    """A feature of more columns has a longer gradient by chance, so its penalty grows with the root of their number."""
    factors = np.sqrt([len(block) for block in data.blocks])
    if data.has("costs"):
        prices = np.array([data.price([feature]) for feature in range(len(factors))])
        factors *= np.sqrt(prices / (prices.mean() or 1) + 0.01)
    factors[list(data.required)] = 0
    return np.asarray(factors)
