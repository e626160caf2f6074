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
_RIDGES = 10 ** np.arange(4.5, -1.5, -0.5)
_ROWS_LEFT_OUT = 4000
_ROWS_AT_ONCE = 10_000
_MOST_AXES = 480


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
        solution = _for_every_class(_Problem(design, y, mass, classes, ridge).by_newton(), classes)
        return solution[:-1].T, solution[-1]

    design, values, axes = _along_principal_axes(design)
    return _solved(_Problem(design, y, mass, classes, ridge), values, axes, 1e-8)


def fit_tuned_logistic(
    design: Array, y: Indices, mass: Array, classes: int, groups: Indices | None
) -> tuple[Array, Array, float]:
    """The same and its ridge, which follows from the best one for least squares on the class indicators.

    A weight moves a probability by about the residual variance times what it moves the log odds. So the ridge that
    suits the log odds is about that variance times the one that suits the probabilities.
    """
    if min(design.shape) > _MOST_AXES and len(design) < 3 * design.shape[1]:
        # Finding the axes would take far longer than the fit. The best ridge hardly depends on the number of rows.
        some = slice(None, None, -(-len(design) // _MOST_AXES))
        sample = design[some] - np.append(np.average(design[some, :-1], axis=0, weights=mass[some]), 0)
        ridge = _tuned(sample, y[some], mass[some], classes, None if groups is None else groups[some])[-1]
        values, axes = np.einsum("i,ij,ij->j", mass, design, design)[:-1], None
    else:
        design, values, axes, ridge = _tuned(design, y, mass, classes, groups)
    # The ridge is known only roughly, so the last digits of the weights are not worth their time.
    return *_solved(_Problem(design, y, mass, classes, ridge), values, axes, 1e-5), ridge


def _tuned(
    design: Array, y: Indices, mass: Array, classes: int, groups: Indices | None
) -> tuple[Array, Array, Array, float]:
    """What `_along_principal_axes` gives for weighted rows, and the ridge."""
    roots = np.sqrt(mass)[:, None]
    design *= roots
    design, values, axes = _along_principal_axes(design)
    truth = np.eye(classes)[y]
    targets = (truth - mass @ truth / mass.sum()) * roots
    errors = _left_out_errors(design[:, :-1], values, targets, mass, groups)
    best = int(errors.round(9).argmin())
    design /= roots
    # Each of two classes has half the residual.
    return design, values, axes, max(float(_RIDGES[best] * errors[best] / 2), _WELL_POSED)


def _left_out_errors(Z: Array, values: Array, targets: Array, mass: Array, groups: Indices | None) -> Array:
    """For each of the ridges, the mean squared residual of a row that is left out. The columns are orthogonal."""
    shrunk = 1 / (values[:, None] + _RIDGES)
    coefficients = (Z.T @ targets)[:, None, :] * shrunk[:, :, None]
    some = slice(None, None, -(-len(Z) // _ROWS_LEFT_OUT))
    fitted = np.tensordot(Z[some], coefficients, axes=1)
    leverage = np.square(Z[some]) @ shrunk
    if groups is not None:  # A group's rows are alike, so each leans on the fit as much as all of them do.
        members = np.unique(groups, return_inverse=True)[1]
        together = np.zeros((members.max() + 1, Z.shape[1]))
        np.add.at(together, members, Z)
        leverage = np.maximum(leverage, (Z[some] * together[members[some]]) @ shrunk)
    room = np.maximum(1 - leverage - mass[some, None] / mass.sum(), 1e-3)
    squares = np.square(targets[some, None, :] - fitted).sum(axis=2) / room**2
    return np.asarray(squares.sum(axis=0) / mass[some].sum())


def _along_principal_axes(design: Array) -> tuple[Array, Array, Array]:
    """The design turned to those axes, each column's sum of squares, and the axes.

    Any solution lies in the span of the rows, and along its principal axes the problem is well conditioned.
    """
    Z = design[:, :-1]
    wide = Z.shape[1] > len(Z)
    values, vectors = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    kept = values > 1e-10 * values.max(initial=0)
    values, vectors = values[kept], vectors[:, kept]
    axes = Z.T @ (vectors / np.sqrt(values)) if wide else vectors
    design = design[:, Z.shape[1] - len(values) :]
    for start in range(0, len(Z), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        design[rows, :-1] = vectors[rows] * np.sqrt(values) if wide else Z[rows] @ vectors
    return design, values, axes


def _solved(problem: "_Problem", values: Array, axes: Array | None, tolerance: float) -> tuple[Array, Array]:
    rows = len(problem.design)
    small = problem.design.shape[1] * problem.outputs <= _MOST_FOR_NEWTON and rows <= _MANY_ROWS
    found = problem.by_newton(1000 * tolerance) if small else problem.by_lbfgs(np.append(values, rows), tolerance)
    solution = _for_every_class(found, max(problem.outputs, 2))
    return (solution[:-1] if axes is None else axes @ solution[:-1]).T, solution[-1]


def _for_every_class(solution: Array, classes: int) -> Array:
    return np.column_stack([np.zeros(len(solution)), solution]) if classes == 2 else solution


class _Problem:
    """The coefficients are columns of `design` x outputs. The last column holds ones, and has no penalty."""

    def __init__(self, design: Array, y: Indices, mass: Array, classes: int, ridge: float) -> None:
        self.outputs = 1 if classes == 2 else classes
        self.design = design
        self._y = y
        self._mass = mass
        self._penalties = np.append(np.full(design.shape[1] - 1, ridge), 1e-8)[:, None]
        self._truth = np.eye(classes)[y][:, -self.outputs :]

    def _start(self) -> Array:
        """The intercepts give each class its share."""
        logs = np.log(np.bincount(self._y, self._mass, max(self.outputs, 2)) / self._mass.sum() + 1e-9)
        coefficients = np.zeros((self.design.shape[1], self.outputs))
        coefficients[-1] = logs[1] - logs[0] if self.outputs == 1 else logs - logs.mean()
        return coefficients

    def by_newton(self, enough: float = 1e-5) -> Array:
        """It ends with the step that promises less than `enough`."""
        coefficients = self._start()
        loss, gradient, chances = self._evaluate(coefficients)
        for _ in range(100):
            step = np.linalg.solve(self._hessian(chances), gradient.T.ravel()).reshape(self.outputs, -1).T
            if (gradient * step).sum() < enough:
                return np.asarray(coefficients - step)
            for _ in range(30):  # Halve the step until it lowers the loss.
                tried = self._evaluate(coefficients - step)
                if tried[0] <= loss:
                    break
                step /= 2
            coefficients = coefficients - step
            loss, gradient, chances = tried
        return coefficients

    def by_lbfgs(self, squares: Array, tolerance: float) -> Array:
        """`squares` holds each column's sum of squares, by which the steps are scaled."""
        from scipy.optimize import minimize

        scale = 1 / np.sqrt(squares[:, None] / (10 * self.outputs) + self._penalties)

        def objective(point: Array) -> tuple[float, Array]:
            loss, gradient, _ = self._evaluate(point.reshape(-1, self.outputs) * scale)
            return loss, (gradient * scale).ravel()

        start = (self._start() / scale).ravel()
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": tolerance, "maxiter": 300})
        return np.asarray(found.x.reshape(-1, self.outputs) * scale)

    def _evaluate(self, coefficients: Array) -> tuple[float, Array, Array]:
        """The loss, its gradient, and each row's probability of each output."""
        scores = self.design @ coefficients
        chances: Array
        if self.outputs == 1:
            chances = 0.5 + np.tanh(scores / 2) / 2
            surprise = (np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - scores * self._truth)[:, 0]
        else:
            chances = softmax(scores)
            surprise = -np.log(np.maximum(chances[np.arange(len(scores)), self._y], 1e-300))
        penalty = self._penalties * coefficients
        gradient = self.design.T @ ((chances - self._truth) * self._mass[:, None]) + penalty
        return float(self._mass @ surprise + (penalty * coefficients).sum() / 2), gradient, chances

    def _hessian(self, chances: Array) -> Array:
        """Σ mass·(diag(p) − pp') ⊗ xx', with the outputs' coefficients one after another."""
        width = self.design.shape[1]
        floor = np.diag(self._penalties[:, 0] + 1e-9 * len(chances))
        if self.outputs == 1:
            weighed = self.design * np.sqrt(self._mass[:, None] * chances * (1 - chances))
            return np.asarray(weighed.T @ weighed + floor)
        weighed = self.design * np.sqrt(self._mass)[:, None]
        spread = (chances[:, :, None] * weighed[:, None, :]).reshape(len(weighed), -1)
        hessian = -spread.T @ spread
        diagonal = spread.T @ weighed
        for start in range(0, len(hessian), width):
            own = slice(start, start + width)
            hessian[own, own] += diagonal[own] + floor
        return np.asarray(hessian)
