"""Which shortcuts may stand in for fitting a discriminant."""

from collections.abc import Callable, Sequence

import attrs

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.plugin.capabilities import DiscriminantExtras, ExtractorExtras, PrefixScores, Trial, has
from fourfold.plugin.contracts import Discriminant, DiscriminantCriterion, Extractor
from fourfold.plugin.tags import Tags


@attrs.frozen
class DiscriminantPaths:
    """A discriminant's shortcuts, as far as they give all that the discriminant criterion reads.

    They are `soft` if their scores must be turned into probabilities, for the criterion or for the loss. With
    `decisions_suffice`, a row's loss follows from its own decision alone.
    """

    soft: bool
    decisions_suffice: bool
    prefixes: Callable[[DataView], PrefixScores | None] | None = None
    trial: Callable[[DataView, Array, bool], Trial | None] | None = None
    leave_one_out: Callable[[DataView], Array | None] | None = None

    @classmethod
    def of(cls, discriminant: Discriminant, criterion: DiscriminantCriterion, has_loss: bool) -> "DiscriminantPaths":
        judge = Tags.of(criterion)
        soft = "probabilities" in Tags.of(discriminant).offers and (has_loss or not judge.decisions_only)
        if not soft and "estimates" in judge.needs:  # Estimates that are not probabilities come only from a rule.
            return cls(soft, decisions_suffice=False)
        return cls(
            soft,
            decisions_suffice=judge.decisions_only and not soft,
            prefixes=discriminant.prefixes if has(discriminant, DiscriminantExtras.prefixes) else None,
            trial=discriminant.trial if has(discriminant, DiscriminantExtras.trial) else None,
            leave_one_out=discriminant.leave_one_out if has(discriminant, DiscriminantExtras.leave_one_out) else None,
        )


def leading(extractors: Sequence[Extractor], widest: int) -> list[int]:
    """The position of one extractor, and of those whose outputs are the first of its own."""
    kinds = {type(extractor): extractor for extractor in extractors}
    able = {kind for kind, example in kinds.items() if has(example, ExtractorExtras.leads)}
    return [
        position
        for position, extractor in enumerate(extractors)
        if position == widest or (type(extractor) in able and _leads(extractor, extractors[widest]))
    ]


def _leads(extractor: Extractor, other: Extractor) -> bool:
    return extractor.width > 0 and extractor.leads(other)  # type: ignore[attr-defined]
