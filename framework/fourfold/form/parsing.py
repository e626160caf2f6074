"""A Pen that keeps what is written with it as the steps of a form, and not as lines to print."""

import ast
import math
from collections.abc import Callable, Sequence

import numpy as np

from fourfold.arrays import Array
from fourfold.errors import FourfoldError
from fourfold.form.expressions import (
    Assignment,
    Choice,
    Expression,
    Operation,
    Relation,
    Variable,
    negated,
    total,
    variables,
)
from fourfold.form.tables import Distances, Forest, Loop, Spectrum, Step, Sums, is_tree
from fourfold.plugin.pen import EXACT, FUNCTIONS, Pen

_SMALLEST_TABLE = 24
"""Fewer numbers than this read better when written out."""
_MOST_NUMBERS = 5_000_000
_HUGE = 1e300
"""It stands for infinity, which SQL cannot spell."""
_SPECIAL = {"nan": math.nan, "inf": _HUGE}
_RELATIONS: dict[type, Relation] = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.GtE: ">=", ast.Gt: ">"}
_OPERATORS: dict[type, str] = {ast.Mult: "*", ast.Div: "/", ast.Pow: "pow"}


class FormPen(Pen):
    """It writes every digit, and keeps large sums and distances as tables."""

    def __init__(self, classes: Sequence[object]) -> None:
        super().__init__(EXACT, classes)
        self.size = 0
        self._steps: list[Step] = []
        self._variables: dict[str, Variable] = {}
        self._room = _MOST_NUMBERS
        self._in_loop = False

    def reserve(self, numbers: int) -> None:
        if numbers > self._room:
            raise FourfoldError(f"It holds more than {_MOST_NUMBERS:,} numbers.")

    def declare(self, wish: str) -> str:
        """A name for the next variable, which is an input or a result of a table."""
        name = self.name(f"{wish}_{self.size}")
        self._variables[name] = self._next_variable()
        return name

    def define(self, wish: str, expression: str) -> str:
        name = self.name(wish)
        parsed = self.parsed(expression)
        self._variables[name] = parsed if isinstance(parsed, Variable) else self._assigned(parsed, name)
        return name

    def linears(self, weights: Array, inputs: Sequence[str], constants: Array) -> list[str]:
        if weights.size < _SMALLEST_TABLE or not weights.any():
            return super().linears(weights, inputs, constants)
        terms = tuple(map(self.parsed, inputs))
        constants = np.clip(constants, -_HUGE, _HUGE)
        kept = np.asarray(weights.any(axis=1))  # Of two classes, the first often scores a constant.
        sums = iter(self._table(Sums(self.size, terms, weights[kept], constants[kept]), weights[kept]))
        return [next(sums) if own else self.number(constant) for own, constant in zip(kept, constants, strict=True)]

    def spectrum(self, samples: Sequence[str], frequencies: range) -> list[str]:
        return self._table(Spectrum(self.size, tuple(map(self.parsed, samples)), frequencies), np.array(frequencies))

    def squared_distances(self, centres: Array, inputs: Sequence[str]) -> list[str]:
        if centres.size < _SMALLEST_TABLE:
            return super().squared_distances(centres, inputs)
        terms = tuple(map(self.parsed, inputs))
        return self._table(Distances(self.size, terms, centres), centres)

    def loop(self, wish: str, body: Callable[..., str], *arrays: Sequence[str], start: str = "0") -> list[str]:
        rounds = list(zip(*arrays, strict=True))
        if not rounds:
            return []
        entries = tuple(tuple(map(self.parsed, array)) for array in arrays)
        first = self.parsed(start)
        operands = {self.name(f"operand_{self.size}_{at}"): Variable(-at - 1) for at in range(1 + len(arrays))}
        self._variables |= operands
        self._in_loop = True
        expression = self.parsed(body(*operands))
        self._in_loop = False
        self._steps.append(Loop(self.size, entries, expression, first))
        return [self.declare(wish) for _ in rounds]

    def steps(self) -> tuple[Step, ...]:
        """All that was written. Trees that follow one another become a Forest."""
        steps: list[Step] = []
        trees: list[Assignment] = []
        for step in self._steps:
            if not (isinstance(step, Assignment) and is_tree(step.expression)):
                steps += [*_gathered(trees), step]
                trees = []
            elif trees and max(variables(step.expression), default=-1) >= trees[0].index:  # It reads one of them.
                steps += _gathered(trees)
                trees = [step]
            else:
                trees.append(step)
        return (*steps, *_gathered(trees))

    def variable(self, text: str) -> Variable:
        """A variable that holds the value of some Python."""
        expression = self.parsed(text)
        return expression if isinstance(expression, Variable) else self._assigned(expression)

    def parsed(self, text: str) -> Expression:
        if text in self._variables:
            return self._variables[text]
        try:
            return self._expression(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, RecursionError) as error:
            raise FourfoldError(f"Its formula cannot be read: {error}.") from error

    def _triangle(self, upper: Array, inputs: Sequence[str], constants: Array) -> list[str]:
        return self.linears(upper, inputs, constants)

    def _table(self, step: Sums | Distances | Spectrum, numbers: Array) -> list[str]:
        self.reserve(numbers.size)
        self._room -= numbers.size
        self._steps.append(step)
        return [self.declare("entry") for _ in numbers]

    def _assigned(self, expression: Expression, name: str = "") -> Variable:
        self._steps.append(Assignment(self.size, expression, name))
        return self._next_variable()

    def _next_variable(self) -> Variable:
        if self._in_loop:
            raise FourfoldError("Its formula defines a value in the body of a loop. Define it before the loop.")
        self.size += 1
        return Variable(self.size - 1)

    def _expression(self, node: ast.expr) -> Expression:
        match node:
            case ast.Constant(int() | float() as number):
                return float(max(min(number, _HUGE), -_HUGE))
            case ast.Name(name) if name in self._variables:
                return self._variables[name]
            case ast.Name(name) if name in _SPECIAL:
                return _SPECIAL[name]
            case ast.UnaryOp(ast.USub(), operand):
                return negated(self._expression(operand))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._expression(operand)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self._sum(node)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return Operation(_OPERATORS[type(operator)], (self._expression(left), self._expression(right)))
            case ast.Compare():
                return self._choice(node, 1.0, 0.0)
            case ast.Call(ast.Name("where"), [test, then, otherwise], []):
                return self._choice(test, self._expression(then), self._expression(otherwise))
            case ast.Call(ast.Name("min" | "max" as name), [_, *_] as operands, []):
                return self._extreme(">=" if name == "max" else "<=", operands)
            case ast.Call(ast.Name("filled"), [operand, missing], []):
                value = self._expression(operand)
                return Choice(value, "==", value, value, self._expression(missing))
            case ast.Call(ast.Name("highest"), [_, *_] as operands, []):
                return self._winner([self._expression(each) for each in operands], 0)[0]
            case ast.Call(ast.Name(name), [operand], []) if name in (*FUNCTIONS, "abs"):
                return Operation(name, (self._expression(operand),))
        raise FourfoldError(
            f"Its formula holds {ast.unparse(node)[:60]!r}. A formula may use its inputs, "
            f"numbers, + - * / **, comparisons, where, min, max, abs, {', '.join(FUNCTIONS)}."
        )

    def _sum(self, node: ast.expr) -> Expression:
        terms = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            term = self._expression(node.right)
            terms.append(negated(term) if isinstance(node.op, ast.Sub) else term)
            node = node.left
        return total([self._expression(node), *reversed(terms)])

    def _choice(self, test: ast.expr, then: Expression, otherwise: Expression) -> Choice:
        match test:
            case ast.Compare(left, [ast.NotEq()], [right]):
                return Choice(self._expression(left), "==", self._expression(right), otherwise, then)
            case ast.Compare(left, [relation], [right]) if type(relation) in _RELATIONS:
                sides = self._expression(left), self._expression(right)
                return Choice(sides[0], _RELATIONS[type(relation)], sides[1], then, otherwise)
            case ast.Compare():
                raise FourfoldError(f"Its formula holds {ast.unparse(test)[:60]!r}, which is no simple comparison.")
        return Choice(self._expression(test), "==", 0.0, otherwise, then)

    def _extreme(self, relation: Relation, operands: list[ast.expr]) -> Expression:
        """The greatest or least, by a tournament of choices. The three SQL engines share no function for it."""
        if len(operands) == 1:
            return self._expression(operands[0])
        middle = len(operands) // 2
        winners = [self._extreme(relation, half) for half in (operands[:middle], operands[middle:])]
        first, second = (
            each if self._in_loop or isinstance(each, float | Variable) else self._assigned(each) for each in winners
        )
        return Choice(first, relation, second, first, second)

    def _winner(self, scores: list[Expression], start: int) -> tuple[Expression, Expression]:
        """The position of the highest, the earliest on a tie, and its score. A tournament keeps the depth small."""
        if len(scores) == 1:
            return float(start), scores[0]
        middle = len(scores) // 2
        first, first_score = self._winner(scores[:middle], start)
        second, second_score = self._winner(scores[middle:], start + middle)
        position = self._assigned(Choice(second_score, ">", first_score, second, first))
        return position, self._assigned(Choice(second_score, ">", first_score, second_score, first_score))


def _gathered(trees: list[Assignment]) -> Sequence[Step]:
    if not trees:
        return []
    forest = Forest.of(trees)
    return [forest] if forest.inputs and len(forest.numbers) >= _SMALLEST_TABLE else trees
