"""The Φ-discriminant."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np
from numpy.typing import NDArray

from fourfold import Array, DataView, FourfoldError, Pen, record, settings
from fourfold.numerics import Factors, Moments
from fourfold_phi.least_squares import NormalEquations


@attrs.frozen
class Phi:
    """The least-squares approximation to the Bayes rule: decide j when uⱼₖ(x) = θⱼₖ'P⁻¹Φ(x) ≥ 0 for every k.

    It assumes nothing of the densities, and it learns online. `constant` adds the term 1. `adjust` shifts each
    boundary by δⱼₖ, the least |uⱼₖ| among class j's training rows less that among class k's; class j then scores the
    least of uⱼₖ − δⱼₖ. After Pitt and Womack, and Ishaku.
    """

    name: ClassVar[str] = "phi"
    offers: ClassVar[set[str]] = {"estimates"}
    honours: ClassVar[set[str]] = {"weights", "priors", "loss"}
    constant: bool = settings.flag(True)
    adjust: bool = settings.flag(False)

    def fit(self, data: DataView) -> "PhiRule":
        priors = data.priors if data.has("priors") else None
        loss = None if data.row_facts.balanced else data.loss
        weight_unit = data.row_facts.weight_unit
        rule = PhiRule.of(SufficientStatistics(data.classes, data.moments, weight_unit, priors, loss, self.constant))
        if not self.adjust:
            return rule
        risks = rule.estimates(data.X) @ rule.loss
        margins = np.abs(risks - risks[np.arange(len(data)), data.y, None])
        nearest = np.array([margins[data.y == label].min(axis=0) for label in range(len(data.classes))])
        return attrs.evolve(rule, shifts=nearest - nearest.T)  # type: ignore[misc]


@record("fourfold_phi.Experience")
class SufficientStatistics:
    """All that the rule keeps of its rows. `priors` is None for the class shares, and `loss` for the balanced one."""

    classes: NDArray[np.generic]
    moments: Moments
    weight_unit: float
    priors: Array | None
    loss: Array | None
    constant: bool


@record("fourfold_phi.PhiRule")
class PhiRule:
    """weights[i]·(x − centre) + offsets[i] estimates the probability of class i. `shifts` holds δⱼₖ."""

    statistics: SufficientStatistics = attrs.field(metadata={"saved_as": "experience"})
    centre: Array
    weights: Array
    offsets: Array
    loss: Array
    shifts: Array | None = None

    @classmethod
    def of(cls, statistics: SufficientStatistics) -> "PhiRule":
        moments = statistics.moments
        priors = moments.counts / moments.total if statistics.priors is None else statistics.priors
        equations = NormalEquations.of(moments, priors, statistics.constant)
        products = equations.products
        factors = Factors.of(products, range(len(products.scale)))
        kept = factors.kept
        inverse = factors.inverse[0]
        weights = np.zeros_like(equations.targets)
        weights[:, kept] = equations.targets[:, kept] @ inverse.T @ inverse * products.scale[kept]
        balanced = (1 - np.eye(len(priors))) / np.where(priors > 0, priors, np.inf)[:, None]
        loss = balanced if statistics.loss is None else statistics.loss
        return cls(statistics, equations.centre, weights, equations.intercepts, loss)

    def estimates(self, X: Array) -> Array:
        return (X - self.centre) @ self.weights.T + self.offsets

    def scores(self, X: Array) -> Array:
        risks = self.estimates(X) @ self.loss
        if self.shifts is None:
            return -risks
        rivals = [np.delete(risks - shifts, j, axis=1).min(axis=1) for j, shifts in enumerate(self.shifts)]
        return np.asarray(np.column_stack(rivals) - risks)

    def update(self, data: DataView) -> "PhiRule":
        """The rule that these rows and all the earlier ones give together. The rows are in this rule's columns."""
        if self.shifts is not None:
            raise FourfoldError("phi(adjust=True) needs all its rows at once, so it cannot be updated. Fit it again.")
        known = self.statistics
        if len(data.column_names) != len(self.centre):
            raise FourfoldError(f"The rule has {len(self.centre)} columns, and the rows have {len(data.column_names)}.")
        weights = np.ones(len(data)) if data.weights is None else data.weights
        weights = weights * data.row_facts.weight_unit / known.weight_unit
        y = data.row_facts.positions_in(known.classes)
        new = Moments.of(data.space.read, y, len(known.classes), weights, known.moments.origin)
        return PhiRule.of(attrs.evolve(known, moments=known.moments.merged(new)))  # type: ignore[misc]

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """Each class scores minus its expected loss, less what all classes share."""
        gain = self.loss.max(axis=1, keepdims=True) - self.loss
        weights = gain.T @ self.weights
        gains = pen.linears(weights, inputs, self.offsets @ gain - weights @ self.centre)
        if self.shifts is None:
            return gains
        names = [pen.define(f"u_{label}", each) for label, each in zip(pen.classes, gains, strict=True)]
        rivals = [
            [pen.linear([1, -1], [names[j], other], -shifts[k]) for k, other in enumerate(names) if k != j]
            for j, shifts in enumerate(self.shifts)
        ]
        return [f"min({', '.join(each)})" if len(each) > 1 else each[0] for each in rivals]
