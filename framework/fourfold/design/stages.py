"""The stages of a picked candidate: its discriminant on nested sets of its features, with when each may decide."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Mask
from fourfold.data.view import DataView
from fourfold.design.batches import batches
from fourfold.design.deciding import learn_decision
from fourfold.design.evaluator import Evaluator, Features
from fourfold.design.inner_folds import InnerFold, InnerFolds
from fourfold.design.plan import Plan, Search
from fourfold.design.search import Sized
from fourfold.design.stopping import Stopping
from fourfold.model.decision import Decision
from fourfold.model.stages import EarlyRule, Stage
from fourfold.plugin.candidate import Candidate
from fourfold.plugin.capabilities import ScorerExtras, has
from fourfold.plugin.contracts import DiscriminantCriterion, FeatureCriterion
from fourfold.plugin.extractors import Subset, extracted
from fourfold.plugin.rules import fitted
from fourfold.workers import one_thread, run_all

_LARGEST = 120
"""No stage before the last has more features than this."""


@attrs.frozen(eq=False)
class Stages:
    """The `stages`, the last included, and which held-out rows `stopped` before that one."""

    stages: tuple[Stage, ...]
    stopped: Mask | bool = False


def stages_of(picked: Candidate, last: Decision, plan: Plan, folds: InnerFolds, jobs: int) -> Stages:
    """Each inner fold makes stages of its own choice of features, so that no row judges its own."""
    data = folds.training.view
    columns = picked.step.extractor.columns
    count = len(data.space.features_of(columns))
    sizes = [size for size in Sized.round_sizes(max(len(data.required), 1), count)[:-1] if size <= _LARGEST]
    if (held_out := picked.held_out) is None or not sizes:
        return Stages(described(data, columns, [(columns, 1.0, None)]))
    search = attrs.evolve(plan.searches[picked.search], discriminants=(picked.part,))
    tasks = [
        (search, plan.criterion, folds.folds[number], chosen, sizes)
        for number, chosen in zip(np.unique(held_out.folds).tolist(), held_out.columns, strict=True)
    ]
    scores = np.concatenate(list(run_all(_scores, tasks, jobs)), axis=1)
    soft = picked.gives_probabilities
    decisions = [learn_decision(folds, attrs.evolve(held_out, by_fold=[each]), soft) for each in scores]
    pairs = zip([*decisions, last], [*scores, held_out.scores], strict=True)
    outcomes = [decision.on_scores(each[None], soft) for decision, each in pairs]
    stopping = Stopping([*decisions, last], outcomes, held_out.y, held_out.mass, data.loss, folds.target)
    thresholds = stopping.thresholds()
    stops = stopping.stops(thresholds)
    shares = (np.bincount(stops, held_out.mass, len(sizes))[: len(sizes)] / held_out.mass.sum()).tolist()
    early = []
    for at, subset in enumerate(_nested_sets(folds.searched, columns, search.feature_criterion, sizes)):
        if shares[at] > 0:  # A stage at which no case stopped is not worth a rule, so its measurements join the next.
            rule = fitted(picked.part, extracted(data, subset))
            inputs = inputs_of(data, columns, subset.columns)
            own = EarlyRule(inputs, rule, float(thresholds[at]), **attrs.asdict(decisions[at], recurse=False))
            early.append((subset.columns, shares[at], own))
    return Stages(described(data, columns, [*early, (columns, max(0.0, 1 - sum(shares)), None)]), stops < len(sizes))


def inputs_of(data: DataView, chosen: Sequence[int], columns: Sequence[int]) -> tuple[int, ...]:
    """Where some columns are among those that a recognizer of the `chosen` ones encodes."""
    space = data.space.by_variable
    places = {column: place for place, column in enumerate(space.columns_of(space.features_of(chosen)))}
    return tuple(places[column] for column in columns)


def described(
    data: DataView, chosen: Sequence[int], stages: Sequence[tuple[Sequence[int], float, EarlyRule | None]]
) -> tuple[Stage, ...]:
    """Each of the `stages` is given by the columns known by its end, the share that stops there, and any own rule."""
    variables = data.space.by_variable.features_of(chosen)
    made = []
    known: tuple[int, ...] = ()
    for columns, share, own_rule in stages:
        features = data.space.features_of(columns)
        measure = tuple(data.features[feature] for feature in features if feature not in known)
        needs = tuple(map(variables.index, data.space.by_variable.features_of(columns)))
        made.append(Stage(measure, len(features), data.price(features), share, needs, own_rule))
        known = features
    return tuple(made)


def _scores(
    search: Search, criterion: DiscriminantCriterion, fold: InnerFold, chosen: Sequence[int], sizes: list[int]
) -> Array:
    """Stages x held-out rows x classes."""
    encoded = fold.encoded(attrs.evolve(fold.learns_from), criterion, fold.test[fold.kept[0]])
    scores = np.empty((len(sizes), len(encoded.test), len(encoded.test.classes)))
    with one_thread():
        subsets = _nested_sets(encoded.train, chosen, search.feature_criterion, sizes)
        for batch in batches([encoded], search.discriminants, subsets, [np.arange(len(encoded.test))]):
            scores[batch.extractors] = batch.scores[0]
    return scores


def _nested_sets(data: DataView, columns: Sequence[int], criterion: FeatureCriterion, sizes: list[int]) -> list[Subset]:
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
