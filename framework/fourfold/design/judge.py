"""The base of discriminant criteria, and the usual way to choose: the cheapest of those that are about the best."""

import math
from collections.abc import Sequence
from typing import ClassVar, cast

import attrs
import numpy as np

from fourfold import settings
from fourfold.data.splits import Resampling, check_resampling
from fourfold.data.view import DataView
from fourfold.design.evaluator import exceeds
from fourfold.errors import FourfoldError
from fourfold.plugin.candidate import Candidate, Selection
from fourfold.plugin.contracts import DiscriminantCriterion
from fourfold.plugin.tags import Tags
from fourfold.plugin.text import Call, value_text

_FEWEST_MISTAKES = 2
"""The margin is never less than so many mistakes, although the standard error is 0 when a candidate makes none."""

_TIE = 0.5
"""A rule that a person can read ties with an opaque one if it is behind by at most this share of the margin."""


def _resampling(given: object) -> Resampling:
    """In text, scikit-learn's splitters are written as they print, so that a saved system can be read again."""
    if isinstance(given, Call):
        from sklearn import model_selection

        splitter = getattr(model_selection, given.name) if given.name in model_selection.__all__ else None
        if splitter is None or not hasattr(splitter, "split"):
            raise FourfoldError(f"cv is {given!r}, which is not one of scikit-learn's splitters.")
        given = splitter(*given.arguments, **dict(given.settings))
    return check_resampling(given)


@attrs.frozen
class Judge:
    """A base for discriminant criteria. A subclass writes `losses`, and may write its own `choose`.

    For a smaller change it may have `limit_on_loss(least)`, which gives the highest mean loss that is good enough, or
    None for the usual one. With `verdict(loss)`, it has a sentence for the user on the candidate that was chosen.
    With `recommend(rows, data)`, it returns one of the candidates of a study's menu, and the study ends in that one.
    Their `estimate` is then its mean loss in the outer folds. With `shortlist(scores, data)`, it is given the
    `HeldOutScores` of each discriminant in a probe, and says for each whether it is worth trying if it is opaque.
    One that blends has a setting `blend`, which `readable` turns off.

    Args:
        cv: The inner folds: a number, "loo", "train", a scikit-learn splitter, or a list or generator of splits.
        pick: With "cheapest", the cheapest candidate within one standard error of the lowest mean loss wins. With
            "best", the lowest wins.
        calibrate: Whether to calibrate the probabilities on the inner folds. Left out, it is done wherever those are
            run, so a system with a single candidate keeps its textbook probabilities.

    Example:
        >>> import attrs
        >>> import fourfold as ff
        >>> @attrs.frozen
        ... class Mistakes(ff.Judge):
        ...     name = "mistakes"
        ...
        ...     def losses(self, outcome, test):
        ...         return outcome.decisions != test.y
        >>> ff.System("forward", "wilks", "lda", Mistakes(cv=3))
        System('forward', 'wilks', 'lda', 'mistakes(cv=3)')
    """

    honours: ClassVar[set[str]] = set()
    cv: Resampling = attrs.field(
        default=5,
        converter=_resampling,
        eq=value_text,
        kw_only=True,
        metadata={"takes": "a number of folds, 'loo', 'train' or a scikit-learn splitter"},
    )
    pick: str = settings.one_of("cheapest", "best", kw_only=True)
    calibrate: bool | None = settings.setting(
        None, "True or False", lambda given: isinstance(given, bool), kw_only=True
    )

    def choose(self, candidates: Sequence[Candidate], data: DataView) -> Selection:
        """One set of features, and one or more of its candidates. This one follows `pick`.

        Args:
            candidates: Two or more, each with its `held_out` scores. For a row of the menu, they are those of one size.
            data: The rows of the design.
        """
        return cheapest_of_the_best(candidates, cast(DiscriminantCriterion, self), data)


def cheapest_of_the_best(
    candidates: Sequence[Candidate], criterion: DiscriminantCriterion, data: DataView
) -> Selection:
    """The cheapest candidate whose mean loss is good enough. At one cost, the lowest loss wins."""
    losses = {each: loss for each in candidates if (loss := each.estimate) is not None and not math.isnan(loss)}
    if not losses:
        raise FourfoldError("The discriminant criterion gave NaN for every candidate, so none can be picked.")
    best = min(losses, key=losses.__getitem__)
    room = margin(best.standard_error or 0.0, criterion, data)
    if getattr(criterion, "pick", "cheapest") != "cheapest" or not math.isfinite(losses[best]):
        room = 0.0
    limit = criterion.limit_on_loss(losses[best]) if hasattr(criterion, "limit_on_loss") else None
    if limit is None:
        limit = losses[best] + room
    costs = {each: (each.price, len(each.features), each.width) for each in losses if not exceeds(losses[each], limit)}
    least_cost = min(costs.values())
    finalists = [each for each, cost in costs.items() if cost == least_cost]
    handicapped = {each: losses[each] + _TIE * room * (not each.is_readable) for each in finalists}
    lowest = min(handicapped.values())
    tied = [each for each in finalists if not exceeds(handicapped[each], lowest)]
    return Selection(max(tied, key=lambda each: each.is_readable))


def margin(standard_error: float, criterion: DiscriminantCriterion, data: DataView) -> float:
    """How far above a mean loss another may lie, and still be about as good."""
    if not Tags.of(criterion).decisions_only:
        return standard_error
    regrets = data.loss - data.loss.min(axis=1, keepdims=True)
    mildest_mistake = float(regrets[regrets > 0].min(initial=np.inf)) if regrets.any() else 0.0
    return max(standard_error, _FEWEST_MISTAKES * mildest_mistake / len(data))


def has_verdict(criterion: DiscriminantCriterion) -> bool:
    return hasattr(criterion, "verdict") and bool(getattr(criterion, "has_target", True))


def verdict_on(loss: float | None, criterion: DiscriminantCriterion) -> str | None:
    """What a criterion has to say of a mean loss."""
    return criterion.verdict(loss) if loss is not None and hasattr(criterion, "verdict") else None
