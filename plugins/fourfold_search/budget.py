"""The best set that a price allows."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

import attrs

from fourfold import Evaluator, Features, FourfoldError, Step, SubsetSearch, settings
from fourfold_search.incumbents import may_reach
from fourfold_search.knapsack import knapsack

_MOST_FOR_EXACT = 15


@attrs.frozen
class Budget(SubsetSearch):
    """The set that scores best among those whose price is within `limit`.

    It is exact for up to 15 affordable features, and for any number if the criterion's scores add up, which makes
    it a knapsack. Otherwise it buys by gain per unit of price and then tries swaps. Where features share a price, it
    also searches among their groups as if each were one sensor. After Nelson and Levy.
    """

    name: ClassVar[str] = "budget"
    limit: float = settings.number(settings.REQUIRED, least=0)

    @property
    def needs(self) -> set[str]:
        return {"costs", "comparable_sizes"} if self.size is None else {"costs"}

    def search(self, evaluator: Evaluator, sizes: list[int]) -> Iterator[Step]:
        most = self.size or self.max_size or len(evaluator.data.features)
        search = _BudgetSearch(evaluator, self.limit, self.size or 1, most)
        if (price := evaluator.data.price(evaluator.required)) > self.limit:
            raise FourfoldError(f"The required features cost {price:g}, which is over the budget of {self.limit:g}.")
        exact = search.run()
        if search.best is None:
            what = f"No set of {self.size} features" if self.size else "No feature"
            raise FourfoldError(f"{what} was found within the budget of {self.limit:g}. Raise the limit.")
        yield evaluator.step(search.best, key="budget", proven=exact)


@attrs.define
class _BudgetSearch:
    """The `best` set so far of `fewest` to `most` features, within the price `limit`."""

    evaluator: Evaluator
    limit: float
    fewest: int
    most: int
    best: Features | None = None

    def run(self) -> bool:
        """Search, and say whether the best set is certain."""
        evaluator = self.evaluator
        if "additive" in evaluator.offers:
            self.best = knapsack(evaluator, self.limit, self.fewest, self.most)
            return True
        affordable = self.affordable(evaluator.required, evaluator.free)
        exact = len(affordable) <= _MOST_FOR_EXACT
        if not exact and evaluator.data.space.bundles:
            self.search_bundles()
        self.search_greedily()
        if exact:
            self.search_exactly([feature for feature in evaluator.by_price().ranking() if feature in affordable])
        return exact

    def affordable(self, features: Features, candidates: Sequence[int]) -> list[int]:
        """The candidates that could be added."""
        price = self.evaluator.data.price
        room = len(features) < self.most
        return [each for each in candidates if room and each not in features and price((*features, each)) <= self.limit]

    def offer(self, features: Features) -> None:
        if len(features) >= self.fewest:
            self.best = self.evaluator.best([features] if self.best is None else [self.best, features])

    def search_greedily(self) -> None:
        evaluator = self.evaluator
        before = None
        for view in (evaluator, evaluator.by_price()):
            self._fill(view, evaluator.required, evaluator.free)
        evaluator.expect(4 * len(self.best or ()) * len(evaluator.free))
        cheapest = sorted(evaluator.free, key=lambda each: evaluator.data.price([each]))
        cheapest_set = (*evaluator.required, *cheapest)[: max(self.fewest, len(evaluator.required))]
        if evaluator.data.price(cheapest_set) <= self.limit:
            self.offer(cheapest_set)
        while self.best != before and self.best is not None:
            before = self.best
            for dropped in before[len(evaluator.required) :]:
                rest = tuple(each for each in before if each != dropped)
                self.offer(rest)
                for view in (evaluator, evaluator.by_price()):
                    self._fill(view, rest, [each for each in evaluator.free if each != dropped])

    def search_bundles(self) -> None:
        """Start from each group that shares a price, and from the best whole groups that the limit allows."""
        evaluator = self.evaluator
        data = evaluator.data
        bundled = data.bundled()
        starts = list(data.space.bundles)
        if bundled.price(bundled.required) <= self.limit:
            whole = _BudgetSearch(Evaluator(bundled, evaluator.criterion), self.limit, 1, len(bundled.features))
            whole.run()
            starts.append(data.space.features_of(bundled.space.columns_of(whole.best or ())))
        for start in starts:
            features = self._fill(evaluator, evaluator.required, start)
            self._fill(evaluator.by_price(), features, evaluator.free)

    def search_exactly(self, order: list[int]) -> None:
        """Depth first: each set is extended only by the features that come after its last in `order`."""
        evaluator = self.evaluator
        nodes = [(self.evaluator.required, order)]
        evaluator.expect(2 ** len(order))
        while nodes:
            features, later = nodes.pop()
            later = self.affordable(features, later)
            if not later:
                continue
            if "monotone" not in evaluator.offers or may_reach(evaluator.score((*features, *later)), self._merit):
                for feature, merit in zip(later, evaluator.merits_with(features, later).tolist(), strict=True):
                    if may_reach(merit, self._merit):
                        self.offer((*features, feature))
                nodes += reversed([((*features, each), later[at + 1 :]) for at, each in enumerate(later)])

    @property
    def _merit(self) -> float:
        return -math.inf if self.best is None else self.evaluator.merit(self.best)

    def _fill(self, view: Evaluator, features: Features, candidates: Sequence[int]) -> Features:
        while candidates := self.affordable(features, candidates):
            features = view.grown(features, among=candidates)
            self.offer(features)
        return features
