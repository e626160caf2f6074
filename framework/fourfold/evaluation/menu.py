"""The error of every row of the menu, from the same designs that give the system's own error."""

from collections.abc import Sequence

import attrs

from fourfold.data.dataset import Dataset
from fourfold.design.algorithm import Design
from fourfold.design.menu import OfSize, Request, WithinBudget
from fourfold.evaluation.result import Result
from fourfold.evaluation.statistics import Interval


@attrs.frozen(eq=False)
class MenuRow:
    """One row of `Finding.sizes`.

    Attributes:
        size: The number of features or, for a projection, of terms. `System.sized` gives this row.
        features: The measurements that it takes, when it is designed on all the rows.
        discriminant: The text of its discriminant.
        price: What those measurements cost.
        budget: In a menu by price, the most that each fold was allowed to pay. Otherwise None.
        result: Its held-out result, on the same splits as `Finding.menu_result`.
    """

    size: int
    features: tuple[str, ...]
    discriminant: str
    price: float
    budget: float | None
    result: Result

    @property
    def error(self) -> float:
        """The share of held-out cases misclassified."""
        return self.result.error

    @property
    def interval(self) -> Interval:
        """Its 95% interval."""
        return self.result.interval


def menu_rows(
    data: Dataset, found: Design, requests: Sequence[Request], results: dict[Request, Result]
) -> list[MenuRow]:
    """A row for each request that every fold could answer. A budget that buys nothing new has none."""
    places = {name: place for place, name in enumerate(data.features)}
    rows: list[MenuRow] = []
    for request in requests:
        if request not in results or (candidate := request.answer(found)) is None:
            continue
        features = tuple(sorted(candidate.features, key=places.__getitem__))
        budget = request.budget if isinstance(request, WithinBudget) else None
        if budget is None or not rows or rows[-1].features != features:
            size = request.size if isinstance(request, OfSize) else len(features)
            rows.append(MenuRow(size, features, candidate.discriminant, candidate.price, budget, results[request]))
    return rows
