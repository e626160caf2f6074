"""A pen for trying a formula out. Writing and compiling a large table of numbers takes far longer than using it."""

from collections.abc import Callable, Sequence

import numpy as np

from fourfold.arrays import Array
from fourfold.plugin.pen import Pen

_SMALLEST_TABLE = 200


class TablePen(Pen):
    """It rounds and counts numbers as a Pen does, but keeps many sums or distances as one array.

    Its lines call the `tables` by name. Each takes its inputs for so many `rows`, and gives outputs x rows.
    """

    def __init__(self, digits: int, classes: Sequence[object], rows: int) -> None:
        super().__init__(digits, classes)
        self.tables: dict[str, Callable[..., Array]] = {}
        self._rows = rows

    def linears(self, weights: Array, inputs: Sequence[str], constants: Array) -> list[str]:
        if weights.size < _SMALLEST_TABLE:
            return super().linears(weights, inputs, constants)
        self.reserve(weights.size)
        return self._sums(weights, inputs, constants)

    def squared_distances(self, centres: Array, inputs: Sequence[str]) -> list[str]:
        if centres.size < _SMALLEST_TABLE:
            return super().squared_distances(centres, inputs)
        self.reserve(centres.size)
        self._room -= int(np.count_nonzero(centres))
        rounded = self._rounded(centres)

        def distances(X: Array) -> Array:
            return np.array([np.square(X - centre[:, None]).sum(axis=0) for centre in rounded])

        return self._outputs(distances, inputs, len(centres))

    def _triangle(self, upper: Array, inputs: Sequence[str], constants: Array) -> list[str]:
        if upper.size < _SMALLEST_TABLE:
            return super()._triangle(upper, inputs, constants)
        return self._sums(upper, inputs, constants)

    def _sums(self, weights: Array, inputs: Sequence[str], constants: Array) -> list[str]:
        written = int(np.count_nonzero((weights != 0) & (np.abs(weights) != 1)) + np.count_nonzero(constants))
        self.reserve(written)
        self._room -= written
        rounded = self._rounded(weights)
        offsets = self._rounded(np.asarray(constants))[:, None]
        return self._outputs(lambda X: rounded @ X + offsets, inputs, len(weights))

    def _rounded(self, numbers: Array) -> Array:
        rounded = np.zeros(numbers.shape)
        written = numbers != 0
        style = f".{self.digits}g"
        rounded[written] = [float(format(each, style)) for each in numbers[written].tolist()]
        return rounded

    def _outputs(self, table: Callable[[Array], Array], inputs: Sequence[str], count: int) -> list[str]:
        # A Pen's own names never start with an underscore.
        name = f"_table{len(self.tables)}"
        self.tables[name] = lambda *values: table(np.array([np.broadcast_to(each, self._rows) for each in values]))
        self.lines.append(f"{name}_outputs = {name}({', '.join(inputs)})")
        return [f"{name}_outputs[{position}]" for position in range(count)]
