"""Working a form out on many cases at once."""

import functools
from collections.abc import Iterable

import numpy as np

from fourfold.arrays import Array
from fourfold.form.expressions import Assignment, Choice, Expression, Operation, Variable
from fourfold.form.tables import Distances, Spectrum, Step, Sums

_OPERATORS = {"*": "multiply", "/": "divide", "neg": "negative"}
_RELATIONS = {"<": np.less, "<=": np.less_equal, "==": np.equal, ">=": np.greater_equal, ">": np.greater}


def run(steps: Iterable[Step], size: int, cells: Array) -> Array:
    """From cases x inputs to so many variables x cases, in the precision of the cells."""
    values = np.empty((size, len(cells)), dtype=cells.dtype)
    values[: cells.shape[1]] = cells.T
    with np.errstate(all="ignore"):
        for step in steps:
            if isinstance(step, Sums | Distances | Spectrum):
                X = np.array([np.broadcast_to(value_of(each, values), len(cells)) for each in step.inputs])
                results = _table(step, X)
                values[step.index : step.index + len(results)] = results
            else:
                for each in [step] if isinstance(step, Assignment) else step.assignments():
                    values[each.index] = value_of(each.expression, values)
    return values


def _table(step: Sums | Distances | Spectrum, X: Array) -> Array:
    if isinstance(step, Sums):
        return np.asarray(step.weights.astype(X.dtype) @ X + step.constants.astype(X.dtype)[:, None])
    if isinstance(step, Distances):
        return np.array([np.square(X - centre[:, None]).sum(axis=0) for centre in step.centres.astype(X.dtype)])
    return np.asarray(np.abs(np.fft.fft(X, axis=0)[step.frequencies]) / len(X))


def value_of(expression: Expression, values: Array) -> Array:
    """An expression's value for each case, or one value if it reads no variable."""
    match expression:
        case Variable(index):
            return np.asarray(values[index])
        case Choice(left, relation, right, then, otherwise):
            test = _RELATIONS[relation](value_of(left, values), value_of(right, values))
            return np.where(test, value_of(then, values), value_of(otherwise, values))
        case Operation("+", operands):
            return functools.reduce(np.add, (value_of(each, values) for each in operands))
        case Operation(operator, operands):
            function = getattr(np, _OPERATORS.get(operator, operator))
            return np.asarray(function(*(value_of(each, values) for each in operands)))
    return np.asarray(expression, dtype=values.dtype)
