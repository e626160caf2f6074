"""How figures and lists are written."""

import math
from collections.abc import Iterable


def percent(share: float | None) -> str:
    if share is None or math.isnan(share):
        return "-"
    return f"{share:.2%}" if 0 < share < 0.001 or 0.9995 <= share < 0.99995 else f"{share:.1%}"


def points(difference: float) -> str:
    """A difference of shares, in percentage points."""
    return f"{100 * difference:.1f}"


def span(interval: tuple[float, float]) -> str:
    return f"{percent(interval[0])} to {percent(interval[1])}"


def figure(value: float | None) -> str:
    """About three digits, and never an exponent for a price."""
    if value is None or math.isnan(value):
        return "-"
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 1 else f"{value:.3g}"


def count(mean: float) -> str:
    """A mean number of things."""
    return f"{mean:,.1f}".removesuffix(".0")


def some(items: Iterable[str], most: int = 40) -> list[str]:
    listed = list(items)
    return listed if len(listed) <= most else [*listed[: most - 1], f"and {len(listed) - most + 1:,} more"]
