"""The extraction rule of a points score."""

from typing import ClassVar

import attrs

from fourfold import DataView, FeatureCriterion, Sized, Step, Subset
from fourfold_points.conditions import check_two_classes
from fourfold_points.search import Search

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10)


@attrs.frozen
class BestConditions(Sized):
    """Make terms such as "age 60 or over", which are 0 or 1. The size is the number of these conditions.

    It searches as `points` does, and tries 1 to 6, 8 and 10 conditions unless it is given a size. With costs, it also
    proposes the conditions that gain most for their price. It is for two classes.
    """

    name: ClassVar[str] = "conditions"
    title: ClassVar[str] = "a search for conditions"
    honours: ClassVar[set[str]] = {"weights", "priors"}
    uses_criterion: ClassVar[bool] = False

    def check(self, data: DataView) -> None:
        check_two_classes("A points score", data)

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        self.check(data)
        required = len(data.required)
        self.check_size(required, 30, "condition")
        sizes = self.sizes(1, 30) if self.size or self.max_size else sorted({*_SIZES, required})
        search = Search(data)
        found = {each.width: each for each in search.path(sizes[-1])}
        if not found:
            return [Step(sizes[-1], Subset(data.space.columns_of(data.required)))]
        if self.size:  # A table may have fewer conditions to offer.
            return [Step(self.size, found[max(found)])]
        steps = [Step(size, each) for size, each in found.items() if size in sizes or size == max(found)]
        if data.has("costs"):
            cheap = search.path(sizes[-1], by_price=True)
            steps += [Step(f"{each.width}, by price", each) for each in cheap if each.width in sizes]
        return steps
