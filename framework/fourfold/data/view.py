"""What a part sees of a table: its own rows, encoded, and no route to any other row or label."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels, Mask
from fourfold.data.row_facts import RowFacts
from fourfold.data.space import Pricing, Space
from fourfold.data.table import Table
from fourfold.errors import counted
from fourfold.numerics.moments import Moments

_MOST_UNROLLED = 20_000

Fits: TypeAlias = dict[tuple[int, ...], list[tuple[Any, Any]]]
"""For some sets of columns, the discriminants that have been fitted to them, each with its rule."""


@attrs.frozen(eq=False)
class Source:
    """The table that a view came from, for a part that needs a column that is not a feature.

    Attributes:
        names: The names of all its columns.
        candidates: The names of those that may be features, with the constant and copied ones.
        table: A function that gives the view's own rows as they were before encoding, with every column.

    Example:
        >>> import fourfold as ff
        >>> view = ff.read_table("sample:iris", ignore=[0]).take([0, 1])
        >>> view.source.table().values[:, 0]
        array([5.1, 4.9])
    """

    names: tuple[str, ...]
    candidates: tuple[str, ...]
    table: Callable[[], Table]

    def take(self, rows: Indices) -> "Source":
        return Source(self.names, self.candidates, lambda: self.table().take(rows))


class DataView:
    """Labelled rows as a part sees them: float64, with no missing value.

    A *feature* is one measurement. It owns one *column* of `X` or, if it is a category, an indicator for each level.
    A sensor is a feature that owns several numbers or categories, which are its *variables*.
    A view never changes. It holds the labels of its own rows only, so a part cannot learn from held-out rows.

    Args:
        space: The features: their kinds, columns and prices.
        row_facts: The labels and the facts of these rows, as they are stored.
        source: The table that the rows came from.
        seed: The seed of every random choice.
        shortcut: A function that derives the moments from those of another view, or returns None if it cannot.

    Example:
        >>> import fourfold as ff
        >>> view = ff.read_table("sample:iris").view
        >>> view.X.shape, view.moments.means.shape
        ((150, 4), (3, 4))
    """

    def __init__(
        self,
        space: Space,
        row_facts: RowFacts,
        source: Source,
        seed: int,
        shortcut: Callable[[], Moments | None] | None = None,
    ) -> None:
        self.space = space
        self.row_facts = row_facts
        self.source = source
        self.seed = seed
        self._shortcut = shortcut

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        sizes = counted(len(self), "row"), counted(len(self.features), "feature"), f"{len(self.classes)} classes"
        return f"<{type(self).__name__}: {', '.join(sizes)}>"

    # The rows and the columns

    @cached_property
    def X(self) -> Array:
        """Rows x columns, read-only."""
        return self.space.matrix()

    def unrolled(self) -> "DataView":
        """Where whole weights stand for repeated rows, the rows so repeated, for a method that counts rows.

        Otherwise, or if that would make over 20,000 rows, it is this view itself.
        """
        facts = self.row_facts
        if self.weights is None or not facts.repeats_rows or self.counts.sum() > _MOST_UNROLLED:
            return self
        times = (self.weights * facts.weight_unit).round().astype(np.intp)
        repeated = self.take(np.repeat(np.arange(len(self)), times))
        unweighted = attrs.evolve(repeated.row_facts, weights=None, weight_unit=1.0, given=facts.given - {"weights"})
        return DataView(repeated.space, unweighted, repeated.source, self.seed)

    def with_missing(self) -> Array:
        """`X` with NaN where a number was missing, for a discriminant that offers "missing_values"."""
        unfilled = self.space.with_missing()
        return self.X if unfilled is None else unfilled

    @property
    def y(self) -> Indices:
        """Each row's position in `classes`."""
        return self.row_facts.y

    @property
    def classes(self) -> Labels:
        """The labels, sorted."""
        return self.row_facts.classes

    @property
    def rows(self) -> Indices:
        """Each row's position in the table as it was given. The pieces of a row with a count all have its position."""
        return self.row_facts.rows

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the usable features."""
        return self.space.features

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the usable columns of the table. Without sensors, they are the features."""
        return self.space.by_variable.features

    @property
    def column_names(self) -> tuple[str, ...]:
        """The names of the columns of `X`."""
        return self.space.column_names

    @property
    def blocks(self) -> tuple[tuple[int, ...], ...]:
        """The columns of each feature."""
        return self.space.blocks

    # The facts

    def has(self, *facts: str) -> bool:
        """Whether any of these was given: "groups", "time", "weights", "priors", "loss" or "costs"."""
        return not self.row_facts.given.isdisjoint(facts)

    @property
    def required(self) -> tuple[int, ...]:
        """The features that must be kept."""
        return self.space.required

    @property
    def positive(self) -> int | None:
        """The position in `classes` of the class to detect, if one was named and these rows have it."""
        return next((at for at, label in enumerate(self.classes) if label == self.row_facts.positive), None)

    def price(self, features: Sequence[int]) -> float:
        """What measuring these features costs; 0 without costs."""
        return self.space.price(features)

    @property
    def groups(self) -> Indices | None:
        """A number for each row's group, or None."""
        return self.row_facts.groups

    @property
    def time(self) -> Array | None:
        """Each row's time, or None."""
        return self.row_facts.time

    @property
    def weights(self) -> Array | None:
        """How many cases each row counts as, or None. The lightest row of the table counts as one."""
        return self.row_facts.weights

    @cached_property
    def counts(self) -> Array:
        """The weight of each class."""
        return self.row_facts.counts

    @property
    def cases(self) -> float:
        """How many independent cases the rows are worth in a test of significance."""
        if self.weights is None or self.row_facts.repeats_rows:
            return float(self.counts.sum())
        return float(self.weights.sum() ** 2 / (self.weights**2).sum())

    @property
    def priors(self) -> Array:
        """The priors as given, or else each class's share."""
        given = self.row_facts.priors
        return self.counts / self.counts.sum() if given is None else given

    @cached_property
    def mass(self) -> Array:
        """Each row's weight with the priors folded in: their mean is 1, and each class's share is its prior."""
        return self.row_facts.mass

    @property
    def sample_weight(self) -> Array:
        """`mass` for a scikit-learn estimator. Whole-number weights keep their sum, as repeated rows would."""
        facts = self.row_facts
        return self.mass * (self.counts.sum() * facts.weight_unit / len(self) if facts.repeats_rows else 1.0)

    @cached_property
    def loss(self) -> Array:
        """`loss[true, decided]`; 0/1 unless one was given."""
        return self.row_facts.losses

    def hidden_from(self, rows: Indices) -> Mask:
        """For a part's own leave-one-out: which rows (columns) each of these rows must not learn from.

        They are the row itself, the rest of its group, its copies, and with `time` every row that is not earlier.
        """
        groups = np.arange(len(self)) if self.groups is None else self.groups
        hidden: Mask = groups[rows, None] == groups
        if (originals := self.row_facts.originals) is not None:
            hidden |= originals[rows, None] == originals
        if self.time is not None:
            hidden |= self.time[rows, None] <= self.time
        return hidden

    @cached_property
    def fits(self) -> Fits:
        """What `fitted_once` has fitted to these rows."""
        return {}

    # The moments

    @cached_property
    def moments(self) -> Moments:
        """Each class's count, mean and scatter, weighted. They are computed once."""
        derived = self._shortcut() if self._shortcut else None
        return derived or Moments.of(self.space.read, self.y, len(self.classes), self.weights)

    @property
    def centre(self) -> Array:
        """Each column's mean."""
        return self.moments.centre

    @property
    def spread(self) -> Array:
        """Each column's standard deviation (divisor n), or 1 where it has none."""
        return self.moments.spread

    @cached_property
    def rare_levels(self) -> frozenset[int]:
        """The indicators of the categories that have more pairs of levels than there are rows."""
        return frozenset(column for block in self.space.categories if len(block) ** 2 > len(self) for column in block)

    def standardised(self) -> Array:
        """X with mean 0 and spread 1 in every column."""
        return (self.X - self.centre) * self.moments.scale

    # Narrower views

    def take(self, rows: Indices) -> "DataView":
        """Some rows, with this encoding, these classes and this loss matrix."""
        rows = np.asarray(rows)
        row_facts = self.row_facts.take(rows, self.loss if self.has("loss") else None)
        return DataView(self.space.take(rows), row_facts, self.source.take(rows), self.seed)

    def training(self, rows: Indices) -> "DataView":
        """Some rows to learn from, without the classes that they lack."""
        taken = self.take(rows)
        row_facts = taken.row_facts.without_absent_classes()
        by_subtraction = row_facts is taken.row_facts and 2 * len(rows) > len(self)
        shortcut = (lambda: self._moments_of(rows)) if by_subtraction else None
        return DataView(taken.space, row_facts, taken.source, self.seed, shortcut)

    def select(self, columns: Sequence[int]) -> "DataView":
        """Some columns, in the order given."""
        chosen = np.asarray(columns, dtype=np.intp)
        space = self.space.select(chosen)
        return DataView(space, self.row_facts, self.source, self.seed, lambda: self.moments.select(chosen))

    def bundled(self) -> "DataView":
        """The same columns, with the features that share a price joined into one sensor."""
        return DataView(self.space.bundled(), self.row_facts, self.source, self.seed, lambda: self.moments)

    def with_columns(
        self, X: Array, names: Sequence[str] | None = None, required: Sequence[int] = (), price: Pricing | None = None
    ) -> "DataView":
        """The same rows in another feature space, where every column is a feature."""
        names = tuple(names or (f"z{number}" for number in range(1, X.shape[1] + 1)))
        space = Space.of_numbers(np.ascontiguousarray(X, dtype=float), names, tuple(required), price)
        return DataView(attrs.evolve(space, noun="term"), self.row_facts, self.source, self.seed)

    def shuffled(self, generator: "np.random.Generator") -> "DataView":
        """The same columns in a random order of the rows, so that they say nothing of the class."""
        return DataView(self.space.take(generator.permutation(len(self))), self.row_facts, self.source, self.seed)

    def _moments_of(self, rows: Indices) -> Moments | None:
        """The moments of most of the rows, by taking out the rest."""
        left_out = np.ones(len(self), dtype=bool)
        left_out[rows] = False
        others = np.flatnonzero(left_out)
        if len(others) + len(rows) != len(self):  # Some rows are repeated.
            return None
        if not len(others):
            return self.moments
        weights = None if self.weights is None else self.weights[others]
        return self.moments.without(lambda some: self.space.read(others[some]), self.y[others], weights)
