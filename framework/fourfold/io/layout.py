"""What the user settles about a file."""

import attrs

from fourfold.errors import FourfoldError
from fourfold.options import option

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " "}


def _separator(given: str | None) -> str | None:
    if given is None:
        return None
    separator = _SEPARATOR_WORDS.get(given.lower(), given)
    if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator in '"\r\n':
        raise FourfoldError(f'{option("separator")} takes one punctuation mark, "tab" or "space", not "{given}".')
    return separator


@attrs.frozen
class Layout:
    """How a table is laid out in its file. What is left as None is worked out from the file."""

    separator: str | None = attrs.field(default=None, converter=_separator)
    decimal: str | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    sheet: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise FourfoldError(f'{option("decimal")} takes "." or ",", not "{self.decimal}".')
