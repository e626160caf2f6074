"""Sequential forward selection."""

from collections.abc import Iterator
from typing import ClassVar

import attrs

from fourfold import Evaluator, Features, Step
from fourfold_search.sequential import SequentialSearch


@attrs.frozen
class Forward(SequentialSearch):
    """Add the feature that raises the score most, one at a time: m(m + 1)/2 scores for all m.

    A feature once added stays, so it can miss a pair that is good only together. After Whitney (1971).

    With no limit on the size, a path of 227 features or more ends once no other feature adds more than a useless one
    could, if the criterion knows how much that is. The set of all the features is still proposed.
    """

    name: ClassVar[str] = "forward"
    title: ClassVar[str] = "forward selection"

    def walk(self, evaluator: Evaluator, smallest: int, largest: int) -> Iterator[Features]:
        features = evaluator.required
        evaluator.expect(sum(len(evaluator.free) - added for added in range(largest - len(features))))
        yield features
        while len(features) < largest:
            features = evaluator.grown(features)
            yield features

    def ends_early(self, evaluator: Evaluator, step: Step) -> bool:
        if not isinstance(step.key, int) or step.key < self.menu_sizes[-1] or evaluator.data.has("costs"):
            return False
        owners = evaluator.data.space.owners[list(step.extractor.columns)]
        features = tuple(dict.fromkeys(owners.tolist()))
        return len(features) == step.key and evaluator.only_chance_is_left(features)


def path_by_price(evaluator: Evaluator, sizes: list[int]) -> Iterator[Step]:
    """With costs, the sets that gain most for their price, for a search that otherwise looks only at the score."""
    if evaluator.data.has("costs"):
        view = evaluator.by_price()
        yield from (view.step(each) for each in Forward().walk(view, sizes[0], sizes[-1]) if len(each) in sizes)
