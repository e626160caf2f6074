"""The extraction rule that keeps everything, and the bases of those that search: their sizes, and what to propose."""

from collections.abc import Iterable
from typing import ClassVar, cast

import attrs

from fourfold import settings
from fourfold.data.view import DataView
from fourfold.design.evaluator import Evaluator
from fourfold.errors import FourfoldError, counted
from fourfold.plugin.contracts import ExtractionRule, FeatureCriterion, Step
from fourfold.plugin.extractors import Subset
from fourfold.plugin.text import inner_parts, settings_of

EVERY_SIZE_UP_TO = 30


@attrs.frozen
class All:
    """Keep every usable feature.

    The feature criterion is not asked. This is the system to beat when selecting.

    Example:
        >>> import fourfold as ff
        >>> len(ff.System(ff.All(), None, "lda").fit(ff.read_table("sample:iris")).features)
        4
    """

    name: ClassVar[str] = "all"
    honours: ClassVar[set[str]] = {"weights"}
    uses_criterion: ClassVar[bool] = False

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        return [Step("all", Subset(tuple(range(len(data.column_names)))))]


@attrs.frozen
class Sized:
    """A base for extraction rules that make exactly `size` features, or any number up to `max_size`.

    Args:
        size: The exact number of features.
        max_size: The most. With neither, the discriminant criterion picks among all sizes.

    Example:
        >>> import fourfold as ff
        >>> ff.Sized(max_size=3).sizes(1, 10)
        [1, 2, 3]
    """

    name: ClassVar[str]
    honours: ClassVar[set[str]] = {"weights"}
    menu_sizes: ClassVar[tuple[int, ...]] = (1, 2, 3, 5, 8, 13, 20, 30, 59, 116, 227)
    """The sizes of a long menu. A search should visit them whatever the labels are."""
    size: int | None = settings.whole(None, kw_only=True)
    max_size: int | None = settings.whole(None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.size is not None and self.max_size is not None:
            raise FourfoldError(f"Give {self.name} a size or a max_size, not both.")

    def check_size(self, required: int, most: int, noun: str = "usable feature") -> None:
        """Refuse a size that the table cannot give.

        Args:
            required: The number of features that must be kept.
            most: The most that there can be.
            noun: What the message calls one of them.
        """
        if self.size is not None and self.size > most:
            raise FourfoldError(f"The size is {self.size}, but {self.name} has only {counted(most, noun)}.")
        if (limit := self.size or self.max_size) and limit < required:
            raise FourfoldError(f"The size is limited to {limit}, but `require` takes {counted(required, noun)}.")

    def sizes(self, least: int, most: int) -> list[int]:
        """The sizes asked for. With no limit, they are every size up to 30, then sparser ones, and last the most.

        Args:
            least: The smallest possible size.
            most: The largest.
        """
        if self.size is not None:
            return [min(self.size, most)]
        if self.max_size is not None:
            return list(range(least, min(most, self.max_size) + 1))
        sizes = [least]
        while sizes[-1] < most:
            sizes.append(sizes[-1] + 1 if sizes[-1] < EVERY_SIZE_UP_TO else round(sizes[-1] * 1.4))
        return [*sizes[:-1], most]

    @staticmethod
    def round_sizes(least: int, most: int) -> list[int]:
        """Sizes that are about a quarter apart, and wider apart past 200. The menu of sizes is drawn from them.

        Args:
            least: The smallest possible size.
            most: The largest, which is always among them.
        """
        sizes = [1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, EVERY_SIZE_UP_TO]
        while sizes[-1] < most:
            sizes.append(round(sizes[-1] * (1.4 if sizes[-1] < 200 else 2.5)))
        return [*(size for size in sizes if least <= size < most), most]


@attrs.frozen
class SubsetSearch(Sized):
    """A base for searches. A subclass writes `search`, and sees the criterion only through the Evaluator.

    Args:
        size: The exact number of features.
        max_size: The most. With neither, the discriminant criterion picks among all sizes.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Greedy(ff.SubsetSearch):
        ...     name = "greedy"
        ...
        ...     def search(self, evaluator, sizes):
        ...         features = evaluator.required
        ...         for size in sizes:
        ...             while len(features) < size:
        ...                 features = evaluator.grown(features)
        ...             yield evaluator.step(features)
        >>> ff.System(Greedy(size=1), "wilks", "lda").fit(ff.read_table("sample:iris")).features
        ['petal length (cm)']
    """

    def search(self, evaluator: Evaluator, sizes: list[int]) -> Iterable[Step]:
        """Steps made by `evaluator.step`. Every set holds `evaluator.required`.

        Args:
            evaluator: What scores and compares sets of features.
            sizes: The sizes wanted, ascending. They count the required features.
        """
        raise NotImplementedError

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        """The steps of `search`. With no limit on the size, the last one has every feature.

        Args:
            data: The rows to learn from.
            criterion: The pipeline's feature criterion.
        """
        count = len(data.features)
        required = len(data.required)
        self.check_size(required, count, data.space.noun)
        sizes = self.sizes(max(required, 1), count)
        limit = self.size or self.max_size
        if limit is None:
            # With more features than half the rows, a criterion ranks little but noise.
            sizes = [size for size in sizes if size <= max(EVERY_SIZE_UP_TO, len(data) // 2, sizes[0])]
        evaluator = Evaluator(data, criterion)
        last = sizes[-1]
        steps = []
        for step in self.search(evaluator, sizes):
            steps.append(step)
            if limit is None and self.ends_early(evaluator, step):
                last = cast(int, step.key)
                break
        if limit is None and last < count and any(step.key == last for step in steps):
            chosen = next(step.extractor.columns for step in steps if step.key == last)
            steps.append(Step(count, Subset(tuple(dict.fromkeys([*chosen, *range(len(data.column_names))])))))
        return steps

    def ends_early(self, evaluator: Evaluator, step: Step) -> bool:
        """Whether to go from this step straight to all the features. It is asked only where the size is open.

        Args:
            evaluator: What scores and compares sets of features.
            step: The latest step of `search`. If the answer is yes, its key must be its size.
        """
        return False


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
