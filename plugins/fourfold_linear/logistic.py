"""Ridge logistic regression."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Indices, Mask, Pen, record, settings
from fourfold.numerics import Taming, softmax
from fourfold_linear.likelihood import fit_logistic

_ROWS_AT_ONCE = 25_000


@attrs.frozen
class Logistic:
    """Logistic regression: the log probabilities are linear in the columns, and minimise Σ −ln p + ridge·‖w‖²/2.

    The weights w are those of the standardised numbers, and of a category's indicators as they are. So `ridge` is 1/C
    of scikit-learn. Left out, it is a tenth of the number of features and at least 1, so that the prior spread of the
    log odds does not grow with the table's width. With `tame`, each number first passes through asinh, which draws in
    outliers and acts as a logarithm on a skewed column. `fourfold explain` shows a model's odds ratios.

    With `use_blanks`, the absence of a number that is missing in some training rows gets a weight of its own.
    """

    name: ClassVar[str] = "logistic"
    title: ClassVar[str] = "logistic regression"
    offers: ClassVar[set[str]] = {"probabilities", "missing_values"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    ridge: float | None = settings.number(None, 0)
    tame: bool = settings.flag(False)

    def fit(self, data: DataView) -> "LogisticRule":
        indicators = data.space.indicators
        width = len(indicators)
        if self.tame:
            data = data.unrolled()
        taming = _taming(data) if self.tame else Taming(data.centre, np.zeros(width), data.centre, data.moments.scale)
        taming = attrs.evolve(taming, scale=np.where(indicators, np.sign(taming.scale), taming.scale))  # type: ignore[misc]
        ridge = max(1.0, len(data.variables) / 10) if self.ridge is None else max(self.ridge, 1e-8)
        unfilled = data.space.with_missing()
        missing = np.zeros((len(data), 0), dtype=bool) if unfilled is None else np.isnan(unfilled)
        incomplete = np.flatnonzero(missing.any(axis=0))
        missing = missing[:, incomplete]
        shares = missing.mean(axis=0)
        design = np.ones((len(data), width + len(incomplete) + 1))
        for start in range(0, len(data), _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(data)))
            X = data.X if len(rows) == len(data) else data.space.read(rows)
            design[start : start + len(rows), :width] = taming.apply(X)
        design[:, width:-1] = missing - shares
        variances = np.einsum("ij,ij->j", design, design)[:-1] / len(data) - design.mean(axis=0)[:-1] ** 2
        mass = data.mass * data.cases / len(data)
        weights, offsets = fit_logistic(design, data.y, mass, len(data.classes), ridge)

        importances = weights.var(axis=0) * variances
        importances[incomplete] += importances[width:]
        # The encoded rows show what stands in for a missing value.
        fills = data.space.read(missing.argmax(axis=0))[np.arange(len(incomplete)), incomplete]
        absences = Absences(incomplete, fills, weights[:, width:])
        offsets = offsets - absences.weights @ shares
        return LogisticRule(taming, indicators, weights[:, :width], offsets, importances[:width], absences, ridge)


def _taming(data: DataView) -> Taming:
    """On many rows it is learned from a sample, unless that misses all the variation of some column."""
    if len(data) > 2 * _ROWS_AT_ONCE:
        rows = np.random.default_rng(data.seed).choice(len(data), _ROWS_AT_ONCE, replace=False)
        taming = Taming.of(data.space.read(rows), plain=data.space.indicators)
        if taming.scale.all():
            return taming
    return Taming.of(data.X, plain=data.space.indicators)


@record("fourfold_linear.Absences")
class Absences:
    """The `columns` that may be missing, what each is then read as, and what that adds to each class's score."""

    columns: Indices
    fills: Array
    weights: Array


@record("fourfold_linear.LogisticRule")
class LogisticRule:
    """ln pᵢ = weights[i]·z + offsets[i], up to a constant, where z is what `taming` makes of a row."""

    taming: Taming
    indicators: Mask
    weights: Array
    offsets: Array
    importances: Array
    absences: Absences
    ridge: float = 0.0

    def scores(self, X: Array) -> Array:
        tamed, missing = self._terms(X)
        return tamed @ self.weights.T + missing @ self.absences.weights.T + self.offsets

    def basis(self, X: Array) -> tuple[Array, float]:
        return np.hstack(self._terms(X)), self.ridge

    def _terms(self, X: Array) -> tuple[Array, Mask]:
        absences = self.absences
        missing = np.isnan(X[:, absences.columns])
        if missing.any():
            X = X.copy()
            X[:, absences.columns] = np.where(missing, absences.fills, X[:, absences.columns])
        return self.taming.apply(X), missing

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        inputs = list(inputs)
        flags = []
        for column, fill in zip(self.absences.columns.tolist(), self.absences.fills.tolist(), strict=True):
            name = inputs[column]
            flags.append(pen.define(f"no_{name}", pen.if_missing(name, "1", "0")))
            inputs[column] = pen.define(f"filled_{name}", pen.if_missing(name, pen.number(fill), name))
        terms = [
            name if expression == name else pen.define(f"tamed_{name}", expression)
            for name, expression in zip(inputs, self.taming.expressions(inputs), strict=True)
        ]
        weights = self.weights * self.taming.scale
        offsets = self.offsets - weights @ self.taming.centre
        return pen.linears(np.hstack([weights, self.absences.weights]), [*terms, *flags], offsets)
