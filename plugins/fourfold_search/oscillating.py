"""Oscillating search."""

from collections.abc import Iterator
from typing import ClassVar

import attrs

from fourfold import Evaluator, Features, settings
from fourfold_search.sequential import SequentialSearch


@attrs.frozen
class Oscillating(SequentialSearch):
    """Mend a set of the wanted size by swings: drop some features and add as many, or add some and drop as many.

    Swings start one feature deep. They deepen while neither kind finds a better set, and go back to one when either
    does. The search ends when swings of `depth` features fail. Each size starts from the set of `forward`, or from the
    best addition to the last size's set if that is better, so it never scores below `forward`. With a `size` it
    swings about that size only. After Somol and Pudil (2000).
    """

    name: ClassVar[str] = "oscillating"
    depth: int = settings.whole(3)

    def walk(self, evaluator: Evaluator, smallest: int, largest: int) -> Iterator[Features]:
        steps = largest + (largest - smallest + 1) * 2 * self.depth * (self.depth + 1)
        evaluator.expect(steps * len(evaluator.free))
        greedy = evaluator.required
        settled = greedy
        for size in range(smallest, largest + 1):
            greedy = _resized(evaluator, greedy, size)
            start = greedy
            if size > smallest:
                grown = evaluator.grown(settled)
                start = grown if evaluator.beats(grown, greedy) else greedy
            settled = self._settled(evaluator, start)
            yield settled

    def _settled(self, evaluator: Evaluator, features: Features) -> Features:
        """A set that no swing improves."""
        depth = 1
        while depth <= self.depth:
            swung = _swings(evaluator, features, depth)
            better = next((each for each in swung if evaluator.beats(each, features)), None)
            if better is None:
                depth += 1
            else:
                features = better
                depth = 1
        return features


def _swings(evaluator: Evaluator, features: Features, depth: int) -> Iterator[Features]:
    """Where the down-swing and then the up-swing end, if there is room for them."""
    size = len(features)
    fewest = len(evaluator.required)
    for turn in (size - depth, size + depth):
        if fewest <= turn <= fewest + len(evaluator.free):
            yield _resized(evaluator, _resized(evaluator, features, turn), size)


def _resized(evaluator: Evaluator, features: Features, size: int) -> Features:
    """The set after the best additions or removals, one at a time, have brought it to a size."""
    if size == len(evaluator.required):
        return evaluator.required
    while len(features) < size:
        features = evaluator.grown(features)
    while len(features) > size:
        features = evaluator.shrunk(features)
    return features
