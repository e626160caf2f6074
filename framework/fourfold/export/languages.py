"""From a recognizer to its form, and from that to a language that some plugin writes."""

from collections.abc import Callable

from fourfold.errors import FourfoldError, listing
from fourfold.export.deciding import NO_CALL, Verdict, verdict
from fourfold.export.form import Form
from fourfold.export.parsing import FormPen
from fourfold.export.reading import encoded_columns, inputs_of
from fourfold.model.recognizer import Recognizer
from fourfold.model.stages import EarlyRule
from fourfold.plugin.capabilities import HasFormula
from fourfold.registry import registry


def exported(recognizer: Recognizer, language: str) -> str | bytes:
    return _writer(language)(form_of(recognizer))


def form_of(recognizer: Recognizer) -> Form:
    """What every language is written from."""
    pen = FormPen(recognizer.classes.tolist())
    inputs = inputs_of(recognizer.schema)
    cells = {feature.name: (feature, pen.declare("cell")) for feature in inputs}
    columns = encoded_columns(pen, recognizer.schema, cells)
    abstention = recognizer.abstention
    found = _verdict(pen, recognizer, recognizer, columns, needs_chances=abstention is not None)
    decision = found.position if abstention is None else found.if_sure(pen, abstention.confidence, NO_CALL)
    for stage in reversed(recognizer.stages):
        if (early := stage.early) is not None:
            found = _verdict(pen, recognizer, early, columns, needs_chances=recognizer.gives_probabilities)
            own = found.position
            if early.abstention is not None:
                own = found.if_sure(pen, early.abstention.confidence, decision)
            decision = pen.define("decision", f"where({found.margin(pen)} >= {early.threshold!r}, {own}, {decision})")
    result = pen.variable(decision)
    labels = [label if isinstance(label, str | int | float) else str(label) for label in recognizer.classes.tolist()]
    return Form(inputs, pen.steps(), pen.size, result, tuple(labels), str(recognizer.picked.discriminant))


def _verdict(
    pen: FormPen, recognizer: Recognizer, stage: Recognizer | EarlyRule, columns: list[str], needs_chances: bool
) -> Verdict:
    """What one stage decides. The recognizer itself stands for its last."""
    if not isinstance(stage.extractor, HasFormula):
        raise FourfoldError(f"{recognizer.picked.extraction} has no formula, so it cannot be exported.")
    if not isinstance(stage.rule, HasFormula):
        raise FourfoldError(f"{recognizer.picked.discriminant} has no formula, so it cannot be exported.")
    try:
        terms = stage.extractor.formula(pen, [columns[column] for column in stage.inputs])
        scores = stage.rule.formula(pen, terms)
        return verdict(pen, stage.decision, scores, recognizer.gives_probabilities, needs_chances)
    except FourfoldError as error:
        raise FourfoldError(f"{recognizer.picked.discriminant} cannot be exported. {error}") from error


def _writer(language: str) -> Callable[[Form], str | bytes]:
    writers = registry().by_hook["fourfold_writers"]
    found = [offer for offer in writers if language in (offer.name, offer.full_name)]
    if len(found) > 1:
        choices = " or ".join(offer.full_name for offer in found)
        raise FourfoldError(f'Several plugins write the language "{language}". Write {choices}.')
    if not found:
        known = f"The languages are {listing(offer.name for offer in writers)}."
        raise FourfoldError(" ".join([f'There is no language called "{language}". {known}', *registry().faults]))
    write: Callable[[Form], str | bytes] = found[0].value
    return write
