"""The Ho-Kashyap procedure."""

import itertools
from contextlib import suppress
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, record, settings
from fourfold_perceptron.pairs import Pair, Pairs, PairwiseRule

_USUAL_STEPS = 500
_VERDICTS = {
    "inseparable": "No hyperplane separates the training rows of {}.",
    "undecided": "It is undecided whether a hyperplane separates the training rows of {}.",
    "separable": "A hyperplane separates the training rows of {}.",
}


@attrs.frozen
class HoKashyap:
    """Least squares with rising margins: w = Y⁺b, then b ← b + 0.9·(e + |e|), where e = Yw − b.

    Y holds the standardised rows of two classes, the second's negated, and each pair of classes gets a hyperplane. The
    rule's `verdict` is "separable" when every pair has a w with Yw > 0, and "inseparable" when some pair is proven to
    have none. It is "undecided" only if rounding hides the answer. It speaks of the training rows: with more columns
    than rows, nearly any classes are separable. After Ho and Kashyap.

    `steps` is the most steps taken. Left out, it is 500, and a plane that has not yet parted a separable pair is then
    moved toward the one of widest margin until it does.
    """

    name: ClassVar[str] = "ho_kashyap"
    honours: ClassVar[set[str]] = {"weights", "priors", "loss"}
    steps: int | None = settings.whole(None, 0)

    def fit(self, data: DataView) -> "HoKashyapRule":
        pairs = Pairs.of(data)
        solutions = []
        verdicts = []
        unfinished = False
        for pair in pairs:
            w = pair.ho_kashyap(_USUAL_STEPS if self.steps is None else self.steps)
            verdict, separating = _verdict(pair, w)
            if separating is not None and self.steps is None:
                w = _moved_until_separating(pair, w, separating)
            elif separating is not None:
                unfinished = True
            solutions.append(w)
            verdicts.append(verdict)
        labels = tuple(map(str, data.classes))
        return HoKashyapRule(*pairs.hyperplanes(solutions), labels, tuple(verdicts), unfinished)


def _verdict(pair: Pair, w: Array) -> tuple[str, Array | None]:
    """Whether a plane separates the pair, and such a plane if w is not one.

    The steps may need a very long time to reach a plane, and they reach the proof that there is none, an e ≤ 0 with
    Y'e = 0, only in the limit. So solve for both.
    """
    if not pair.loss(w):
        return "separable", None
    with suppress(RuntimeError):
        widest = pair.widest()
        if widest is None:
            return "inseparable", None
        if not pair.loss(widest):
            return "separable", widest
    return "undecided", None


def _moved_until_separating(pair: Pair, w: Array, separating: Array) -> Array:
    """Add twice as much of the separating plane as would just put the worst row on the boundary."""
    needed = (-(pair.Y @ w) / (pair.Y @ separating)).max()
    moved = np.asarray(w + 2 * needed * separating)
    return separating if pair.loss(moved) else moved


@record("fourfold_perceptron.HoKashyapRule")
class HoKashyapRule(PairwiseRule):
    """It is `unfinished` if its plane does not separate some pair that another plane does."""

    labels: tuple[str, ...]
    findings: tuple[str, ...]
    unfinished: bool = False

    @property
    def verdicts(self) -> dict[tuple[str, str], str]:
        """For each pair of labels, as text: "separable", "inseparable" or "undecided"."""
        return dict(zip(itertools.combinations(self.labels, 2), self.findings, strict=True))

    @property
    def verdict(self) -> str:
        """That of the worst pair."""
        return next(each for each in _VERDICTS if each in self.findings)

    @property
    def notes(self) -> tuple[str, ...]:
        found = {each: [pair for pair, verdict in self.verdicts.items() if verdict == each] for each in _VERDICTS}
        notes = [_VERDICTS[each].format(_named(pairs)) for each, pairs in found.items() if pairs]
        if self.unfinished:
            notes.append("The steps ran out before the rule reached every such hyperplane. Leave out steps to finish.")
        return tuple(notes)


def _named(pairs: list[tuple[str, str]]) -> str:
    if len(pairs) > 3:
        return f"{len(pairs)} pairs of classes"
    return "; ".join(f'"{first}" from "{second}"' for first, second in pairs)
