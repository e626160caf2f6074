"""Patterns that name several columns: * stands for any run of characters, and ? for any one."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from fourfold.errors import FourfoldError, listing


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
