"""A whole recognizer, written with a pen. The printed formula and the form of every export both come from here."""

from collections.abc import Mapping

import attrs

import fourfold
from fourfold.errors import FourfoldError
from fourfold.form.deciding import NO_CALL, Verdict, for_each_class
from fourfold.form.form import Input
from fourfold.form.reading import encoded_columns
from fourfold.model.stages import EarlyRule
from fourfold.plugin.capabilities import HasFormula
from fourfold.plugin.contracts import DecisionRule
from fourfold.plugin.pen import Pen


@attrs.frozen
class WrittenStage:
    """Expressions for what a stage's `rule` reads, for its probabilities or else its scores, and whether it stops."""

    rule: DecisionRule
    terms: list[str]
    evidence: list[str]
    sure: str = "1"


@attrs.frozen
class Written:
    """Expressions for the position of the class, the probabilities if they were wanted, and each stage with a rule."""

    decision: str
    chances: list[str]
    stages: list[WrittenStage]


def written(
    pen: Pen, recognizer: "fourfold.Recognizer", cells: Mapping[str, tuple[Input, str]], with_chances: bool
) -> Written:
    """Only the extractors and rules are rounded to the pen's digits."""
    soft = recognizer.gives_probabilities
    with_chances = with_chances and soft
    with pen.exactly():
        columns = encoded_columns(pen, recognizer.schema.encoding, recognizer.schema.missing, cells)

    def verdict_of(stage: "fourfold.Recognizer | EarlyRule", needs_chances: bool) -> tuple[WrittenStage, Verdict]:
        terms, scores = terms_and_scores(pen, recognizer, stage, columns)
        with pen.exactly():
            verdict = stage.decision.written(pen, scores, soft, needs_chances)
        return WrittenStage(stage.rule, terms, verdict.chances or scores), verdict

    early = [(stage.early, *verdict_of(stage.early, soft)) for stage in recognizer.stages if stage.early is not None]
    abstention = recognizer.abstention
    final, last = verdict_of(recognizer, with_chances or abstention is not None)
    stages = [final]
    chances = last.chances if with_chances else []
    with pen.exactly():
        decision = last.position if abstention is None else last.if_sure(pen, abstention.confidence, NO_CALL)
        for rule, own_stage, verdict in reversed(early):
            stops = f"{verdict.margin(pen)} >= {rule.threshold!r}"
            if rule.abstention is not None:
                stops = f"({stops}) * ({verdict.confidence(pen)} >= {pen.number(rule.abstention.confidence)})"
            sure = pen.define("sure", f"where({stops}, 1, 0)")
            stages.insert(0, attrs.evolve(own_stage, sure=sure))
            decision = pen.define("decision", f"where({sure}, {verdict.position}, {decision})")
            if with_chances:
                pairs = zip(verdict.chances, chances, strict=True)
                chances = for_each_class(pen, "chance", [f"where({sure}, {own}, {later})" for own, later in pairs])
    return Written(decision, chances, stages)


def terms_and_scores(
    pen: Pen, recognizer: "fourfold.Recognizer", stage: "fourfold.Recognizer | EarlyRule", columns: list[str]
) -> tuple[list[str], list[str]]:
    """What the parts of one stage write. The recognizer itself stands for its last."""
    if not isinstance(stage.extractor, HasFormula):
        raise FourfoldError(f"{recognizer.picked.extraction} has no formula.")
    if not isinstance(stage.rule, HasFormula):
        raise FourfoldError(f"{recognizer.picked.discriminant} has no formula.")
    terms = stage.extractor.formula(pen, [columns[column] for column in stage.inputs])
    scores = stage.rule.formula(pen, terms)
    if len(scores) != len(recognizer.classes):
        raise FourfoldError(
            f"The formula of {recognizer.picked.discriminant} is wrong. It must return one expression for each of the "
            f"{len(recognizer.classes)} classes, but it returns {len(scores)}."
        )
    return terms, scores
