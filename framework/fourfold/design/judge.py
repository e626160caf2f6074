"""The base of discriminant criteria: the settings `cv` and `pick`."""

from typing import ClassVar

import attrs

from fourfold import settings
from fourfold.data.splits import Resampling, check_resampling
from fourfold.errors import FourfoldError
from fourfold.plugin.text import Call, value_text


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
    """A base for discriminant criteria. A subclass writes `losses`.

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
