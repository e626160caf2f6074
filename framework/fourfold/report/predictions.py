"""Predictions as the columns of a CSV file: on new cases, and on the rows that were held out."""

import math
import os
from collections.abc import Sequence
from typing import TypeAlias

from fourfold.arrays import Array, Labels
from fourfold.evaluation.result import Result
from fourfold.io.spreadsheet import save_csv
from fourfold.model.assessment import Assessment
from fourfold.model.reasons import Reason
from fourfold.report.doubts import reasons_in_words

Column: TypeAlias = tuple[str, Sequence[object]]


def class_columns(assessment: Assessment) -> list[Column]:
    return [("predicted", ["" if label is None else str(label) for label in assessment.predicted.tolist()])]


def probability_columns(classes: Labels, probabilities: Array | None) -> list[Column]:
    if probabilities is None:
        return []
    cells = [["" if math.isnan(cell) else cell for cell in column] for column in probabilities.T.tolist()]
    return list(zip((f"p_{label}" for label in classes), cells, strict=True))


def detail_columns(
    classes: Labels, assessment: Assessment, asks: bool, reasons: Sequence[Sequence[Reason]] | None
) -> list[Column]:
    """What follows the class: what to measure if the model `asks`, the probabilities, any reasons, and the status."""
    columns: list[Column] = []
    if asks and assessment.measure is not None:
        columns.append(("measure", ["; ".join(names) for names in assessment.measure]))
    columns += probability_columns(classes, assessment.probabilities)
    if reasons is not None:
        pairs = zip(assessment.predicted, reasons, strict=True)
        columns.append(("why", ["" if label is None else reasons_in_words(each) for label, each in pairs]))
    return [*columns, ("status", assessment.status.tolist())]


def save_held_out(result: Result, path: str | os.PathLike[str]) -> None:
    """A row is known by its number among the table's rows, from 1, and by its ids."""
    rows = result.rows
    columns: list[Column] = [("row", (rows + 1).tolist())]
    table = result.cases.table
    for name in result.cases.ids:
        levels = table.levels.get(name)
        cells = table.values[rows, table.names.index(name)].tolist()
        texts = ["" if math.isnan(cell) else levels[int(cell)] if levels else f"{cell:.15g}" for cell in cells]
        columns.append((name, texts))
    columns.append(("fold", (result.folds + 1).tolist()))
    columns.append(("actual", [str(label) for label in result.truths.tolist()]))
    calls = [True] * len(rows) if result.calls is None else result.calls.tolist()
    predicted = [str(label) if called else "" for label, called in zip(result.predictions.tolist(), calls, strict=True)]
    save_csv(path, [*columns, ("predicted", predicted), *probability_columns(result.classes, result.probabilities)])
