"""The two commonest extractors, and how any extractor is applied."""

from collections.abc import Iterable, Sequence
from typing import SupportsInt

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.plugin.capabilities import ExtractorExtras, has
from fourfold.plugin.contracts import Extractor
from fourfold.plugin.pen import Pen
from fourfold.records import record


def _positions(columns: Iterable[SupportsInt]) -> tuple[int, ...]:
    listed = tuple(columns)
    if listed and isinstance(listed[0], bool | np.bool_):
        raise FourfoldError("A Subset takes the positions of columns, and not a mask. Use np.flatnonzero(mask).")
    return tuple(map(int, listed))


@record("fourfold.Subset")
class Subset:
    """Some columns as they are, in the order in which they were chosen.

    Attributes:
        columns: Positions in `data.X`. `data.space.columns_of(features)` gives those of some features.

    Example:
        >>> import fourfold as ff
        >>> ff.Subset([3, 0]).leads(ff.Subset([3, 0, 1]))
        True
    """

    columns: tuple[int, ...] = attrs.field(converter=_positions)

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.columns)

    def transform(self, X: Array) -> Array:
        """The rows in its feature space.

        Args:
            X: Just its `columns`, in that order.
        """
        return X

    def names(self, inputs: Sequence[str]) -> list[str]:
        """The outputs keep the names of the columns.

        Args:
            inputs: The names of its columns.
        """
        return list(inputs)

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """The same arithmetic, as Python expressions.

        Args:
            pen: What writes them.
            inputs: An expression for each column.
        """
        return list(inputs)

    def leads(self, other: Extractor) -> bool:
        """Whether its outputs are the first outputs of another extractor.

        Args:
            other: That extractor.
        """
        return isinstance(other, Subset) and other.columns[: self.width] == self.columns


@record("fourfold.Projection")
class Projection:
    """z = (x − centre) @ directions, with one direction in each column.

    Attributes:
        columns: The positions in `data.X` of the columns that it reads.
        centre: One number for each of those.
        directions: Columns x outputs.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> total = ff.Projection(columns=(0, 2), centre=np.ones(2), directions=np.ones((2, 1)))
        >>> total.transform(np.array([[2.0, 3.0]]))
        array([[3.]])
    """

    columns: tuple[int, ...]
    centre: Array
    directions: Array

    @property
    def width(self) -> int:
        """The number of directions."""
        return int(self.directions.shape[1])

    def transform(self, X: Array) -> Array:
        """The rows in its feature space.

        Args:
            X: Just its `columns`, in that order.
        """
        return (X - self.centre) @ self.directions

    def only(self, outputs: Sequence[int]) -> "Projection":
        """The projection on just some of its directions.

        Args:
            outputs: Their positions, in the order wanted.
        """
        leading = list(outputs) == list(range(len(outputs)))  # A slice shares the memory of a wide table's directions.
        directions = self.directions[:, : len(outputs)] if leading else self.directions[:, list(outputs)]
        return Projection(self.columns, self.centre, directions)

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        """The same arithmetic, as Python expressions.

        Args:
            pen: What writes them.
            inputs: An expression for each column.
        """
        sums = pen.linears(self.directions.T, inputs, -self.centre @ self.directions)
        return [pen.define(name, each) for name, each in zip(output_names(self, inputs), sums, strict=True)]

    def leads(self, other: Extractor) -> bool:
        """Whether its outputs are the first outputs of another extractor.

        Args:
            other: That extractor.
        """
        return (
            isinstance(other, Projection)
            and other.columns == self.columns
            and np.array_equal(other.centre, self.centre)
            and np.array_equal(other.directions[:, : self.width], self.directions)
        )


def output_names(extractor: Extractor, inputs: Sequence[str]) -> list[str]:
    """What an extractor calls its outputs, or else z1, z2, ..."""
    if has(extractor, ExtractorExtras.names):
        return list(extractor.names(inputs))
    return [f"z{number}" for number in range(1, extractor.width + 1)]


def extracted(data: DataView, extractor: Extractor) -> DataView:
    """The same rows in the extractor's feature space."""
    inputs = data.select(extractor.columns)
    if isinstance(extractor, Subset):
        return inputs
    return data.with_columns(extractor.transform(inputs.X), output_names(extractor, inputs.column_names))


def to_learn_from(data: DataView, extractor: Extractor) -> DataView:
    """The training rows in the extractor's feature space, where they lie as new rows would."""
    held_out = extractor.held_out if has(extractor, ExtractorExtras.held_out) else None
    if held_out is None:
        return extracted(data, extractor)
    inputs = data.select(extractor.columns)
    return data.with_columns(held_out(inputs.X, data.rows), output_names(extractor, inputs.column_names))
