"""Maximising the penalised likelihood of a logistic regression."""

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics import softmax

_MOST_FOR_NEWTON = 100
"""With more coefficients than this, forming the Hessian costs more than the steps that it saves."""
_MANY_ROWS = 100_000
"""With more rows than this, the terms of the Hessian would take several times the memory of the table."""
_WELL_POSED = 0.01
"""With so large a ridge, dependent columns do no harm."""


def fit_logistic(design: Array, y: Indices, mass: Array, classes: int, ridge: float) -> tuple[Array, Array]:
    """The weights (classes x columns) and intercepts that minimise Σ mass·(−ln p) + ridge·‖w‖²/2.

    Of two classes only the second has weights. The columns of `design` are centred, but for the last, which holds ones.
    It is overwritten.
    """
    Z = design[:, :-1]
    outputs = 1 if classes == 2 else classes
    if (
        ridge >= _WELL_POSED
        and design.shape[1] * outputs <= _MOST_FOR_NEWTON
        and design.shape[1] < len(Z) <= _MANY_ROWS
    ):
        penalties = np.append(np.full(Z.shape[1], ridge), 1e-8)
        solution = _for_every_class(_Problem(design, y, mass, classes, penalties).by_newton(), classes)
        return solution[:-1].T, solution[-1]

    # Any solution lies in the span of the rows, and along its principal axes the problem is well conditioned.
    wide = Z.shape[1] > len(Z)
    values, vectors = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    kept = values > 1e-10 * values.max(initial=0)
    values, vectors = values[kept], vectors[:, kept]
    axes = Z.T @ (vectors / np.sqrt(values)) if wide else vectors
    design = design[:, Z.shape[1] - len(values) :]
    for start in range(0, len(Z), _MANY_ROWS):
        rows = slice(start, start + _MANY_ROWS)
        design[rows, :-1] = vectors[rows] * np.sqrt(values) if wide else Z[rows] @ vectors
    problem = _Problem(design, y, mass, classes, np.append(np.full(len(values), ridge), 1e-8))
    small = design.shape[1] * outputs <= _MOST_FOR_NEWTON and len(Z) <= _MANY_ROWS
    solution = _for_every_class(problem.by_newton() if small else problem.by_lbfgs(np.append(values, len(Z))), classes)
    return (axes @ solution[:-1]).T, solution[-1]


def _for_every_class(solution: Array, classes: int) -> Array:
    return np.column_stack([np.zeros(len(solution)), solution]) if classes == 2 else solution


class _Problem:
    """The coefficients are columns of `design` x outputs."""

    def __init__(self, design: Array, y: Indices, mass: Array, classes: int, penalties: Array) -> None:
        self.outputs = 1 if classes == 2 else classes
        self._design = design
        self._y = y
        self._mass = mass
        self._penalties = penalties[:, None]
        self._truth = np.eye(classes)[y][:, -self.outputs :]

    def by_newton(self) -> Array:
        coefficients = np.zeros((self._design.shape[1], self.outputs))
        loss, gradient, chances = self._evaluate(coefficients)
        for _ in range(100):
            step = np.linalg.solve(self._hessian(chances), gradient.T.ravel()).reshape(self.outputs, -1).T
            if (gradient * step).sum() < 1e-5:
                return np.asarray(coefficients - step)
            for _ in range(30):  # Halve the step until it lowers the loss.
                tried = self._evaluate(coefficients - step)
                if tried[0] <= loss:
                    break
                step /= 2
            coefficients = coefficients - step
            loss, gradient, chances = tried
        return coefficients

    def by_lbfgs(self, squares: Array) -> Array:
        """`squares` holds each column's sum of squares, by which the steps are scaled."""
        from scipy.optimize import minimize

        scale = 1 / np.sqrt(squares[:, None] / (10 * self.outputs) + self._penalties)

        def objective(point: Array) -> tuple[float, Array]:
            loss, gradient, _ = self._evaluate(point.reshape(-1, self.outputs) * scale)
            return loss, (gradient * scale).ravel()

        start = np.zeros(len(scale) * self.outputs)
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-8, "maxiter": 300})
        return np.asarray(found.x.reshape(-1, self.outputs) * scale)

    def _evaluate(self, coefficients: Array) -> tuple[float, Array, Array]:
        """The loss, its gradient, and each row's probability of each output."""
        scores = self._design @ coefficients
        chances: Array
        if self.outputs == 1:
            chances = 0.5 + np.tanh(scores / 2) / 2
            surprise = (np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - scores * self._truth)[:, 0]
        else:
            chances = softmax(scores)
            surprise = -np.log(np.maximum(chances[np.arange(len(scores)), self._y], 1e-300))
        penalty = self._penalties * coefficients
        gradient = self._design.T @ ((chances - self._truth) * self._mass[:, None]) + penalty
        return float(self._mass @ surprise + (penalty * coefficients).sum() / 2), gradient, chances

    def _hessian(self, chances: Array) -> Array:
        """Σ mass·(diag(p) − pp') ⊗ xx', with the outputs' coefficients one after another."""
        width = self._design.shape[1]
        floor = np.diag(self._penalties[:, 0] + 1e-9 * len(chances))
        if self.outputs == 1:
            weighed = self._design * np.sqrt(self._mass[:, None] * chances * (1 - chances))
            return np.asarray(weighed.T @ weighed + floor)
        weighed = self._design * np.sqrt(self._mass)[:, None]
        spread = (chances[:, :, None] * weighed[:, None, :]).reshape(len(weighed), -1)
        hessian = -spread.T @ spread
        diagonal = spread.T @ weighed
        for start in range(0, len(hessian), width):
            own = slice(start, start + width)
            hessian[own, own] += diagonal[own] + floor
        return np.asarray(hessian)
