"""New cases as a recognizer has read them, and which of their cells it had to guess."""

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.table import Table


@attrs.frozen(eq=False)
class Reading:
    """`encoded` is rows x columns. It came from these `rows` of a `table`, whose needed columns are at `positions`.

    The others are rows x features: the `cells` as the table has them, and those that were `guessed`, being given the
    median or of an unknown category, the numbers that were `blank`, and those that were `gross`.
    """

    encoded: Array
    table: Table
    rows: Indices
    positions: list[int]
    cells: Array
    guessed: Mask
    blank: Mask
    gross: Mask
    new_batch: Mask | None = None
    """The rows from a batch that training did not see, if that is known."""

    def only(self, used: Mask) -> "Reading":
        """The same, as if the other cells had not been looked at."""
        return attrs.evolve(
            self,
            cells=np.where(used, self.cells, np.nan),
            guessed=self.guessed & used,
            blank=self.blank & used,
            gross=self.gross & used,
        )

    def text(self, row: int, feature: int) -> str | None:
        """One cell as it was given, or None if it is missing."""
        cell = float(self.cells[row, feature])
        if cell != cell:
            return None
        levels = self.table.levels.get(self.table.names[self.positions[feature]])
        return f"{cell:.6g}" if levels is None else levels[int(cell)]
