"""The provably best subset of each size, without scoring them all."""

import math
import time
import warnings
from collections.abc import Iterator
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Evaluator, Features, FourfoldError, FourfoldWarning, Step, SubsetSearch, settings
from fourfold_search.floating import Floating
from fourfold_search.forward import Forward, path_by_price
from fourfold_search.incumbents import Incumbents, may_reach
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
        proven = self._finishes(_Tree(evaluator, incumbents, quadratic).explore(), subsets, bool(quadratic))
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


@attrs.frozen
class _Tree:
    """A node stands for the sets that hold all of `fixed` and some of `open`."""

    evaluator: Evaluator
    incumbents: Incumbents
    quadratic: QuadraticSearch | None

    def explore(self) -> Iterator[None]:
        """Search depth first, and pause after each piece of work."""
        nodes = [(self.evaluator.required, self.evaluator.free)]
        while nodes:
            fixed, open_ = nodes.pop()
            work = self.quadratic.explore(fixed, open_, self.incumbents) if self.quadratic else None
            if work is not None:
                yield from work
            elif (feature := self._visit(fixed, open_)) is not None:
                rest = tuple(each for each in open_ if each != feature)
                nodes += [(fixed, rest), ((*fixed, feature), rest)]
            yield

    def _visit(self, fixed: Features, open_: Features) -> int | None:
        """Settle what can be settled at a node. If any size is still in doubt, return the feature to branch on."""
        evaluator = self.evaluator
        incumbents = self.incumbents
        whole = fixed + open_
        wanted = [size for size in incumbents.merits if len(fixed) < size <= len(whole)]
        if not wanted:
            return None
        if wanted[-1] <= len(fixed) + (2 if len(open_) > 60 else 1):  # Trying them all costs less than a bound.
            self._try_all(fixed, open_, wanted[-1] - len(fixed))
            return None
        bound = evaluator.score(whole)
        if may_reach(bound, incumbents.merits.get(len(whole), math.inf)):
            incumbents.offer(whole)
        wanted = [size for size in wanted if size < len(whole) and may_reach(bound, incumbents.merits[size])]
        if not wanted:
            return None
        without = np.nan_to_num(evaluator.removals(whole, open_), nan=math.inf, posinf=math.inf)
        # A set that keeps only k of the open features lacks one of the k + 1 whose removal costs most.
        bounds = np.sort(without)
        wanted = [size for size in wanted if may_reach(bounds[size - len(fixed)], incumbents.merits[size])]
        if not wanted or wanted[-1] == len(fixed) + 1:
            self._try_all(fixed, open_, len(wanted))
            return None
        feature = self.quadratic.obstacle(fixed, open_) if self.quadratic else None
        feature = open_[int(without.argmin())] if feature is None else feature
        incumbents.offer((*fixed, feature))
        return feature

    def _try_all(self, fixed: Features, open_: Features, more: int) -> None:
        """Offer every set of up to `more` more features, which is at most two."""
        if more:
            self.incumbents.offer_additions(fixed, open_)
        if more > 1:
            for position, feature in enumerate(open_):
                self.incumbents.offer_additions((*fixed, feature), open_[position + 1 :])
