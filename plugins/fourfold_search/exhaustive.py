"""Every subset."""

import itertools
import math
from collections.abc import Iterator
from typing import ClassVar

import attrs

from fourfold import Evaluator, FourfoldError, Step, SubsetSearch
from fourfold_search.forward import path_by_price
from fourfold_search.incumbents import Incumbents

MOST_SUBSETS = 5_000_000


@attrs.frozen
class Exhaustive(SubsetSearch):
    """Score every subset, so the best of each size is certain for any criterion: 2ᵐ − 1 scores for all sizes.

    It refuses more than 5,000,000 subsets.
    """

    name: ClassVar[str] = "exhaustive"

    def search(self, evaluator: Evaluator, sizes: list[int]) -> Iterator[Step]:
        required = evaluator.required
        free = evaluator.free
        counts = [math.comb(len(free), size - len(required)) for size in sizes]
        if sum(counts) > MOST_SUBSETS:
            raise FourfoldError(_hopeless(evaluator, sizes, counts))
        evaluator.expect(sum(counts))
        incumbents = Incumbents(evaluator, sizes)
        incumbents.offer(required)
        for size in sizes:
            added = size - len(required)
            if added:
                for head in itertools.combinations(range(len(free) - 1), added - 1):
                    later = free[head[-1] + 1 :] if head else free
                    incumbents.offer_additions(required + tuple(free[at] for at in head), later)
            yield evaluator.step(incumbents.sets[size], proven=True)
        yield from path_by_price(evaluator, sizes)


def _hopeless(evaluator: Evaluator, sizes: list[int], counts: list[int]) -> str:
    within = [size for size, total in zip(sizes, itertools.accumulate(counts), strict=True) if total <= MOST_SUBSETS]
    others = (
        "branch_and_bound, which finds the same sets, or floating" if "monotone" in evaluator.offers else "floating"
    )
    limit = f", or give max_size={within[-1]}" if within else ""
    return (
        f"exhaustive would score about 10^{math.log10(sum(counts)):.0f} subsets in every fold, which would take hours "
        f"or far longer. Use {others}{limit}."
    )
