"""The Ho-Kashyap procedure."""

import itertools
from contextlib import suppress
from typing import ClassVar

import attrs

from fourfold import Array, DataView, record, settings
from fourfold_perceptron.pairs import Pair, Pairs, PairwiseRule

_VERDICTS = {
    "inseparable": "No hyperplane separates the training rows of {}.",
    "undecided": "It is undecided whether a hyperplane separates the training rows of {}. More steps may tell.",
    "separable": "A hyperplane separates the training rows of {}.",
}


@attrs.frozen
class HoKashyap:
    """Least squares with rising margins: w = Y⁺b, then b ← b + 0.9·(e + |e|), where e = Yw − b.

    Y holds the standardised rows of two classes, the second's negated, and each pair of classes gets a hyperplane. The
    rule's `verdict` is "separable" when Yw > 0 for every pair, "inseparable" when some pair is proven to have no such
    w, and "undecided" when the `steps` ran out first. It speaks of the training rows: with more columns than rows,
    nearly any classes are separable. After Ho and Kashyap.
    """

    name: ClassVar[str] = "ho_kashyap"
    honours: ClassVar[set[str]] = {"weights", "priors", "loss"}
    steps: int = settings.whole(500, 0)

    def fit(self, data: DataView) -> "HoKashyapRule":
        pairs = Pairs.of(data)
        solutions = []
        verdicts = []
        for pair in pairs:
            solutions.append(pair.ho_kashyap(self.steps))
            verdicts.append(_verdict(pair, solutions[-1]))
        return HoKashyapRule(*pairs.hyperplanes(solutions), tuple(map(str, data.classes)), tuple(verdicts))


def _verdict(pair: Pair, w: Array) -> str:
    """The proof of inseparability is an e ≤ 0 with Y'e = 0. The steps reach it only in the limit, so solve for it."""
    if not pair.loss(w):
        return "separable"
    with suppress(RuntimeError):
        if pair.widest() is None:
            return "inseparable"
    return "undecided"


@record("fourfold_perceptron.HoKashyapRule")
class HoKashyapRule(PairwiseRule):
    labels: tuple[str, ...]
    findings: tuple[str, ...]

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
        return tuple(_VERDICTS[each].format(_named(pairs)) for each, pairs in found.items() if pairs)


def _named(pairs: list[tuple[str, str]]) -> str:
    if len(pairs) > 3:
        return f"{len(pairs)} pairs of classes"
    return "; ".join(f'"{first}" from "{second}"' for first, second in pairs)
