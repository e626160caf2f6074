"""Working a form out on many cases at once."""

import functools

import numpy as np

from fourfold.arrays import Array
from fourfold.form.expressions import Assignment, Choice, Expression, Operation, Variable
from fourfold.form.form import Form
from fourfold.form.tables import Distances, Sums

_OPERATORS = {"*": "multiply", "/": "divide", "neg": "negative"}
_RELATIONS = {"<": np.less, "<=": np.less_equal, "==": np.equal, ">=": np.greater_equal, ">": np.greater}


def run(form: Form, cells: Array) -> Array:
    """From cases x inputs to variables x cases."""
    values = np.empty((form.size, len(cells)))
    values[: len(form.inputs)] = cells.T
    with np.errstate(all="ignore"):
        for step in form.steps:
            if isinstance(step, Sums | Distances):
                X = np.array([np.broadcast_to(value_of(each, values), len(cells)) for each in step.inputs])
                if isinstance(step, Sums):
                    results = step.weights @ X + step.constants[:, None]
                else:
                    results = np.array([np.square(X - centre[:, None]).sum(axis=0) for centre in step.centres])
                values[step.index : step.index + len(results)] = results
            else:
                for each in [step] if isinstance(step, Assignment) else step.assignments():
                    values[each.index] = value_of(each.expression, values)
    return values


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
    return np.asarray(expression)
