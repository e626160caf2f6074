"""Validated settings for parts. Each function makes an attrs field that says what it takes."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np

from fourfold.errors import FourfoldError

REQUIRED: Any = attrs.NOTHING
"""As a default: the setting must be given."""


def setting(default: Any, takes: str, accepts: Callable[[Any], bool], **options: Any) -> Any:
    """A setting that `accepts` some values, which `takes` describes. If its default is None, so may it be."""

    def validate(part: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        if not (value is None and default is None) and not accepts(value):
            raise FourfoldError(f"In {part.name}, {field.name} is {value!r}, and must be {takes}.")

    options.setdefault("converter", _plain)
    return attrs.field(default=default, validator=validate, metadata={"takes": takes}, **options)


def whole(default: int | None, least: int = 1, most: int = 10**9, **options: Any) -> Any:
    takes = f"a whole number from {least} " + ("up" if most == 10**9 else f"to {most}")
    return setting(default, takes, lambda value: _is(value, Integral) and least <= value <= most, **options)


def number(
    default: float | None, least: float = -math.inf, most: float = math.inf, above: bool = False, **options: Any
) -> Any:
    """A finite number from `least`, or `above` it, to `most`."""
    low = "" if least == -math.inf else f" {'above' if above else 'from'} {least:g}"
    high = f" {'up ' if above or not low else ''}to {most:g}" if most < math.inf else " up" if low and not above else ""

    def accepts(value: Any) -> bool:
        return _is(value, Real) and abs(value) < 1e300 and least <= value <= most and not (above and value == least)

    return setting(default, f"a number{low}{high}", accepts, **options)


def flag(default: bool, **options: Any) -> Any:
    return setting(default, "True or False", lambda value: isinstance(value, bool), **options)


def one_of(default: Any, *others: Any, **options: Any) -> Any:
    """The first choice is the default."""
    choices = default, *others
    takes = f"{', '.join(map(repr, choices[:-1]))} or {choices[-1]!r}"
    return setting(default, takes, lambda value: any(_same(value, choice) for choice in choices), **options)


def part(slot: str, default: str | None = None) -> Any:
    """Another part, or its text form. With no default, the system hands in its own part of that slot."""

    def convert(given: Any) -> Any:
        from fourfold.plugin.text import one_part

        return None if given is None and default is None else one_part(given, slot)

    takes = f"a part for the slot {slot}" + ("" if default else "; left out, it is the system's")
    return attrs.field(default=default, converter=convert, metadata={"takes": takes, "slot": slot})


def _plain(value: Any) -> Any:
    """NumPy's scalars as Python's and lists as tuples, so that a part can be compared, hashed and written."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _same(value: Any, choice: Any) -> bool:
    return type(value) is type(choice) and bool(value == choice)
