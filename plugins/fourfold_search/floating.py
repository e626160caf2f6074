"""Sequential floating forward selection."""

from collections.abc import Iterable
from typing import ClassVar

import attrs

from fourfold import Evaluator, Features
from fourfold_search.sequential import SequentialSearch


@attrs.frozen
class Floating(SequentialSearch):
    """Add the best feature, then drop others while that beats the best set known at the smaller size.

    It goes one feature past the largest size, so that a set of that size can be mended too. After Pudil.
    """

    name: ClassVar[str] = "floating"

    def walk(self, evaluator: Evaluator, smallest: int, largest: int) -> Iterable[Features]:
        size = len(evaluator.required)
        last = min(largest + 1, len(evaluator.required) + len(evaluator.free))
        evaluator.expect(2 * (last - size) * len(evaluator.free))
        best = {size: evaluator.required}
        while size < last:
            features = evaluator.grown(best[size])
            size = size + 1
            if size in best and not evaluator.beats(features, best[size]):
                continue
            best[size] = features
            # The first addition tried every feature, so no single one can be bettered.
            while size > len(evaluator.required) + 2:
                features = evaluator.shrunk(features)
                if not evaluator.beats(features, best[size - 1]):
                    break
                size -= 1
                best[size] = features
        return best.values()
