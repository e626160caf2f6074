"""Add several, drop fewer, repeat."""

from collections.abc import Iterable
from typing import ClassVar

import attrs

from fourfold import Evaluator, Features, FourfoldError, settings
from fourfold_search.sequential import SequentialSearch


@attrs.frozen
class AddDel(SequentialSearch):
    """Add several features one at a time, drop fewer, and repeat: the best set seen at each size is kept.

    `add` must be more than `delete`.
    """

    name: ClassVar[str] = "add_del"
    add: int = settings.whole(2)
    delete: int = settings.whole(1, least=0)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.delete >= self.add:
            raise FourfoldError(f"add_del would add {self.add} and delete {self.delete}. It must add more.")

    def walk(self, evaluator: Evaluator, smallest: int, largest: int) -> Iterable[Features]:
        features = evaluator.required
        fewest = len(evaluator.required) + 1
        everything = len(features) + len(evaluator.free)
        best = {len(features): features}
        evaluator.expect(largest * len(evaluator.free) * self.add // (self.add - self.delete))

        def keep(features: Features) -> Features:
            if len(features) not in best or evaluator.beats(features, best[len(features)]):
                best[len(features)] = features
            return features

        while len(features) < largest and everything not in best:
            for _ in range(min(self.add, everything - len(features))):
                features = keep(evaluator.grown(features))
            for _ in range(min(self.delete, len(features) - fewest)):
                features = keep(evaluator.shrunk(features))
        return best.values()
