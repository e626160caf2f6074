"""Random search with adaptation."""

from collections.abc import Iterator
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Evaluator, Features, Step, SubsetSearch, settings
from fourfold_search.forward import path_by_price


@attrs.frozen
class Spa(SubsetSearch):
    """Draw sets at random, and learn which features to draw: `rounds` batches of `draws` sets for each size.

    After a batch, each feature of the worst set gives up the share `step` of its probability, and the features of the
    best set so far receive it. With step=0 the draws stay uniform.
    """

    name: ClassVar[str] = "spa"
    draws: int = settings.whole(10, least=2)
    rounds: int = settings.whole(30)
    step: float = settings.number(0.5, 0, 0.99)

    def search(self, evaluator: Evaluator, sizes: list[int]) -> Iterator[Step]:
        evaluator.expect(len(sizes) * self.draws * self.rounds)
        yield from (evaluator.step(self._best(evaluator, size)) for size in sizes)
        yield from path_by_price(evaluator, sizes)

    def _best(self, evaluator: Evaluator, size: int) -> Features:
        free = np.array(evaluator.free, dtype=np.intp)
        wanted = size - len(evaluator.required)
        generator = np.random.default_rng([evaluator.data.seed, size])
        rates = np.ones(len(evaluator.data.features))
        kept = list[Features]()
        rounds = self.rounds if 0 < wanted < len(free) else 1
        for _ in range(rounds):
            # The first to ring of exponential clocks are a draw without replacement, in proportion to their rates.
            clocks = generator.exponential(size=(self.draws, len(free))) / rates[free]
            drawn = np.sort(free[np.argsort(clocks, axis=1)[:, :wanted]], axis=1).tolist()
            batch = [(*evaluator.required, *features) for features in drawn]
            kept = [evaluator.best(kept + batch)]
            best = set(kept[0])
            worst = set(min(batch, key=evaluator.merit))
            if losers := sorted(worst - best):
                moved = self.step * rates[losers]
                rates[losers] -= moved
                rates[sorted(best - worst)] += moved.mean()
        return kept[0]
