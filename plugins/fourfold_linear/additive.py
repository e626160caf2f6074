"""The additive rule: a curve for each number and a value for each level, summed."""

from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, Pen, record, settings
from fourfold.numerics import Curves, softmax, stratified_sample
from fourfold_linear.likelihood import fit_logistic, fit_tuned_logistic

_MOST_CELLS = 5_000_000
_FEWEST_ROWS = 20_000
_ROWS_AT_ONCE = 10_000
_ROWS_FOR_IMPORTANCES = 1000


@attrs.frozen
class Additive:
    """The log odds are a sum of one smooth curve for each number and one value for each level of a category.

    It is ridge logistic regression on six terms for each number: the number after asinh, which tames skew and outliers,
    and five soft steps at its percentiles. With more than 150 numbers the steps are left out. With `use_blanks`, a
    missing number has a value of its own. After Hastie and Tibshirani (1986).

    Left out, the `ridge` follows from the one that exact leave-one-out picks for least squares on the same terms. Of a
    table with more than 20,000 rows and 5 million cells it learns from a sample, which keeps the rare classes.
    """

    name: ClassVar[str] = "additive"
    title: ClassVar[str] = "an additive model"
    offers: ClassVar[set[str]] = {"probabilities", "missing_values"}
    honours: ClassVar[set[str]] = {"weights", "priors"}
    ridge: float | None = settings.number(None, 0, above=True)

    def fit(self, data: DataView) -> "AdditiveRule":
        data = data.unrolled()
        classes = len(data.classes)
        most = max(_FEWEST_ROWS, _MOST_CELLS // len(data.column_names))
        rows, stands_for = stratified_sample(data.y, most, data.seed)
        mass = data.mass[rows] * stands_for / stands_for.min() * data.cases / len(data)
        if len(rows) < len(data):
            data = data.take(rows)
        curves = Curves.of(data.X, data.space.indicators, data.space.with_missing())
        design = np.ones((len(data), len(curves.owners) + 1))
        terms = design[:, :-1]
        X = data.with_missing()
        for start in range(0, len(X), _ROWS_AT_ONCE):
            terms[start : start + _ROWS_AT_ONCE] = curves.apply(X[start : start + _ROWS_AT_ONCE])
        centre = mass @ terms / mass.sum()
        terms -= centre
        some = terms[:: -(-len(terms) // _ROWS_FOR_IMPORTANCES)].copy()
        if (ridge := self.ridge) is None:
            weights, offsets, ridge = fit_tuned_logistic(design, data.y, mass, classes, data.groups)
        else:
            weights, offsets = fit_logistic(design, data.y, mass, classes, ridge)
        importances = _spreads(some, weights - weights.mean(axis=0), curves)
        return AdditiveRule(curves, weights, offsets - weights @ centre, importances, ridge)


def _spreads(terms: Array, weights: Array, curves: Curves) -> Array:
    """For each column, the variance of what it adds to the scores."""
    order = np.argsort(curves.owners, kind="stable")
    owners = curves.owners[order]
    terms = (terms - terms.mean(axis=0)).T[order]
    weights = weights.T[order]
    spreads = np.zeros(owners[-1] + 1)
    for apart in range(np.bincount(owners).max()):  # Each pair of a column's terms adds its covariance.
        first, second = slice(len(owners) - apart), slice(apart, None)
        covariances = np.einsum("ij,ij->i", terms[first], terms[second]) / terms.shape[1]
        shares = (
            covariances * np.einsum("ij,ij->i", weights[first], weights[second]) * (owners[first] == owners[second])
        )
        spreads += np.bincount(owners[first], shares, len(spreads)) * (2 if apart else 1)
    return spreads


@record("fourfold_linear.AdditiveRule")
class AdditiveRule:
    """ln pᵢ = weights[i]·Φ + offsets[i], up to a constant, where Φ has the terms that `curves` makes of a row."""

    curves: Curves
    weights: Array
    offsets: Array
    importances: Array
    ridge: float = 0.0

    def basis(self, X: Array) -> tuple[Array, float]:
        return self.curves.apply(X), self.ridge

    def scores(self, X: Array) -> Array:
        blocks = (X[start : start + _ROWS_AT_ONCE] for start in range(0, len(X) or 1, _ROWS_AT_ONCE))
        return np.concatenate([self.curves.apply(block) @ self.weights.T for block in blocks]) + self.offsets

    def probabilities(self, X: Array) -> Array:
        return softmax(self.scores(X))

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        curves = self.curves
        taming = curves.taming
        pen.reserve(self.weights.size)
        filled = list(inputs)
        absences = []
        for column, fill in zip(curves.incomplete.tolist(), curves.fills.tolist(), strict=True):
            name = inputs[column]
            absences.append(pen.define(f"no_{name}", pen.if_missing(name, "1", "0")))
            filled[column] = pen.define(f"filled_{name}", pen.if_missing(name, pen.number(fill), name))
        columns = zip(inputs, taming.expressions(filled), taming.scale, taming.centre, strict=True)
        Z = [pen.define(f"z_{name}", pen.linear([by], [tamed], -by * centre)) for name, tamed, by, centre in columns]
        slope = curves.STEEPNESS
        steps = [
            pen.define(f"step_{inputs[column]}", f"tanh({pen.linear([slope], [Z[column]], -slope * knot)})")
            for column, knot in zip(curves.bent.tolist(), curves.knots.tolist(), strict=True)
        ]
        heights = np.repeat([1, curves.HEIGHT, 1], [len(Z), len(steps), len(absences)])
        return pen.linears(self.weights * heights, [*Z, *steps, *absences], self.offsets)
