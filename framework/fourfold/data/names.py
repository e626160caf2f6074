"""The names of columns: their spelling, which is the same from a file as from a frame, and patterns.

In a pattern, * stands for any run of characters, and ? for any one.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from fourfold.errors import FourfoldError, listing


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


def is_pattern(text: str, names: Sequence[str]) -> bool:
    """A column's own name is never a pattern, whatever it holds."""
    return ("*" in text or "?" in text) and text not in names


def matching(pattern: str, names: Sequence[str]) -> list[str]:
    # Brackets are common in names, as in "mass [kg]", so they stand for themselves.
    escaped = pattern.replace("[", "[[]")
    return [name for name in names if fnmatchcase(name, escaped)]


def expanded(texts: Iterable[str], names: Sequence[str]) -> list[str]:
    """Some names and patterns, with each pattern replaced by the names that match it."""
    return [name for text in texts for name in (matching(text, names) if is_pattern(text, names) else [text])]


def no_match(pattern: str, names: Sequence[str], purpose: str) -> FourfoldError:
    """`purpose` completes the message: No column matches "x*" <purpose>."""
    stem = pattern.casefold().replace("*", "").replace("?", "")
    pieces: dict[str, list[str]] = {}
    for name in names:
        piece = name[-len(stem) :] if pattern.startswith("*") else name[: len(stem)]
        pieces.setdefault(piece.casefold(), []).append(name)
    nearest = get_close_matches(stem, pieces, n=1, cutoff=0)
    advice = f" The nearest names are {listing(pieces[nearest[0]], most=4)}." if nearest else ""
    return FourfoldError(f'No column matches "{pattern}" {purpose}.{advice}')
