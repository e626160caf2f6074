"""A form as layers of columns, for a language in which a column cannot read another of its own layer."""

from collections import Counter

import attrs

from fourfold.export import Choice, Expression, Form, Operation, Variable, variables

_DEEPEST = 10
"""The nesting of an expression. Before version 3.46, SQLite's parser has room for about 15 CASEs in one another."""
_WIDEST = 500
"""The new columns of a layer. More wait for a later one, and a sum of more is taken in parts, which frees them."""
_MOST_KEPT_WAITING = 32
"""An expression that reads more columns is worked out as early as it can be, which frees them too."""


@attrs.frozen
class Layer:
    """It passes on the variables that are `kept`, and works out the `new` ones from the layer before."""

    kept: list[int]
    new: dict[int, Expression]


def layers(form: Form) -> list[Layer]:
    """Few and narrow layers. A variable that is read once is written in that place, and one never read is dropped."""
    planned = _Columns(form)
    columns = planned.definitions
    widths: Counter[int] = Counter()
    levels = dict.fromkeys(range(len(form.inputs)), 0)
    reads = {index: set(variables(expression)) for index, expression in columns.items()}
    for index, read in reads.items():
        levels[index] = 1 + max((levels[each] for each in read), default=0)
        if index not in planned.partial_sums:
            while widths[levels[index]] >= _WIDEST:
                levels[index] += 1
            widths[levels[index]] += 1
    found = []
    needed = {form.result.index, form.status.index}
    for level in range(max(levels[index] for index in needed), 0, -1):
        new = {index: columns[index] for index in sorted(needed) if levels[index] == level}
        kept = needed - new.keys()
        found.append(Layer(sorted(kept), new))
        needed = kept.union(*(reads[index] for index in new))
    return found[::-1]


def nesting(expression: Expression) -> int:
    """How deep its brackets go, if a chain of choices is written as one, along the deeper side of each."""
    if isinstance(expression, Operation):
        return 1 + max(map(nesting, expression.operands))
    if isinstance(expression, Choice):
        shallow, deep = sorted((nesting(expression.then), nesting(expression.otherwise)))
        chained = all(isinstance(side, Choice | float | Variable) for side in (expression.then, expression.otherwise))
        return max(1 + nesting(expression.left), 1 + nesting(expression.right), 1 + shallow, deep + (not chained))
    return 0


class _Columns:
    """The `definitions` of the variables that get a column, in an order in which they can be worked out."""

    def __init__(self, form: Form) -> None:
        self.definitions: dict[int, Expression] = {}
        self.partial_sums: set[int] = set()
        self._inlined: dict[int, Expression] = {}
        self._free = form.size
        assignments = form.assignments()
        reads = Counter(index for step in assignments for index in variables(step.expression))
        for step in assignments:
            expression = self._in_parts(self._shallow(step.expression))
            is_narrow = len(set(variables(expression))) <= _MOST_KEPT_WAITING
            is_cheap = (reads[step.index] == 1 and is_narrow) or isinstance(expression, float | Variable)
            if is_cheap and step.index not in (form.result.index, form.status.index):
                self._inlined[step.index] = expression
            else:
                self.definitions[step.index] = expression

    def _shallow(self, expression: Expression) -> Expression:
        match expression:
            case Variable(index):
                return self._inlined.get(index, expression)
            case Operation("exp", (operand,)):  # SQL reads its operand several times, to keep it in range.
                return Operation("exp", (self._column(self._shallow(operand)),))
            case Operation(operator, operands):
                expression = Operation(operator, tuple(map(self._shallow, operands)))
            case Choice(left, relation, right, then, otherwise):
                left, right, then, otherwise = map(self._shallow, (left, right, then, otherwise))
                expression = Choice(left, relation, right, then, otherwise)
        return self._column(expression) if nesting(expression) >= _DEEPEST else expression

    def _in_parts(self, expression: Expression) -> Expression:
        if not (isinstance(expression, Operation) and expression.operator == "+"):
            return expression
        if len(set(variables(expression))) <= _WIDEST:
            return expression
        parts = tuple(map(self._column, expression.operands))
        self.partial_sums.update(part.index for part in parts)
        return Operation("+", parts)

    def _column(self, expression: Expression) -> Variable:
        if isinstance(expression, Variable):
            return expression
        self.definitions[self._free] = expression
        self._free += 1
        return Variable(self._free - 1)
