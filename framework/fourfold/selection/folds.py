"""One split of some rows, and what candidates that learn on one side decide on the other."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.model.decision import Decision, scores_of
from fourfold.plugin.contracts import Discriminant, DiscriminantCriterion, Extractor
from fourfold.plugin.extractors import extracted, to_learn_from
from fourfold.plugin.fits import fitted_or_known, with_known_fits
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.rules import fitted
from fourfold.plugin.tags import Tags
from fourfold.selection.fast_paths import DiscriminantPaths, leading
from fourfold.selection.usage import mean_price

_BLOCK_CELLS = 1 << 18


@attrs.frozen(eq=False)
class Batch:
    """The candidates that one fit served: a `discriminant` with some `extractors`, both by position.

    `losses` is candidates x test rows. `scores` is candidates x rows x classes, for the rows that were asked for.
    """

    discriminant: int
    extractors: list[int]
    losses: Array
    scores: Array


class Fold:
    """`train` lacks the classes that have no row in it. Outcomes are in terms of all the classes."""

    def __init__(self, data: DataView, train: Indices, test: Indices, criterion: DiscriminantCriterion) -> None:
        self.train = data.training(train)
        self.test = data.take(test)
        self.mass = data.mass[test]
        self.decision = Decision.for_problem(self.train)
        self.known = np.flatnonzero(np.bincount(data.y[train]))
        self.judged_whole = Tags.of(criterion).ranks_rows
        self._criterion = criterion

    def outcome(self, discriminant: Discriminant, extractor: Extractor) -> Outcome:
        """One candidate, by the plain path."""
        train = to_learn_from(self.train, extractor)
        cases = given_to(discriminant, extracted(self.test, extractor), train)
        return self.in_all_classes(self.decision.on_rule(fitted(discriminant, train), cases))

    def in_all_classes(self, outcome: Outcome) -> Outcome:
        return outcome.among(self.known, len(self.test.classes))

    def batches(
        self, discriminants: Sequence[Discriminant], extractors: Sequence[Extractor], kept: Indices
    ) -> Iterator[Batch]:
        """Judge every discriminant with every extractor, and give the scores of the `kept` test rows.

        Extractors that lead a wider one share its fit, where the discriminant can score every prefix of its columns.
        """
        paths = [DiscriminantPaths.of(each, self._criterion, self.train.has("loss")) for each in discriminants]
        waiting = [set(range(len(extractors))) for _ in discriminants]
        for widest in sorted(range(len(extractors)), key=lambda each: -extractors[each].width):
            pending = [position for position, left in enumerate(waiting) if widest in left]
            if not pending:
                continue
            space = _Extracted(self, extractors, widest)
            for position in pending:
                served, decide = self._fit(discriminants[position], paths[position], space, waiting[position])
                waiting[position].difference_update(served)
                prices = [mean_price(discriminants[position], extractors[each], self.train) for each in served]
                losses = []
                scores = []
                for block in space.blocks:
                    outcome = self.in_all_classes(decide(block.extracted)).priced(prices)
                    losses.append(judged(self._criterion, outcome, block.test))
                    scores.append(scores_of(outcome)[:, block.among(kept)])
                yield Batch(position, served, np.concatenate(losses, axis=1), np.concatenate(scores, axis=1))

    def _fit(
        self, discriminant: Discriminant, paths: DiscriminantPaths, space: "_Extracted", waiting: set[int]
    ) -> tuple[list[int], Callable[[DataView], Outcome]]:
        """The extractors that one fit in this space serves, and what decides for them."""
        learnable = len(self.train.classes) > 1 and len(space.train.column_names) > 0
        if paths.prefixes is not None and learnable and (scores := paths.prefixes(space.train)) is not None:
            served = [each for each in space.leading if each in waiting]
            widths = [space.extractors[each].width for each in served]
            return served, lambda test: self.decision.on_scores(scores(test.X, widths), paths.soft)
        rule = fitted_or_known(discriminant, space.train)
        return [space.widest], lambda test: self.decision.on_rule(rule, given_to(discriminant, test, space.train))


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
    """A fold in the feature space of one extractor."""

    def __init__(self, fold: Fold, extractors: Sequence[Extractor], widest: int) -> None:
        self.extractors = extractors
        self.widest = widest
        self.train = with_known_fits(fold.train, extractors[widest])
        self._test = fold.test
        self._whole = fold.judged_whole

    @cached_property
    def leading(self) -> list[int]:
        return leading(self.extractors, self.widest)

    @cached_property
    def blocks(self) -> list[_Block]:
        """The test rows, few enough at a time that their scores stay in the cache."""
        test = self._test
        extractor = self.extractors[self.widest]
        step = max(256, _BLOCK_CELLS // (max(extractor.width, 1) * len(test.classes)))
        if self._whole:
            step = len(test)
        blocks = []
        for start in range(0, len(test), step):
            piece = test if step >= len(test) else test.take(np.arange(start, min(start + step, len(test))))
            blocks.append(_Block(start, piece, extracted(piece, extractor)))
        return blocks


def given_to(discriminant: Discriminant, rows: DataView, train: DataView) -> Array:
    """Some rows as a rule takes them. As in a recognizer, it meets NaN only in the columns where `train` had some."""
    if "missing_values" not in Tags.of(discriminant).offers:
        return rows.X
    cases = rows.with_missing()
    if not np.isnan(cases).any():
        return cases
    return np.where(np.isnan(train.with_missing()).any(axis=0), cases, rows.X)


def judged(criterion: DiscriminantCriterion, outcome: Outcome, test: DataView) -> Array:
    """The criterion's losses, checked."""
    losses = np.asarray(criterion.losses(outcome, test))
    if losses.shape != outcome.decisions.shape:
        raise FourfoldError(
            f"{criterion.name} gave losses of shape {losses.shape}, and must give one for each candidate and row: "
            f"{outcome.decisions.shape}."
        )
    return losses
