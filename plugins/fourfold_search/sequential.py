"""What the searches that move a feature at a time share: a target score, a path by price, and few sensors."""

from collections.abc import Iterable, Iterator

import attrs

from fourfold import Evaluator, Features, Step, SubsetSearch, settings
from fourfold_search.bounding import SubsetTree
from fourfold_search.incumbents import Incumbents

_MOST_SENSORS = 12
_MOST_WORK = 2**_MOST_SENSORS * 150**3
"""The subsets times the cube of the columns. A dozen sensors may have 150 columns in all, and six may have 600."""


@attrs.frozen
class SequentialSearch(SubsetSearch):
    """With a `target`, a search proposes one set: the smallest on its way that reaches that score, or else the best.

    Among a dozen sensors or fewer, and with a monotone criterion, it finds the best of all the subsets of each size.
    `exact_for_sensors=False` keeps it to its own steps.
    """

    target: float | None = settings.number(None, kw_only=True)
    exact_for_sensors: bool = settings.flag(True, kw_only=True)

    @property
    def needs(self) -> set[str]:
        """A target sets one bar for every size."""
        return {"comparable_sizes"} if self.target is not None and self.size is None else set()

    def walk(self, evaluator: Evaluator, smallest: int, largest: int) -> Iterable[Features]:
        """The set that it settles on for each size, in ascending order."""
        raise NotImplementedError

    def search(self, evaluator: Evaluator, sizes: list[int]) -> Iterator[Step]:
        views = [evaluator, evaluator.by_price()] if evaluator.data.has("costs") else [evaluator]
        for view in views:
            walked = self.walk(view, sizes[0], sizes[-1])
            sets: Iterable[Features] = (each for each in walked if sizes[0] <= len(each) <= sizes[-1])
            exact = self.exact_for_sensors and view is evaluator and _every_subset_is_cheap(evaluator)
            if exact:
                sets = _best_of_all(evaluator, sets)
            if self.target is None:
                yield from (view.step(each, proven=exact or None) for each in sets if len(each) in sizes)
            else:
                features = _first_to_reach(view, sets, self.target)
                step = view.step(features, key="target")
                missed = f"No set that the search tried reaches the target of {self.target:g}, so this is the best."
                yield step if view.score(features) >= self.target else attrs.evolve(step, remark=missed)


def _every_subset_is_cheap(evaluator: Evaluator) -> bool:
    count = len(evaluator.free)
    if "sensor" not in evaluator.data.space.kinds or "monotone" not in evaluator.offers or count > _MOST_SENSORS:
        return False
    return bool(2**count * len(evaluator.data.column_names) ** 3 <= _MOST_WORK)


def _best_of_all(evaluator: Evaluator, walked: Iterable[Features]) -> list[Features]:
    """The best set of each size that was walked, by branch and bound. One that was best already keeps its order."""
    sets = list(walked)
    incumbents = Incumbents(evaluator, [len(each) for each in sets])
    for features in sets:
        incumbents.offer(features)
    evaluator.expect(0)
    for _ in SubsetTree(evaluator, incumbents, None).explore():
        pass
    return [each if set(each) == set(incumbents.sets[len(each)]) else incumbents.sets[len(each)] for each in sets]


def _first_to_reach(evaluator: Evaluator, sets: Iterable[Features], target: float) -> Features:
    short = []
    for features in sets:
        if evaluator.score(features) >= target:
            return features
        short.append(features)
    return evaluator.best(short)
