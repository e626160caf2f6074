"""The best set within a price when scores add up, by Nemhauser and Ullmann's lists of undominated sets."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from fourfold import Evaluator, Features


class _Basket(NamedTuple):
    price: float
    loss: float
    """Minus the score, so that baskets sort best first at each price."""
    features: Features


def knapsack(evaluator: Evaluator, limit: float, fewest: int, most: int) -> Features | None:
    price, required, free = evaluator.data.price, evaluator.required, evaluator.free
    gains = {each: evaluator.merit([each]) for each in free}
    shared = _sharing(required + free, price).difference(required)
    order = _by_group(sorted(shared), price) + sorted(set(free).difference(shared))
    baskets, sized = [_Basket(price(required), 0.0, required)], fewest > 1 or most < len(required + free)
    evaluator.expect(len(order))
    for place, feature in enumerate(order):
        own, later = price([feature]), order[place + 1 : len(shared)]
        for basket in [each for each in baskets if len(each.features) < most]:
            features = (*basket.features, feature)
            total = price(features) if place < len(shared) else round(basket.price + own, 10)
            baskets += [_Basket(total, basket.loss - gains[feature], features)] * (total <= limit)
        # Baskets are rivals only if the features still to come would cost them the same.
        kept, lowest = [], dict[Hashable, float]()
        for basket in sorted(baskets, key=lambda each: (each.price, round(each.loss, 12), len(each.features))):
            prospects = tuple(round(price((*basket.features, each)) - basket.price, 9) for each in later)
            kind = prospects, len(basket.features) if sized else bool(basket.features)
            if basket.loss < lowest.get(kind, float("inf")) - 1e-12:
                lowest[kind] = basket.loss
                kept.append(basket)
        baskets = kept
        evaluator.count(1)
    enough = [basket for basket in baskets if len(basket.features) >= fewest]
    return min(enough, key=lambda basket: round(basket.loss, 12)).features if enough else None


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
