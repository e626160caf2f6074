"""A system's pipelines, and its plan: the same, arranged so that those with one search share it."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import TypeVar, cast

import attrs

from fourfold.data.view import DataView
from fourfold.plugin.capabilities import SuitsSomeTables
from fourfold.plugin.compatibility import Team, completed
from fourfold.plugin.contracts import (
    Discriminant,
    DiscriminantCriterion,
    ExtractionRule,
    FeatureCriterion,
    Part,
)
from fourfold.plugin.tags import Tags
from fourfold.slots import SLOTS

T = TypeVar("T")


@attrs.frozen
class Pipeline:
    """One way from a table to a rule. A System is some pipelines, and the criterion that picks among them.

    Attributes:
        extraction: What proposes the features.
        feature_criterion: What ranks them.
        discriminant: What decides the class.

    Example:
        >>> import fourfold as ff
        >>> [pipeline.discriminant.name for pipeline in ff.System(discriminant=["lda", "qda"]).pipelines]
        ['lda', 'qda']
    """

    extraction: ExtractionRule
    feature_criterion: FeatureCriterion
    discriminant: Discriminant


@attrs.frozen
class Search:
    """An extraction rule with its feature criterion, and the discriminants that are tried on its steps."""

    extraction: ExtractionRule
    feature_criterion: FeatureCriterion
    discriminants: tuple[Discriminant, ...]

    @property
    def is_costly(self) -> bool:
        """Whether it asks to be run only if a probe finds its discriminants promising."""
        return Tags.of(self.extraction).probe


@attrs.frozen(slots=False)
class Plan:
    """What a design runs. Each part has been handed the parts of its own pipeline that it asks for."""

    searches: tuple[Search, ...]
    criterion: DiscriminantCriterion

    @classmethod
    def of(cls, pipelines: Iterable[Pipeline], criterion: DiscriminantCriterion) -> "Plan":
        searches: list[Search] = []
        for pipeline in pipelines:
            team = _team(pipeline.extraction, pipeline.feature_criterion, pipeline.discriminant, criterion)
            discriminant = completed(pipeline.discriminant, team)
            new = Search(completed(pipeline.extraction, team), completed(pipeline.feature_criterion, team), ())
            position = next((at for at in reversed(range(len(searches))) if _same(searches[at], new)), len(searches))
            if position == len(searches):
                searches.append(new)
            known = searches[position]
            searches[position] = attrs.evolve(known, discriminants=(*known.discriminants, discriminant))
        unrepeated = [attrs.evolve(each, discriminants=tuple(distinct(each.discriminants))) for each in searches]
        return cls(tuple(unrepeated), criterion)

    @cached_property
    def has_probes(self) -> bool:
        """Whether some searches are costly, and some are not."""
        return len({search.is_costly for search in self.searches}) > 1

    def suited_to(self, data: DataView) -> "Plan":
        """The plan without the pipelines that do not suit some rows, unless that is all of them."""

        def suits(part: object) -> bool:
            return not isinstance(part, SuitsSomeTables) or part.suits(data)

        suited = [
            attrs.evolve(search, discriminants=discriminants)
            for search in self.searches
            if suits(search.extraction) and (discriminants := tuple(filter(suits, search.discriminants)))
        ]
        return Plan(tuple(suited), self.criterion) if suited else self

    def teams(self) -> Iterator[Team]:
        """The four parts of every pipeline."""
        for search in self.searches:
            for discriminant in search.discriminants:
                yield _team(search.extraction, search.feature_criterion, discriminant, self.criterion)


def _team(*parts: Part) -> Team:
    return dict(zip(SLOTS, parts, strict=True))


def _same(first: Search, second: Search) -> bool:
    """Whether two searches propose the same steps."""
    if first.extraction != second.extraction:
        return False
    return first.feature_criterion == second.feature_criterion or not Tags.of(first.extraction).uses_criterion


def distinct(items: Iterable[T]) -> list[T]:
    """The items without their repeats, in order."""
    listed = list(items)
    try:
        return cast(list[T], list(dict.fromkeys(cast(list[Hashable], listed))))
    except TypeError:  # Some part has a setting that cannot be hashed.
        return [item for position, item in enumerate(listed) if item not in listed[:position]]
