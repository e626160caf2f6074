"""The kinds of file that an output must not replace by mistake."""

import re
from pathlib import Path

import attrs


@attrs.frozen
class Kind:
    """A file is of this kind if it has this `opening` or, failing any known opening, one of these `endings`.

    A kind that is `strict` replaces only its own. The others also replace a file of no known kind.
    """

    name: str
    opening: bytes | None = None
    endings: tuple[str, ...] = ()
    strict: bool = False


MODEL = Kind("a model", rb"PK\x03\x04.{26}model\.json", (".fourfold", ".trial"), strict=True)
PAGE = Kind("a web page", rb"\s*(?i:<!doctype html|<html)", (".html", ".htm"), strict=True)
TABLE = Kind("a table", endings=(".csv", ".tsv", ".tab", ".arff"))
HEADER = Kind("a header that Fourfold wrote", rb"/\* A recognizer that was exported by Fourfold", strict=True)
OTHER = Kind("other output")
_PACKED = Kind("a workbook or another binary file of data", rb"PAR1|PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b|\$FL[23]")
_KNOWN = (MODEL, PAGE, TABLE, _PACKED)


def kind_of(path: Path) -> Kind | None:
    with path.open("rb") as file:
        start = file.read(256)
    for kind in (*_KNOWN, HEADER) if path.suffix == ".h" else _KNOWN:
        if kind.opening is not None and re.match(kind.opening, start, re.DOTALL):
            return kind
    return next((kind for kind in _KNOWN if path.suffix.lower() in kind.endings), None)
