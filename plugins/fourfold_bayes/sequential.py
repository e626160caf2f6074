"""Fu's sequential rule: measure only until the class is clear."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, GaussianStatistics, Indices, Pen, record, settings
from fourfold.numerics import Densities, row_blocks, softmax


@attrs.frozen
class Sequential:
    """Measure only until sure: stop at the first k with max P(class | x₁, …, xₖ) ≥ confidence, for Gaussian classes.

    The measurements are taken in the order in which the search chose them, or else in the table's. A case that is
    never sure takes them all, but on a wide table no more columns than there were training rows, less one. The rule's
    `used(X)` says how many each case took, and with costs a case is priced by those. After Fu.

    `confidence` is the probability at which it stops; at 1 it is `gaussian`. `pooling` and `shrinkage` are as there.
    """

    name: ClassVar[str] = "sequential"
    offers: ClassVar[set[str]] = {"probabilities", "early_stops"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    confidence: float = settings.number(0.99, 0, 1, above=True)
    pooling: float = settings.number(0.5, 0, 1)
    shrinkage: float = settings.number(0.01, 0, 1)

    def fit(self, data: DataView) -> "SequentialRule":
        rule = self._rule(data)
        mean_used = float(data.mass @ rule.used(data.X)) / len(data)
        return attrs.evolve(rule, mean_used=mean_used)  # type: ignore[misc]

    def prefixes(self, data: DataView) -> Callable[[Array, Sequence[int]], Array] | None:
        return self._rule(data).prefix_scores if len(data.column_names) < len(data) else None

    def _rule(self, data: DataView) -> "SequentialRule":
        # With as many columns as rows, the densities would work in the span of the rows, which mixes the columns.
        width = min(len(data.column_names), len(data) - 1)
        # A derived column is known as soon as its sensors are, so it belongs to the measurement before it.
        starts = [min(block) for block in data.blocks]
        stops = np.unique(np.minimum([*starts[1:], width], width))
        if width < len(data.column_names):
            densities = Densities.fit(data.moments.select(range(width)), data.priors, self.pooling, self.shrinkage)
            return SequentialRule(densities, stops, self.confidence)
        densities, statistics = GaussianStatistics.fit(data, self.pooling, self.shrinkage)
        return SequentialRule(densities, stops, self.confidence, statistics=statistics)


@record("fourfold_bayes.SequentialRule")
class SequentialRule:
    """`stops` is how many columns are known after each measurement. `mean_used` is over the rows of the first fit."""

    densities: Densities
    stops: Indices
    confidence: float
    mean_used: float = 0.0
    statistics: GaussianStatistics | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return (
            f"A training case took {self.mean_used:.1f} of {len(self.stops)} measurements on average, "
            f"stopping once {100 * self.confidence:g}% sure.",
        )

    def scores(self, X: Array) -> Array:
        return np.asarray(self.prefix_scores(X, [int(self.stops[-1])])[0])

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def update(self, data: DataView) -> "SequentialRule":
        """The rule that these rows and all the earlier ones give together. The rows are in this rule's columns."""
        if self.statistics is None:
            raise FourfoldError(
                "This rule lacks the sums that update needs: it was fitted to no more rows than columns, "
                "or saved by Fourfold 0.1.0. Fit again, with all the rows."
            )
        densities, statistics = self.statistics.including(data, self.densities)
        return attrs.evolve(self, densities=densities, statistics=statistics)  # type: ignore[misc]

    def used(self, X: Array) -> Indices:
        """How many measurements each case took. From a recognizer: `rule.used(recognizer.transform(cases))`."""
        used = np.empty(len(X), dtype=np.intp)
        for rows in row_blocks(len(X), self.densities.means.size):
            used[rows] = self._stages(X[rows])[1] + 1
        return used

    def prefix_scores(self, X: Array, widths: Sequence[int]) -> Array:
        lasts = np.searchsorted(self.stops, widths)[:, None]
        scores = np.empty((len(widths), len(X), len(self.densities.means)))
        for rows in row_blocks(len(X), self.densities.means.size):
            stages, ends = self._stages(X[rows])
            scores[:, rows] = stages[np.minimum(ends, lasts), np.arange(len(rows))]
        return scores

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        return self._written(pen, inputs)[0]

    def used_formula(self, pen: Pen, inputs: Sequence[str]) -> str:
        return " + ".join(self._written(pen, inputs)[1])

    def _written(self, pen: Pen, inputs: Sequence[str]) -> tuple[list[str], list[str]]:
        """The scores, and whether each measurement is taken.

        Each measurement adds its evidence to the scores so far, times `unsure`, which is 1 or 0.
        """
        densities = self.densities
        classes = len(self.densities.means)
        pen.reserve(classes * len(densities.kept) ** 2 // 2)
        whitening = np.broadcast_to(densities.whitening(), (classes, len(densities.centre), len(densities.kept)))
        logs = np.broadcast_to(np.log(np.diagonal(densities.whiteners, axis1=1, axis2=2)), densities.means.shape)
        centred = pen.centred(inputs[: self.stops[-1]], densities.centre)
        scores = [pen.number(each) for each in densities.log_priors]
        unsure = ""
        taken = []
        for stage in range(len(self.stops)):
            new = np.flatnonzero(np.searchsorted(self.stops, densities.kept, side="right") == stage)
            if stage and self.confidence < 1:
                top = pen.define(f"top {stage}", f"max({', '.join(scores)})")
                total = " + ".join(f"exp({each} - {top})" for each in scores)
                unsure = pen.define(f"unsure {stage}", f"1 * ({self.confidence!r} * ({total}) > 1)") + " * "
            taken.append(f"{unsure}1")
            for place, label in enumerate(pen.classes):
                sums = pen.linears(whitening[place].T[new], centred, -densities.means[place, new])
                constant = (logs[place] - logs[0])[new].sum()
                evidence = pen.linear([-0.5] * len(new), [f"({each})**2" for each in sums], constant)
                scores[place] = pen.define(f"{label} {stage + 1}", f"{scores[place]} + {unsure}({evidence})")
        return scores, taken

    def _stages(self, X: Array) -> tuple[Array, Indices]:
        """The scores after each measurement (stages x rows x classes), and the stage at which each row stops."""
        stages = self.densities.prefix_scores(X[:, : self.stops[-1]], self.stops.tolist())
        sure = (softmax(stages).max(axis=2) >= self.confidence) & (self.confidence < 1)
        sure[-1] = True
        return stages, sure.argmax(axis=0)
