"""Sharing one fit among a criterion that asks a discriminant, the candidate that is judged, and rules built on it."""

from collections.abc import Sequence
from typing import TypeAlias

from fourfold.data.view import DataView
from fourfold.plugin.contracts import DecisionRule, Discriminant, Extractor
from fourfold.plugin.extractors import Subset, to_learn_from
from fourfold.plugin.rules import fitted

_Fits: TypeAlias = list[tuple[Discriminant, DecisionRule]]

_MOST_KEPT_CELLS = 50_000


def fitted_once(discriminant: Discriminant, data: DataView, columns: Sequence[int]) -> DecisionRule:
    """A discriminant's rule on some columns. It is kept for as long as the view is, and the core does not fit it again.

    Args:
        discriminant: What to fit.
        data: The rows to learn from.
        columns: The columns to use, in order.

    Example:
        >>> import fourfold as ff
        >>> view, lda = ff.read_table("sample:iris").view, ff.System(discriminant="lda").discriminant
        >>> ff.fitted_once(lda, view, [2, 3]) is ff.fitted_once(lda, view, [2, 3])
        True
    """
    subset = Subset(tuple(columns))
    known = data.fits.setdefault(subset.columns, [])
    if (rule := _among(known, discriminant)) is None:
        rule = fitted(discriminant, with_known_fits(data, subset))
        known.append((discriminant, rule))
    return rule


def with_known_fits(data: DataView, extractor: Extractor) -> DataView:
    """The rows in a feature space. If that is a subset, the view knows the rules that were fitted to its columns."""
    view = to_learn_from(data, extractor)
    if isinstance(extractor, Subset):
        fits = data.fits
        # A probe fits every discriminant to all the columns, and a search that runs afterwards needs those again.
        # The menu needs the fits to the subsets again too, and those of a small table take little room.
        keeps = extractor.width == len(data.column_names) or len(data) * extractor.width <= _MOST_KEPT_CELLS
        known = fits.setdefault(extractor.columns, []) if keeps else fits.get(extractor.columns, [])
        view.fits.setdefault(tuple(range(extractor.width)), known)
    return view


def fitted_or_known(discriminant: Discriminant, view: DataView) -> DecisionRule:
    """A discriminant's rule on all the columns of a view that `with_known_fits` has made."""
    known = view.fits.get(tuple(range(len(view.column_names))), [])
    if (rule := _among(known, discriminant)) is None:
        rule = fitted(discriminant, view)
        known.append((discriminant, rule))
    return rule


def _among(fits: _Fits, discriminant: Discriminant) -> DecisionRule | None:
    return next((rule for part, rule in fits if part == discriminant), None)
