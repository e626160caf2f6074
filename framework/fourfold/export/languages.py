"""From a recognizer to its form, and from that to a language that some plugin writes."""

from collections.abc import Callable, Mapping

from fourfold.errors import FourfoldError, listing
from fourfold.export.deciding import NO_CALL, Verdict, verdict
from fourfold.export.form import Form, Input
from fourfold.export.parsing import FormPen
from fourfold.export.reading import encoded_columns, inputs_of
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.capabilities import HasFormula
from fourfold.plugin.registry import registry


def exported(recognizer: Recognizer, language: str) -> str | bytes:
    return _writer(language)(form_of(recognizer))


def form_of(recognizer: Recognizer) -> Form:
    """What every language is written from."""
    pen = FormPen(recognizer.classes.tolist())
    inputs = inputs_of(recognizer.schema)
    cells = {feature.name: (feature, pen.declare("cell")) for feature in inputs}
    abstention = recognizer.abstention
    found = _verdict(pen, recognizer, cells, needs_chances=abstention is not None)
    decision = found.position if abstention is None else found.if_sure(pen, abstention.confidence, NO_CALL)
    result = pen.variable(decision)
    labels = [label if isinstance(label, str | int | float) else str(label) for label in recognizer.classes.tolist()]
    return Form(inputs, pen.steps(), pen.size, result, tuple(labels), str(recognizer.picked.discriminant))


def _verdict(
    pen: FormPen, recognizer: Recognizer, cells: Mapping[str, tuple[Input, str]], needs_chances: bool
) -> Verdict:
    if not isinstance(recognizer.extractor, HasFormula):
        raise FourfoldError(f"{recognizer.picked.extraction} has no formula, so it cannot be exported.")
    if not isinstance(recognizer.rule, HasFormula):
        raise FourfoldError(f"{recognizer.picked.discriminant} has no formula, so it cannot be exported.")
    columns = encoded_columns(pen, recognizer.schema, cells)
    try:
        terms = recognizer.extractor.formula(pen, [columns[column] for column in recognizer.inputs])
        scores = recognizer.rule.formula(pen, terms)
        return verdict(pen, recognizer.decision, scores, recognizer.gives_probabilities, needs_chances)
    except FourfoldError as error:
        raise FourfoldError(f"{recognizer.picked.discriminant} cannot be exported. {error}") from error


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
