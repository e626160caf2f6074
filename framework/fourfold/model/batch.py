"""A column such as a site, on whose new levels the measured error does not hold."""

import attrs
import numpy as np

from fourfold.arrays import Mask
from fourfold.data.dataset import Dataset
from fourfold.data.encoding import Categories, Encoding
from fourfold.data.frames import as_matrix, frame_names, spelled
from fourfold.errors import FourfoldError
from fourfold.model.one_case import as_mapping
from fourfold.model.schema import InputSchema
from fourfold.records import record


@record("fourfold.Batch")
class Batch:
    """The name of the `column`, which need not be a feature, and the `levels` that training saw in it."""

    column: str
    levels: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, column: str) -> "Batch":
        table = data.problem.table
        values = np.unique(data.survey.cells(table.names.index(column)))
        words = table.levels.get(column)
        return cls(column, tuple(words[int(each)] if words else spelled(each) for each in values[values == values]))

    def unseen(self, X: object, schema: InputSchema) -> Mask | None:
        """Which cases have another level. None if they do not have the column."""
        has_names = as_mapping(X) is not None or isinstance(X, Dataset) or frame_names(X) is not None
        categories = Categories((self.levels,), unseen=0)
        encoding = Encoding((self.column,), np.zeros(1), (categories,))
        reader = attrs.evolve(schema, support=(schema.names.index(self.column),), encoding=encoding, words={})  # type: ignore[misc]
        try:
            if not has_names and as_matrix(X).shape[1] != len(schema.names):
                return None
            table, rows, (position,) = reader.located(X)
        except FourfoldError:
            return None
        cells = table.values[rows, position]
        columns = categories.columns(cells, table.levels.get(table.names[position]))
        return np.asarray((columns < 0) & ~np.isnan(cells))
