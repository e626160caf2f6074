"""Read a file or a sample as cases for a model to decide, with the types of its training table."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

import attrs

from fourfold.arrays import Labels
from fourfold.data.frames import categories
from fourfold.data.names import as_in_header, respelled
from fourfold.data.table import Table, made_up_names
from fourfold.data.words import Words
from fourfold.errors import FourfoldError, FourfoldWarning, counted, listing, suggestion
from fourfold.io.class_column import read_labels
from fourfold.io.ids import read_ids
from fourfold.io.label_file import join_labels
from fourfold.io.layout import Layout
from fourfold.io.opening import read_sheet
from fourfold.io.quantities import QuantitiesFound
from fourfold.io.samples import is_sample, read_sample
from fourfold.io.sheet import Sheet
from fourfold.options import option


@attrs.frozen
class Block:
    """Some rows of a file, what was `found` in the cells before them, and the `ids` if they are known."""

    sheet: Sheet
    found: QuantitiesFound
    ids: Sequence[str] | None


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
    trained_label: str | None = None,
    batch: str | None = None,
    missing: tuple[str, ...] = (),
    words: Words | None = None,
    levels: Mapping[str, Collection[str]] | None = None,
    on_note: Callable[[str], object] = _warn,
    block: Block | None = None,
) -> tuple[Table, Labels | None, dict[str, list[str]]]:
    """The `needed` columns of new cases, their labels if `label` is given ("" for none), and their id columns.

    The columns in `text` are read as text and the rest as numbers, whatever they look like. `all_names` are the
    training table's columns without the class, and `named` says whether a header gave them: a file with no header is
    matched to them by position. The words in `missing` stand for a missing value, and those in `words` for numbers.
    `levels` are those that training saw in the text columns. `on_note` is told what was skipped or assumed.
    `trained_label` was the class column in training, and is never taken for a feature.
    The column `batch` is read too, as text, if the file has it.
    Given a `block` of the file, only that is read.
    """
    if is_sample(source):
        table, labels = read_sample(source)
        _require(source, table.names, needed, named)
        return _sample_columns(table, needed, text), labels if label else None, {}
    label = label and as_in_header(label)
    if block is None:
        expected = [as_in_header(name) for name in all_names]
        whole = read_sheet(source, layout, expected=[*expected, label] if label else expected, new_cases=True)
        block = Block(whole, QuantitiesFound(), ids=None)
    known = [*(all_names if named else ()), *filter(None, (label, trained_label))]
    sheet = block.sheet.renamed(dict(zip(respelled(block.sheet.names, known), block.sheet.names, strict=True)))
    if sheet.layout is None:
        layout.refuse_arranging(source)
    notes = list(sheet.notes)
    if not sheet.named:
        try:
            sheet, note = _match_by_position(sheet, needed, all_names, named, None if layout.labels else label)
        except FourfoldError as error:
            raise FourfoldError(f'Cannot read "{source}". {error}') from None
        notes.append(note)
    _require(source, [name for name in sheet.names if name in needed or name != trained_label], needed, named)
    truth, doubts = _truth(source, sheet, layout, label, all_names) if label else (None, [])
    used = {*needed, label}
    numbers = [name for name in needed if name not in text]
    if layout.thousands_points:
        sheet.refuse_thousands_points(numbers, block.found)
    sheet = sheet.without(missing).knowing(levels or {})
    also = (
        [batch] if batch in sheet.names and batch not in needed and not sheet.unreadable([batch], text=[batch]) else []
    )
    table, cell_notes = sheet.features(
        [*needed, *also], text=[*text, *also], numbers=numbers, words=words or {}, found=block.found
    )
    for name, unit in table.units.items():
        if name not in layout.units and name not in sheet.units:
            raise FourfoldError(
                f'Column "{name}" is in "{unit}", but had no unit in training. '
                "Write plain numbers, on the scale of the training table."
            )
    if block.ids is not None:
        ids = {name: sheet.spelled(name) for name in block.ids}
    else:
        ids = read_ids(sheet, [name for name in sheet.names if name not in used]) if sheet.named or named else {}
    for note in (*notes, *cell_notes, *doubts):
        on_note(note)
    return attrs.evolve(table, named=True), truth, ids


def _truth(
    source: str | Path, sheet: Sheet, layout: Layout, label: str, features: Sequence[str]
) -> tuple[Labels, list[str]]:
    """The classes of new cases, and notes."""
    if layout.labels is not None:
        joined = join_labels(sheet, layout.labels, layout, label)
        return joined.labels, list(joined.notes)
    if label not in sheet.names:
        spare = sorted(set(sheet.names).difference(features))
        hint = f"Its other columns are {listing(spare)}. " if spare else ""
        raise FourfoldError(
            f'"{source}" has no class column "{label}". {hint}'
            f"Add one of that name, or name a file of classes with {option('labels')}."
        )
    return read_labels(sheet, label)


def _require(source: str | Path, names: Sequence[str], needed: Sequence[str], named: bool) -> None:
    present = set(names)
    missing = [name for name in needed if name not in present]
    if not missing:
        return
    spare = [name for name in names if name not in needed]
    if not named:
        hint = (
            "The training table had no header, so its columns are x1, x2 and so on. Use those names or remove "
            f"the header; if the first line is data, give {option('header', False)}."
        )
    elif get_close_matches(missing[0].casefold(), [name.casefold() for name in spare]):
        hint = f"{suggestion(missing[0], spare)} If so, rename it."
    else:
        hint = "Add a column of each name. Its cells may be empty where nothing was measured."
    raise FourfoldError(f'"{source}" lacks {listing(missing)}, which the model needs. {hint}')


def _sample_columns(table: Table, needed: Sequence[str], text: Collection[str]) -> Table:
    values = table.values[:, [table.names.index(name) for name in needed]]
    levels = {}
    for position, name in enumerate(needed):
        if name in text:
            values[:, position], levels[name] = categories(values[:, position])
    return Table(tuple(needed), values, levels)


def _match_by_position(
    sheet: Sheet, needed: Sequence[str], all_names: Sequence[str], named: bool, label: str | None
) -> tuple[Sheet, str]:
    """The sheet under the training table's names, and a note that says how they were matched.

    The file must have all the training table's columns, with or without the class. An empty column may be a feature
    with no values, or padding, so each reading is tried, and those that fit must agree on the columns that matter.
    """
    with_class = _with_class(all_names, named, label)
    orders = [order for order in (with_class, None if label else all_names) if order is not None]
    wanted = [*needed, *([label] if label else [])]
    filled = [name for name in sheet.names if name not in sheet.empty]
    last = sheet.names.index(filled[-1])
    readings = [filled, *(sheet.names[:end] for end in range(last + 1, len(sheet.names) + 1))]
    matches = [
        dict(zip(order, columns, strict=True)) for order in orders for columns in readings if len(order) == len(columns)
    ]
    matches = [match for match in matches if label is None or match[label] not in sheet.empty]

    header = (
        f"Add a header that names {listing(wanted)}, or give {option('header', True)} if line {sheet.lines[0]} is one."
    )
    if not matches:
        place = "" if with_class else ", whose place in such a file is not known"
        raise FourfoldError(
            f"It has no header and {counted(len(sheet.names), 'column')}, but the training table had "
            f"{len(all_names):,} besides the class{place}. {header}"
        )
    if len({tuple(match[name] for name in wanted) for match in matches}) > 1:
        empty = next(number for number, name in enumerate(sheet.names, start=1) if name in sheet.empty)
        raise FourfoldError(
            f"It has no header, and column {empty} is empty, so the columns can be matched in more than one way. "
            f'Write "?" in it if its values are all missing, or else remove it. {header}'
        )
    match = matches[0]
    extra = match.keys() - all_names
    which = f"with the class as column {list(match).index(extra.pop()) + 1}" if extra else "without the class"
    return sheet.renamed(match), f"There is no header, so the columns are taken in the training table's order, {which}."


def _with_class(all_names: Sequence[str], named: bool, label: str | None) -> Sequence[str] | None:
    """The training table's columns with the class among them, if its place is known."""
    numbered = made_up_names(len(all_names) + 1)
    known = set(all_names)
    if not named:
        # The one number that the features lack is the class's.
        place = next(place for place, name in enumerate(numbered) if name not in known)
    elif label in numbered:
        place = numbered.index(label)
    else:
        return None
    if label in known:
        return None
    return (*all_names[:place], label or numbered[place], *all_names[place:])
