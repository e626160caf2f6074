"""The weighted average of several discriminants."""

import math
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, Blend, DataView, DecisionRule, Discriminant, FourfoldError, Indices, Tags, settings, splits
from fourfold.numerics import blend_weights

_FOLDS = 3


def _are_weights(given: object) -> bool:
    if not isinstance(given, tuple) or not all(isinstance(each, int | float) and each >= 0 for each in given):
        return False
    return bool(0 < sum(given) < math.inf)


@attrs.frozen
class Average:
    """The weighted mean of the probabilities of two or more discriminants, each fitted to the same columns.

    Rules of different kinds make different mistakes, so their average is often better than any of them. List them as in
    `average(lda, boosted_trees, kda(laplace))`. Each must give probabilities. One that does not take missing values as
    they are gets them filled in, as it would alone.

    Left out, the `weights` are those with the least Brier score on three held-out folds, which honour groups, time and
    copies. A member that would get less than a tenth is dropped. Rows that cannot be split give equal weights. Given
    weights, as in `weights=[2, 1, 1]`, spare the fits to those folds. After Breiman (1996), "Stacked regressions".
    """

    name: ClassVar[str] = "average"
    opaque: ClassVar[bool] = True
    first: Discriminant = settings.part("discriminant", "logistic", wrapper="sklearn")
    second: Discriminant = settings.part("discriminant", "boosted_trees", wrapper="sklearn")
    others: tuple[Discriminant, ...] = settings.parts("discriminant", wrapper="sklearn")
    weights: tuple[float, ...] | None = settings.setting(
        None, "a list of numbers from 0 up, not all 0", _are_weights, kw_only=True
    )

    def __attrs_post_init__(self) -> None:
        for member in self.members:
            if "probabilities" not in Tags.of(member).offers:
                raise FourfoldError(f"average needs probabilities, and {member.name} gives none. Use one that does.")
        if self.weights is not None and len(self.weights) != len(self.members):
            raise FourfoldError(f"average has {len(self.members)} members, and needs one weight for each.")

    @property
    def members(self) -> tuple[Discriminant, ...]:
        return self.first, self.second, *self.others

    @property
    def offers(self) -> set[str]:
        return self._blend(np.ones(len(self.members))).offers

    @property
    def honours(self) -> frozenset[str]:
        return self._blend(np.ones(len(self.members))).honours

    def fit(self, data: DataView) -> DecisionRule:
        return self._blend(self._best_weights(data) if self.weights is None else np.array(self.weights)).fit(data)

    def _blend(self, weights: Array) -> Blend:
        kept = np.flatnonzero(weights)
        return Blend(tuple(self.members[each] for each in kept), tuple((weights[kept] / weights.sum()).tolist()))

    def _best_weights(self, data: DataView) -> Array:
        try:
            folds = splits(data, _FOLDS)
        except FourfoldError:
            return np.ones(len(self.members))
        return blend_weights(np.concatenate([self._residuals(data, train, test) for train, test in folds], axis=1))

    def _residuals(self, data: DataView, train: Indices, test: Indices) -> Array:
        """Members x test rows x classes: the probabilities less the truth, weighted."""
        training = data.training(train)
        # A rule is given NaN only in the columns where it has met one.
        X = np.where(np.isnan(training.with_missing()).any(axis=0), data.with_missing()[test], data.X[test])
        probabilities = np.zeros((len(self.members), len(test), len(data.classes)))
        for own, member in zip(probabilities, self.members, strict=True):
            own[:, np.unique(data.y[train])] = Blend((member,), (1.0,)).fit(training).probabilities(X)
        return np.asarray((probabilities - np.eye(len(data.classes))[data.y[test]]) * np.sqrt(data.mass[test, None]))
