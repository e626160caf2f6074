"""Read the files of SPSS, Stata and SAS, through pyreadstat."""

import io
import re
from collections import Counter
from collections.abc import Mapping

import attrs
import numpy as np
import polars as pl

from fourfold.errors import FourfoldError, listing
from fourfold.io import typed
from fourfold.io.cells import Notation
from fourfold.io.layout import Layout
from fourfold.io.names import name_columns
from fourfold.io.roles import FileRoles
from fourfold.io.sheet import Sheet
from fourfold.io.typed import Calendar
from fourfold.options import option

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


@attrs.frozen
class Format:
    """`opening` matches a file's first bytes, and `reader` is the name of pyreadstat's function."""

    name: str
    opening: bytes
    reader: str
    dates: Mapping[str, Calendar]


_FORMATS = (
    Format("SPSS", rb"\$FL[23]@", "read_sav", _SPSS_DATES),
    # Before Stata 13, a file opens with its version, its byte order and a 1.
    Format("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "read_dta", _STATA_DATES),
    Format("SAS", rb"\x00{12}\xc2\xea\x81\x60", "read_sas7bdat", _SAS_DATES),
    Format("SAS transport", rb"HEADER RECORD\*{7}LIB", "read_xport", _SAS_DATES),
)


def format_of(content: bytes) -> Format | None:
    return next((form for form in _FORMATS if re.match(form.opening, content)), None)


def read(content: bytes, form: Format, layout: Layout) -> Sheet:
    try:
        import pyreadstat
    except ImportError:
        raise FourfoldError(
            f'It is in the {form.name} format, which needs the extra "readstat": pip install "fourfold[readstat]"'
        ) from None
    # These files name their own encoding, so only one that the user chose overrules it.
    encoding = None if layout.encoding == Layout().encoding else layout.encoding
    try:
        frame, described = vars(pyreadstat)[form.reader](
            io.BytesIO(content), encoding=encoding, output_format="polars", disable_datetime_conversion=True
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise FourfoldError(
            f"The {form.name} file is damaged, or its text needs another {option('encoding')} ({error})."
        ) from None

    positions = name_columns(dict(enumerate(frame.columns)))
    columns = [_dated(column, described.original_variable_types.get(column.name) or "", form) for column in frame]
    declared = typed.declared_by({name: columns[position].dtype for name, position in positions.items()})
    value_labels = {}
    nominal = set()
    partly_labelled = []
    for name, position in positions.items():
        column = columns[position]
        labels = _by_spelling(described.variable_value_labels.get(column.name, {}), column.dtype)
        if not labels or name in declared.dates:
            continue
        value_labels[position] = labels
        labelled = typed.spelled(column).drop_nulls().unique().is_in(list(labels))
        if 2 * labelled.sum() > len(labelled) or column.dtype == pl.String:
            nominal.add(name)
        elif labelled.any():
            partly_labelled.append(name)
    notes = []
    if partly_labelled:
        notes.append(
            f"Most values of {listing(partly_labelled)} have no label, so they are numbers. If a labelled one stands "
            f"for a missing value, declare it with {option('missing')}."
        )
    declared = attrs.evolve(declared, text=frozenset(nominal), literal=frozenset(nominal))
    cells = typed.TypedColumns(typed.held(columns), positions, Notation.given(layout.decimal), value_labels)
    roles = FileRoles(has_unnamed_weights=form.name == "SPSS" and any(content[_SPSS_WEIGHT_INDEX]))
    return Sheet(tuple(positions), np.arange(1, frame.height + 1), cells, declared, notes=tuple(notes), roles=roles)


def _dated(column: pl.Series, display: str, form: Format) -> pl.Series:
    """A column of numbers as dates, if that is how the file displays it."""
    for pattern, calendar in form.dates.items():
        if column.dtype.is_numeric() and re.match(pattern, display):
            return calendar.dates(column)
    return column


def _by_spelling(labels: Mapping[float | str, str], dtype: pl.DataType) -> dict[str, str]:
    """Each label under the spelling of its value. Values that share a label stay apart."""
    # In a column of numbers, a letter is one of Stata's missing values.
    kept = {value: label for value, label in labels.items() if label and isinstance(value, str) == (dtype == pl.String)}
    if not kept:
        return {}
    values = typed.spelled(pl.Series(list(kept), strict=False))
    uses = Counter(kept.values())
    return {
        value: label if uses[label] == 1 else f"{label} ({value})"
        for value, label in zip(values, kept.values(), strict=True)
    }
