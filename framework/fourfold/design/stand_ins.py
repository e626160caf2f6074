"""Stand-ins: the features that could replace a chosen one at about the same error."""

from collections.abc import Sequence

import numpy as np

from fourfold.data.sampled import sample_weights, sampled
from fourfold.data.splits import inner_splits
from fourfold.data.view import DataView
from fourfold.design.evaluator import exceeds
from fourfold.design.folds import Fold, judged
from fourfold.design.judge import margin
from fourfold.design.loss_sums import Estimate, LossSums
from fourfold.design.usage import mean_price
from fourfold.plugin.contracts import Discriminant, DiscriminantCriterion
from fourfold.plugin.extractors import Subset
from fourfold.plugin.tags import Tags
from fourfold.workers import one_thread

MOST_EXAMINED = 12
"""Stand-ins are sought for so many of the chosen features."""

_MOST_TRIED = 3
_CLOSE_CORRELATION = 0.7
_MOST_ROWS = 2000
_ROWS_OF_RAREST = 100


def find_stand_ins(
    data: DataView,
    discriminant: Discriminant,
    criterion: DiscriminantCriterion,
    chosen: Sequence[str],
    rivals: Sequence[str],
) -> dict[str, list[str]]:
    """For the first few `chosen` features that are not required, the others that pass a swap in the inner folds.

    Those that correlate closely with it are tried first, and then the `rivals`, which other rows had chosen. A rival
    is tried only if the feature cannot simply be dropped, since anything at all could replace one that can.
    """
    places = {name: place for place, name in enumerate(data.features)}
    kept = [places[name] for name in chosen]
    # A fold may have chosen from channels that this view leaves out.
    others = [places[name] for name in rivals if name in places and name not in chosen]
    if len(kept) == len(places):
        return {}
    takes_weights = "weights" in Tags.of(discriminant).honours
    drawn = sample_weights(data.y, _MOST_ROWS, _ROWS_OF_RAREST, data.seed, takes_weights)
    with one_thread():
        swaps = _Swaps(sampled(data, drawn), discriminant, criterion, kept)
        if not swaps.folds:
            return {}
        found = {}
        for feature in [each for each in kept if each not in data.required][:MOST_EXAMINED]:
            tried = swaps.correlated_with(feature)
            if len(tried) < _MOST_TRIED and others and not swaps.passes(feature, None):
                tried = list(dict.fromkeys([*tried, *others]))
            passed = [other for other in tried[:_MOST_TRIED] if swaps.passes(feature, other)]
            found[data.features[feature]] = [data.features[other] for other in passed]
    return found


class _Swaps:
    """Judges the chosen set with one feature replaced."""

    def __init__(
        self, data: DataView, discriminant: Discriminant, criterion: DiscriminantCriterion, chosen: list[int]
    ) -> None:
        self._data = data
        self._discriminant = discriminant
        self._criterion = criterion
        self._chosen = chosen
        self._standardised = data.standardised()
        # Leaving one row out at a time would take hundreds of fits for each swap.
        splits = inner_splits(data, criterion.cv if isinstance(criterion.cv, int) else 5)
        folds = (Fold.of(data, train, test, criterion) for train, test in splits)
        self.folds = [fold for fold in folds if len(fold.train.classes) > 1]
        self._limit = -np.inf
        if self.folds:
            estimate = self._estimate(chosen)
            self._limit = estimate.loss + margin(estimate.standard_error, criterion, data)

    def passes(self, feature: int, replacement: int | None) -> bool:
        """Whether the loss stays within the margin. With no replacement, the feature is dropped."""
        swapped = [each for each in (*self._chosen, replacement) if each is not None and each != feature]
        return bool(swapped) and not exceeds(self._estimate(swapped).loss, self._limit)

    def correlated_with(self, feature: int) -> list[int]:
        """The unchosen features whose columns closely follow those of a feature, closest first."""
        Z = self._standardised
        own = Z[:, list(self._data.blocks[feature])]
        lengths = np.outer(np.linalg.norm(own, axis=0), np.linalg.norm(Z, axis=0))
        correlations = np.abs(own.T @ Z) / np.where(lengths > 0, lengths, np.inf)
        nearest = np.zeros((len(self._data.features), len(correlations)))
        np.maximum.at(nearest, self._data.space.owners, correlations.T)
        closeness = nearest.mean(axis=1).round(9)
        closeness[self._chosen] = 0
        closest = np.argsort(-closeness, kind="stable")[:_MOST_TRIED]
        return [other for other in closest.tolist() if closeness[other] >= _CLOSE_CORRELATION]

    def _estimate(self, features: list[int]) -> Estimate:
        subset = Subset(self._data.space.columns_of(sorted(features)))
        price = [mean_price(self._discriminant, subset, self._data)]
        sums = []
        for fold in self.folds:
            losses = judged(self._criterion, fold.outcome(self._discriminant, subset).priced(price), fold.test)
            sums.append(LossSums.of(losses, fold.mass, fold.test.groups))
        return LossSums.added(sums).estimates()[0]
