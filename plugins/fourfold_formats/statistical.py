"""Read the files of SPSS, Stata and SAS, through pyreadstat."""

import io
import re
from collections.abc import Mapping

import attrs
import numpy as np
import polars as pl

from fourfold import FourfoldError, option
from fourfold.io import Column, Columns, Layout, TableFile
from fourfold_formats.calendars import Calendar

# These bytes of the header are 0 unless the cases are weighted. pyreadstat does not pass them on.
_SPSS_WEIGHT_INDEX = slice(76, 80)

# The display formats of dates. Any other column of numbers stays one, as a duration does.
_SPSS_DATES = {r"[AEJS]?DATE|MOYR|QYR|WKYR|YMDHMS": Calendar("1582-10-14", "ms", 1000)}
_STATA_DATES = {
    r"%-?t[cC](?![Hh][Hh][:.MSs]*$)": Calendar("1960-01-01", "ms"),
    r"%-?(t?d|tb)": Calendar("1960-01-01", "D"),
    r"%-?tw": Calendar("1960-01-01", "D", 365.25 / 52),
    r"%-?tm": Calendar("1960-01", "M"),
    r"%-?tq": Calendar("1960-01", "M", 3),
    r"%-?th": Calendar("1960-01", "M", 6),
    r"%-?ty": Calendar("0000", "Y"),
}
_SAS_DATES = {
    r"DATETIME|DATEAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|MDYAMPM|NLDATM|(B|E|IS)8601D[NTXZ]": Calendar(
        "1960-01-01", "ms", 1000
    ),
    r"(NL)?DATE|DDMMYY|MMDDYY|MMYY|YYMM|YYMON|YYQ|MONYY|JULIAN|WEEKDAT|WORDDAT|(B|E|IS)8601DA": Calendar(
        "1960-01-01", "D"
    ),
}


def read_spss(file: TableFile) -> Columns:
    columns = _read(file, "SPSS", "read_sav", _SPSS_DATES)
    return attrs.evolve(columns, has_unnamed_weights=any(file.start[_SPSS_WEIGHT_INDEX]))


def read_stata(file: TableFile) -> Columns:
    return _read(file, "Stata", "read_dta", _STATA_DATES)


def read_sas(file: TableFile) -> Columns:
    return _read(file, "SAS", "read_sas7bdat", _SAS_DATES)


def read_sas_transport(file: TableFile) -> Columns:
    return _read(file, "SAS transport", "read_xport", _SAS_DATES)


def _read(file: TableFile, name: str, function: str, dates: Mapping[str, Calendar]) -> Columns:
    """Read the format of this `name` with one of pyreadstat's functions."""
    try:
        import pyreadstat
    except ImportError:
        raise FourfoldError(
            f'It is in the {name} format, which needs the extra "readstat": pip install "fourfold[readstat]"'
        ) from None
    # These files name their own encoding, so only one that the user chose overrules it.
    encoding = None if file.layout.encoding == Layout().encoding else file.layout.encoding
    try:
        frame, described = vars(pyreadstat)[function](
            io.BytesIO(file.content()), encoding=encoding, output_format="polars", disable_datetime_conversion=True
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise FourfoldError(
            f"The {name} file is damaged, or its text needs another {option('encoding')} ({error})."
        ) from None

    cells = [_dated(column, described.original_variable_types.get(column.name) or "", dates) for column in frame]
    labels = described.variable_value_labels
    declared = [Column.stored_as(each.name, each.dtype)._replace(value_labels=labels.get(each.name)) for each in cells]
    return Columns(declared, cells, np.arange(1, frame.height + 1))


def _dated(column: pl.Series, display: str, dates: Mapping[str, Calendar]) -> pl.Series:
    """A column of numbers as dates, if that is how the file displays it."""
    for pattern, calendar in dates.items():
        if column.dtype.is_numeric() and re.match(pattern, display):
            return calendar.dates(column)
    return column
