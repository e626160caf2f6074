"""The steps of a form as few, small blocks: what is not needed goes, and what repeats becomes a loop."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import attrs

from fourfold.export import (
    Assignment,
    Choice,
    Distances,
    Expression,
    Forest,
    Form,
    Loop,
    Operation,
    Spectrum,
    Sums,
    Variable,
    replaced,
    variables,
)

_FEWEST_ROUNDS = 4
"""Fewer take less room when they are written out."""


@attrs.frozen(eq=False)
class TreeSums:
    """For each of some groups of trees, the sum of their leaves. The trees test variables."""

    groups: dict[int, list[Expression]]

    @property
    def inputs(self) -> tuple[Expression, ...]:
        trees = itertools.chain(*self.groups.values())
        return tuple(map(Variable, sorted({index for tree in trees for index in variables(tree)})))


@attrs.frozen(eq=False, slots=False)
class Block:
    """A step that works out some variables. A loop with one output keeps only its last round.

    Each of its arrays holds only numbers, or only inputs, or only other variables.
    """

    outputs: Sequence[int]
    step: Assignment | Loop | Sums | Distances | Spectrum | TreeSums
    name: str = ""

    @cached_property
    def reads(self) -> set[int]:
        step = self.step
        expressions: Iterable[Expression]
        if isinstance(step, Loop):
            expressions = itertools.chain([step.body, step.start], *step.arrays)
        else:
            expressions = [step.expression] if isinstance(step, Assignment) else step.inputs
        return {index for each in expressions for index in variables(each) if index >= 0}


def lowered(form: Form, others: Iterable[Variable]) -> tuple[list[Block], list[Block]]:
    """The blocks that give the form's result, and then those that give some other variables too."""
    lowering = _Lowering(form)
    needed = _needed(lowering.blocks, {form.result.index, *(each.index for each in others)})
    first = set(_needed(needed, {form.result.index}, trim=False))
    deciding, explaining = ([each for each in needed if (each in first) == is_first] for is_first in (True, False))
    return lowering.rolled(deciding), lowering.rolled(explaining)


def _needed(blocks: Sequence[Block], wanted: set[int], trim: bool = True) -> list[Block]:
    kept = []
    for block in reversed(blocks):
        if not (outputs := [index for index in block.outputs if index in wanted]):
            continue
        if trim and isinstance(block.step, TreeSums):
            block = Block(outputs, TreeSums({index: block.step.groups[index] for index in outputs}), block.name)
        elif trim and isinstance(block.step, Loop) and outputs == [block.outputs[-1]]:
            block = attrs.evolve(block, outputs=outputs)
        wanted |= block.reads
        kept.append(block)
    return kept[::-1]


class _Lowering:
    def __init__(self, form: Form) -> None:
        self.blocks: list[Block] = []
        self._inputs = len(form.inputs)
        self._free = itertools.count(form.size)
        self._forests: dict[int, Block] = {}
        self._assigned: dict[Expression, Variable] = {}
        for step in form.steps:
            if isinstance(step, Assignment):
                step = attrs.evolve(step, expression=self._with_short_sums(step.expression))
                self.blocks.append(Block([step.index], step, step.name))
            elif isinstance(step, Forest):
                groups = {tree.index: [self._on_variables(tree.expression)] for tree in step.trees}
                self.blocks.append(Block(list(groups), TreeSums(groups), "Trees"))
                self._forests |= dict.fromkeys(groups, self.blocks[-1])
            elif isinstance(step, Loop):
                step = attrs.evolve(step, arrays=tuple(map(self._array, step.arrays)))
                self.blocks.append(Block(range(step.index, step.index + len(step.arrays[0])), step))
            else:
                rows = (
                    step.frequencies
                    if isinstance(step, Spectrum)
                    else step.weights
                    if isinstance(step, Sums)
                    else step.centres
                )
                step = attrs.evolve(step, inputs=self._array(step.inputs))
                self.blocks.append(Block(range(step.index, step.index + len(rows)), step, type(step).__name__))

    def rolled(self, blocks: Sequence[Block]) -> list[Block]:
        """Each assignment moves up to the first of its shape that comes after all that it reads."""
        groups: list[list[Block]] = []
        made_in: dict[int, int] = {}
        by_shape: dict[Hashable, list[int]] = defaultdict(list)
        for block in blocks:
            place = len(groups)
            if isinstance(block.step, Assignment):
                places = by_shape[self._shape(block.step.expression)[0]]
                first = bisect.bisect(places, max((made_in.get(index, -1) for index in block.reads), default=-1))
                places += [place] * (first == len(places))
                place = places[first]
            groups += [[]] * (place == len(groups))
            groups[place].append(block)
            made_in |= dict.fromkeys(block.outputs, place)
        return [each for group in groups for each in (group if len(group) < _FEWEST_ROUNDS else [self._loop(group)])]

    def _loop(self, group: Sequence[Block]) -> Block:
        expressions = [each.step.expression for each in group if isinstance(each.step, Assignment)]
        body, arrays = self._in_common(expressions)
        name = group[0].name and f"{group[0].name}, and {len(group) - 1} more"
        return Block([each.outputs[0] for each in group], Loop(0, arrays, body, 0.0), name)

    def _in_common(self, expressions: Sequence[Expression]) -> tuple[Expression, tuple[tuple[Expression, ...], ...]]:
        """The body and the arrays of a loop that gives some expressions of one shape."""
        shapes = [self._shape(each) for each in expressions]
        return shapes[0][0][0], tuple(zip(*(leaves for _, leaves in shapes), strict=True))

    def _shape(self, expression: Expression) -> tuple[tuple[Expression, tuple[int, ...]], list[Expression]]:
        """The expression as the body of a loop, with the kinds of what it reads; and what it reads."""
        leaves: list[Expression] = []
        operands: dict[Variable, Variable] = {}

        def operand(leaf: float | Variable) -> Variable:
            if leaf in operands:
                return operands[leaf]
            leaves.append(leaf)
            own = Variable(-1 - len(leaves))
            return operands.setdefault(leaf, own) if isinstance(leaf, Variable) else own

        body = replaced(expression, operand)
        return (body, tuple(map(self._kind, leaves))), leaves

    def _kind(self, expression: Expression) -> int:
        """0 for a number, 1 for an input, 2 for another variable, and 3 for anything else."""
        if isinstance(expression, Variable):
            return 1 if expression.index < self._inputs else 2
        return 0 if isinstance(expression, float) else 3

    def _with_short_sums(self, expression: Expression) -> Expression:
        """In each sum, the trees are added up by their forest, and many terms of one shape by a loop."""
        match expression:
            case Operation("+", operands):
                alike: dict[Hashable, list[Expression]] = defaultdict(list)
                for term in map(self._with_short_sums, operands):
                    forest = self._forests.get(term.index) if isinstance(term, Variable) else None
                    alike[forest or self._shape(term)[0]].append(term)
                terms = [each for shape, own in alike.items() for each in self._added(shape, own)]
                return Operation("+", tuple(terms)) if terms[1:] else terms[0]
            case Operation(operator, operands):
                return Operation(operator, tuple(map(self._with_short_sums, operands)))
            case Choice(left, relation, right, then, otherwise):
                left, right, then, otherwise = map(self._with_short_sums, (left, right, then, otherwise))
                return Choice(left, relation, right, then, otherwise)
        return expression

    def _added(self, shape: Hashable, terms: list[Expression]) -> list[Expression]:
        total = Variable(next(self._free))
        if isinstance(shape, Block):
            assert isinstance(shape.step, TreeSums)
            assert isinstance(shape.outputs, list)
            groups = shape.step.groups
            groups[total.index] = [groups[index][0] for term in terms for index in variables(term)]
            shape.outputs.append(total.index)
        elif len(terms) > _FEWEST_ROUNDS:
            body, arrays = self._in_common(terms)
            self.blocks.append(Block([total.index], Loop(0, arrays, Operation("+", (Variable(-1), body)), 0.0)))
        else:
            return terms
        return [total]

    def _on_variables(self, tree: Expression) -> Expression:
        if not isinstance(tree, Choice):
            return tree
        sides = self._on_variables(tree.then), self._on_variables(tree.otherwise)
        return Choice(self._variable(tree.left), tree.relation, tree.right, *sides)

    def _array(self, entries: tuple[Expression, ...]) -> tuple[Expression, ...]:
        kinds = set(map(self._kind, entries))
        return entries if len(kinds) == 1 and kinds != {3} else tuple(map(self._variable, entries))

    def _variable(self, expression: Expression) -> Expression:
        """One that is no input, with the value of the expression."""
        if self._kind(expression) == 2:
            return expression
        if expression not in self._assigned:
            step = Assignment(next(self._free), self._with_short_sums(expression))
            self.blocks.append(Block([step.index], step))
            self._assigned[expression] = Variable(step.index)
        return self._assigned[expression]
