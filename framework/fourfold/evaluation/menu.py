"""The error of every row of the menu, from the same designs that give the system's own error."""

import math
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.data.dataset import Dataset
from fourfold.data.splits import Split
from fourfold.data.training import TrainingSet
from fourfold.design.folds import judged
from fourfold.design.found import Design
from fourfold.design.menu import OfSize, Request, WithinBudget, menu_of
from fourfold.design.system import System
from fourfold.evaluation.result import Result
from fourfold.evaluation.statistics import Interval
from fourfold.evaluation.validation import Validation
from fourfold.plugin.candidate import Candidate
from fourfold.plugin.outcome import Outcome

_MANY_CASES = 100_000


@attrs.frozen(eq=False)
class MenuRow:
    """One row of `Finding.sizes`.

    Attributes:
        size: The number of features or, for a projection, of terms. `System.sized` gives this row.
        features: The measurements that it takes, when it is designed on all the rows.
        discriminant: The text of its discriminant.
        price: What those measurements cost.
        budget: In a menu by price, the most that each fold was allowed to pay. Otherwise None.
        recommended: Whether the recognizer is this row.
    """

    size: int
    features: tuple[str, ...]
    discriminant: str
    price: float
    budget: float | None
    _result: Result
    recommended: bool = False

    @property
    def result(self) -> Result:
        """Its held-out result, on the same splits as `Finding.menu_result`."""
        return _passing(self._result)

    @cached_property
    def error(self) -> float:
        """The share of held-out cases misclassified."""
        return self.result.error

    @cached_property
    def interval(self) -> Interval:
        """Its 95% interval."""
        return self.result.interval

    @cached_property
    def auc(self) -> float | None:
        """The area under the ROC curve, if the rule ranks the cases."""
        return self.result.auc

    @cached_property
    def brier(self) -> float | None:
        """The Brier score, if the rule gives probabilities."""
        return self.result.brier


@attrs.frozen(eq=False)
class Menu:
    """A `design` on all the rows, with the held-out `result` of its system and the `results` of some requests."""

    data: Dataset
    design: Design
    result: Result | None
    results: dict[Request, Result]
    _answers: dict[Request, Candidate]

    @classmethod
    def of(
        cls,
        system: System,
        data: Dataset,
        folds: Validation,
        pairs: Sequence[Split],
        others: Sequence[Request],
        is_the_test: bool,
    ) -> "Menu":
        """The `others` are rated too, but get no row. Unless this `is_the_test`, a menu of one row is not rated."""
        outer = folds.outer_folds(system, data, pairs)
        store = outer.store(folds.jobs, with_whole=True)
        found = system.design(TrainingSet(data), store=store)
        requests = menu_of(found)
        if not pairs or not (is_the_test or len(requests) > 1):
            return cls(data, found, None, {}, {})
        result, results = folds.on_folds(outer, list(dict.fromkeys([*requests, *others])), store)
        answers: dict[Request, Candidate] = {}
        for request in requests:
            if request in results and (candidate := request.answer(found)) is not None:
                # A budget that buys nothing new has no row.
                known = [set(each.features) for each in answers.values()]
                if not isinstance(request, WithinBudget) or set(candidate.features) not in known[-1:]:
                    answers[request] = candidate
        return cls(data, found, result, results, answers)

    def recommending(self) -> "Menu":
        """If the criterion has `recommend`, the design ends in the row that it takes from all the held-out scores."""
        criterion = self.design.plan.criterion
        if not hasattr(criterion, "recommend") or self.result is None or self.result.optimistic:
            return self
        if len(self._answers) < 2:
            return self
        rated = [
            attrs.evolve(candidate, estimate=self._loss_of(self.results[request], candidate))  # type: ignore[misc]
            for request, candidate in self._answers.items()
        ]
        taken = criterion.recommend(rated, self.design.training.view)
        candidate = list(self._answers.values())[rated.index(taken)]
        return attrs.evolve(self, design=self.design.ending_in(candidate, with_stages=True))

    def rows(self) -> list[MenuRow]:
        """A row for each request that every fold could answer."""
        places = {name: place for place, name in enumerate(self.data.features)}
        picked = self.design.picked
        rows: list[MenuRow] = []
        for request, candidate in self._answers.items():
            features = tuple(sorted(candidate.features, key=places.__getitem__))
            budget = request.budget if isinstance(request, WithinBudget) else None
            size = request.size if isinstance(request, OfSize) else len(features)
            is_picked = candidate.identity == picked.identity and not any(row.recommended for row in rows)
            result = self.results[request]
            rows.append(MenuRow(size, features, candidate.discriminant, candidate.price, budget, result, is_picked))
        return rows

    def _loss_of(self, result: Result, candidate: Candidate) -> float:
        held_out = _passing(result).held_out
        soft = None if held_out.probabilities is None else held_out.probabilities[None]
        outcome = Outcome(held_out.decided[None], soft).priced([candidate.price])
        (losses,) = judged(self.design.plan.criterion, outcome, self.data.view.take(held_out.rows))
        return float(np.average(losses, weights=held_out.mass))


def _passing(result: Result) -> Result:
    """A result keeps what it works out for each case. Of many cases, a copy does that, and is then let go."""
    return attrs.evolve(result) if len(result.cases.y) > _MANY_CASES else result


def recommends(system: System) -> bool:
    """Whether its criterion takes a row of the menu, which is then worth showing even if a size was asked for."""
    return hasattr(system.discriminant_criterion, "recommend")


def with_other_sizes(rows: Sequence[MenuRow], others: Sequence[MenuRow]) -> list[MenuRow]:
    """The rows of a system of one size, among those of the same system with its size left open."""
    own = [row for row in rows if row.recommended]
    by_price = any(row.budget is not None for row in rows)
    if not own or (by_price and len(rows) > 1):
        return list(rows)

    def place(row: MenuRow) -> float:
        return row.size if not by_price else math.inf if row.budget is None else row.budget

    rest = [attrs.evolve(row, recommended=False) for row in others if place(row) != place(own[0])]
    return sorted([*own, *rest], key=place)
