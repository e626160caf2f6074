"""The steps of a form, with numbers that a float of 4 bytes can hold."""

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.form.expressions import Assignment, Choice, Expression, Operation, Relation
from fourfold.form.tables import Distances, Forest, Loop, Step, Sums

_GREATEST = 1e38
_LEAST = 1e-37


def narrowed(step: Step) -> Step:
    match step:
        case Assignment():
            return _assignment(step)
        case Forest():
            return Forest.of(list(map(_assignment, step.trees)))
        case Loop():
            arrays = tuple(tuple(map(_expression, array)) for array in step.arrays)
            return Loop(step.index, arrays, _expression(step.body), _expression(step.start))
    inputs = tuple(map(_expression, step.inputs))
    if isinstance(step, Sums):
        return Sums(step.index, inputs, _rounded(step.weights), _rounded(step.constants))
    if isinstance(step, Distances):
        return Distances(step.index, inputs, _rounded(step.centres))
    return attrs.evolve(step, inputs=inputs)


def _assignment(step: Assignment) -> Assignment:
    return Assignment(step.index, _expression(step.expression), step.name)


def _expression(expression: Expression) -> Expression:
    match expression:
        case float():
            return _number(expression)
        case Operation(operator, operands):
            return Operation(operator, tuple(map(_expression, operands)))
        case Choice(left, relation, right, then, otherwise):
            right = _threshold(right, relation) if isinstance(right, float) else _expression(right)
            return Choice(_expression(left), relation, right, _expression(then), _expression(otherwise))
    return expression


def _threshold(threshold: float, relation: Relation) -> float:
    """A float is taken for the shortest decimal that it stands for, which is what a user would have typed."""
    nearest = np.float32(_number(threshold))
    typed = float(str(nearest))
    if relation in ("<=", ">") and typed > threshold:
        return float(np.nextafter(nearest, -np.inf))
    if relation in ("<", ">=") and typed < threshold:
        return float(np.nextafter(nearest, np.inf))
    return float(nearest)


def _number(number: float) -> float:
    return float(np.float32(number)) if _LEAST < abs(number) < _GREATEST else float(_rounded(np.array(number)))


def _rounded(numbers: Array) -> Array:
    """No number becomes infinite, and none becomes 0."""
    return np.asarray((np.sign(numbers) * np.clip(np.abs(numbers), _LEAST, _GREATEST)).astype(np.float32), dtype=float)
