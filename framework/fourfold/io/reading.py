"""Read a file or a sample as a Dataset to learn from."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Unpack, cast

import numpy as np

from fourfold.arrays import Labels
from fourfold.data.dataset import Dataset, Origin, dataset_of
from fourfold.data.facts import Facts
from fourfold.data.missing import MissingCodes
from fourfold.data.names import as_in_header, expanded
from fourfold.data.problem import build_problem
from fourfold.data.receiving import checked_image, table_of_cases
from fourfold.data.recordings import Windowing
from fourfold.data.roles import names_a_subject, names_an_id
from fourfold.data.table import ROW_NAMES, Table
from fourfold.data.words import checked_words
from fourfold.errors import FourfoldError
from fourfold.io.class_column import CLASS_SPELLINGS, find_class_column, read_labels
from fourfold.io.declared import ignoring
from fourfold.io.label_file import classes_of, join_labels
from fourfold.io.layout import Layout
from fourfold.io.opening import read_source
from fourfold.io.raw_cases import RawCases
from fourfold.io.samples import CLASS_COLUMN, is_sample, read_sample, relevant_in
from fourfold.io.sheet import Sheet
from fourfold.io.windows import training_windows, windowing_of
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
    skip: int | str | Iterable[int] | None = None,
    transpose: bool = False,
    labels: str | Path | None = None,
    window: int | None = None,
    step: int | None = None,
    recording: str | None = None,
    **facts: Unpack[Facts],
) -> Dataset:
    """Read a labelled table from a file, or from a sample such as `sample:iris`.

    The file may be separated text (gzipped or not), Excel, Parquet, ARFF, Orange, LIBSVM, SPSS, Stata or SAS.
    Raw cases come from a .ts, .npy or .npz file, or a folder with a subfolder of WAV files or pictures for each class.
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
        skip: The numbers of lines to leave out, counting from 1: `2`, `[2, 3]` or `"1-3,7"`.
        transpose: Whether each case is a column, and each line is a measurement that its first cell names.
        labels: A file that gives the class of each case, by the case's name. `label` is then a column of that file.
        window: For a log with a row for each sample, the samples that make one case.
        step: The samples from the start of one window to that of the next. By default they do not overlap.
        recording: The column of a log that tells its recordings apart. No window crosses from one to another.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Returns:
        The Dataset. Its `notes` say what was skipped or assumed.

    Example:
        >>> import fourfold as ff
        >>> ff.read_table("sample:wine", ignore="proline")
        <Dataset: 178 rows, 12 features, 3 classes>
    """
    layout = Layout(separator, decimal, encoding, header, sheet, skip, transpose, labels)
    if not isinstance(label, str | None):
        raise FourfoldError(f'The class column is given by name, not as {label!r}. With no header, use "x1", "x2"...')
    given = {fact: _columns(fact, value) for fact, value in facts.items()}
    windowing = windowing_of(window, step, recording and as_in_header(recording))
    if is_sample(source):
        layout.refuse_arranging(source)
        if labels is not None:
            raise FourfoldError(f'"{source}" has its own classes, so leave out {option("labels")}.')
        table, classes = read_sample(source, label)
        origin = Origin(CLASS_COLUMN, relevant=relevant_in(source))
    else:
        table, classes, origin, given = _read_file(source, layout, label and as_in_header(label), given, windowing)
    if windowing is not None:
        if is_sample(source) or table.received is not None:
            raise FourfoldError(f'"{source}" is no log with a row for each sample, so leave out {option("window")}.')
        table, classes, notes, given = training_windows(table, classes, windowing, given)
        origin = Origin(origin.label, (*origin.notes, *notes))
    return dataset_of(build_problem(table, classes, cast(Facts, given)), origin)


def _read_file(
    source: str | Path, layout: Layout, label: str | None, facts: dict[str, object], windowing: Windowing | None
) -> tuple[Table, Labels, Origin, dict[str, object]]:
    """The table, its labels, what reading found, and the facts with those that the file, or a file of labels, adds."""
    taken = _named(facts, *_ONE_COLUMN, *COLUMN_LISTS)
    breaks = () if windowing is None else windowing.breaks
    taken.update(breaks)
    class_names = [label] if label else CLASS_SPELLINGS
    sheet = read_source(source, layout, expected=[*taken, *class_names])
    if isinstance(sheet, RawCases):
        layout.refuse_arranging(source)
        if facts.get("signals"):
            raise FourfoldError(f'"{source}" has its own channels, so leave out {option("signals")}.')
        table = table_of_cases(sheet.as_images(checked_image(facts.get("image"))))
        return table, classes_of(sheet, source, layout), Origin(CLASS_COLUMN, sheet.notes), facts
    if sheet.layout is None:
        layout.refuse_arranging(source)
    if layout.labels is None:
        label, notes = find_class_column(sheet, label, taken)
        labels, label_notes = read_labels(sheet, label)
        notes += label_notes
    else:
        joined = join_labels(sheet, layout.labels, layout, label)
        label = joined.label
        labels = joined.labels
        notes = list(joined.notes)
        if label in sheet.names:
            notes.append(f'The table\'s own column "{label}" is not used.')
        if joined.key not in taken:
            facts = _with_key(facts, sheet, joined.key)
    others = [name for name in sheet.names if name != label]
    facts, role_notes = sheet.roles.added_to(facts, {label, *_named(facts, *_ONE_COLUMN, *COLUMN_LISTS, among=others)})
    notes += role_notes
    table, cell_notes = _features(sheet, others, facts, breaks)
    return table, labels, Origin(label, (*sheet.notes, *notes, *cell_notes, *_multiline_notes(table))), facts


def _with_key(facts: dict[str, object], sheet: Sheet, key: str) -> dict[str, object]:
    """The names that gave the classes are no feature. Rows that share one are a subject's."""
    names = [name for name in sheet.spelled(key) if name]
    if len(set(names)) < len(names) and facts.get("groups") is None:
        return facts | {"groups": key}
    return ignoring(facts, [key])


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


def _columns(fact: str, value: object) -> object:
    """A fact with its columns in one form: a name for those of one column, and a list for the others."""
    if fact in COLUMN_LISTS and value is not None:
        columns = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return [as_in_header(column) if isinstance(column, str) else column for column in columns]
    if fact in ("sensors", "signals") and isinstance(value, Mapping):
        return {name: _columns("keep", columns) for name, columns in value.items()}
    if fact in _ONE_COLUMN and isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    return as_in_header(value) if fact in _ONE_COLUMN and isinstance(value, str) else value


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


def _features(
    sheet: Sheet, names: Sequence[str], given: Mapping[str, object], codes: Sequence[str]
) -> tuple[Table, list[str]]:
    """The columns beside the class. A broken cell stops the reading only in a column that may be a feature."""
    missing = MissingCodes.of(given.get("missing"))
    sheet = sheet.without(missing.words)
    text = _named(given, "groups", "categorical", among=names).union(name for name in codes if name in names)
    wanted = _named(given, "keep", "require", "time", "weights", among=names)
    ignored = _named(given, "ignore", among=names).intersection(names) - wanted
    blank = sheet.unreadable(sorted(ignored), text=text)
    settled = text | wanted | blank
    for name in names:
        identifies = name not in settled and (name == ROW_NAMES or names_an_id(name) or names_a_subject(name))
        # Ids such as 17 and 17b are not broken numbers, and long ones would be rounded into one another.
        if identifies and (sheet.unreadable([name]) or (np.abs(sheet.table([name]).values) >= 2**53).any()):
            text.add(name)
    words = checked_words(given.get("words"), missing)
    return sheet.features(names, text=text, numbers=_named(given, "weights"), words=words, blank=blank)
