"""Decision rules that many discriminants end in."""

from collections.abc import Sequence
from itertools import combinations
from typing import ClassVar

import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.numerics.probabilities import softmax
from fourfold.plugin.contracts import DecisionRule, Discriminant
from fourfold.plugin.pen import Pen
from fourfold.records import record, record_base


@record("fourfold.LinearRule")
class LinearRule:
    """dᵢ(x) = weights[i]·(x − centre) + offsets[i].

    Attributes:
        centre: One number for each column, usually `data.centre`.
        weights: Classes x columns.
        offsets: One number for each class.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> rule = ff.LinearRule(centre=np.array([1.0]), weights=np.array([[-1.0], [1.0]]), offsets=np.zeros(2))
        >>> rule.scores(np.array([[3.0]]))
        array([[-2.,  2.]])
    """

    centre: Array
    weights: Array
    offsets: Array

    def scores(self, X: Array) -> Array:
        """Rows x classes. The highest wins.

        Args:
            X: Rows x columns.
        """
        return (X - self.centre) @ self.weights.T + self.offsets

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """The same arithmetic, as Python expressions.

        Args:
            pen: What writes them.
            inputs: An expression for each column.
        """
        return pen.linears(self.weights, inputs, self.offsets - self.weights @ self.centre)


@record("fourfold.LogLinearRule")
class LogLinearRule(LinearRule):
    """A linear rule whose scores are log probabilities, up to a constant for each row.

    A discriminant that returns one declares `offers = {"probabilities"}`.

    Attributes:
        centre: One number for each column, usually `data.centre`.
        weights: Classes x columns.
        offsets: One number for each class, with the logarithm of its prior included.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> rule = ff.LogLinearRule(centre=np.zeros(1), weights=np.array([[0.0], [1.0]]), offsets=np.log([1, 3]))
        >>> rule.probabilities(np.array([[0.0]]))
        array([[0.25, 0.75]])
    """

    def probabilities(self, X: Array) -> Array:
        """Rows x classes: the softmax of the scores.

        Args:
            X: Rows x columns.
        """
        return softmax(self.scores(X))


@record_base
class PairwisePlanes:
    """A base for records. For each pair j < k, the lead of j over k is weights·(x − centre) + offset.

    A class scores its least lead. So one that beats every other wins, and where none does, the one whose worst defeat
    is mildest. `lead_name` names a lead in the formula, from the two classes.

    Attributes:
        classes: The number of classes.
        centre: One number for each column.
        weights: Pairs x columns, with the pairs in the order (0, 1), (0, 2), ..., (1, 2), ...
        offsets: One number for each pair.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> @ff.record("my_plugin.Planes")
        ... class Planes(ff.PairwisePlanes):
        ...     pass
        >>> Planes(2, np.zeros(1), np.array([[1.0]]), np.zeros(1)).scores(np.array([[3.0]]))
        array([[ 3., -3.]])
    """

    lead_name: ClassVar[str] = "{} over {}"
    classes: int
    centre: Array
    weights: Array
    offsets: Array

    def scores(self, X: Array) -> Array:
        """Rows x classes. The highest wins.

        Args:
            X: Rows x columns.
        """
        scores = np.full((len(X), self.classes), np.inf)
        centred = X - self.centre
        start = 0
        for first in range(self.classes - 1):
            own = slice(start, start + self.classes - 1 - first)
            start = own.stop
            leads = centred @ self.weights[own].T + self.offsets[own]
            scores[:, first] = np.minimum(scores[:, first], leads.min(axis=1))
            scores[:, first + 1 :] = np.minimum(scores[:, first + 1 :], -leads)
        return scores

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """The same arithmetic, as Python expressions.

        Args:
            pen: What writes them.
            inputs: An expression for each column.
        """
        sums = pen.linears(self.weights, inputs, self.offsets - self.weights @ self.centre)
        leads: list[list[str]] = [[] for _ in pen.classes]
        for (first, second), each in zip(combinations(range(self.classes), 2), sums, strict=True):
            name = pen.define(self.lead_name.format(pen.classes[first], pen.classes[second]), each)
            leads[first].append(name)
            leads[second].append(f"-{name}")
        return [f"min({', '.join(each)})" if each[1:] else each[0] for each in leads]


def fitted(discriminant: Discriminant, data: DataView) -> DecisionRule:
    """The discriminant's rule or, with no column or only one class to learn from, the rule that goes by the priors."""
    width = len(data.column_names)
    if width and len(data.classes) > 1:
        return discriminant.fit(data)
    return LogLinearRule(np.zeros(width), np.zeros((len(data.classes), width)), np.log(data.priors))
