"""Gaussian naive Bayes."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, ClassTotals, DataView, FourfoldError, Mask, Pen, record, settings
from fourfold.numerics import FLOOR, Moments, softmax


@attrs.frozen
class NaiveBayes:
    """Features taken as independent within a class: decide by ln qᵢ − ½ Σⱼ (ln vᵢⱼ + (xⱼ − mᵢⱼ)²/vᵢⱼ).

    vᵢⱼ is the variance of feature j in class i. A variance of 0 would outweigh every other feature. So a number that
    is constant in a class of n rows has `smoothing`/n of its total variance there. A level of text that is constant in
    some class has the pooled variance in all. It learns online.
    """

    name: ClassVar[str] = "naive_bayes"
    offers: ClassVar[set[str]] = {"probabilities"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    smoothing: float = settings.number(0.1, 0)

    def fit(self, data: DataView) -> "NaiveRule":
        return NaiveRule.of(ClassTotals.of(data), data.moments, data.space.indicators, self.smoothing)

    def prefixes(self, data: DataView) -> Callable[[Array, Sequence[int]], Array]:
        return self.fit(data).prefix_scores


@record("fourfold_bayes.NaiveStatistics")
class NaiveStatistics:
    """What `update` needs. `squares` are each class's sums of centred squares, and `indicators` the levels of text."""

    totals: ClassTotals
    squares: Array
    indicators: Mask
    smoothing: float


@record("fourfold_bayes.NaiveRule")
class NaiveRule:
    """The means and variances are classes x columns, in units of (x − centre)·scale."""

    centre: Array
    scale: Array
    means: Array
    variances: Array
    log_priors: Array
    statistics: NaiveStatistics | None = None

    @classmethod
    def of(cls, totals: ClassTotals, moments: Moments, indicators: Mask, smoothing: float) -> "NaiveRule":
        scale = moments.scale
        squares = moments.squares * scale**2
        variances = squares / moments.freedom[:, None]
        constant = variances < FLOOR
        # A column that is constant in the whole table must stay the same in every class.
        variances = np.where(constant & (scale > 0), smoothing / np.maximum(moments.counts, 1)[:, None], variances)
        pooled = indicators & constant.any(axis=0)
        variances[:, pooled] = squares[:, pooled].sum(axis=0) / moments.pooled_freedom
        statistics = NaiveStatistics(totals, moments.squares.copy(), indicators, smoothing)
        means = moments.deviations * scale
        return cls(moments.centre, scale, means, variances + FLOOR, np.log(totals.priors), statistics)

    def update(self, data: DataView) -> "NaiveRule":
        """The rule that these rows and all the earlier ones give together. The rows are in this rule's columns."""
        known = self.statistics
        if known is None:
            raise FourfoldError(
                "This rule lacks the sums that update needs, as do those saved by Fourfold 0.1.0. "
                "Fit again, with all the rows."
            )
        # Only the diagonal of the scatter counts, and one row of square roots has that.
        totals, moments = known.totals.including(data, factors=tuple(np.sqrt(known.squares)[:, None, :]))
        return NaiveRule.of(totals, moments, known.indicators, known.smoothing)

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
