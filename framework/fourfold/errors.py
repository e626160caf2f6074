"""What Fourfold raises and warns, and the phrases that its messages share."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class FourfoldError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do.

    Example:
        >>> import fourfold as ff
        >>> ff.System("forward(size=0)")
        Traceback (most recent call last):
        fourfold.errors.FourfoldError: In forward, size is 0, and must be a whole number from 1 up.
    """


class FourfoldWarning(UserWarning):
    """Something worth knowing that did not stop the work."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote some names for a message.

    Args:
        names: The names.
        most: How many to show. The rest are counted.

    Example:
        >>> import fourfold as ff
        >>> print(ff.listing(["age", "dose", "sex", "ward"], most=2))
        "age", "dose" and 2 more
    """
    quoted = [f'"{name}"' for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return f"{', '.join(quoted[:-1])} and {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest of the known names, or lists them when none is near.

    Args:
        name: What the user wrote.
        known: The names that would be right.

    Example:
        >>> import fourfold as ff
        >>> ff.suggestion("wieght", ["weight", "age"])
        'Did you mean "weight"?'
    """
    names = {str(each).casefold(): str(each) for each in known}
    if near := get_close_matches(str(name).casefold(), names):
        return "Did you mean " + " or ".join(f'"{names[each]}"' for each in near) + "?"
    return f"Choose from {listing(names.values(), most=20)}." if names else "There are none to choose from."


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun, for a message: `1 row`, `2 rows`.

    Args:
        number: How many.
        noun: The word for one.
        plural: The word for several, if adding s does not give it.
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that a terminal shows them and does not obey them."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)
