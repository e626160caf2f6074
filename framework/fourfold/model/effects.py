"""How each feature moves a recognizer's probabilities, while the others stay at typical values.

The figures come from the probabilities and not from coefficients, so they hold for any rule, after its calibration.
"""

import math
from collections.abc import Callable

import attrs
import numpy as np

from fourfold.arrays import Array, Labels
from fourfold.data.encoding import Encoding
from fourfold.model.profile import Profile
from fourfold.model.reasons import typical_value
from fourfold.numerics.probabilities import logarithms


@attrs.frozen
class EffectPoint:
    """What a recognizer says at one value of a feature.

    Attributes:
        value: A number in the table's units, or the name of a level. None stands for a missing number.
        probability: That of the effect's class, as `predict_proba` gives it.
        odds_ratio: The odds of that class against all the others, as a multiple of those at the effect's first point.
        interval: The 95% interval of that ratio, for a logistic or additive rule. It does not allow for the selection.
    """

    value: float | str | None
    probability: float
    odds_ratio: float
    interval: tuple[float, float] | None = None


@attrs.frozen
class Effect:
    """How one feature moves the probability of one class, with each other one at its median or commonest level.

    Attributes:
        feature: The name of the feature.
        label: The class. It is the positive one if that was named, or else the second of two. Of more classes, it is
            the one that gains most.
        points: For a number, up to five rising values, from the 10th to the 90th percentile of training. If those two
            are equal, the points are that value and the furthest from it. For a category, each level, commonest first.
        missing: The point for a missing number, if the rule learned from the blanks.
    """

    feature: str
    label: object
    points: tuple[EffectPoint, ...]
    missing: EffectPoint | None = None

    @property
    def strength(self) -> float:
        """The highest probability among the points, less the lowest."""
        return float(np.ptp([point.probability for point in (*self.points, self.missing) if point is not None]))


def find_effects(
    encoding: Encoding,
    profile: Profile,
    classes: Labels,
    positive: int | None,
    probabilities: Callable[[Array], Array],
    intervals: Callable[[Array, int], list[tuple[float, float] | None]],
) -> list[Effect]:
    """The effect of each feature, strongest first. `probabilities` and `intervals` take encoded cases."""
    typical = typical_case(encoding, profile)
    starts = encoding.starts
    learned_blanks = encoding.learned_blanks
    effects = []
    for feature, name in enumerate(encoding.features):
        values, columns = _values(encoding, profile, feature)
        known = len(values)
        if learned_blanks[feature] and encoding.categories[feature] is None:
            values.append(None)
            columns = np.vstack([columns, [encoding.fills[feature]]])
        cases = np.tile(typical, (len(values), 1))
        cases[:, starts[feature] : starts[feature + 1]] = columns
        chances = probabilities(cases)
        label = int((chances - chances[0]).max(axis=0).argmax()) if positive is None else positive
        log_odds = logarithms(chances[:, label]) - logarithms(np.delete(chances, label, axis=1).sum(axis=1))
        with np.errstate(over="ignore"):
            ratios = np.exp(log_odds - log_odds[0])
        points = list(map(EffectPoint, values, chances[:, label].tolist(), ratios.tolist(), intervals(cases, label)))
        effects.append(Effect(name, classes.tolist()[label], tuple(points[:known]), *points[known:]))
    return sorted(effects, key=lambda effect: -effect.strength)


def typical_case(encoding: Encoding, profile: Profile | None) -> Array:
    """The encoded case that has every median and every commonest level."""
    return np.concatenate([[], *(typical_value(encoding, profile, at)[0] for at in range(len(encoding.features)))])


def _values(encoding: Encoding, profile: Profile, feature: int) -> tuple[list[float | str | None], Array]:
    """The values at which a feature is tried, and their encoded columns."""
    if (categories := encoding.categories[feature]) is None:
        numbers = _usual_numbers(profile, feature)
        return numbers.tolist(), numbers[:, None]
    order = np.argsort(-profile.counts[feature], kind="stable")
    names = categories.column_names("")
    return [names[level].removeprefix("=") for level in order], np.eye(len(order))[order]


def _usual_numbers(profile: Profile, feature: int) -> Array:
    """They are rounded to three digits of their range, so that what is printed is what was tried."""
    place = profile.numeric.tolist().index(feature)
    numbers: Array = profile.edges[place]
    if not numbers[0] < numbers[-1]:
        assert profile.envelope is not None
        below, above = profile.envelope.below[place], profile.envelope.above[place]
        numbers = profile.median(feature) + np.array([0, above if above >= below else -below])
    if not 0 < (width := float(np.ptp(numbers))) < math.inf:
        return numbers[:1]
    return np.unique([round(number, 2 - math.floor(math.log10(width))) for number in numbers.tolist()])
