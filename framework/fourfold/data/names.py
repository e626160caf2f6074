"""The spelling of a column's name, which is the same whether it comes from a file or from a frame."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence


def on_one_line(name: str) -> str:
    """A name with a space for each line break. A long name is often wrapped within its cell."""
    return re.sub(r"\s*[\r\n]\s*", " ", name).strip() if "\n" in name or "\r" in name else name


def as_in_header(name: str) -> str:
    """A name as a file's header gives it: on one line, trimmed, and with each accent within its letter."""
    return on_one_line(unicodedata.normalize("NFC", name)).strip()


def respelled(names: tuple[str, ...], known: Sequence[str]) -> tuple[str, ...]:
    """Some names, each spelled as the `known` name that a header would not tell from it, if there is one.

    Failing that, letter case is overlooked, where just one name and one known name are then alike.
    """
    unmatched = set(names).difference(known)
    if not unmatched:
        return names
    present = set(names)
    absent = {as_in_header(name): name for name in known if name not in present}
    names = tuple(absent.pop(as_in_header(name), name) if name in unmatched else name for name in names)
    wanted = _without_case(absent.values())
    matches = {name: wanted[key] for key, name in _without_case(unmatched.intersection(names)).items() if key in wanted}
    return tuple(matches.get(name, name) for name in names)


def _without_case(names: Collection[str]) -> dict[str, str]:
    """Each name under its spelling without letter case, unless another has that spelling too."""
    keys = [as_in_header(name).casefold() for name in names]
    counts = Counter(keys)
    return {key: name for key, name in zip(keys, names, strict=True) if counts[key] == 1}
