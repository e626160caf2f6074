"""The provably best subset of each size, without scoring them all."""

import math
import time
import warnings
from collections.abc import Iterator
from typing import ClassVar

import attrs

from fourfold import Evaluator, FourfoldError, FourfoldWarning, Step, SubsetSearch, settings
from fourfold_search.bounding import SubsetTree
from fourfold_search.floating import Floating
from fourfold_search.forward import Forward, path_by_price
from fourfold_search.incumbents import Incumbents
from fourfold_search.quadratic import QuadraticSearch

_PATIENCE = 3.0
"""After this many seconds, a search that has no time limit says that it may be long."""
_TRIAL = 3000
"""After so many pieces of work, a search among hopelessly many subsets gives up."""


@attrs.frozen
class BranchAndBound(SubsetSearch):
    """The provably best set of each size, for a monotone criterion: no subset scores more than the set it is from.

    It branches on the feature whose removal costs most, and skips every branch that cannot beat the best set so far.
    Quadratic forms run compiled: wilks and mahalanobis for two classes, fisher and mean_square. With `seconds`, it
    stops after that long and marks its sets as unproven, so the result then depends on the machine. Without, it
    refuses a table that it finds hopeless.
    """

    name: ClassVar[str] = "branch_and_bound"
    needs: ClassVar[set[str]] = {"monotone"}
    seconds: float | None = settings.number(None, least=0, above=True)

    def search(self, evaluator: Evaluator, sizes: list[int]) -> Iterator[Step]:
        incumbents = Incumbents(evaluator, sizes)
        quadratic = QuadraticSearch.of(evaluator)
        # A good start prunes most. The compiled search finds one by itself, sooner than floating would.
        start = Forward() if quadratic or self.seconds else Floating()
        for features in start.walk(evaluator, sizes[0], sizes[-1]):
            incumbents.offer(features)
        evaluator.expect(0)
        subsets = max(math.comb(len(evaluator.free), size - len(evaluator.required)) for size in sizes)
        proven = self._finishes(SubsetTree(evaluator, incumbents, quadratic).explore(), subsets, bool(quadratic))
        yield from (evaluator.step(incumbents.sets[size], proven=proven) for size in sizes)
        yield from path_by_price(evaluator, sizes)

    def _finishes(self, work: Iterator[None], subsets: int, compiled: bool) -> bool:
        next(work)  # The first piece may have to be compiled, which is not counted.
        began = time.monotonic()
        warned = False
        hopeless = subsets > (10**20 if compiled else 10**13)
        advice = "Give it seconds=10 or smaller sizes, or use floating, which is quick and nearly as good."
        for done, _ in enumerate(work):
            elapsed = time.monotonic() - began
            if self.seconds is not None:
                if elapsed > self.seconds:
                    return False
            elif hopeless and done > _TRIAL:
                raise FourfoldError(
                    f"branch_and_bound would take hours among 10^{math.log10(subsets):.0f} subsets. {advice}"
                )
            elif elapsed > _PATIENCE and not warned and not hopeless:
                warned = True
                message = f"branch_and_bound is slow here, and may take hours, since every fold repeats it. {advice}"
                warnings.warn(message, FourfoldWarning, stacklevel=2)
        return True
