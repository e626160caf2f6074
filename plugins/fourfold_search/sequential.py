"""What the searches that move a feature at a time share: a target score, and a second path by price."""

from collections.abc import Iterable, Iterator

import attrs

from fourfold import Evaluator, Features, Step, SubsetSearch, settings


@attrs.frozen
class SequentialSearch(SubsetSearch):
    """With a `target`, a search proposes one set: the smallest on its way that reaches that score, or else the best."""

    target: float | None = settings.number(None, kw_only=True)

    def walk(self, evaluator: Evaluator, smallest: int, largest: int) -> Iterable[Features]:
        """The set that it settles on for each size, in ascending order."""
        raise NotImplementedError

    def search(self, evaluator: Evaluator, sizes: list[int]) -> Iterator[Step]:
        views = [evaluator, evaluator.by_price()] if evaluator.data.has("costs") else [evaluator]
        for view in views:
            sets = (each for each in self.walk(view, sizes[0], sizes[-1]) if sizes[0] <= len(each) <= sizes[-1])
            if self.target is None:
                yield from (view.step(features) for features in sets if len(features) in sizes)
            else:
                features = _first_to_reach(view, sets, self.target)
                step = view.step(features, key="target")
                missed = f"No set that the search tried reaches the target of {self.target:g}, so this is the best."
                yield step if view.score(features) >= self.target else attrs.evolve(step, remark=missed)


def _first_to_reach(evaluator: Evaluator, sets: Iterable[Features], target: float) -> Features:
    short = []
    for features in sets:
        if evaluator.score(features) >= target:
            return features
        short.append(features)
    return evaluator.best(short)
