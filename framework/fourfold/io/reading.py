"""Read a file or a sample: as a Dataset to learn from, or as cases for a model to decide."""

import unicodedata
import warnings
from collections.abc import Callable, Collection, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Unpack, cast

import attrs
import numpy as np

from fourfold.arrays import Labels
from fourfold.data.dataset import Dataset
from fourfold.data.facts import Facts
from fourfold.data.frames import categories
from fourfold.data.missing import MissingCodes
from fourfold.data.roles import names_a_subject, names_an_id
from fourfold.data.table import ROW_NAMES, Table
from fourfold.errors import FourfoldError, FourfoldWarning, listing, suggestion
from fourfold.io import Layout, Sheet, read_sheet
from fourfold.io.class_column import CLASS_SPELLINGS, find_class_column, read_labels
from fourfold.io.ids import read_ids
from fourfold.io.matching import match_by_position
from fourfold.io.samples import CLASS_COLUMN, is_sample, read_sample

_ONE_COLUMN = ("groups", "time", "weights")
COLUMN_LISTS = ("ignore", "keep", "require", "categorical")


def read_table(
    source: str | Path,
    label: str | None = None,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    sheet: str | None = None,
    **facts: Unpack[Facts],
) -> Dataset:
    """Read a labelled table from separated text (gzipped or not), Excel, Parquet or ARFF, or from `sample:iris`.

    `label` names the class column. Without it, that is the column named class, label or target, or else the last if
    it looks like labels. The layout options that are left as None are worked out from the file, and the Dataset's
    `notes` say what was skipped or assumed. `facts` are those of `Dataset`.
    """
    layout = Layout(separator, decimal, encoding, header, sheet)
    if not isinstance(label, str | None):
        raise FourfoldError(f'The class column is given by name, not as {label!r}. With no header, use "x1", "x2"...')
    given = {fact: _columns(fact, value) for fact, value in facts.items()}
    notes: list[str] = []
    if is_sample(source):
        (table, labels), label = read_sample(source, label), CLASS_COLUMN
    else:
        label = label and _as_in_header(label)
        taken = _named(given, *_ONE_COLUMN, *COLUMN_LISTS)
        found = read_sheet(source, layout, expected=[*taken, *([label] if label else CLASS_SPELLINGS)])
        label, choice = find_class_column(found, label, taken)
        labels, doubts = read_labels(found, label)
        found = found.without(MissingCodes.of(facts.get("missing")).words)
        table = _features(found, [name for name in found.names if name != label], given)
        notes = [*found.notes, *choice, *doubts]
    data = Dataset(table, labels, **cast(Facts, given))
    data.label, data.notes = label, (*notes, *data.notes)
    return data


def _warn(note: str) -> None:
    warnings.warn(note, FourfoldWarning, stacklevel=3)


def read_cases(
    source: str | Path,
    layout: Layout,
    *,
    needed: Sequence[str],
    text: Collection[str],
    all_names: Sequence[str],
    named: bool,
    label: str | None = None,
    missing: tuple[str, ...] = (),
    on_note: Callable[[str], object] = _warn,
) -> tuple[Table, Labels | None, dict[str, list[str]]]:
    """The `needed` columns of new cases, their labels if `label` is given ("" for none), and their id columns.

    The columns in `text` are read as text and the rest as numbers, whatever they look like. `all_names` are the
    training table's columns without the class, and `named` says whether a header gave them: a file with no header is
    matched to them by position. The words in `missing` stand for a missing value.
    `on_note` is told what was skipped or assumed.
    """
    if is_sample(source):
        table, labels = read_sample(source)
        _require(source, table.names, needed, named)
        return _sample_columns(table, needed, text), labels if label else None, {}
    label = label and _as_in_header(label)
    sheet = read_sheet(source, layout, expected=[*all_names, label] if label else all_names, keep_empty=True)
    notes = list(sheet.notes)
    if not sheet.named:
        try:
            sheet, note = match_by_position(sheet, needed, all_names, named, label)
        except FourfoldError as error:
            raise FourfoldError(f'Cannot read "{source}". {error}') from None
        notes.append(note)
    _require(source, sheet.names, needed, named)
    if label and label not in sheet.names:
        raise FourfoldError(f'"{source}" has no class column "{label}". {suggestion(label, sheet.names)}')
    used = {*needed, label}
    table = sheet.without(missing).table(needed, text=text, numbers=set(needed).difference(text))
    ids = read_ids(sheet, [name for name in sheet.names if name not in used]) if sheet.named or named else {}
    truth, doubts = read_labels(sheet, label) if label else (None, [])
    for note in (*notes, *doubts):
        on_note(note)
    return attrs.evolve(table, named=True), truth, ids


def _as_in_header(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def _columns(fact: str, value: Any) -> Any:
    """A fact with its columns in one form: a name for those of one column, and a list for the others."""
    if fact in COLUMN_LISTS and value is not None:
        columns = [value] if isinstance(value, str | Integral) else value
        return [_as_in_header(column) if isinstance(column, str) else column for column in columns]
    if fact in _ONE_COLUMN and isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    return _as_in_header(value) if fact in _ONE_COLUMN and isinstance(value, str) else value


def _named(given: dict[str, Any], *facts: str, among: Sequence[str] = ()) -> set[str]:
    """The columns that some facts name. Positions count only once the columns that they are `among` are known."""
    names = {given[fact] for fact in facts if isinstance(given.get(fact), str)}
    for column in (column for fact in facts if fact in COLUMN_LISTS for column in given.get(fact) or ()):
        if isinstance(column, str):
            names.add(column)
        elif isinstance(column, Integral) and 0 <= int(column) < len(among):
            names.add(among[int(column)])
    return names


def _features(sheet: Sheet, names: Sequence[str], given: dict[str, Any]) -> Table:
    """The columns beside the class. A broken cell stops the reading only in a column that may be a feature."""
    text = _named(given, "groups", "categorical", among=names)
    wanted = _named(given, "keep", "require", "time", "weights", among=names)
    ignored = _named(given, "ignore", among=names).intersection(names) - wanted
    blank = sheet.unreadable(sorted(ignored), text=text)
    settled = text | wanted | blank
    for name in names:
        identifies = name not in settled and (name == ROW_NAMES or names_an_id(name) or names_a_subject(name))
        # Ids such as 17 and 17b are not broken numbers, and long ones would be rounded into one another.
        if identifies and (sheet.unreadable([name]) or (np.abs(sheet.table([name]).values) >= 2**53).any()):
            text.add(name)
    return sheet.table(names, text=text, numbers=_named(given, "weights"), blank=blank)


def _require(source: str | Path, names: Sequence[str], needed: Sequence[str], named: bool) -> None:
    present = set(names)
    if missing := [name for name in needed if name not in present]:
        hint = (
            suggestion(missing[0], [name for name in names if name not in needed] or names)
            if named
            else "The training table had no header, so its columns are x1, x2 and so on. Use those names or remove "
            "the header; if the first line is data, give --no-header."
        )
        raise FourfoldError(f'"{source}" lacks {listing(missing)}, which the model needs. {hint}')


def _sample_columns(table: Table, needed: Sequence[str], text: Collection[str]) -> Table:
    values, levels = table.values[:, [table.names.index(name) for name in needed]], {}
    for position, name in enumerate(needed):
        if name in text:
            values[:, position], levels[name] = categories(values[:, position])
    return Table(tuple(needed), values, levels)
