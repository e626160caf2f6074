"""From a recognizer to its form, and from that to a language that some plugin writes."""

from collections.abc import Callable, Sequence

from fourfold.errors import FourfoldError, listing
from fourfold.export.deciding import NO_CALL, Verdict, verdict
from fourfold.export.form import Form
from fourfold.export.parsing import FormPen
from fourfold.export.reading import encoded_columns, inputs_of
from fourfold.model.candidate import Candidate
from fourfold.model.decision import Decision, gives_probabilities
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.capabilities import HasFormula
from fourfold.plugin.contracts import DecisionRule, Extractor
from fourfold.plugin.pen import Pen
from fourfold.plugin.registry import registry


def exported(recognizer: Recognizer, language: str) -> str | bytes:
    return _writer(language)(form_of(recognizer))


def form_of(recognizer: Recognizer) -> Form:
    """What every language is written from."""
    pen = FormPen(recognizer.classes.tolist())
    inputs = inputs_of(recognizer.schema)
    cells = {feature.name: (feature, pen.declare("cell")) for feature in inputs}
    encoded = encoded_columns(pen, recognizer.schema, cells)
    columns = [encoded[column] for column in recognizer.inputs]
    found = rule_verdict(pen, columns, recognizer.picked, recognizer.extractor, recognizer.rule, recognizer.decision)
    abstention = recognizer.abstention
    decision = found.position if abstention is None else found.if_sure(pen, abstention.confidence, NO_CALL)
    result = pen.variable(decision)
    labels = [label if isinstance(label, str | int | float) else str(label) for label in recognizer.classes.tolist()]
    return Form(inputs, pen.steps(), pen.size, result, tuple(labels), str(recognizer.picked.discriminant))


def rule_verdict(
    pen: Pen,
    columns: Sequence[str],
    candidate: Candidate,
    extractor: Extractor,
    rule: DecisionRule,
    decision: Decision,
) -> Verdict:
    """What one rule decides from the encoded `columns` that its extractor reads. A refusal names the candidate."""
    if not isinstance(extractor, HasFormula):
        raise FourfoldError(f"{candidate.extraction} has no formula, so it cannot be exported.")
    if not isinstance(rule, HasFormula):
        raise FourfoldError(f"{candidate.discriminant} has no formula, so it cannot be exported.")
    try:
        scores = rule.formula(pen, extractor.formula(pen, columns))
        return verdict(pen, decision, scores, gives_probabilities(rule), needs_chances=decision.abstention is not None)
    except FourfoldError as error:
        raise FourfoldError(f"{candidate.discriminant} cannot be exported. {error}") from error


def _writer(language: str) -> Callable[[Form], str | bytes]:
    writers = registry().writers
    found = [offer for offer in writers if language in (offer.name, offer.full_name)]
    if len(found) > 1:
        choices = " or ".join(offer.full_name for offer in found)
        raise FourfoldError(f'Several plugins write the language "{language}". Write {choices}.')
    if not found:
        known = f"The languages are {listing(offer.name for offer in writers)}."
        raise FourfoldError(" ".join([f'There is no language called "{language}". {known}', *registry().faults]))
    write: Callable[[Form], str | bytes] = found[0].value
    return write
