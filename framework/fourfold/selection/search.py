"""The base of searches over subsets: the settings `size` and `max_size`, and which sizes to propose."""

from collections.abc import Iterable
from typing import ClassVar, cast

import attrs

from fourfold import settings
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError, counted
from fourfold.plugin.contracts import ExtractionRule, FeatureCriterion, Step
from fourfold.plugin.extractors import Subset
from fourfold.plugin.text import inner_parts, settings_of
from fourfold.selection.evaluator import Evaluator
from fourfold.selection.everything import All

EVERY_SIZE_UP_TO = 30


@attrs.frozen
class Sized:
    """A base for extraction rules that make exactly `size` features, or any number up to `max_size`."""

    name: ClassVar[str]
    honours: ClassVar[set[str]] = {"weights"}
    size: int | None = settings.whole(None, kw_only=True)
    max_size: int | None = settings.whole(None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.size is not None and self.max_size is not None:
            raise FourfoldError(f"Give {self.name} a size or a max_size, not both.")

    def check_size(self, required: int, most: int, noun: str = "usable feature") -> None:
        if self.size is not None and self.size > most:
            raise FourfoldError(f"The size is {self.size}, but {self.name} has only {counted(most, noun)}.")
        if (limit := self.size or self.max_size) and limit < required:
            raise FourfoldError(f"The size is limited to {limit}, but `require` takes {counted(required, noun)}.")

    def sizes(self, least: int, most: int) -> list[int]:
        """The sizes asked for. With no limit, they are every size up to 30, then sparser ones, and last the most."""
        if self.size is not None:
            return [min(self.size, most)]
        if self.max_size is not None:
            return list(range(least, min(most, self.max_size) + 1))
        sizes = [least]
        while sizes[-1] < most:
            sizes.append(sizes[-1] + 1 if sizes[-1] < EVERY_SIZE_UP_TO else round(sizes[-1] * 1.4))
        return [*sizes[:-1], most]


@attrs.frozen
class SubsetSearch(Sized):
    """A base for searches. A subclass writes `search`, and sees the criterion only through the Evaluator."""

    def search(self, evaluator: Evaluator, sizes: list[int]) -> Iterable[Step]:
        """Steps made by `evaluator.step`, for sets of these sizes. The sizes ascend, and count required features."""
        raise NotImplementedError

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        count, required = len(data.features), len(data.required)
        self.check_size(required, count, data.space.noun)
        sizes, limit = self.sizes(max(required, 1), count), self.size or self.max_size
        if limit is None:
            # With more features than half the rows, a criterion ranks little but noise.
            sizes = [size for size in sizes if size <= max(EVERY_SIZE_UP_TO, len(data) // 2, sizes[0])]
        steps = list(self.search(Evaluator(data, criterion), sizes))
        if limit is None and sizes[-1] < count and any(step.key == sizes[-1] for step in steps):
            chosen = next(step.extractor.columns for step in steps if step.key == sizes[-1])
            steps.append(Step(count, Subset(tuple(dict.fromkeys([*chosen, *range(len(data.column_names))])))))
        return steps


def with_size(extraction: ExtractionRule, size: int) -> ExtractionRule:
    """An extraction rule that is asked for exactly this many features, or that asks the search inside it for them."""
    names = {field.name for field in settings_of(type(extraction))}
    changes: dict[str, object] = {}
    if "size" in names:
        changes = {"size": size, "max_size": None} if "max_size" in names else {"size": size}
    else:
        searches = [each for each in inner_parts(extraction) if each.slot == "extraction" and each.part != All()]
        if searches:
            changes = {searches[-1].setting: with_size(cast(ExtractionRule, searches[-1].part), size)}
    if not changes:
        raise FourfoldError(f"{extraction.name} takes no size. Leave the size out, or use a search that takes one.")
    return attrs.evolve(extraction, **changes)  # type: ignore[misc]


def fixed_size(extraction: ExtractionRule) -> bool:
    return isinstance(extraction, Sized) and extraction.size is not None
