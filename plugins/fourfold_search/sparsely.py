"""A search that offers only a few of its sizes."""

from typing import ClassVar

import attrs

from fourfold import DataView, ExtractionRule, FeatureCriterion, Sized, Step, Subset, Tags, settings

_EVERY_SIZE_UP_TO = 9


@attrs.frozen
class Sparsely:
    """Of the sets that a `search` proposes, keep the sizes of the menu: 1, 2, 3, 5, 8, 13, 20, 30, 59, 116 and 227.

    The set of all the features is added, unless the search's `max_size` is under 227, which is then the last size. Of
    nine features or fewer, every size is kept. Costly rules then need a dozen fits, and no size is chosen that the menu
    does not show. A search that is given its `size` is left as it is.
    """

    name: ClassVar[str] = "sparsely"
    title: ClassVar[str] = "{search}"
    honours: ClassVar[set[str]] = {"weights"}
    search: ExtractionRule = settings.part("extraction", "search.forward")

    @property
    def uses_criterion(self) -> bool:
        return Tags.of(self.search).uses_criterion

    @property
    def probe(self) -> bool:
        return Tags.of(self.search).probe

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        count = len(data.features)
        search = self.search
        most = getattr(search, "max_size", None) or count
        is_limited = most < min(count, Sized.menu_sizes[-1])
        wanted = {*range(count)} if count <= _EVERY_SIZE_UP_TO else {len(data.required), *Sized.menu_sizes, most}
        if isinstance(search, Sized) and search.max_size and len(data.required) < count > 1:
            search = attrs.evolve(search, max_size=max(size for size in wanted if size < count and size <= most))
        steps = list(search.propose(data, criterion))
        if getattr(search, "size", None) or not all(isinstance(step.extractor, Subset) for step in steps):
            return steps
        kept = [step for step in steps if len(data.space.features_of(step.extractor.columns)) in wanted - {count}]
        # In the table's order, so that the fits of a probe serve for it.
        return kept if is_limited else [*kept, Step(count, Subset(tuple(range(len(data.column_names)))))]
