"""The steps that a search proposes on some rows."""

import math
from collections.abc import Hashable
from typing import TypeAlias

import attrs

from fourfold import progress
from fourfold.data.view import DataView
from fourfold.design.plan import Search
from fourfold.design.search import fixed_size
from fourfold.errors import FourfoldError, listing
from fourfold.plugin.contracts import DiscriminantCriterion, Step
from fourfold.plugin.extractors import Subset
from fourfold.plugin.tags import Tags

Steps: TypeAlias = dict[Hashable, Step]
"""The steps of one search, by their keys."""


def propose(search: Search, criterion: DiscriminantCriterion, data: DataView) -> Steps:
    with progress.spent_on(_in_words(search)):
        steps = _steps_of(search, data)
    # Where prices are weighed against losses, and the size is open, measuring nothing may cost least.
    widths = {step.extractor.width for step in steps.values()}
    if "costs" in Tags.of(criterion).needs and not data.required and len(widths) > 1:
        return steps | {"nothing": Step("nothing", Subset(()))}
    return steps


def _in_words(search: Search) -> str:
    words = f"the search {search.extraction.name}"
    return f"{words} by {search.feature_criterion.name}" if Tags.of(search.extraction).uses_criterion else words


def _steps_of(search: Search, data: DataView) -> Steps:
    """The steps of one search, checked. One that the criterion scores as NaN ranks last, and so is left out."""
    extraction = search.extraction
    criterion = search.feature_criterion
    steps = list(extraction.propose(data, criterion))
    steps += _by_shared_price(search, data, steps)
    if not steps:
        raise FourfoldError(f"{extraction.name} proposed no feature space.")
    if len({step.key for step in steps}) < len(steps):
        raise FourfoldError(f"{extraction.name} gave two steps the same key. Each must have its own.")
    scores = [step.score for step in steps if step.score is not None]
    if scores and all(map(math.isnan, scores)):
        raise FourfoldError(
            f"{criterion.name} gave NaN for every subset that {extraction.name} proposed, so none can be ranked."
        )
    if data.required:
        for step in steps:
            if lost := set(data.required).difference(data.space.features_of(step.extractor.columns)):
                names = listing(data.features[feature] for feature in sorted(lost))
                raise FourfoldError(f"{extraction.name} cannot honour require: it left out {names}.")
    return {step.key: step for step in steps if step.score is None or not math.isnan(step.score)}


def _by_shared_price(search: Search, data: DataView, steps: list[Step]) -> list[Step]:
    """Where features share a price, the steps of the same search when it takes those features together.

    A search that adds one feature at a time prefers a group with one strong feature to a group of many modest ones,
    although both cost the same.
    """
    if not data.space.bundles or not all(isinstance(step.extractor, Subset) for step in steps):
        return []
    sizes = [len(data.space.features_of(step.extractor.columns)) for step in steps]
    if fixed_size(search.extraction) or len(set(sizes)) < 2:  # A size that is asked for counts single features.
        return []
    return [
        attrs.evolve(step, key=f"{step.key}, by shared price", proven=None)
        for step in search.extraction.propose(data.bundled(), search.feature_criterion)
        if len(data.space.features_of(step.extractor.columns)) <= max(sizes)
    ]
