"""The best set within a price when scores add up, by Nemhauser and Ullmann's lists of undominated sets."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from fourfold import Evaluator, Features


class _Packing(NamedTuple):
    price: float
    loss: float
    """Minus the score, so that packings sort best first at each price."""
    features: Features


def knapsack(evaluator: Evaluator, limit: float, fewest: int, most: int) -> Features | None:
    price = evaluator.data.price
    required = evaluator.required
    free = evaluator.free
    gains = {each: evaluator.merit([each]) for each in free}
    shared = _sharing(required + free, price).difference(required)
    order = _by_group(sorted(shared), price) + sorted(set(free).difference(shared))
    packings = [_Packing(price(required), 0.0, required)]
    sized = fewest > 1 or most < len(required + free)
    evaluator.expect(len(order))
    for place, feature in enumerate(order):
        own = price([feature])
        later = order[place + 1 : len(shared)]
        for packing in [each for each in packings if len(each.features) < most]:
            features = (*packing.features, feature)
            total = price(features) if place < len(shared) else round(packing.price + own, 10)
            if total <= limit:
                packings.append(_Packing(total, packing.loss - gains[feature], features))
        # Packings are rivals only if the features still to come would cost them the same.
        kept = []
        lowest = dict[Hashable, float]()
        for packing in sorted(packings, key=lambda each: (each.price, round(each.loss, 12), len(each.features))):
            later_prices = tuple(round(price((*packing.features, each)) - packing.price, 9) for each in later)
            kind = later_prices, len(packing.features) if sized else bool(packing.features)
            if packing.loss < lowest.get(kind, float("inf")) - 1e-12:
                lowest[kind] = packing.loss
                kept.append(packing)
        packings = kept
        evaluator.count(1)
    enough = [packing for packing in packings if len(packing.features) >= fewest]
    return min(enough, key=lambda packing: round(packing.loss, 12)).features if enough else None


def _sharing(features: Features, price: Callable[[Sequence[int]], float]) -> set[int]:
    """Those that cost less beside the others than alone."""
    if (whole := price(features)) > sum(price([each]) for each in features) - 1e-9:
        return set()
    return {each for each in features if whole - price(list({*features} - {each})) < price([each]) - 1e-9}


def _by_group(features: Sequence[int], price: Callable[[Sequence[int]], float]) -> list[int]:
    """With those that share a price next to one another."""

    def leader(feature: int) -> int:
        sharing = (each for each in features if price([each, feature]) < price([each]) + price([feature]) - 1e-9)
        return min(feature, next(sharing, feature))

    return sorted(features, key=leader)
