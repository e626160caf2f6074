"""The ladder of a staged rule: nested sets of the chosen features, in the order in which to measure them."""

from collections.abc import Sequence

from fourfold.data.view import DataView
from fourfold.design.evaluator import Evaluator, Features
from fourfold.design.search import Sized
from fourfold.plugin.capabilities import ScorerExtras, has
from fourfold.plugin.contracts import FeatureCriterion
from fourfold.plugin.extractors import Subset

_LARGEST = 120
"""No stage before the last has more features than this."""


def rung_sizes(data: DataView, columns: Sequence[int]) -> list[int]:
    """How many features each stage before the last has measured."""
    count = len(data.space.features_of(columns))
    return [size for size in Sized.round_sizes(max(len(data.required), 1), count)[:-1] if size <= _LARGEST]


def rungs(data: DataView, columns: Sequence[int], criterion: FeatureCriterion, sizes: list[int]) -> list[Subset]:
    """For each of some ascending sizes, those of the chosen columns that so many of their features give, or all.

    The criterion orders them as the usual searches do, so on the path of `forward` or `recursive` these are its steps.
    With costs, it orders them by their gain for each unit of price.
    """
    chosen = data.space.features_of(columns)
    evaluator = Evaluator(data, criterion)
    if data.has("costs"):
        evaluator = evaluator.by_price()
    walk = _by_elimination if has(evaluator.scorer, ScorerExtras.importances) else _by_addition
    variables = data.space.by_variable
    read = set(variables.columns_of(variables.features_of(columns)))
    sets = walk(evaluator, chosen, [min(size, len(chosen)) for size in sizes])
    return [Subset(tuple(column for column in data.space.columns_of(each) if column in read)) for each in sets]


def _by_addition(evaluator: Evaluator, chosen: Features, sizes: list[int]) -> list[Features]:
    order = evaluator.required
    while len(order) < sizes[-1]:
        order = evaluator.grown(order, among=chosen)
    return [order[:size] for size in sizes]


def _by_elimination(evaluator: Evaluator, chosen: Features, sizes: list[int]) -> list[Features]:
    sets = []
    for size in reversed(sizes):
        chosen = evaluator.most_useful(chosen, size)
        sets.append(chosen)
    return sets[::-1]
