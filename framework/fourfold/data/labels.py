"""Class labels: from what the user gave to positions among the sorted classes."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from fourfold.arrays import Indices, Labels
from fourfold.data.foreign import is_series
from fourfold.data.frames import as_number, is_missing, spelled
from fourfold.errors import FourfoldError, listing, suggestion

MOST_CLASSES = 1000


def as_column(values: object, rows: int, name: str) -> Labels:
    """One value for each row, as an array."""
    column = np.asarray(values)
    if is_series(values) and column.dtype.kind in "fO":
        # NumPy would turn whole numbers with missing values into floats.
        column = np.array(values.to_list(), dtype=object)
    elif column.dtype.kind == "T":
        # NumPy cannot save its StringDType, or sort it if a value is missing.
        column = column.astype(object)
    elif column.dtype.kind == "U" and not isinstance(values, np.ndarray):
        # NumPy would turn a list's NaN into the word "nan".
        column = np.array(values, dtype=object)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.shape != (rows,):
        raise FourfoldError(f"{name} must have one value for each of the {rows} rows, but its shape is {column.shape}.")
    return column


def encode_labels(labels: Labels) -> tuple[Labels, Indices]:
    """The sorted distinct labels, and each row's position among them; −1 where it has none."""
    if labels.dtype.kind in "iu" and len(labels) and labels.min() >= 0 and labels.max() < 1 << 16:
        seen = np.bincount(labels.astype(np.intp)) > 0
        return np.flatnonzero(seen).astype(labels.dtype), (np.cumsum(seen) - 1)[labels]
    if labels.dtype != object:
        known = labels != "" if labels.dtype.kind == "U" else labels == labels
        codes = np.full(len(labels), -1)
        classes, codes[known] = np.unique(labels[known], return_inverse=True)
        return classes, codes
    listed = labels.tolist()
    distinct = [label for label in set(listed) if not is_missing(label) and label != ""]
    distinct.sort(key=(lambda label: label) if len(set(map(type, distinct))) == 1 else spelled)
    positions = {label: position for position, label in enumerate(distinct)}
    classes = np.empty(len(distinct), dtype=object)
    classes[:] = distinct
    if len(kinds := set(map(type, distinct))) == 1 and kinds <= {int, float, bool}:
        classes = np.array(distinct)
    return classes, np.array([positions.get(label, -1) for label in listed], dtype=np.intp)


def check_classes(classes: Labels, y: Indices, place: Callable[[int], str], whole: bool) -> None:
    """Refuse labels from which no rule can be learned and tested."""
    if not len(y):
        raise FourfoldError("The table has no rows with a label.")
    if whole and len(classes) == 1:
        raise FourfoldError(f'Every row has one class, "{classes[0]}", and at least 2 classes are needed.')
    counts = np.bincount(y)
    if whole and len(classes) > 10 and looks_measured(classes, counts):
        raise FourfoldError(
            f"The class column looks like measurements or ids, not labels: it has {len(classes):,} different values "
            f"in {len(y):,} rows, such as {listing(classes[:3])}. Name another column, or sort the values into classes."
        )
    if len(classes) > MOST_CLASSES:
        raise FourfoldError(f"There are {len(classes):,} classes, and the limit is {MOST_CLASSES:,}.")
    if whole and len(lone := np.flatnonzero(counts == 1)):
        others = f" The same holds for {listing(classes[lone[1:]])}." if len(lone) > 1 else ""
        raise FourfoldError(
            f'Class "{classes[lone[0]]}" has 1 row ({place(int(np.argmax(y == lone[0])))}), and at least 2 are needed. '
            f"Add rows or remove it.{others}"
        )


def looks_measured(classes: Labels, counts: Indices) -> bool:
    """Whether many values occur only once, or are numbers with fractions."""
    unsigned = [spelled(label).lstrip("-").replace(",", ".") for label in classes]
    fractions = sum("." in text and text.replace(".", "", 1).isdigit() for text in unsigned)
    return bool((counts == 1).mean() > 0.3 or fractions > len(classes) / 2)


def class_position(classes: Labels, label: object, where: str) -> int:
    """Find a class by its label, or by how the label is spelled: a file's labels are text."""
    known = classes.tolist()
    if label in known:
        return int(known.index(label))
    spellings = [spelled(each) for each in classes]
    if spelled(label) in spellings:
        return spellings.index(spelled(label))
    number = as_number(spelled(label))
    same_number = [position for position, spelling in enumerate(spellings) if as_number(spelling) == number]
    if number is not None and len(same_number) == 1:
        return same_number[0]
    raise FourfoldError(f'"{label}" in {where} is not a class. {suggestion(label, classes)}')


def case_notes(classes: Labels) -> list[str]:
    alike = defaultdict(list)
    for label in classes.tolist():
        alike[str(label).casefold()].append(label)
    return [
        f"The labels {listing(labels)} differ only in letter case, and are kept as separate classes."
        for labels in alike.values()
        if len(labels) > 1
    ]
