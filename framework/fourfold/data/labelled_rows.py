"""Which rows can be learned from: those with a label and some weight."""

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels
from fourfold.data.facts import read_weights
from fourfold.data.labels import as_column, case_notes, check_classes, encode_labels
from fourfold.data.table import Table
from fourfold.errors import counted

_ENOUGH_CASES = 1_000_000


@attrs.frozen(eq=False)
class LabelledRows:
    """`rows` have a label and some weight. `labels`, `y` and `weights` have an entry for every row of the table.

    `weights` are in units of `weight_unit`. `repeats_rows` says that they were given as whole numbers.
    """

    rows: Indices
    labels: Labels
    classes: Labels
    y: Indices
    notes: tuple[str, ...]
    weights: Array | None = None
    weight_unit: float = 1.0
    repeats_rows: bool = False

    @property
    def class_weights(self) -> Array:
        weights = None if self.weights is None else self.weights[self.rows]
        return np.bincount(self.y[self.rows], weights).astype(float)

    def cases(self, rows: Indices) -> Indices:
        """Some rows, repeated as whole-number weights say, as far as a check for too few cases needs."""
        if self.weights is None or not self.repeats_rows or not len(rows):
            return rows
        times = np.minimum(self.weights[rows] * self.weight_unit, 2 + _ENOUGH_CASES // len(rows))
        return np.repeat(rows, times.round().astype(np.intp))


def label_rows(table: Table, y: object, weights: object, whole: bool) -> LabelledRows:
    """Read the labels and the weights. Unless the table is `whole`, it may have a single class, or a single row."""
    labels = as_column(y, len(table), "y")
    classes, codes = encode_labels(labels)
    notes = case_notes(classes)
    if unlabelled := np.count_nonzero(codes < 0):
        notes.append(f"Left out {counted(int(unlabelled), 'row')} with no label.")
    labelled = LabelledRows(np.flatnonzero(codes >= 0), labels, classes, codes, tuple(notes))
    if weights is not None:
        labelled = _weighted(labelled, read_weights(table, weights))
    rows = labelled.cases(labelled.rows)
    check_classes(labelled.classes, labelled.y[rows], lambda row: table.place(rows[row]), whole)
    return labelled


def _weighted(labelled: LabelledRows, weights: Array) -> LabelledRows:
    """Without the rows that weigh nothing, and the classes that have only such rows."""
    rows = labelled.rows[weights[labelled.rows] > 0]
    present = np.bincount(labelled.y[rows], minlength=len(labelled.classes)) > 0
    # The lightest row counts as one case, so that the unit of the weights changes nothing.
    unit = float(max(weights[rows].min(initial=np.inf), 1e-12 * weights.max()))
    return attrs.evolve(
        labelled,
        rows=rows,
        classes=labelled.classes[present],
        y=(np.cumsum(present) - 1)[labelled.y],
        weights=weights / unit,
        weight_unit=unit,
        repeats_rows=bool((weights == weights.round()).all()),
    )
