"""Judging many candidates in one fold, with as few fits as can be."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Array, Indices
from fourfold.data.view import DataView
from fourfold.design.fast_paths import DiscriminantPaths, leading
from fourfold.design.folds import Fold, given_to, judged
from fourfold.design.usage import mean_price
from fourfold.model.decision import scores_of
from fourfold.plugin.contracts import Discriminant, Extractor
from fourfold.plugin.extractors import extracted
from fourfold.plugin.fits import fitted_or_known, with_known_fits
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.tags import Tags

_BLOCK_CELLS = 1 << 18
_MOST_RARE_LEVELS = 256


@attrs.frozen(eq=False)
class Served:
    """The candidates that one fit served: a `discriminant` with some `extractors`, both by position.

    For each fold, `losses` is candidates x test rows, and `scores` is candidates x rows x classes, for the rows that
    were asked for.
    """

    discriminant: int
    extractors: list[int]
    losses: list[Array]
    scores: list[Array]


def batches(
    folds: Sequence[Fold],
    discriminants: Sequence[Discriminant],
    extractors: Sequence[Extractor],
    kept: Sequence[Indices],
) -> Iterator[Served]:
    """Judge every discriminant with every extractor, in folds that have one training side and differ in their tests.

    Extractors that lead a wider one share its fit, where the discriminant can score every prefix of its columns.
    """
    train = folds[0].train
    paths = [DiscriminantPaths.of(each, folds[0].criterion, train.has("loss")) for each in discriminants]
    waiting = _worth_trying(discriminants, extractors, train)
    for widest in sorted(range(len(extractors)), key=lambda each: -extractors[each].width):
        pending = [position for position, left in enumerate(waiting) if widest in left]
        if not pending:
            continue
        space = _Extracted(folds, extractors, widest)
        for position in pending:
            with progress.spent_on(f"the discriminant {discriminants[position].name}"):
                served, decide = space.fit(discriminants[position], paths[position], waiting[position])
                waiting[position].difference_update(served)
                prices = [mean_price(discriminants[position], extractors[each], train) for each in served]
                batch = Served(position, served, [], [])
                for fold, blocks, rows in zip(folds, space.blocks, kept, strict=True):
                    losses = []
                    scores = []
                    for block in blocks:
                        outcome = fold.in_all_classes(decide(block.extracted)).priced(prices)
                        losses.append(judged(fold.criterion, outcome, block.test))
                        scores.append(scores_of(outcome, block.among(rows)))
                    batch.losses.append(np.concatenate(losses, axis=1))
                    batch.scores.append(np.concatenate(scores, axis=1))
            yield batch


def _worth_trying(
    discriminants: Sequence[Discriminant], extractors: Sequence[Extractor], train: DataView
) -> list[set[int]]:
    """For each discriminant, the positions of the extractors to try it with. Each distinct screen is asked once."""
    tried = [set(range(len(extractors))) for _ in discriminants]
    dense = [Tags.of(each).dense for each in discriminants]
    if any(dense) and not all(dense):
        rare = [len(train.rare_levels.intersection(each.columns)) for each in extractors]
        sparse = {at for at, count in enumerate(rare) if count > _MOST_RARE_LEVELS}
        tried = [each - sparse if is_dense else each for each, is_dense in zip(tried, dense, strict=True)]
    for screen in dict.fromkeys(filter(None, (getattr(each, "screen", None) for each in discriminants))):
        tried = [a & b for a, b in zip(tried, screen(discriminants, extractors, train), strict=True)]
    return tried


@attrs.frozen(eq=False)
class _Block:
    """The test rows from `start` on, as they are and in a feature space."""

    start: int
    test: DataView
    extracted: DataView

    def among(self, rows: Indices) -> Indices | slice:
        """Those of some ascending test rows that are in this block, by their places in it."""
        first, last = np.searchsorted(rows, [self.start, self.start + len(self.test)])
        return slice(None) if last - first == len(self.test) else rows[first:last] - self.start


class _Extracted:
    """Some folds in the feature space of one extractor."""

    def __init__(self, folds: Sequence[Fold], extractors: Sequence[Extractor], widest: int) -> None:
        self._folds = folds
        self._extractors = extractors
        self._widest = widest
        self._train = with_known_fits(folds[0].train, extractors[widest])

    def fit(
        self, discriminant: Discriminant, paths: DiscriminantPaths, waiting: set[int]
    ) -> tuple[list[int], Callable[[DataView], Outcome]]:
        """The extractors that one fit in this space serves, and what decides for them."""
        train = self._train
        decision = self._folds[0].decision
        learnable = len(train.classes) > 1 and len(train.column_names) > 0
        if paths.prefixes is not None and learnable and (scores := paths.prefixes(train)) is not None:
            served = [each for each in self._leading if each in waiting]
            widths = [self._extractors[each].width for each in served]
            return served, lambda test: decision.on_scores(scores(test.X, widths), paths.soft)
        rule = fitted_or_known(discriminant, train)
        return [self._widest], lambda test: decision.on_rule(rule, given_to(discriminant, test, train))

    @cached_property
    def _leading(self) -> list[int]:
        return leading(self._extractors, self._widest)

    @cached_property
    def blocks(self) -> list[list[_Block]]:
        """Each fold's test rows, few enough at a time that their scores stay in the cache."""
        return [list(self._blocks_of(fold)) for fold in self._folds]

    def _blocks_of(self, fold: Fold) -> Iterator[_Block]:
        test = fold.test
        extractor = self._extractors[self._widest]
        step = max(256, _BLOCK_CELLS // (max(extractor.width, 1) * len(test.classes)))
        if fold.judged_whole:
            step = len(test)
        for start in range(0, len(test), step):
            piece = test if step >= len(test) else test.take(np.arange(start, min(start + step, len(test))))
            yield _Block(start, piece, extracted(piece, extractor))
