"""Maximising the penalised likelihood of a logistic regression."""

import numpy as np

from fourfold import Array, Indices
from fourfold.numerics import softmax

_MOST_FOR_NEWTON = 100
"""With more coefficients than this, forming the Hessian costs more than the steps that it saves."""


def fit_logistic(Z: Array, y: Indices, mass: Array, classes: int, ridge: float) -> tuple[Array, Array]:
    """The weights (classes x columns) and intercepts that minimise Σ mass·(−ln p) + ridge·‖w‖²/2.

    Of two classes only the second has weights. The columns of Z are centred.
    """
    # Any solution lies in the span of the rows, and along its principal axes the problem is well conditioned.
    wide = Z.shape[1] > len(Z)
    values, vectors = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    kept = values > 1e-10 * values.max(initial=0)
    values, vectors = values[kept], vectors[:, kept]
    axes = Z.T @ (vectors / np.sqrt(values)) if wide else vectors
    design = np.column_stack([vectors * np.sqrt(values) if wide else Z @ vectors, np.ones(len(Z))])
    problem = _Problem(design, y, mass, classes, np.append(np.full(len(values), ridge), 1e-8))
    small = design.shape[1] * problem.outputs <= _MOST_FOR_NEWTON
    solution = problem.by_newton() if small else problem.by_lbfgs(np.append(values, len(Z)))
    if classes == 2:
        solution = np.column_stack([np.zeros(len(solution)), solution])
    return (axes @ solution[:-1]).T, solution[-1]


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
            if (gradient * step).sum() < 1e-9:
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
        chances = softmax(np.column_stack([np.zeros(len(scores)), scores]) if self.outputs == 1 else scores)
        surprise = -np.log(np.maximum(chances[np.arange(len(scores)), self._y], 1e-300))
        chances = chances[:, -self.outputs :]
        penalty = self._penalties * coefficients
        gradient = self._design.T @ ((chances - self._truth) * self._mass[:, None]) + penalty
        return float(self._mass @ surprise + (penalty * coefficients).sum() / 2), gradient, chances

    def _hessian(self, chances: Array) -> Array:
        """Σ mass·(diag(p) − pp') ⊗ xx', with the outputs' coefficients one after another."""
        width = self._design.shape[1]
        weighed = self._design * np.sqrt(self._mass)[:, None]
        spread = (chances[:, :, None] * weighed[:, None, :]).reshape(len(weighed), -1)
        hessian = -spread.T @ spread
        diagonal = spread.T @ weighed
        for start in range(0, len(hessian), width):
            own = slice(start, start + width)
            hessian[own, own] += diagonal[own] + np.diag(self._penalties[:, 0] + 1e-9 * len(weighed))
        return np.asarray(hessian)
