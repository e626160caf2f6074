"""How each feature moves the decision, in words."""

import attrs
import numpy as np

from fourfold.errors import listing
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.result import Result
from fourfold.formatting import figure, percent
from fourfold.model.effects import Effect, EffectPoint
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.capabilities import RuleExtras, has
from fourfold.report.document import Block, Heading, Names

MOST_SHOWN = 5
_MOST_FEATURES = 256
_MOST_LEVELS = 4
_LEAST_TURN = 0.1
"""A curve is said to turn only if it goes back by this share of its whole range."""
_CLEAR_TREND = 4
"""A feature goes with a class if their correlation is so many standard errors from 0."""


def as_shown(recognizer: Recognizer, result: Result) -> Recognizer:
    """The recognizer, with its effects told of the class whose risk the result rates."""
    if recognizer.provenance is None:
        return recognizer
    provenance = attrs.evolve(recognizer.provenance, positive=result.risk_position)  # type: ignore[misc]
    return attrs.evolve(recognizer, provenance=provenance)  # type: ignore[misc]


def effects_to_show(recognizer: Recognizer) -> list[Effect]:
    """There are none for a rule that has no effects, or that has too many features for any one to matter."""
    can = recognizer.gives_probabilities and recognizer.profile is not None
    return recognizer.effects() if can and len(recognizer.features) <= _MOST_FEATURES else []


def the_rule(recognizer: Recognizer, most: int = MOST_SHOWN) -> list[Block]:
    """A line for each of the strongest features. A rule with only a few results is shown whole."""
    if whole := rule_as_a_table(recognizer):
        return whole
    if not (effects := effects_to_show(recognizer)):
        return []
    shown = _strongest(effects, most)
    blocks: list[Block] = [Heading(_heading(recognizer)), Names(list(map(_sentence, shown)))]
    if rest := len(effects) - len(shown):
        blocks.append(f"For {rest:,} weaker features, save the model and run fourfold explain on it.")
    return blocks


def _strongest(effects: list[Effect], most: int) -> list[Effect]:
    """One more takes no more room than the line that would say it was left out."""
    return effects if len(effects) <= most + 1 else effects[:most]


def rule_as_a_table(recognizer: Recognizer) -> list[Block]:
    """A rule with only a few results, such as a points score. There is nothing for any other."""
    if not has(recognizer.rule, RuleExtras.outcomes):
        return []
    return [Heading("The rule"), Names(recognizer.formula().splitlines(), apart=True)]


def caveats(finding: Finding, most: int = MOST_SHOWN) -> list[str]:
    """What to know under the effects of the strongest features."""
    recognizer = as_shown(finding.recognizer, finding.result)
    if len(effects := effects_to_show(recognizer)) < 2:
        return []
    lines = []
    shown = [] if rule_as_a_table(recognizer) else _strongest(effects, most)
    if contrary := [effect.feature for effect in shown if _is_against_its_trend(effect, finding)]:
        goes = "goes" if len(contrary) == 1 else "go"
        lines.append(f"Taken alone, {listing(contrary)} {goes} the other way. Related features share their effects.")
    if not finding.is_readable:
        lines.append("In this rule features can act together. At other values of the rest, an effect may even reverse.")
    return lines


def _is_against_its_trend(effect: Effect, finding: Finding) -> bool:
    """Whether the chance only rises, although the class has clearly lower values in the table, or the reverse."""
    first, *turns, last = _turning_points(effect.points)
    if turns or isinstance(first.value, str) or percent(first.probability) == percent(last.probability):
        return False
    data, recognizer = finding.data, finding.recognizer
    cells = data.problem.table.values[data.rows, recognizer.support[recognizer.features.index(effect.feature)]]
    known = cells == cells
    if not known.any():
        return False
    is_high = cells[known] > (first.value + last.value) / 2  # type: ignore[operator]
    is_of_class = data.y[known] == data.classes.tolist().index(effect.label)
    covariance = np.mean(is_high & is_of_class) - is_high.mean() * is_of_class.mean()
    noise = is_high.std() * is_of_class.std() / np.sqrt(known.sum())
    return bool(covariance * np.sign(first.probability - last.probability) > _CLEAR_TREND * noise)


def effects_in_full(recognizer: Recognizer) -> list[str]:
    """The sentence of every feature, and under it the odds ratios."""
    if not (effects := effects_to_show(recognizer)):
        return []
    lines = [f"{_heading(recognizer)}:"]
    for effect in effects:
        first, *others = effect.points
        lines.append(f"  {_sentence(effect)}")
        if ratios := [
            f"{_ratio(point.odds_ratio)}{_interval(point)} {_at(point)}"
            for point in (*others, effect.missing)
            if point is not None
        ]:
            lines.append(f'    Odds ratios of "{effect.label}", against 1 {_at(first)}: {"; ".join(ratios)}.')
    return [*lines, *_where_they_hold(recognizer), "These describe the rule, and not causes."]


def _heading(recognizer: Recognizer) -> str:
    if len(recognizer.features) == 1:
        return "How the feature moves the decision"
    decision = "the decision of the last stage" if recognizer.staged else "the decision"
    return f"How each feature moves {decision}, with the others at typical values"


def _sentence(effect: Effect) -> str:
    chance = f'the chance of "{effect.label}"'
    first, last = effect.points[0], effect.points[-1]
    if isinstance(first.value, str):
        return f"{effect.feature}: {chance} is {_by_level(effect)}."
    missing = "" if effect.missing is None else f" It is {percent(effect.missing.probability)} if missing."
    return f"{effect.feature}: from {_value(first)} to {_value(last)}, {chance} {_course(effect)}.{missing}"


def _by_level(effect: Effect) -> str:
    points = sorted(effect.points, key=lambda point: -point.probability)
    levels = [f"{percent(point.probability)} {_at(point)}" for point in points]
    if len(levels) <= _MOST_LEVELS:
        return ", ".join(levels)
    return f"from {levels[-1]} to {levels[0]}, over {len(levels)} levels"


def _course(effect: Effect) -> str:
    """Such as "falls from 30.0% to 8.0% at 52, then rises to 27.0%"."""
    start, *turns, end = _turning_points(effect.points)
    if not turns and percent(start.probability) == percent(end.probability):
        return f"stays at {percent(start.probability)}"
    legs = []
    for before, after in zip([start, *turns], [*turns, end], strict=True):
        verb = "rises" if after.probability > before.probability else "falls"
        origin = f" from {percent(start.probability)}" if before is start else ""
        legs.append(f"{verb}{origin} to {percent(after.probability)}{'' if after is end else f' {_at(after)}'}")
    return ", then ".join(legs)


def _turning_points(points: tuple[EffectPoint, ...]) -> list[EffectPoint]:
    """The two ends, and the clear peaks and troughs between them."""
    chances = [point.probability for point in points]
    least = max(_LEAST_TURN * (max(chances) - min(chances)), 0.001)
    kept = [points[0]]
    for at, point in enumerate(points[1:-1], start=1):
        for sign in (1, -1):
            height = sign * point.probability
            ahead = [sign * chance for chance in chances[at + 1 :]]
            lower = next((step for step, each in enumerate(ahead) if each < height - least), None)
            if height > sign * kept[-1].probability + least and lower is not None and max(ahead[: lower + 1]) <= height:
                kept.append(point)
    return [*kept, points[-1]]


def _value(point: EffectPoint) -> str:
    return f"{point.value:.12g}"


def _at(point: EffectPoint) -> str:
    if point.value is None:
        return "if missing"
    return f'for "{point.value}"' if isinstance(point.value, str) else f"at {_value(point)}"


def _ratio(ratio: float) -> str:
    return figure(ratio) if ratio < 1e6 else f"{ratio:.3g}"


def _interval(point: EffectPoint) -> str:
    return "" if point.interval is None else f" ({' to '.join(map(_ratio, point.interval))})"


def _where_they_hold(recognizer: Recognizer) -> list[str]:
    lines = []
    if recognizer.covariance is not None:
        lines.append("In brackets are 95% intervals. They do not allow for the selection of the features or the rule.")
        if recognizer.calibration is not None:
            lines.append("They take the calibration as known.")
    if len(recognizer.features) < 2:
        return lines
    if recognizer.covariance is not None and recognizer.calibration is None:
        return [*lines, "Each odds ratio holds whatever the other features are."]
    return [*lines, "Each odds ratio holds with the other features at their typical values, and may differ elsewhere."]
