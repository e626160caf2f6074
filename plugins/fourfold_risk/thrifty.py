"""The criterion of the default system: a proper score, with a price on size and on a rule that cannot be read."""

import math
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, Candidate, DataView, HeldOutScores, Outcome, Selection, Subset, settings
from fourfold.numerics import blend_weights
from fourfold_risk.brier import Brier
from fourfold_risk.stakes import tilted

_MOST_FEATURES = 256
"""More features than this, and than there are rows, answer nobody's question of which few to measure."""


@attrs.frozen
class Thrifty(Brier):
    """The least B + u·log₂(size), where B is the held-out Brier score over that of measuring nothing.

    So each doubling of the size must buy u = `doubling`·√(S(1 − S)). S is 1 less the best B, kept within 0.01 and 0.99.
    The root follows the noise of B, which is least where the classes are hardly told apart or hardly ever confused.
    The size counts the features, or any terms that are made from them. With costs, the price stands for it.
    A set is never taken if a smaller one scores better, or if it has over 256 features and more than there are rows.

    With `blend`, the rules of each set are also mixed, by the weights that give the least Brier score. A blend, or a
    rule that a person cannot read, pays u once more. Where a probe is run, such a rule is tried only if it has a share
    in the blend on all the features. `study` chooses the size again, from the held-out scores of all its repeats.
    """

    name: ClassVar[str] = "thrifty"
    title: ClassVar[str] = "the Brier score"
    doubling: float = settings.number(0.02, 0, 1)
    blend: bool = settings.flag(True)

    def procedure(self, data: DataView) -> list[str]:
        sentences = []
        if self.blend:
            sentences.append("The classifiers of each set were also blended, by the weights of least Brier score.")
        if self.doubling and self.pick != "best":
            what = "cost" if data.has("costs") else "number"
            opaque = "any blend or classifier" if self.blend else "any classifier"
            sentences.append(
                f"A penalty was added to the score for each doubling of the {what} of measurements, and once more "
                f"for {opaque} that a person cannot read."
            )
        if data.has("loss"):
            sentences.append("The score was weighted by the costs of mistakes.")
        return sentences

    def choose(self, candidates: Sequence[Candidate], data: DataView) -> Selection:
        sets: dict[object, list[Candidate]] = {}
        for each in candidates:
            sets.setdefault((each.search, each.key), []).append(each)
        options = [option for members in sets.values() for option in _options(members, data, self.blend)]
        losses = np.array([loss for _, loss in options])
        unit = self._unit(losses, data)
        is_opaque = [len(each.members) > 1 or not each.members[0].is_readable for each, _ in options]
        handicapped = losses + unit * np.array(is_opaque)
        firsts = [selection.members[0] for selection, _ in options]
        return options[_thriftiest(firsts, handicapped, unit, data)][0]

    def shortlist(self, scores: Sequence[HeldOutScores], data: DataView) -> list[bool]:
        residuals = _residuals(np.array([each.probabilities for each in scores]), scores[0], data)
        return [not np.isfinite(residuals).all() or weight > 0 for weight in blend_weights(np.nan_to_num(residuals))]

    def recommend(self, rows: Sequence[Candidate], data: DataView) -> Candidate:
        losses = np.array([row.estimate for row in rows], dtype=float)
        return rows[_thriftiest(rows, losses, self._unit(losses, data), data)]

    def _unit(self, losses: Array, data: DataView) -> float:
        """What a doubling must buy, in the unit of the losses."""
        if self.pick == "best":
            return 0.0
        guesses = np.broadcast_to(data.priors, (1, len(data), len(data.classes)))
        nothing = Outcome(np.zeros((1, len(data)), dtype=np.intp), guesses)
        baseline = float(np.average(self.losses(nothing, data)[0], weights=data.mass))
        skill = min(max(1 - float(np.nanmin(losses)) / (baseline or 1), 0.01), 0.99)
        return self.doubling * math.sqrt(skill * (1 - skill)) * baseline


def _options(members: Sequence[Candidate], data: DataView, blend: bool) -> list[tuple[Selection, float]]:
    """Each rule of one set of features, and perhaps their best blend, with the mean loss of each."""
    losses = np.array([each.estimate for each in members], dtype=float)
    options = [(Selection(each), loss) for each, loss in zip(members, losses.tolist(), strict=True)]
    scores = [each.held_out for each in members if each.held_out is not None]
    if not blend or len(scores) < 2 or not np.isfinite(losses).all():
        return options
    probabilities = np.array([each.probabilities for each in scores])
    apart = _residuals(probabilities, scores[0], data)
    weights = blend_weights(apart)
    if np.count_nonzero(weights) < 2:
        return options
    # Scores may be kept for only some rows, so the blend's lead over its members there is taken off their mean loss.
    mixed = _residuals(np.tensordot(weights, probabilities, 1), scores[0], data)
    lead = weights @ np.square(apart).sum(axis=(1, 2)) - np.square(mixed).sum()
    return [*options, (Selection(*members, weights=weights), float(weights @ losses - lead))]


def _residuals(probabilities: Array, rows: HeldOutScores, data: DataView) -> Array:
    """Their squares add up to the mean loss."""
    weighed, stakes = tilted(probabilities, data)
    shares = rows.mass * stakes[rows.y] / rows.mass.sum()
    return np.asarray((weighed - np.eye(len(data.classes))[rows.y]) * np.sqrt(shares)[:, None])


def _thriftiest(candidates: Sequence[Candidate], losses: Array, unit: float, data: DataView) -> int:
    sizes = np.array([len(each.features) if _selects(each) else each.width for each in candidates], dtype=float)
    costs = np.array([each.price for each in candidates]) if data.has("costs") else sizes
    # What is free counts as half the cheapest.
    doublings = np.log2(np.maximum(costs, costs[costs > 0].min(initial=np.inf) / 2 if costs.any() else 1))
    totals = np.nan_to_num(losses + unit * doublings, nan=np.inf)
    too_many = sizes > max(_MOST_FEATURES, len(data), sizes.min())
    return int(np.lexsort((sizes, totals.round(12), too_many))[0])


def _selects(candidate: Candidate) -> bool:
    return isinstance(candidate.step.extractor, Subset)
