"""A system's pipelines, arranged so that those with one search share it."""

from collections.abc import Iterable, Iterator

import attrs

from fourfold.design.pipeline import Pipeline, distinct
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


@attrs.frozen
class Search:
    """An extraction rule with its feature criterion, and the discriminants that are tried on its steps."""

    extraction: ExtractionRule
    feature_criterion: FeatureCriterion
    discriminants: tuple[Discriminant, ...]


@attrs.frozen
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
