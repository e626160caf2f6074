"""Recursive feature elimination."""

from collections.abc import Iterator
from typing import ClassVar

import attrs

from fourfold import DataView, Evaluator, FeatureCriterion, Features, Sized, Step, settings


@attrs.frozen
class Recursive(Sized):
    """Start with every feature, and drop the least useful fifth or so at each step: about ten steps for 16 features.

    With the criterion `importance`, a model is fitted again at each step and says which features it leans on least.
    With another, those go whose removal alone costs least. It visits the round sizes 1, 2, 3, 4, 5, 6, 8, 10, 13, 16,
    20, 25, 30, 42 and so on, and any `size` or `max_size` that it is given.

    With `probe`, it runs only if one of its discriminants at least matches those of the system's pipelines that have no
    probe, in the inner folds on all the features. It always runs if those folds hold only a sample, as they usually do
    past 20,000 rows. After Guyon and others (2002).
    """

    name: ClassVar[str] = "recursive"
    title: ClassVar[str] = "recursive elimination"
    probe: bool = settings.flag(False, kw_only=True)

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        count, required = len(data.features), len(data.required)
        self.check_size(required, count, data.space.noun)
        limit = self.size or min(self.max_size or count, count)
        least = self.size or max(required, 1)
        visited = sorted({least, limit, *self.round_sizes(least, count)}, reverse=True)
        evaluator = Evaluator(data, criterion)
        views = [evaluator, evaluator.by_price()] if data.has("costs") else [evaluator]
        evaluator.expect(len(visited) * len(views))
        return [view.step(each) for view in views for each in reversed([*_walk(view, visited)]) if len(each) <= limit]


def _walk(evaluator: Evaluator, sizes: list[int]) -> Iterator[Features]:
    """The set of each of some descending sizes, with its features in the order of the table."""
    features = tuple(range(len(evaluator.data.features)))
    for size in sizes:
        features = evaluator.most_useful(features, size)
        yield features
