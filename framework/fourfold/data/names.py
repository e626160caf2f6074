"""The spelling of a column's name, which is the same whether it comes from a file or from a frame."""

import re
import unicodedata
from collections.abc import Sequence


def on_one_line(name: str) -> str:
    """A name with a space for each line break. A long name is often wrapped within its cell."""
    return re.sub(r"\s*[\r\n]\s*", " ", name).strip() if "\n" in name or "\r" in name else name


def as_in_header(name: str) -> str:
    """A name as a file's header gives it: on one line, trimmed, and with each accent within its letter."""
    return on_one_line(unicodedata.normalize("NFC", name)).strip()


def respelled(names: tuple[str, ...], known: Sequence[str]) -> tuple[str, ...]:
    """Some names, each spelled as the `known` name that a header would not tell from it, if there is one."""
    unmatched = set(names).difference(known)
    if not unmatched:
        return names
    present = set(names)
    absent = {as_in_header(name): name for name in known if name not in present}
    return tuple(absent.pop(as_in_header(name), name) if name in unmatched else name for name in names)
