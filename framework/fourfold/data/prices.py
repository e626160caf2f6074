"""What measurements cost."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import attrs

from fourfold.errors import FourfoldError


@attrs.frozen
class Price:
    """The price of one measurement. Once another of its `group` is paid for, it costs only `discounted`.

    Attributes:
        cost: The price of the measurement on its own.
        group: A name for the measurements that share part of their cost, such as the tests on one blood sample.
        discounted: The price once the shared part is paid. It is `cost` if it is left out.

    Example:
        >>> import fourfold as ff
        >>> blood_test = ff.Price(7, group="blood", discounted=5)
        >>> data = ff.read_table("sample:iris", costs=[blood_test, blood_test, 1, 1])
        >>> data.price([0]), data.price([0, 1])
        (7.0, 12.0)
    """

    cost: float
    group: str | None = None
    discounted: float | None = None


def checked_price(feature: str, given: object) -> Price:
    price = given if isinstance(given, Price) else Price(cast(float, given))
    try:
        cost = float(price.cost)
        discounted = cost if price.discounted is None or price.group is None else float(price.discounted)
    except (TypeError, ValueError):
        raise FourfoldError(f'The cost of "{feature}" is {given!r}, which is not a number.') from None
    if not 0 <= cost < float("inf"):
        raise FourfoldError(f'The cost of "{feature}" is {cost:g}, and must be finite and at least 0.')
    if not 0 <= discounted <= cost:
        raise FourfoldError(f'The discounted cost of "{feature}" is {discounted:g}, and must be from 0 to {cost:g}.')
    return Price(cost, price.group, discounted)


def total_price(prices: Mapping[str, Price], features: Iterable[str]) -> float:
    """Each feature's discounted cost, and each group's shared part once.

    Where a group's members differ in their shared part the largest counts, so no addition lowers a price.
    """
    total = 0.0
    shared: dict[str, float] = {}
    for feature in features:
        price = prices[feature]
        own = price.cost if price.discounted is None else price.discounted
        total += own
        if price.group is not None:
            shared[price.group] = max(shared.get(price.group, 0), price.cost - own)
    return round(total + sum(shared.values()), 10)


def bundles_of(prices: Mapping[str, Price], items: Sequence[Iterable[str]]) -> tuple[tuple[int, ...], ...]:
    """The sets of features that share part of a price. `items` has what is paid for with each feature."""
    members: dict[str, set[int]] = {}
    for feature, own in enumerate(items):
        for price in (prices[item] for item in own):
            if price.group is not None and price.discounted != price.cost:
                members.setdefault(price.group, set()).add(feature)
    bundles: list[set[int]] = []
    for group in members.values():
        joined = group.union(*(bundle for bundle in bundles if bundle & group))
        bundles = [bundle for bundle in bundles if not bundle & group] + [joined]
    return tuple(sorted(tuple(sorted(bundle)) for bundle in bundles if len(bundle) > 1))
