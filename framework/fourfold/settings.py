"""Validated settings for parts. Each function makes an attrs field that says what it takes."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np

from fourfold.errors import FourfoldError
from fourfold.plugin.text import Call, one_part

REQUIRED: Any = attrs.NOTHING
"""As a default: the setting must be given."""


def setting(default: object, takes: str, accepts: Callable[[Any], bool], **options: Any) -> Any:
    """A setting with a test of its own. If its default is None, its value may be None too.

    Args:
        default: The value if none is given, or `REQUIRED`.
        takes: What it takes, in words that follow "must be".
        accepts: Whether a value is allowed. Lists arrive as tuples.
        **options: Passed to `attrs.field`, such as `kw_only=True`.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Mine:
        ...     name = "mine"
        ...     k: int = ff.settings.setting(3, "an odd number", lambda k: k % 2 == 1)
        >>> Mine(k=2)
        Traceback (most recent call last):
        fourfold.errors.FourfoldError: In mine, k is 2, and must be an odd number.
    """

    def validate(part: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        if not (value is None and default is None) and not accepts(value):
            raise FourfoldError(f"In {part.name}, {field.name} is {value!r}, and must be {takes}.")

    options.setdefault("converter", _plain)
    return attrs.field(default=default, validator=validate, metadata={"takes": takes}, **options)


def whole(default: int | None, least: int = 1, most: int = 10**9, **options: Any) -> Any:
    """A whole number.

    Args:
        default: The value if none is given, or `REQUIRED`.
        least: The smallest value allowed.
        most: The largest.
        **options: Passed to `attrs.field`, such as `kw_only=True`.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Mine:
        ...     name = "mine"
        ...     depth: int = ff.settings.whole(3)
        >>> Mine(depth=0)
        Traceback (most recent call last):
        fourfold.errors.FourfoldError: In mine, depth is 0, and must be a whole number from 1 up.
    """
    takes = f"a whole number from {least} " + ("up" if most == 10**9 else f"to {most}")
    return setting(default, takes, lambda value: _is(value, Integral) and least <= value <= most, **options)


def number(
    default: float | None, least: float = -math.inf, most: float = math.inf, above: bool = False, **options: Any
) -> Any:
    """A finite number.

    Args:
        default: The value if none is given, or `REQUIRED`.
        least: The smallest value allowed.
        most: The largest.
        above: Whether `least` itself is refused.
        **options: Passed to `attrs.field`, such as `kw_only=True`.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Mine:
        ...     name = "mine"
        ...     width: float = ff.settings.number(1.0, least=0, above=True)
        >>> Mine(width=0)
        Traceback (most recent call last):
        fourfold.errors.FourfoldError: In mine, width is 0, and must be a number above 0.
    """

    def accepts(value: Any) -> bool:
        if not _is(value, Real) or abs(value) >= 1e300 or (above and value == least):
            return False
        return bool(least <= value <= most)

    return setting(default, _range_in_words(least, most, above), accepts, **options)


def flag(default: bool, **options: Any) -> Any:
    """True or False.

    Args:
        default: The value if none is given.
        **options: Passed to `attrs.field`, such as `kw_only=True`.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Mine:
        ...     name = "mine"
        ...     scale: bool = ff.settings.flag(True)
        >>> Mine()
        Mine(scale=True)
    """
    return setting(default, "True or False", lambda value: isinstance(value, bool), **options)


def one_of(default: object, *others: object, **options: Any) -> Any:
    """One of a few values.

    Args:
        default: The value if none is given.
        *others: The other values allowed.
        **options: Passed to `attrs.field`, such as `kw_only=True`.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Mine:
        ...     name = "mine"
        ...     kernel: str = ff.settings.one_of("box", "bell")
        >>> Mine("cone")
        Traceback (most recent call last):
        fourfold.errors.FourfoldError: In mine, kernel is 'cone', and must be 'box' or 'bell'.
    """
    choices = default, *others
    takes = f"{', '.join(map(repr, choices[:-1]))} or {choices[-1]!r}"
    return setting(default, takes, lambda value: any(_same(value, choice) for choice in choices), **options)


def part(slot: str, default: str | None = None, wrapper: str | None = None) -> Any:
    """Another part, which may be given in its text form.

    Args:
        slot: Its slot, such as "discriminant".
        default: The text of the part if none is given. With None, the system hands in its own part of that slot.
        wrapper: The name of a part that takes an estimator. One that is given in place of a part is wrapped in it.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Mine:
        ...     name = "mine"
        ...     search: ff.ExtractionRule = ff.settings.part("extraction", "forward")
        >>> Mine("backward(size=2)").search.size
        2
    """

    def convert(given: object) -> object:
        return None if given is None and default is None else _as_part(given, slot, wrapper)

    takes = f"a part for the slot {slot}" + ("" if default else "; left out, it is the system's")
    return attrs.field(default=default, converter=convert, metadata={"takes": takes, "slot": slot})


def parts(slot: str, wrapper: str | None = None) -> Any:
    """Any number of other parts, as a tuple. As the last unnamed setting, it takes all that remain in a text form.

    Args:
        slot: Their slot, such as "discriminant".
        wrapper: The name of a part that takes an estimator. One that is given in place of a part is wrapped in it.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Mine:
        ...     name = "mine"
        ...     voters: tuple[ff.Discriminant, ...] = ff.settings.parts("discriminant")
        >>> [each.name for each in Mine(["lda", "knn(3)"]).voters]
        ['lda', 'knn']
    """

    def convert(given: object) -> tuple[object, ...]:
        return tuple(_as_part(each, slot, wrapper) for each in (given if isinstance(given, list | tuple) else [given]))

    metadata = {"takes": f"any number of parts for the slot {slot}", "slot": slot, "many": True}
    return attrs.field(default=(), converter=convert, metadata=metadata)


def _as_part(given: object, slot: str, wrapper: str | None) -> object:
    if wrapper is not None and _is_an_estimator(given):
        given = f"{wrapper}({given})" if isinstance(given, str) else Call(wrapper, (given,))
    return one_part(given, slot)


def _is_an_estimator(given: object) -> bool:
    """Whether something is a scikit-learn estimator, or the text of one. Their names begin with a capital."""
    if isinstance(given, str | Call):
        return (given if isinstance(given, str) else given.name).strip()[:1].isupper()
    return hasattr(given, "get_params")


def _range_in_words(least: float, most: float, above: bool) -> str:
    top = f" up to {most:g}" if most < math.inf else ""
    if least == -math.inf:
        return f"a number{top}"
    if above:
        return f"a number above {least:g}{top}"
    return f"a number from {least:g} to {most:g}" if top else f"a number from {least:g} up"


def _plain(value: object) -> object:
    """NumPy's scalars as Python's and lists as tuples, so that a part can be compared, hashed and written."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _same(value: object, choice: object) -> bool:
    return type(value) is type(choice) and bool(value == choice)
