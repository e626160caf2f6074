"""A recognizer in words."""

import math

from fourfold.errors import counted
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.capabilities import RuleExtras, has
from fourfold.report.figures import percent, span
from fourfold.report.parts import headline_of

UNPROVEN = "These measurements are the best that the search found. They are not proven the best."

_MOST_TERMS = 20


def how_it_decides(recognizer: Recognizer) -> list[str]:
    """Sentences on its terms, its rule and its search."""
    picked = recognizer.picked
    sentences = []
    if recognizer.makes_terms:
        terms = recognizer.terms
        shown = terms if len(terms) <= _MOST_TERMS else [*terms[:_MOST_TERMS], "..."]
        maker = picked.extraction.partition("(")[0]
        sentences.append(
            f"The rule decides from {counted(len(terms), 'term')} that {maker} makes of them: {', '.join(shown)}."
        )
    if words := headline_of("discriminant", picked.discriminant):
        sentences.append(f"The rule is {picked.discriminant}: {words[0].lower()}{words[1:]}.")
    else:
        sentences.append(f"The rule is {picked.discriminant}.")
    sentences += _decision(recognizer)
    if picked.proven:
        sentences.append("The search proved that no other set of this kind scores better on these rows.")
    elif picked.proven is not None:
        sentences.append(UNPROVEN)
    if has(recognizer.rule, RuleExtras.notes):
        sentences += recognizer.rule.notes
    return list(dict.fromkeys([*sentences, *recognizer.notes]))


def _decision(recognizer: Recognizer) -> list[str]:
    """Sentences on its threshold, or on when it makes no call."""
    if (abstention := recognizer.abstention) is not None:
        limit = f"{100 * abstention.error:g}%"
        if math.isinf(abstention.confidence):
            return [f"It decides no case: an error of {limit} cannot be reached, even on those that it is surest of."]
        if not abstention.confidence:
            return [f"It decides every case, since it stayed within an error of {limit} on all the inner folds' rows."]
        return [f"To stay within an error of {limit}, it makes no call unless it is {abstention.confidence:.1%} sure."]
    if (point := recognizer.operating_point) is None:
        return []
    label = recognizer.classes[point.positive]
    above = f"lead in score is above {point.threshold:.4g}"
    if recognizer.gives_probabilities:
        above = f"probability is above {0.5 + math.tanh(point.threshold / 2) / 2:.4g}"
    return [f'For a {point.measure} of {100 * point.rate:g}%, it decides "{label}" if its {above}.']


def where_it_came_from(recognizer: Recognizer) -> list[str]:
    """Sentences on its version, seed, table and measured error."""
    if (made := recognizer.provenance) is None:
        return ["It was saved by an early version, so it lacks its version, seed, table hash and measured error."]
    sentences = [
        f"Made by Fourfold {made.version} with seed {made.seed}, from a table of {counted(made.rows, 'row')}.",
        f"That table's SHA-256 hash is {made.table_hash}.",
    ]
    if (measured := made.measured) is None:
        return [*sentences, "No error was measured for it. Use study in place of fit, or rate it with score."]
    kind = "optimistic error" if measured.optimistic else "error"
    figures = f"{percent(measured.error)} (95% interval {span(measured.interval)})"
    return [*sentences, f"Its measured {kind} is {figures}, from {measured.tested_by}."]
