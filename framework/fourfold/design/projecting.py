"""The base of projections: keep the leading components, or those that a search picks."""

from collections.abc import Sequence
from typing import Protocol, Self

import attrs

from fourfold import settings
from fourfold.data.view import DataView
from fourfold.design.search import All, Sized, with_size
from fourfold.errors import FourfoldError
from fourfold.plugin.contracts import ExtractionRule, Extractor, FeatureCriterion, Step
from fourfold.plugin.extractors import Subset, to_learn_from
from fourfold.plugin.tags import Tags


class Components(Extractor, Protocol):
    """An extractor whose outputs can be kept one by one, as those of a `Projection` can.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> components: ff.Components = ff.Projection((0, 1, 2), np.zeros(3), np.eye(3))
        >>> components.only([2, 0]).width
        2
    """

    def only(self, outputs: Sequence[int]) -> Self:
        """The extractor of just some of its outputs.

        Args:
            outputs: Their positions, in the order wanted.
        """


@attrs.frozen
class ProjectionRule(Sized):
    """A base for extraction rules that mix all the measurements into components. A subclass writes `components`.

    Args:
        search: What picks among the components, by the feature criterion. With `all`, the leading ones are kept.
        among: How many of the leading components the search picks from. Left out, it sees them all.
        size: The exact number of components. It takes the place of the search's own size.
        max_size: The most. With neither, the discriminant criterion picks among all sizes.

    Example:
        >>> import attrs
        >>> import numpy as np
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class RunningSums(ff.ProjectionRule):
        ...     name = "running_sums"
        ...
        ...     def components(self, data, most):
        ...         count = len(data.column_names)
        ...         return ff.Projection(tuple(range(count)), data.centre, np.tri(count).T[:, :most])
        >>> ff.System(RunningSums("forward", size=2), "wilks", "lda").fit(ff.read_table("sample:iris")).terms
        ['z1', 'z2']
    """

    search: ExtractionRule = settings.part("extraction", "fourfold.all")
    among: int | None = settings.whole(None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        search = self.search
        if isinstance(search, ProjectionRule):
            raise self._mixes_again()
        if "costs" in Tags.of(search).needs:
            raise FourfoldError(
                f"{search.name} chooses by price, but every component of {self.name} needs every measurement. "
                "Use another search."
            )
        if self.among is not None and search == All():
            raise FourfoldError(f"In {self.name}, among needs a search. Give one, or use max_size.")
        takes_a_limit = isinstance(search, Sized) and search.size is None and search.max_size is None
        if self.max_size is not None and search != All() and not takes_a_limit:
            raise FourfoldError(
                f"In {self.name}, max_size cannot limit this search. "
                f"To search only the leading components, give among={self.max_size} instead."
            )

    @property
    def uses_criterion(self) -> bool:
        """Whether its search asks the feature criterion."""
        return Tags.of(self.search).uses_criterion

    def components(self, data: DataView, most: int | None) -> Components:
        """The extractor of the leading components, best first. A fold may have fewer than the table, or none.

        Args:
            data: The rows to learn from.
            most: How many are wanted, or None for all.
        """
        raise NotImplementedError

    def count_components(self, data: DataView) -> tuple[int, str]:
        """How many components some rows have, and what a message calls one. Override it if there is a quicker way.

        Args:
            data: The rows.
        """
        return self.components(data, None).width, "component"

    def check(self, data: DataView) -> None:
        """Refuse a size that the table cannot give.

        Args:
            data: All the rows.
        """
        if self._size is not None:
            count, noun = self.count_components(data)
            attrs.evolve(self, size=self._size).check_size(0, min(count, self.among or count), noun)

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        """The steps of the search or, without one, each number of leading components.

        Args:
            data: The rows to learn from.
            criterion: The pipeline's feature criterion.
        """
        if self.search == All():
            components = self.components(data, self.size or self.max_size)
            sizes = self.sizes(min(components.width, 1), components.width)
            return [Step(self.size or size, components.only(range(size))) for size in sizes]
        components = self.components(data, self.among)
        if components.width < (self._size or 1):  # This fold spans fewer dimensions than the table.
            return [Step(self._size or 0, components)]
        steps = self._limited_search().propose(_unpriced(to_learn_from(data, components)), criterion)
        return [self._lifted(step, components) for step in steps]

    @property
    def _size(self) -> int | None:
        return self.size or (self.search.size if isinstance(self.search, Sized) else None)

    def _limited_search(self) -> ExtractionRule:
        if self.size is not None:
            return with_size(self.search, self.size)
        if self.max_size is not None:
            return attrs.evolve(self.search, max_size=self.max_size)  # type: ignore[misc]
        return self.search

    def _lifted(self, step: Step, components: Components) -> Step:
        """A step among the components, as one on the measurements."""
        if not isinstance(step.extractor, Subset):
            raise self._mixes_again()
        kept = step.extractor.columns
        numbers = ", ".join(str(position + 1) for position in kept)
        remark = f"Of the components of {self.name}, numbered 1 to {components.width}, the search kept {numbers}."
        remarks = [remark] if 0 < len(kept) < components.width else []
        if step.remark is not None:
            remarks.append(step.remark)
        return attrs.evolve(step, extractor=components.only(kept), remark=" ".join(remarks) or None)

    def _mixes_again(self) -> FourfoldError:
        return FourfoldError(f"{self.name} needs a search that chooses components, and {self.search.name} mixes them.")


def _unpriced(data: DataView) -> DataView:
    """Every set of components needs every measurement, so prices cannot tell one from another."""
    facts = attrs.evolve(data.row_facts, given=data.row_facts.given - {"costs"})
    return DataView(data.space, facts, data.source, data.seed)
