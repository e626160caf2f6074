"""Read a file or a sample: as a Dataset to learn from, or as cases for a model to decide."""

import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Unpack, cast

import attrs
import numpy as np

from fourfold.arrays import Labels
from fourfold.data.dataset import Dataset, Origin, dataset_of
from fourfold.data.facts import Facts
from fourfold.data.frames import categories
from fourfold.data.missing import MissingCodes
from fourfold.data.patterns import expanded
from fourfold.data.problem import build_problem
from fourfold.data.roles import names_a_subject, names_an_id
from fourfold.data.table import ROW_NAMES, Table
from fourfold.errors import FourfoldError, FourfoldWarning, listing, suggestion
from fourfold.io.class_column import CLASS_SPELLINGS, find_class_column, read_labels
from fourfold.io.formats import read_sheet
from fourfold.io.ids import read_ids
from fourfold.io.layout import Layout
from fourfold.io.matching import match_by_position
from fourfold.io.samples import CLASS_COLUMN, is_sample, read_sample, relevant_in
from fourfold.io.sheet import Sheet
from fourfold.options import option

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

    The layout options that are left as None are worked out from the file.

    Args:
        source: The file, or a sample: `sample:iris`, `sample:wine`, `sample:breast_cancer` or `sample:digits`.
            `synthetic:xor`, `synthetic:linear` and `synthetic:redundant` are made up, with known relevant features.
        label: The class column. By default it is the one named class, label or target, or else the last column if
            that looks like labels.
        separator: The character between the cells of a text file, or "tab" or "space".
        decimal: The decimal mark, "." or ",". Once it is given, thousands marks are read too.
        encoding: The encoding of a text file.
        header: Whether the table starts with column names. Without them, the columns are x1, x2 and so on.
        sheet: The worksheet of a workbook. By default it is the largest.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Returns:
        The Dataset. Its `notes` say what was skipped or assumed.

    Example:
        >>> import fourfold as ff
        >>> ff.read_table("sample:wine", ignore="proline")
        <Dataset: 178 rows, 12 features, 3 classes>
    """
    layout = Layout(separator, decimal, encoding, header, sheet)
    if not isinstance(label, str | None):
        raise FourfoldError(f'The class column is given by name, not as {label!r}. With no header, use "x1", "x2"...')
    given = {fact: _columns(fact, value) for fact, value in facts.items()}
    if is_sample(source):
        table, labels = read_sample(source, label)
        origin = Origin(CLASS_COLUMN, relevant=relevant_in(source))
    else:
        table, labels, origin = _read_file(source, layout, label and _as_in_header(label), given)
    return dataset_of(build_problem(table, labels, cast(Facts, given)), origin)


def _read_file(
    source: str | Path, layout: Layout, label: str | None, facts: Mapping[str, object]
) -> tuple[Table, Labels, Origin]:
    taken = _named(facts, *_ONE_COLUMN, *COLUMN_LISTS)
    class_names = [label] if label else CLASS_SPELLINGS
    sheet = read_sheet(source, layout, expected=[*taken, *class_names])
    label, choice_notes = find_class_column(sheet, label, taken)
    labels, label_notes = read_labels(sheet, label)
    sheet = sheet.without(MissingCodes.of(facts.get("missing")).words)
    table = _features(sheet, [name for name in sheet.names if name != label], facts)
    return table, labels, Origin(label, (*sheet.notes, *choice_notes, *label_notes, *_multiline_notes(table)))


def _multiline_notes(table: Table) -> list[str]:
    """A note for each of the first few text columns that may have swallowed rows."""
    notes = []
    for name, levels in table.levels.items():
        lines = max((level.count("\n") + 1 for level in levels), default=1)
        if lines > 1:
            notes.append(
                f'A quoted cell of "{name}" runs over {lines} lines. If a quote mark is stray, rows are lost in it.'
            )
    return notes[:5]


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


def _columns(fact: str, value: object) -> object:
    """A fact with its columns in one form: a name for those of one column, and a list for the others."""
    if fact in COLUMN_LISTS and value is not None:
        columns = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return [_as_in_header(column) if isinstance(column, str) else column for column in columns]
    if fact == "sensors" and isinstance(value, Mapping):
        return {name: _columns("keep", columns) for name, columns in value.items()}
    if fact in _ONE_COLUMN and isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    return _as_in_header(value) if fact in _ONE_COLUMN and isinstance(value, str) else value


def _named(given: Mapping[str, object], *facts: str, among: Sequence[str] = ()) -> set[str]:
    """The columns that some facts name. Positions and patterns count once the columns they are `among` are known."""
    columns: list[object] = []
    for fact in facts:
        value = given.get(fact)
        if isinstance(value, str):
            columns.append(value)
        elif fact in COLUMN_LISTS and isinstance(value, list):
            columns.extend(value)
    names = set()
    for column in columns:
        if isinstance(column, str):
            names.update(expanded([column], among))
        elif isinstance(column, Integral) and 0 <= int(column) < len(among):
            names.add(among[int(column)])
    return names


def _features(sheet: Sheet, names: Sequence[str], given: Mapping[str, object]) -> Table:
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
            f"the header; if the first line is data, give {option('header', False)}."
        )
        raise FourfoldError(f'"{source}" lacks {listing(missing)}, which the model needs. {hint}')


def _sample_columns(table: Table, needed: Sequence[str], text: Collection[str]) -> Table:
    values = table.values[:, [table.names.index(name) for name in needed]]
    levels = {}
    for position, name in enumerate(needed):
        if name in text:
            values[:, position], levels[name] = categories(values[:, position])
    return Table(tuple(needed), values, levels)
