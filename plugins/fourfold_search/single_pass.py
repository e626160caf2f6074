"""One pass over the features."""

import math
from collections.abc import Iterator
from typing import ClassVar

import attrs

from fourfold import Evaluator, Features, settings
from fourfold_search.sequential import SequentialSearch


@attrs.frozen
class SinglePass(SequentialSearch):
    """Visit each feature once, and keep the best of the set so far, that feature alone, and both: 2m − 1 scores.

    A monotone criterion always favours both, so they must win by more than `tolerance`, as a share of the score.
    `order` is that of the table, or "ranked" for the best single features first. It proposes the last set and each
    stage of its growth. The pass ends when it reaches a `size` or `max_size`; if it falls short of a `size`, the
    best additions fill it up. After Ishaku.
    """

    name: ClassVar[str] = "single_pass"
    tolerance: float = settings.number(0.01, least=0)
    order: str = settings.one_of("table", "ranked")

    @property
    def needs(self) -> set[str]:
        return {"comparable_sizes"}

    def walk(self, evaluator: Evaluator, smallest: int, largest: int) -> Iterator[Features]:
        evaluator.expect(2 * len(evaluator.free))
        features = required = evaluator.required
        ranked = self.order == "ranked" or evaluator.weighs_price
        order = evaluator.ranking() if ranked else evaluator.free
        for feature in order:
            if len(features) == largest:
                break
            alone = (*required, feature)
            both = (*features, feature)
            rival = alone if features != required and evaluator.beats(alone, features) else features
            merit = evaluator.merit(rival) if rival else -math.inf
            margin = self.tolerance * abs(merit) if math.isfinite(merit) else 0.0
            features = both if not rival or evaluator.beats(both, rival, margin) else rival
        while len(features) < smallest:
            features = evaluator.grown(features)
        return (features[:size] for size in range(smallest, len(features) + 1))
