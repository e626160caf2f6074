"""A pipeline: one extraction rule, one feature criterion and one discriminant."""

from collections.abc import Hashable, Iterable
from typing import TypeVar, cast

import attrs

from fourfold.plugin.contracts import Discriminant, ExtractionRule, FeatureCriterion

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


def distinct(items: Iterable[T]) -> list[T]:
    """The items without their repeats, in order."""
    listed = list(items)
    try:
        return cast(list[T], list(dict.fromkeys(cast(list[Hashable], listed))))
    except TypeError:  # Some part has a setting that cannot be hashed.
        return [item for position, item in enumerate(listed) if item not in listed[:position]]
