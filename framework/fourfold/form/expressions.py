"""The arithmetic of a form. An expression is a float, a Variable, an Operation or a Choice."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, TypeAlias

import attrs

Expression: TypeAlias = "float | Variable | Operation | Choice"
Relation: TypeAlias = Literal["<", "<=", "==", ">=", ">"]

_LONGEST_SUM = 100


@attrs.frozen
class Variable:
    """A number that is known already: an input, or what an earlier step worked out.

    Attributes:
        index: The inputs come first, from 0. The results of the steps follow in their order.

    Example:
        >>> from fourfold.export import Variable
        >>> Variable(2).index
        2
    """

    index: int


@attrs.frozen
class Operation:
    """An operator or a function, applied to some numbers.

    Attributes:
        operator: "+" has from 2 to 100 operands. "*", "/" and "pow" have two. "neg", "abs", "exp", "log", "sqrt",
            "sin", "cos", "tanh" and "asinh" have one.
        operands: The expressions that it is applied to.

    Example:
        >>> from fourfold.export import Operation, Variable
        >>> Operation("*", (0.5, Variable(0))).operands
        (0.5, Variable(index=0))
    """

    operator: str
    operands: tuple[Expression, ...]


@attrs.frozen
class Choice:
    """One of two expressions, by a comparison. Any comparison with a missing value is false, even `x == x`.

    Attributes:
        left: What is compared.
        relation: "<", "<=", "==", ">=" or ">".
        right: What it is compared with.
        then: The result if the comparison holds.
        otherwise: The result if not.

    Example:
        >>> from fourfold.export import Choice, Variable
        >>> age = Variable(0)
        >>> Choice(age, "==", age, then=age, otherwise=54.0).otherwise  # What a missing age is read as.
        54.0
    """

    left: Expression
    relation: Relation
    right: Expression
    then: Expression
    otherwise: Expression


@attrs.frozen
class Assignment:
    """A step that works out one variable.

    Attributes:
        index: That of the variable.
        expression: Its value. A float in it is finite, or is NaN and stands for a missing value.
        name: What the printed formula would call it, if anything. It is meant for comments.

    Example:
        >>> from fourfold.export import Assignment, Operation, Variable
        >>> Assignment(1, Operation("neg", (Variable(0),))).index
        1
    """

    index: int
    expression: Expression
    name: str = ""


def total(terms: Sequence[Expression]) -> Expression:
    """Their sum. A long one is a sum of sums, since no language reads a chain of any length."""
    if len(terms) > _LONGEST_SUM:
        return total([total(terms[at : at + _LONGEST_SUM]) for at in range(0, len(terms), _LONGEST_SUM)])
    if len(terms) > 1:
        return Operation("+", tuple(terms))
    return terms[0] if terms else 0.0


def negated(expression: Expression) -> Expression:
    """Minus an expression, with the sign moved into a number where there is one."""
    match expression:
        case float():
            return -expression
        case Operation("*", (float() as weight, factor)):
            return Operation("*", (-weight, factor))
    return Operation("neg", (expression,))


def replaced(expression: Expression, change: Callable[[float | Variable], Expression]) -> Expression:
    """The same expression, with something else in place of each number and variable, from left to right."""
    match expression:
        case Operation(operator, operands):
            return Operation(operator, tuple(replaced(each, change) for each in operands))
        case Choice(left, relation, right, then, otherwise):
            left, right, then, otherwise = (replaced(each, change) for each in (left, right, then, otherwise))
            return Choice(left, relation, right, then, otherwise)
    return change(expression)


def variables(expression: Expression) -> Iterator[int]:
    """The index of each variable that it reads, once for each time."""
    waiting = [expression]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Variable):
            yield node.index
        elif isinstance(node, Operation):
            waiting += node.operands
        elif isinstance(node, Choice):
            waiting += (node.left, node.right, node.then, node.otherwise)
