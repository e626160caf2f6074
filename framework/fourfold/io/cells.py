"""What the spelling of a cell means: a missing value, a number or a word."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.options import option

if TYPE_CHECKING:
    import polars as pl

_SPREADSHEET_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#ERROR!", "#GETTING_DATA", "#SPILL!"),
    *("#CALC!", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#EXTERNAL!", "#PYTHON!", "#TIMEOUT!"),
)
MISSING_WORDS = ("?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", *_SPREADSHEET_ERRORS)
"""What stands for a missing value in any feature column."""

# Among words, these could be levels: "Na" is sodium, and "-" a negative test.
_MISSING_AMONG_NUMBERS = (*(word.lower() for word in MISSING_WORDS), "none", "missing", "-", "--", "–", "—", ".")
_TRUTH = {"true": "True", "TRUE": "True", "false": "False", "FALSE": "False"}

_SPACE = r"[ '’\u00a0\u202f]"
_DIGITS = rf"(?:\d+|\d{{1,3}}(?:(?:[.,]|{_SPACE})\d{{3}})+)"
NUMBER = rf"[-+−]?(?:{_DIGITS}(?:[.,]\d+)?|[.,]\d+)(?:[eE][-+]?\d+)?"
"""A number in any country's notation."""

_QUANTITY = "|".join(
    f"^(?:{form})$"
    for form in (
        rf"[<>≤≥~]?\s?-?\p{{Sc}}?\s?{NUMBER}(?:\s?[%°\p{{Sc}}]\pL?|\s[\pL/²³]{{1,5}})?",
        r"[<>≤≥]?\s?-?\d+(?:[.,]\d+\s\pL[\pL/²³]*|\s\pL+/[\pL²³]+)",
        # Whole numbers with other letters are levels: 1st, 2b.
        r"-?\d+[.,]\d+\pL{1,3}|\d+(?:[kmµ]g|[kcmµn]m|m[lLs]|lbs?|min|yrs?|k?Hz)",
        # Accountants' negatives, spreadsheets' ways to keep a number as text, and Fortran's exponent.
        rf"\({NUMBER}\)|\d+[.,]\d+-|'{NUMBER}'?|=\x22{NUMBER}\x22|[-+]?\d*\.\d+[dD][-+]?\d+",
    )
)

QUANTITY_PARTS = (
    rf"^(?<limit>[<>]=?|[≤≥])?\s?(?<sign>-)?(?<currency>\p{{Sc}})?\s?(?<number>{NUMBER})"
    r"\s?(?<unit>[%°\p{Sc}]\pL?|\pL[\pL/²³]*)?$"
)
"""A number with its limit and its unit, if it has them."""


@attrs.frozen
class Notation:
    """How numbers are written.

    1,234 has two readings, so thousands marks count only once `decimal` is given, or a cell like 1,234.5 shows it.
    """

    decimal: str = "."
    thousands: bool = False

    @classmethod
    def given(cls, decimal: str | None) -> Notation:
        """The notation with the user's decimal mark, or else the plain one."""
        return cls(decimal, thousands=True) if decimal else cls()

    @classmethod
    def of(cls, sample: pl.Series, decimal: str | None) -> Notation:
        """The notation that the user gave, or else the one that more cells can only be read in."""
        if decimal or not sample.str.contains(rf",|\d{_SPACE}\d").any():
            return cls.given(decimal)
        sample = bare_numbers(sample)
        telling = sample.filter(~sample.str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"))
        points, commas = (telling.str.contains(rf"^[-+−]?\d*[{mark}]\d+([eE][-+]?\d+)?$").sum() for mark in ".,")
        for mark, other, contrary in ((".", ",", commas), (",", ".", points)):
            grouped = rf"^[-+−]?[1-9]\d{{0,2}}(([{other}]|{_SPACE})\d{{3}})+[{mark}]\d+$"
            if not contrary and sample.str.contains(grouped).any():
                return cls(mark, thousands=True)
        return cls("," if commas > points else ".")

    def read(self, cells: pl.Series) -> Array:
        """The number in each cell, or NaN."""
        if self.thousands:
            mark = rf"[{',' if self.decimal == '.' else '.'}]|{_SPACE}"
            grouped = cells.str.contains(rf"^[-+−]?[1-9]\d{{0,2}}(({mark})\d{{3}})+([{self.decimal}]\d*)?$")
            cells = cells.str.replace_all(mark, "").zip_with(grouped, cells)
        if self.decimal == ",":
            # Swapped, so that a point fails to parse instead of passing for a decimal mark.
            cells = cells.str.replace_many([",", "."], [".", ","])
        numbers = cells.cast(float, strict=False)
        if numbers.null_count() > cells.null_count():
            numbers = cells.str.replace_all("−", "-", literal=True).cast(float, strict=False)
        return numbers.to_numpy(writable=True)


def decimal_options() -> str:
    """The two ways to settle the decimal mark, for a message."""
    return f"{option('decimal', '.')} or {option('decimal', ',')}"


def are_numbers(cells: pl.Series) -> Mask:
    """Which cells are numbers in some notation.

    Args:
        cells: A series of text.
    """
    return _mask(cells.str.contains(rf"^(?:{NUMBER}|[-+]?(?:\d+\.|(?i:inf|infinity)))$"))


def are_quantities(cells: pl.Series) -> Mask:
    """Which cells are numbers, perhaps with a unit, a currency or a bound: 12 mm, $5, <0.1."""
    return _mask(cells.str.contains(_QUANTITY))


def bare_numbers(cells: pl.Series) -> pl.Series:
    """The cells, with the limits and the units taken off their numbers."""
    return cells.str.replace(QUANTITY_PARTS, "${sign}${number}")


def are_present(cells: pl.Series) -> Mask:
    """Which cells would not be missing values in a column of numbers."""
    return _mask(~cells.str.to_lowercase().is_in(_MISSING_AMONG_NUMBERS))


def as_levels(cells: pl.Series) -> pl.Series:
    """The cells of a text feature, with null for missing and one spelling of true, false and whole numbers."""
    return cells.replace(dict.fromkeys(MISSING_WORDS) | _TRUTH).str.replace(r"^(-?\d+)[.,]0$", "$1")


def coded(cells: pl.Series) -> tuple[Indices, pl.Series]:
    """The position of each cell among the sorted spellings, or -1 for a null, and those spellings."""
    spellings = cells.drop_nulls().unique()
    # An accent can be stored within its letter or after it, and the two look the same.
    composed = spellings.str.normalize("NFC")
    levels = composed.unique().sort()
    if levels.is_empty():
        return np.full(len(cells), -1), levels
    return cells.replace_strict(spellings, levels.search_sorted(composed), default=-1).cast(int).to_numpy(), levels


def _mask(truths: pl.Series) -> Mask:
    return truths.fill_null(False).to_numpy()
