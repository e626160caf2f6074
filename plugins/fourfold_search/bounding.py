"""The tree of subsets that branch and bound explores."""

import math
from collections.abc import Iterator

import attrs
import numpy as np

from fourfold import Evaluator, Features
from fourfold_search.incumbents import Incumbents, may_reach
from fourfold_search.quadratic import QuadraticSearch


@attrs.frozen
class SubsetTree:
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
        # A set of any size has at least the allowances of the fixed features and of the least of the open ones.
        allowances = evaluator.allowances
        least = allowances[list(fixed)].sum() + np.cumsum([0, *np.sort(allowances[list(open_)])])
        to_beat = {size: incumbents.merits[size] + least[size - len(fixed)] for size in wanted}
        wanted = [size for size in wanted if size < len(whole) and may_reach(bound, to_beat[size])]
        if not wanted:
            return None
        without = np.nan_to_num(evaluator.removals(whole, open_), nan=math.inf, posinf=math.inf)
        # A set that keeps only k of the open features lacks one of the k + 1 whose removal costs most.
        bounds = np.sort(without)
        wanted = [size for size in wanted if may_reach(bounds[size - len(fixed)], to_beat[size])]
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
