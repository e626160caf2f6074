"""Steps that work out many variables from a table of numbers. A writer may loop over one, or take its assignments."""

import math
from typing import TypeAlias, TypeGuard

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.form.expressions import Assignment, Choice, Expression, Operation, Variable, negated, replaced, total
from fourfold.plugin.pen import waves


@attrs.frozen(eq=False)
class Sums:
    """Variable `index + i` is Σⱼ weights[i, j]·inputs[j] + constants[i].

    Attributes:
        index: That of its first variable.
        inputs: The expressions to weigh.
        weights: Variables x inputs.
        constants: One for each variable.

    Example:
        >>> import numpy as np
        >>> from fourfold.export import Sums, Variable
        >>> Sums(1, (Variable(0),), np.array([[2.0]]), np.zeros(1)).assignments()[0].expression
        Operation(operator='*', operands=(2.0, Variable(index=0)))
    """

    index: int
    inputs: tuple[Expression, ...]
    weights: Array
    constants: Array

    def assignments(self) -> list[Assignment]:
        """The same, one variable at a time."""
        steps = []
        for row, (weights, constant) in enumerate(zip(self.weights.tolist(), self.constants.tolist(), strict=True)):
            terms = [Operation("*", pair) for pair in zip(weights, self.inputs, strict=True) if pair[0]]
            steps.append(Assignment(self.index + row, total([*terms, constant] if constant else terms)))
        return steps


@attrs.frozen(eq=False)
class Distances:
    """Variable `index + i` is the squared distance Σⱼ (inputs[j] − centres[i, j])².

    Attributes:
        index: That of its first variable.
        inputs: The coordinates of the case.
        centres: Variables x inputs.

    Example:
        >>> import numpy as np
        >>> from fourfold.export import Distances, Variable
        >>> [step.index for step in Distances(1, (Variable(0),), np.array([[2.0], [5.0]])).assignments()]
        [1, 2]
    """

    index: int
    inputs: tuple[Expression, ...]
    centres: Array

    def assignments(self) -> list[Assignment]:
        """The same, one variable at a time."""
        steps = []
        for row, centre in enumerate((-self.centres).tolist()):
            squares = [Operation("pow", (Operation("+", pair), 2.0)) for pair in zip(self.inputs, centre, strict=True)]
            steps.append(Assignment(self.index + row, total(squares)))
        return steps


@attrs.frozen(eq=False)
class Spectrum:
    """Variable `index + i` is |Σⱼ inputs[j]·exp(−2πi·j·frequencies[i] / n)| / n, for n inputs.

    Attributes:
        index: That of its first variable.
        inputs: The samples of a signal.
        frequencies: In cycles for the whole signal.

    Example:
        >>> from fourfold.export import Spectrum, Variable
        >>> [step.index for step in Spectrum(2, (Variable(0), Variable(1)), range(2)).assignments()]
        [2, 3]
    """

    index: int
    inputs: tuple[Expression, ...]
    frequencies: range

    def assignments(self) -> list[Assignment]:
        """The same, one variable at a time."""
        zeros = np.zeros(len(self.frequencies))
        parts = [Sums(0, self.inputs, each, zeros).assignments() for each in waves(len(self.inputs), self.frequencies)]
        squares = [[Operation("pow", (each.expression, 2.0)) for each in pair] for pair in zip(*parts, strict=True)]
        return [Assignment(at, Operation("sqrt", (total(own),))) for at, own in enumerate(squares, start=self.index)]


@attrs.frozen(eq=False)
class Forest:
    """Variable `index + i` is the number at the leaf that is reached from node i.

    Node n is a leaf if `tested[n]` is −1. Otherwise the way goes on to node `children[n]` if `inputs[tested[n]]` is at
    most `numbers[n]`, and to the node after that if it is greater or missing.

    Attributes:
        index: That of its first variable.
        inputs: The expressions that the nodes test.
        tested: For each node, a position in `inputs`.
        numbers: For each node, its threshold or, at a leaf, its value.
        children: For each node, its first child.
        depth: The most tests on the way to a leaf.
        trees: The same, as nested choices.

    Example:
        >>> from fourfold.export import Assignment, Choice, Forest, Variable
        >>> Forest.of([Assignment(1, Choice(Variable(0), "<=", 2.5, -1.0, 1.0))]).numbers
        [2.5, -1.0, 1.0]
    """

    index: int
    inputs: tuple[Expression, ...]
    tested: list[int]
    numbers: list[float]
    children: list[int]
    depth: int
    trees: tuple[Assignment, ...]

    @classmethod
    def of(cls, trees: list[Assignment]) -> "Forest":
        """Lay out some trees level by level.

        Args:
            trees: Assignments to consecutive variables, of choices by thresholds that end in numbers.
        """
        inputs: dict[Expression, int] = {}
        tested = []
        numbers = []
        children = []
        nodes = [(tree.expression, 0) for tree in trees]
        for node, depth in nodes:  # The list grows as it is read.
            if not is_split(node):
                assert isinstance(node, float)
                tested.append(-1)
                numbers.append(node)
                children.append(0)
                continue
            assert isinstance(node.right, float)
            # For floats, x > t just when −x <= −(the float after t). Both are false for a missing value.
            at_most = node.relation == "<="
            tested.append(inputs.setdefault(node.left if at_most else negated(node.left), len(inputs)))
            numbers.append(node.right if at_most else -math.nextafter(node.right, math.inf))
            children.append(len(nodes))
            nodes += [(node.then, depth + 1), (node.otherwise, depth + 1)]
        return cls(trees[0].index, tuple(inputs), tested, numbers, children, nodes[-1][1], tuple(trees))

    def assignments(self) -> list[Assignment]:
        """The same, one variable at a time."""
        return list(self.trees)


@attrs.frozen(eq=False)
class Loop:
    """Variable `index + i` is the value of `body` in round i.

    In the body, `Variable(-1)` is the result of the round before, `Variable(-2)` is entry i of the first array,
    `Variable(-3)` that of the second, and so on.

    Attributes:
        index: That of its first variable.
        arrays: Each has an expression for each round.
        body: What a round works out.
        start: What the first round takes for the result before it.

    Example:
        >>> from fourfold.export import Loop, Operation, Variable
        >>> running_sum = Loop(0, ((3.0, 4.0),), Operation("+", (Variable(-1), Variable(-2))), 0.0)
        >>> running_sum.assignments()[1].expression.operands
        (Variable(index=0), 4.0)
    """

    index: int
    arrays: tuple[tuple[Expression, ...], ...]
    body: Expression
    start: Expression

    def assignments(self) -> list[Assignment]:
        """The same, one variable at a time."""
        steps = []
        before = self.start
        for index, entries in enumerate(zip(*self.arrays, strict=True), start=self.index):
            steps.append(Assignment(index, _bound(self.body, (before, *entries))))
            before = Variable(index)
        return steps


Step: TypeAlias = Assignment | Sums | Distances | Spectrum | Forest | Loop


def _bound(body: Expression, operands: tuple[Expression, ...]) -> Expression:
    return replaced(body, lambda at: operands[-at.index - 1] if isinstance(at, Variable) and at.index < 0 else at)


def is_split(expression: Expression) -> TypeGuard[Choice]:
    return isinstance(expression, Choice) and expression.relation in ("<=", ">") and isinstance(expression.right, float)


def is_tree(expression: Expression) -> bool:
    """Whether it can be part of a Forest."""
    if is_split(expression):
        return is_tree(expression.then) and is_tree(expression.otherwise)
    return isinstance(expression, float)
