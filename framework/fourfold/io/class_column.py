"""Find the class column of a sheet, and read its labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from fourfold.arrays import Labels
from fourfold.data.dates import are_dates
from fourfold.data.labels import MOST_CLASSES
from fourfold.data.roles import names_an_id
from fourfold.errors import FourfoldError, counted, listing, suggestion
from fourfold.io.cells import MISSING_WORDS
from fourfold.io.sheet import Sheet
from fourfold.options import option

_CLASS_NAMES = ("class", "label", "target")
CLASS_SPELLINGS = tuple(spelling for name in _CLASS_NAMES for spelling in (name, name.title(), name.upper()))
_NO_LABEL = "?"
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_MOST_ARBITRARY_CODES = 20
_COLUMNS_AT_EACH_END = 100


def find_class_column(sheet: Sheet, given: str | None, taken: Collection[str]) -> tuple[str, list[str]]:
    """The class column, and a note if it was guessed. A guess passes over the columns `taken` for something else."""
    if given is not None:
        if given not in sheet.names:
            unnamed = ""
            if not sheet.named:
                unnamed = f" The file seems to have no header. If it has one, give {option('header', True)}."
            hint = f"{suggestion(given, sheet.names)}{unnamed}{transposing_hint(sheet)}"
            raise FourfoldError(f'There is no class column "{given}". {hint}')
        if given in taken:
            raise FourfoldError(f'"{given}" is the class column, so it cannot have another role too.')
        return given, []
    if marked := sheet.roles.label(taken):
        return marked, [f'The class column is "{marked}".']
    free = [name for name in sheet.names if name not in taken]
    by_name = [name for name in free if name.casefold() in _CLASS_NAMES]
    if not by_name and (clash := [name for name in taken if name.casefold() in _CLASS_NAMES and name in sheet.names]):
        raise FourfoldError(f'"{clash[0]}" has another role, so name the class column with {option("label")}.')
    if len(by_name) == 1:
        return by_name[0], [f'The class column is "{by_name[0]}".']
    free = [name for name in free if name not in (*sheet.roles.aside, sheet.roles.weights)]
    if not by_name and free and _looks_like_labels(sheet, free[-1]):
        _refuse_a_case_as_the_class(sheet, free)
        return free[-1], [f'Took the last column, "{free[-1]}", as the class. Use {option("label")} to pick another.']
    ends = dict.fromkeys(free[:_COLUMNS_AT_EACH_END] + free[-_COLUMNS_AT_EACH_END:])
    likely = by_name or [name for name in ends if _looks_like_labels(sheet, name)]
    hint = f"It could be: {listing(likely)}."
    if not likely:
        hint = (
            f"None of {listing(sheet.names)} looks like labels. "
            f"If the classes are in another file, name it with {option('labels')}."
        )
    raise FourfoldError(f"Name the class column with {option('label')}. {hint}{transposing_hint(sheet)}")


def transposing_hint(sheet: Sheet) -> str:
    """A sentence to end a message with, if the first column could be the names of measurements."""
    if sheet.layout is None or sheet.transposed:
        return ""
    _, levels = sheet.text(sheet.names[0])
    if len(levels) < 0.9 * len(sheet) or any(_NUMBER.fullmatch(level) for level in levels):
        return ""
    return f" If each column is a case, give {option('transpose', True)}."


def _refuse_a_case_as_the_class(sheet: Sheet, columns: Sequence[str]) -> None:
    """Where each column is a case, a column of small counts looks like labels too."""
    hint = transposing_hint(sheet)
    if not hint:
        return
    advice = f"{hint} Otherwise name the class column with {option('label')}."
    for row, cell in enumerate(sheet.spelled(sheet.names[0])):
        if cell.casefold() in _CLASS_NAMES:
            raise FourfoldError(
                f'No column is named as the class, but {sheet.place(row)} starts with "{cell}".{advice}'
            )
    if not sheet.named or len(columns) < 3:
        return
    before, last = columns[-2:]
    in_one_series = re.sub(r"\d+", "0", before) == re.sub(r"\d+", "0", last)
    if in_one_series and _looks_like_labels(sheet, before) and _holds_numbers(sheet, last):
        raise FourfoldError(f'The last column, "{last}", looks no more like the class than "{before}" does.{advice}')


def read_labels(sheet: Sheet, name: str) -> tuple[Labels, list[str]]:
    """Each row's label as it is spelled, or "" where the cell is empty or `?`; and notes on doubtful spellings."""
    codes, levels = sheet.text(name)
    counts = dict(zip(levels, np.bincount(codes[codes >= 0]).tolist(), strict=True))
    notes = [
        f'"{level}" ({counted(counts[level], "row")}) is taken as a class. If it means no label, empty those cells.'
        for level in levels
        if level in MISSING_WORDS and level != _NO_LABEL
    ]
    if _NO_LABEL in counts:
        notes.append(f'"{_NO_LABEL}" in the class column ({counted(counts[_NO_LABEL], "row")}) is taken as no label.')
    spellings = defaultdict(list)
    for level in levels:
        if (number := _number(level)) is not None:
            spellings[number].append(level)
    notes += [
        f"The labels {listing(alike)} spell one number, and are kept as separate classes."
        for alike in spellings.values()
        if len(alike) > 1
    ]
    labels = ["" if level == _NO_LABEL else level for level in levels]
    return np.array([*labels, ""])[codes], notes  # The code of an empty cell, -1, picks the last.


def _looks_like_labels(sheet: Sheet, name: str) -> bool:
    """Whether a column holds a few words or whole numbers, over and over."""
    try:
        codes, levels = sheet.text(name)
    except FourfoldError:
        return False
    counts = np.bincount(codes[codes >= 0])
    if not 2 <= len(levels) <= min(MOST_CLASSES, counts.sum() / 2) or names_an_id(name) or are_dates(levels):
        return False
    if len(levels) > 10 and (counts == 1).mean() > 0.3:
        return False
    numbers = [number for number in map(_number, levels) if number is not None]
    if 2 * len(numbers) <= len(levels):
        return True
    # Many whole numbers are a count or an age, unless they number the classes from 0 or 1.
    numbering = min(numbers) in (0, 1) and max(numbers) - min(numbers) == len(numbers) - 1
    return all(number.is_integer() for number in numbers) and (numbering or len(numbers) <= _MOST_ARBITRARY_CODES)


def _holds_numbers(sheet: Sheet, name: str) -> bool:
    _, levels = sheet.text(name)
    return 2 * sum(_number(level) is not None for level in levels) > len(levels)


def _number(level: str) -> float | None:
    return float(level.replace(",", ".")) if _NUMBER.fullmatch(level) else None
