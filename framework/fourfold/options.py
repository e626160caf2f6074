"""How a message spells an option: as a Python keyword, unless a front end has set its own spelling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Spelling: TypeAlias = Callable[[str, object], str]
"""From a keyword and its value (or None, for any value) to the words that a user would type."""


def as_keyword(keyword: str, value: object) -> str:
    if value is None:
        return f"{keyword}="
    return f'{keyword}="{value}"' if isinstance(value, str) else f"{keyword}={value}"


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_keyword)


def option(keyword: str, value: object = None) -> str:
    """Spell an option for a message, as the user would type it: in Python, or on the command line.

    Args:
        keyword: The option's keyword in Python.
        value: The value to suggest, if there is one.

    Example:
        >>> import fourfold as ff
        >>> ff.option("ignore", "age")
        'ignore="age"'
    """
    return _spelling.get()(keyword, value)


def current_spelling() -> Spelling:
    return _spelling.get()


@contextmanager
def spelled_by(spelling: Spelling) -> Iterator[None]:
    """Messages that are made inside use this spelling."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)
