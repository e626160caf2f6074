"""`kda` with a Gaussian kernel on one fold of a wrapper search, by kernels of low rank."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import attrs
import numpy as np

from fourfold import Array, DataView, Indices
from fourfold_fisher import low_rank
from fourfold_fisher.kernel_ridge import DEPENDENT, Decomposition, Regression
from fourfold_fisher.kernel_rule import KernelRule
from fourfold_fisher.kernels import Kernel

Decomposer: TypeAlias = Callable[[Regression, Sequence[Kernel], Array, Array], Iterator[Decomposition]]
"""From a regression, some kernels, and the origin and scale of its columns, to a decomposition for each kernel."""

_ACCURACY = 3e-6
"""The kernel's error may be this share of the ridge. The outputs then move by about as much."""
USUAL_RIDGE = 0.03
_MOST_VARIABLES = 6
"""On more than these, a kernel's rank is seldom low."""
_LEAST_LEAD = 3e-5


@attrs.define(eq=False)
class KernelTrial:
    """`fit` tunes and fits a rule with a given Decomposer. `ridge` is the least that it is expected to pick."""

    fit: Callable[[DataView, Decomposer], tuple[KernelRule, Regression]]
    ridge: float
    landmarks: int
    data: DataView
    X: Array
    soft: bool

    def subset(self, columns: Indices) -> Array | Indices | None:
        """The decisions or the scores, or None if the columns are many or some decision is too close to be sure of."""
        data = self.data.select(columns.tolist())
        if len(data.variables) > _MOST_VARIABLES:
            return None
        X = self.X[:, columns]
        rule = self._rule(data, X)
        scores = rule.scores(X)
        ordered = np.sort(scores, axis=1)
        if (ordered[:, -1] - ordered[:, -2] <= _LEAST_LEAD * rule.slope).any():
            return None
        return scores if self.soft else scores.argmax(axis=1)

    def _rule(self, data: DataView, X: Array) -> KernelRule:
        """It is fitted again, more exactly, if the ridge that it picks is smaller than was allowed for."""
        if len(data) <= self.landmarks:  # Otherwise the rule depends on how much of the landmarks' span is kept.
            ridge = min(self.ridge, 1.0)
            heaviest = float(data.mass.max() * data.counts.sum() / len(data))
            tolerance = max(DEPENDENT, _ACCURACY * ridge / heaviest)
            rule, _ = self.fit(data, partial(_of_low_rank, X, tolerance))
            if rule.ridge >= ridge:
                return rule
            self.ridge = rule.ridge / 3  # Later sets are likely to pick one as small.
        return self.fit(data, partial(_of_low_rank, X, DEPENDENT))[0]


def exactly(regression: Regression, kernels: Sequence[Kernel], origin: Array, scale: Array) -> Iterator[Decomposition]:
    """The Decomposer of the plain path."""
    return regression.decomposed(kernels)


def _of_low_rank(
    X: Array, tolerance: float, regression: Regression, kernels: Sequence[Kernel], origin: Array, scale: Array
) -> Iterator[Decomposition]:
    return low_rank.decomposed(regression, kernels, (X - origin) * scale, tolerance)
