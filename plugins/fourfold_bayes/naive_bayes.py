"""Gaussian naive Bayes."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Pen, record
from fourfold.numerics import FLOOR, softmax


@attrs.frozen
class NaiveBayes:
    """Features taken as independent within a class: decide by ln qᵢ − ½ Σⱼ (ln vᵢⱼ + (xⱼ − mᵢⱼ)²/vᵢⱼ).

    vᵢⱼ is the variance of feature j in class i. A column of two values, such as a level of text, that is constant in
    some class has the pooled variance in all. A variance of 0 there would outweigh every other feature.
    """

    name: ClassVar[str] = "naive_bayes"
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}

    def fit(self, data: DataView) -> "NaiveRule":
        moments = data.moments
        variances = moments.squares / moments.freedom[:, None]
        for column in np.flatnonzero((variances * moments.scale**2 < FLOOR).any(axis=0)):
            if len(np.unique(data.X[:, column])) <= 2:
                variances[:, column] = moments.squares[:, column].sum() / moments.pooled_freedom
        variances = variances * moments.scale**2 + FLOOR
        return NaiveRule(
            moments.centre, moments.scale, moments.deviations * moments.scale, variances, np.log(data.priors)
        )

    def prefixes(self, data: DataView) -> Callable[[Array, Sequence[int]], Array]:
        return self.fit(data).prefix_scores


@record("fourfold_bayes.NaiveRule")
class NaiveRule:
    """The means and variances are classes x columns, in units of (x − centre)·scale."""

    centre: Array
    scale: Array
    means: Array
    variances: Array
    log_priors: Array

    def scores(self, X: Array) -> Array:
        return np.asarray(self.prefix_scores(X, [len(self.centre)])[0])

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        means = self.centre + self.means / np.where(self.scale > 0, self.scale, 1)
        weights = -(self.scale**2) / self.variances / 2
        constants = self.log_priors - np.log(self.variances).sum(axis=1) / 2
        squares = [[f"({pen.linear([1], [x], -m)})**2" for x, m in zip(inputs, row, strict=True)] for row in means]
        return [pen.linear(*each) for each in zip(weights, squares, constants, strict=True)]

    def prefix_scores(self, X: Array, widths: Sequence[int]) -> Array:
        standard = ((X - self.centre) * self.scale).T
        halves = (np.arange(len(self.centre)) < np.asarray(widths)[:, None]) / -2
        pairs = zip(self.means[:, :, None], self.variances[:, :, None], strict=True)
        terms = [halves @ ((standard - mean) ** 2 / variance + np.log(variance)) for mean, variance in pairs]
        return np.asarray(np.stack(terms, axis=-1) + self.log_priors)
