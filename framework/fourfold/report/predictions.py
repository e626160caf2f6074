"""Predictions on new cases, as the columns of a CSV file."""

from collections.abc import Sequence
from typing import TypeAlias

from fourfold.arrays import Labels
from fourfold.evaluation.held_out import probability_columns
from fourfold.model.assessment import Assessment
from fourfold.model.reasons import Reason

Column: TypeAlias = tuple[str, Sequence[object]]


def class_columns(assessment: Assessment) -> list[Column]:
    return [("predicted", ["" if label is None else str(label) for label in assessment.predicted.tolist()])]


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


def reasons_in_words(reasons: Sequence[Reason]) -> str:
    return ", ".join(f"{each.feature} is {each.value or 'missing'} (typically {each.typical})" for each in reasons)
