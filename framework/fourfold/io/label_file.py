"""Take the classes from another file, by the names of the cases."""

from collections.abc import Collection
from pathlib import Path

import attrs
import numpy as np

from fourfold.arrays import Labels
from fourfold.data.table import ROW_NAMES
from fourfold.errors import FourfoldError, counted, listing
from fourfold.io.class_column import CLASS_SPELLINGS, find_class_column, read_labels, transposing_hint
from fourfold.io.ids import marks_an_id
from fourfold.io.layout import Layout
from fourfold.io.opening import read_side_sheet
from fourfold.io.raw_cases import RawCases
from fourfold.io.sheet import Sheet
from fourfold.options import option

_MOST_COLUMNS_TRIED = 50


@attrs.frozen(eq=False)
class JoinedLabels:
    """The class of each row of a table, or "". `label` names the class column, and `key` the column of names."""

    label: str
    key: str
    labels: Labels
    notes: tuple[str, ...]


def join_labels(sheet: Sheet, path: str | Path, layout: Layout, label: str | None) -> JoinedLabels:
    """The classes that the file at `path` gives to the rows of a sheet."""
    class_names = [label] if label else CLASS_SPELLINGS
    listed = read_side_sheet(path, layout, header=True, expected=class_names)
    if not set(listed.names).isdisjoint(sheet.spelled(sheet.names[0])):  # Its first line names a case.
        listed = read_side_sheet(path, layout, header=False)
    try:
        key, listed_key = _keys(sheet, listed, class_names)
        column, choice_notes = find_class_column(listed, label if listed.named else None, [listed_key])
        labels, label_notes = read_labels(listed, column)
        classes = _classes_by_name(listed, listed_key, labels)
    except FourfoldError as error:
        raise FourfoldError(f'Cannot take the classes from "{path}". {error}') from None

    names = sheet.spelled(key)
    notes = [f'Joined "{path}" to the table by name: its "{listed_key}" is the table\'s "{key}".']
    notes += [*listed.notes, *choice_notes, *label_notes]
    if unlabelled := [name for name in names if name not in classes]:
        notes.append(f'"{path}" lacks {counted(len(unlabelled), "case")} of the table: {listing(unlabelled)}.')
    if absent := sorted(classes.keys() - names):
        notes.append(f'The table lacks {counted(len(absent), "name")} of "{path}": {listing(absent)}.')
    joined = np.array([classes.get(name, "") for name in names])
    return JoinedLabels(column if listed.named else label or "class", key, joined, tuple(notes))


def classes_of(raw: RawCases, source: object, layout: Layout) -> Labels:
    """Those in a file of labels, which lists them in the order of the cases, or else the cases' own."""
    labels = raw.labels if layout.labels is None else _labels_in_order(layout.labels, layout, len(raw.cases))
    if labels is None:
        raise FourfoldError(f'"{source}" gives no classes. Name a file that lists them with {option("labels")}.')
    if np.shape(labels) != (len(raw.cases),):
        raise FourfoldError(
            f'"{source}" has {counted(len(raw.cases), "case")}, and there are {counted(np.size(labels), "label")}.'
        )
    return labels


def _labels_in_order(path: str | Path, layout: Layout, count: int) -> Labels:
    """The classes of `count` cases that have no names: an .npy file, or a table with a row for each."""
    if str(path).lower().endswith(".npy"):
        try:
            labels = np.load(Path(path).expanduser(), allow_pickle=False)
            return np.ravel(np.char.decode(labels) if labels.dtype.kind == "S" else labels)
        except (OSError, ValueError, EOFError, AttributeError):
            raise FourfoldError(f'Cannot read "{path}" as an array of numbers or text. Pickle is never used.') from None
    listed = read_side_sheet(path, layout, header=False)
    if len(listed) == count + 1:
        listed = read_side_sheet(path, layout, header=True)
    return read_labels(listed, listed.names[0] if len(listed.names) == 1 else find_class_column(listed, None, [])[0])[0]


def _keys(sheet: Sheet, listed: Sheet, class_names: Collection[str]) -> tuple[str, str]:
    """The column of the table and the column of the list that name the cases: the pair that shares most names."""
    ours = [name for name in sheet.names[:_MOST_COLUMNS_TRIED] if name == ROW_NAMES or marks_an_id(name)]
    ours += [name for name in listed.names if listed.named and name in sheet.names and name not in class_names]
    own_cells = {name: set(sheet.spelled(name)) - {""} for name in (*ours, sheet.names[0])}
    ranks = {}
    for theirs in listed.names[:_MOST_COLUMNS_TRIED]:
        cells = set(listed.spelled(theirs))
        if theirs in class_names or 2 * len(cells) < len(listed):
            continue
        for name, own in own_cells.items():
            # Two files' row numbers always agree, whatever the order of their cases.
            numbers_rows = ROW_NAMES in (name, theirs) and all(cell.isdigit() for cell in own)
            if shared := len(own & cells):
                ranks[name, theirs] = (not numbers_rows, shared, name == theirs)
    if not ranks:
        raise FourfoldError(
            f"It names none of the table's cases, such as {listing(sheet.spelled(sheet.names[0])[:3])}. "
            "It needs a column of those names, spelled alike, and a column of classes." + transposing_hint(sheet)
        )
    return max(ranks, key=ranks.__getitem__)


def _classes_by_name(listed: Sheet, key: str, labels: Labels) -> dict[str, str]:
    classes: dict[str, str] = {}
    for row, (name, label) in enumerate(zip(listed.spelled(key), labels.tolist(), strict=True)):
        if name and classes.setdefault(name, label) != label:
            raise FourfoldError(
                f'It gives "{name}" two classes: "{classes[name]}", and "{label}" on {listed.place(row)}. Remove one.'
            )
    return classes
