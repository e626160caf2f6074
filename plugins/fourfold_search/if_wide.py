"""Searches that join a system only on wide tables, or only on the others."""

from collections.abc import Iterable
from typing import ClassVar

import attrs

from fourfold import DataView, ExtractionRule, FeatureCriterion, Step, Tags, settings


@attrs.frozen
class IfWide:
    """Run a `search` only on a wide table: one with more features than half its rows.

    On other tables its pipeline sits out, unless the system has no other. Every further candidate is another chance for
    a poor one to look good by luck, so a union does better without pipelines that do not suit the table.
    """

    name: ClassVar[str] = "if_wide"
    title: ClassVar[str] = "{search}"
    honours: ClassVar[set[str]] = {"weights"}
    search: ExtractionRule = settings.part("extraction", "search.forward")

    @property
    def uses_criterion(self) -> bool:
        return Tags.of(self.search).uses_criterion

    @property
    def probe(self) -> bool:
        return Tags.of(self.search).probe

    def suits(self, data: DataView) -> bool:
        return 2 * len(data.variables) > len(data)

    def propose(self, data: DataView, criterion: FeatureCriterion) -> Iterable[Step]:
        return self.search.propose(data, criterion)


@attrs.frozen
class IfNarrow(IfWide):
    """Run a `search` only on a table that has at least twice as many rows as features.

    On other tables its pipeline sits out, unless the system has no other.
    """

    name: ClassVar[str] = "if_narrow"

    def suits(self, data: DataView) -> bool:
        return not super().suits(data)
