"""A recognizer in words, with its stages if it measures only until it is sure."""

import math

from fourfold.errors import counted, listing
from fourfold.evaluation.result import Result
from fourfold.formatting import figure, percent, some, span
from fourfold.model.calibration import Recalibration
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.capabilities import RuleExtras, has
from fourfold.report.document import Block, Heading, TextTable
from fourfold.report.names import in_words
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
    name = in_words("discriminant", picked.discriminant)
    if name == picked.discriminant and (words := headline_of("discriminant", name)):
        sentences.append(f"The rule is {name}: {words[0].lower()}{words[1:]}.")
    else:
        sentences.append(f"The rule is {name}.")
    sentences += recalibration_in_words(recognizer)
    sentences += _decision(recognizer)
    if picked.proven:
        sentences.append("The search proved that no other set of this kind scores better on these rows.")
    elif picked.proven is not None:
        sentences.append(UNPROVEN)
    if has(recognizer.rule, RuleExtras.notes):
        sentences += recognizer.rule.notes
    return list(dict.fromkeys([*sentences, *recognizer.notes]))


def recalibration_in_words(recognizer: Recognizer) -> list[str]:
    if not isinstance(fitted := recognizer.calibration, Recalibration):
        return []
    change = f"their logarithms are multiplied by {fitted.slope:.3g}, and each class has a new intercept"
    if len(recognizer.classes) == 2 and (positive := recognizer.class_of_interest) is not None:
        change = (
            f'the log odds of "{recognizer.classes[positive]}" get a slope of {fitted.slope:.3g} '
            f"and an intercept of {fitted.intercept(positive):.3g}"
        )
    sentences = [f"Its probabilities were recalibrated to another cohort, of {counted(fitted.rows, 'row')}: {change}."]
    if recognizer.operating_point is not None:
        sentences.append("Its threshold moved with them, so it decides as before. It was not set anew for that cohort.")
    return sentences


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


def measuring_in_stages(recognizer: Recognizer, result: Result, noun: str = "feature") -> list[Block]:
    """What held-out cases took, beside everything that was chosen, and then the ladder."""
    if not recognizer.stages:
        return []
    heading = f"Measured in stages, a case takes {result.mean_measured:.1f} {noun}s on average"
    return [Heading(heading), *_savings(result, noun), *_ladder(recognizer)]


def stages_in_words(recognizer: Recognizer) -> list[str]:
    return [
        f"Stage {number} measures {listing(stage.measure)}, and {percent(stage.share)} of the cases stop there."
        for number, stage in enumerate(recognizer.stages, start=1)
    ]


def _savings(result: Result, noun: str) -> list[Block]:
    if result.unstaged is None:
        price = f" It pays {figure(result.price)} on average." if result.price else ""
        return [f"That is of the {result.measurements:.1f} that were chosen, on held-out rows.{price}"]
    each = result, result.unstaged
    columns = {
        "": ["In stages", "Measuring everything chosen"],
        "error": [percent(r.error) for r in each],
        "95% interval": [span(r.interval) for r in each],
    }
    if result.loss is not None:
        columns["mean loss"] = [figure(r.loss) for r in each]
    columns[f"mean {noun}s"] = [f"{r.mean_measured:.1f}" for r in each]
    if result.unstaged.price:
        columns["mean price"] = [figure(r.price) for r in each]
    return [TextTable(list(columns), list(zip(*columns.values(), strict=True)))]


def _ladder(recognizer: Recognizer) -> list[Block]:
    stages = recognizer.stages
    if len(stages) == 1:
        return [f"The final rule has one stage: it takes its {counted(stages[0].size, 'measurement')} for every case."]
    columns = {
        "stage": [str(number) for number in range(1, len(stages) + 1)],
        "measure": [", ".join(some(stage.measure, 4)) for stage in stages],
        "measured so far": [f"{stage.size:,}" for stage in stages],
    }
    if stages[-1].price:
        columns["price so far"] = [figure(stage.price) for stage in stages]
    columns["cases that stop"] = [percent(stage.share) for stage in stages]
    rows = "the inner folds' held-out rows" if recognizer.staged else "its training rows"
    sentence = f"These are the stages of the final rule. The shares are those of {rows}."
    return [TextTable(list(columns), list(zip(*columns.values(), strict=True)), 2), sentence]
