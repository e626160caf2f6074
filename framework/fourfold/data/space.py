"""A feature space: encoded columns, and the features that they belong to."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask

Kind: TypeAlias = Literal["number", "category"]
Pricing: TypeAlias = Callable[[Sequence[int]], float]
_Cells: TypeAlias = Callable[[Indices | None, Indices | None], Array]


@attrs.frozen
class Feature:
    """One measurement.

    Attributes:
        name: Its name in the table.
        kind: A "number" has one column. A "category" has an indicator column for each level.
        columns: The positions of its columns in `X`.

    Example:
        >>> import fourfold as ff
        >>> ff.Dataset([[1.5, "red"], [2.5, "blue"], [0.5, "red"], [3.5, "red"]], [0, 1, 0, 1]).space.feature(1)
        Feature(name='x2', kind='category', columns=(1, 2))
    """

    name: str
    kind: Kind
    columns: tuple[int, ...]


@attrs.frozen(eq=False, slots=False, kw_only=True)
class Space:
    """The features of a DataView, and their columns. Spaces share one matrix, and copy nothing until it is read.

    Attributes:
        features: The names of the features.
        kinds: The kind of each feature.
        column_names: The names of the columns.
        owners: The feature of each column.
        required: The features that are always kept.
        noun: What messages call a feature of this space.

    Example:
        >>> import fourfold as ff
        >>> space = ff.Dataset([[1.5, "red"], [2.5, "blue"], [0.5, "red"], [3.5, "red"]], [0, 1, 0, 1]).space
        >>> space.kinds, space.columns_of([1])
        (('number', 'category'), (1, 2))
    """

    features: tuple[str, ...]
    kinds: tuple[Kind, ...]
    column_names: tuple[str, ...]
    owners: Indices
    required: tuple[int, ...] = ()
    noun: str = "usable feature"
    _pricing: Pricing | None = None
    _cells: _Cells
    _unfilled: Callable[[], _Cells] | None = None
    _rows: Indices | None = None
    _columns: Indices | None = None

    @classmethod
    def of_numbers(
        cls, values: Array, names: tuple[str, ...], required: tuple[int, ...] = (), pricing: Pricing | None = None
    ) -> "Space":
        """A space in which every column is a feature."""
        number: Kind = "number"
        return cls(
            features=names,
            kinds=(number,) * len(names),
            column_names=names,
            owners=np.arange(len(names)),
            required=required,
            pricing=pricing,
            cells=cells_of(values),
        )

    def feature(self, position: int) -> Feature:
        """The name, kind and columns of one feature."""
        return Feature(self.features[position], self.kinds[position], self.blocks[position])

    @cached_property
    def blocks(self) -> tuple[tuple[int, ...], ...]:
        """The columns of each feature."""
        blocks: list[list[int]] = [[] for _ in self.features]
        for column, owner in enumerate(self.owners.tolist()):
            blocks[owner].append(column)
        return tuple(map(tuple, blocks))

    @cached_property
    def categories(self) -> tuple[tuple[int, ...], ...]:
        """The indicator columns of each category."""
        return tuple(self.blocks[feature] for feature, kind in enumerate(self.kinds) if kind == "category")

    @cached_property
    def indicators(self) -> Mask:
        """Which columns are the indicators of a category."""
        return np.array([kind == "category" for kind in self.kinds], dtype=bool)[self.owners]

    def columns_of(self, features: Iterable[int]) -> tuple[int, ...]:
        """The columns of some features, in their order."""
        if len(self.features) == len(self.column_names):
            return tuple(features)
        return tuple(column for feature in features for column in self.blocks[feature])

    def features_of(self, columns: Sequence[int]) -> tuple[int, ...]:
        """The features that own some columns, ascending."""
        return tuple(sorted(set(self.owners.take(np.asarray(columns, dtype=np.intp)).tolist())))

    def price(self, features: Sequence[int]) -> float:
        """What measuring some features costs; 0 without costs."""
        return self._pricing(features) if self._pricing else 0.0

    def price_of(self, columns: Sequence[int]) -> float:
        """The price of the features that own some columns."""
        return self._pricing(self.features_of(columns)) if self._pricing else 0.0

    def read(self, rows: Indices) -> Array:
        """A new array of some of its rows."""
        return self._cells(rows if self._rows is None else self._rows[rows], self._columns)

    def matrix(self) -> Array:
        """All its rows, read-only."""
        matrix = self._cells(self._rows, self._columns)
        matrix.flags.writeable = False
        return matrix

    def with_missing(self) -> Array | None:
        """All its rows with NaN where a number was missing, or None if none was."""
        return None if self._unfilled is None else self._unfilled()(self._rows, self._columns)

    def take(self, rows: Indices) -> "Space":
        """The same features on some of its rows."""
        return attrs.evolve(self, rows=rows if self._rows is None else self._rows[rows])

    def select(self, columns: Indices) -> "Space":
        """Some of its columns, with the features that own them."""
        owners = self.owners[columns].tolist()
        kept = list(dict.fromkeys(owners))
        renumbered = {feature: position for position, feature in enumerate(kept)}
        pricing = self._pricing
        return attrs.evolve(
            self,
            features=tuple(self.features[feature] for feature in kept),
            kinds=tuple(self.kinds[feature] for feature in kept),
            column_names=tuple(self.column_names[column] for column in columns.tolist()),
            owners=np.array([renumbered[feature] for feature in owners], dtype=np.intp),
            required=tuple(renumbered[feature] for feature in self.required if feature in renumbered),
            pricing=pricing and (lambda features: pricing([kept[feature] for feature in features])),
            columns=columns if self._columns is None else self._columns[columns],
        )


def cells_of(values: Array) -> _Cells:
    """A reader of some rows and columns of a matrix. None stands for all of them."""

    def read(rows: Indices | None, columns: Indices | None) -> Array:
        if rows is None:
            return values.view() if columns is None else values.take(columns, axis=1)
        if columns is None:
            return values.take(rows, axis=0)
        if 8 * len(columns) < values.shape[1]:
            return values[rows[:, None], columns]
        return values.take(rows, axis=0).take(columns, axis=1)

    return read
