"""A reader for each format of tables."""

from __future__ import annotations

import re
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from fourfold import Reader, hookimpl
from fourfold_formats.other_formats import other_format

if TYPE_CHECKING:
    from fourfold.io import TableFile


@hookimpl
def fourfold_readers() -> dict[str, Reader]:
    """Separated text comes last, since it takes any file."""
    return {
        "Parquet": Reader(_opens_with(rb"PAR1"), _later("parquet.read"), _later("parquet.read_blocks")),
        "NumPy": Reader(_opens_with(rb"(?s)\x93NUMPY|PK\x03\x04.{26}[\w .-]+\.npy"), _later("numpy_arrays.read")),
        "Excel": Reader(_is_workbook, _later("workbook.read")),
        "SPSS": Reader(_opens_with(rb"\$FL[23]@"), _later("statistical.read_spss")),
        # Before Stata 13, a file opens with its version, its byte order and a 1.
        "Stata": Reader(_opens_with(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"), _later("statistical.read_stata")),
        "SAS transport": Reader(_opens_with(rb"HEADER RECORD\*{7}LIB"), _later("statistical.read_sas_transport")),
        "SAS": Reader(_opens_with(rb"\x00{12}\xc2\xea\x81\x60"), _later("statistical.read_sas")),
        "aeon's .ts": Reader(_is_time_series, _later("time_series.read")),
        "ARFF": Reader(_later("arff.recognizes"), _later("arff.read")),
        "LIBSVM": Reader(_later("libsvm.recognizes"), _later("libsvm.read")),
        "Orange": Reader(_later("orange.recognizes"), _later("orange.read")),
        "CSV and other separated text": Reader(
            lambda _: True, _later("separated.read"), _later("separated.read_blocks")
        ),
    }


def _opens_with(pattern: bytes) -> Callable[[TableFile], bool]:
    return lambda file: re.match(pattern, file.start) is not None


def _is_time_series(file: TableFile) -> bool:
    if not file.start.lstrip(b"\xef\xbb\xbf \r\n").startswith((b"#", b"%", b"@")):
        return False
    return re.search(r"(?im)^@(problemname|classlabel|univariate)\s", file.head) is not None


def _is_workbook(file: TableFile) -> bool:
    return file.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) and other_format(file) is None


def _later(name: str) -> Callable[..., Any]:
    """A function whose module is imported when it is first called. The readers load polars, which is slow to start."""
    module, function = name.split(".")
    return lambda *arguments: getattr(import_module(f"{__name__}.{module}"), function)(*arguments)
