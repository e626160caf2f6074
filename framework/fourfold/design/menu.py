"""The menu: what a design would have picked under a narrower request, such as for exactly five features.

A design has judged every size already, so answering a request costs one more fit at most.
"""

import math
from typing import TypeAlias

import attrs
import numpy as np

from fourfold.data.view import DataView
from fourfold.design.algorithm import Field
from fourfold.design.proposals import Proposals
from fourfold.model.decision import Decision
from fourfold.plugin.extractors import Subset
from fourfold.plugin.tags import Tags

_SIZES = 1, 2, 3, 5, 8, 13, 20, 30, 59, 116, 227
"""The sizes of a long menu. Every bundled search visits them."""

_MOST_ROWS = 9


@attrs.frozen
class OfSize:
    """What `System.sized` would pick. It is unknown unless every search that ran has proposed this size."""

    size: int

    def answer(self, field: Field) -> int | None:
        return _pick(field, [at for at, key in enumerate(field.keys) if key.step == self.size])


@attrs.frozen
class WithinBudget:
    """The candidate of least error, or loss, among those whose price is at most `budget`."""

    budget: float

    def answer(self, field: Field) -> int | None:
        affordable = [at for at, each in enumerate(field.candidates) if each.price <= self.budget * (1 + 1e-9)]
        return min(affordable, key=lambda at: (_risk(field, at), field.candidates[at].price), default=None)


@attrs.frozen
class Everything:
    """The best of the discriminants on all the features."""

    def answer(self, field: Field) -> int | None:
        count = len(field.training.view.features)
        whole = [at for at, each in enumerate(field.candidates) if len(each.features) == count]
        return _pick(field, [at for at in whole if isinstance(field.extractor(at), Subset)])


Request: TypeAlias = OfSize | WithinBudget | Everything


def menu_of(proposals: Proposals, data: DataView) -> list[Request]:
    """A few requests, from the cheapest up. No label has a say in which, since the outer folds will judge them."""
    steps = [step for each in proposals.steps for step in each.values()]
    selects = all(isinstance(step.extractor, Subset) for step in steps)
    if data.has("costs") and selects:
        requests: list[Request] = [WithinBudget(budget) for budget in _budgets(data)]
    else:
        sizes = sorted({step.key for step in steps if isinstance(step.key, int)})
        if len(sizes) > _MOST_ROWS:
            sizes = [size for size in sizes if size in (sizes[0], *_SIZES, sizes[-1])]
        requests = [OfSize(size) for size in sizes if not selects or size < len(data.features)]
    return [*requests, Everything()]


def _budgets(data: DataView) -> list[float]:
    """The prices of the cheapest feature, the two cheapest and so on, thinned to a few. All together are left out."""
    free = sorted(set(range(len(data.features))) - set(data.required), key=lambda feature: data.price([feature]))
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


def _pick(field: Field, among: list[int]) -> int | None:
    if {field.keys[at].search for at in among} != set(range(len(field.proposals.plan.searches))):
        return None
    return field.pick(among)


def _risk(field: Field, position: int) -> float:
    """A candidate's mean loss in the inner folds, without the price that a criterion may have added to it."""
    held_out = field.held_out(position)
    if held_out is None or "costs" not in Tags.of(field.proposals.plan.criterion).needs:
        return round(field.candidates[position].estimate or 0.0, 12)
    data = field.training.view
    soft = "probabilities" in Tags.of(field.discriminant(position)).offers
    decisions = Decision.for_problem(data).on_scores(held_out.scores[None], soft).decisions[0]
    losses = data.loss[data.y[held_out.rows], decisions]
    return round(float(np.average(losses, weights=held_out.mass)), 12)
