"""The menu: what a design would have picked under a narrower request, such as for exactly five features.

A design has judged every size already, so answering a request costs one more fit at most.
"""

import math
from typing import TypeAlias

import attrs
import numpy as np

from fourfold.data.view import DataView
from fourfold.design.flash import chosen_that_fits
from fourfold.design.found import Design
from fourfold.design.search import Sized
from fourfold.model.decision import Decision
from fourfold.plugin.candidate import Candidate
from fourfold.plugin.extractors import Subset
from fourfold.plugin.tags import Tags

_MOST_ROWS = 9


@attrs.frozen
class OfSize:
    """What `System.sized` would pick. It is unknown unless every search that ran has proposed this size."""

    size: int

    def answer(self, found: Design) -> Candidate | None:
        return _chosen(found, [each for each in found.candidates if each.step.key == self.size])


@attrs.frozen
class WithinBudget:
    """The candidate of least error, or loss, among those whose price is at most `budget`."""

    budget: float

    def answer(self, found: Design) -> Candidate | None:
        affordable = [each for each in found.candidates if each.price <= self.budget * (1 + 1e-9)]
        blends = hasattr(found.plan.criterion, "recommend")
        for best in sorted(affordable, key=lambda each: (_risk(found, each), each.price)):
            alike = [each for each in affordable if (each.search, each.key) == (best.search, best.key)]
            if (chosen := chosen_that_fits(found, alike if blends else [best])) is not None:
                return chosen
        return None


@attrs.frozen
class Everything:
    """The best of the discriminants on all the features."""

    def answer(self, found: Design) -> Candidate | None:
        whole = [each for each in found.candidates if len(each.features) == len(found.training.view.features)]
        return _chosen(found, [each for each in whole if isinstance(each.step.extractor, Subset)])


Request: TypeAlias = OfSize | WithinBudget | Everything


def menu_of(found: Design) -> list[Request]:
    """A few requests, from the cheapest up. The outer folds will judge them, so the labels choose at most one."""
    data = found.training.view
    steps = [step for each in found.steps for step in each.values()]
    selects = all(isinstance(step.extractor, Subset) for step in steps)
    if data.has("costs") and selects:
        budgets = set(_budgets(data))
        if hasattr(found.plan.criterion, "recommend") and len(found.picked.features) < len(data.features):
            budgets.add(found.picked.price)  # It must take a row, and the next budget may buy what is useless.
        requests: list[Request] = [WithinBudget(budget) for budget in sorted(budgets)]
    else:
        sizes = sorted({step.key for step in steps if isinstance(step.key, int)})
        if len(sizes) > _MOST_ROWS:
            sizes = [size for size in sizes if size in (sizes[0], *Sized.menu_sizes, sizes[-1])]
        requests = [OfSize(size) for size in sizes if not selects or size < len(data.features)]
    return [*requests, Everything()]


def _budgets(data: DataView) -> list[float]:
    """The prices of the cheapest feature, the two cheapest and so on, thinned to a few. All together are left out."""
    free = sorted(set(data.space.priced_like.tolist()) - set(data.required), key=lambda feature: data.price([feature]))
    order = [*data.required, *free]
    prices = [data.price(order[:count]) for count in range(max(len(data.required), 1), len(order))]
    total = data.price(order)
    paid = [price for price in prices if price > 0]
    ratio = max(1.2, math.pow(total / paid[0], 1 / _MOST_ROWS)) if paid else 1.0
    budgets = prices[:1]
    for price in prices[1:]:
        if price > budgets[-1] * ratio:
            budgets.append(price)
    return [budget for budget in budgets if budget < total]


def _chosen(found: Design, among: list[Candidate]) -> Candidate | None:
    if len({each.search for each in among}) < len(found.plan.searches):
        return None
    return chosen_that_fits(found, among)


def _risk(found: Design, candidate: Candidate) -> float:
    """A candidate's mean loss in the inner folds, without the price that a criterion may have added to it."""
    held_out = candidate.held_out
    if held_out is None or "costs" not in Tags.of(found.plan.criterion).needs:
        return round(candidate.estimate or 0.0, 12)
    data = found.training.view
    outcome = Decision.for_problem(data).on_scores(held_out.scores[None], candidate.gives_probabilities)
    return round(float(np.average(data.loss[held_out.y, outcome.decisions[0]], weights=held_out.mass)), 12)
