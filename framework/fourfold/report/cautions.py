"""Cautions and guesses in words. Their checks give the evidence and the advice, and this adds the figures."""

from fourfold.evaluation.caution import Caution
from fourfold.report.figures import figure, percent, span


def message(caution: Caution) -> str:
    second = ""
    if caution.result is not None:
        second = f"{caution.premise}, the error is {_second_figures(caution)}."
    elif caution.refusal is not None:
        second = f"{caution.premise}, the error cannot be measured. {caution.refusal}"
    return " ".join(filter(None, [caution.found, second, caution.advice]))


def second_answer(caution: Caution) -> str:
    """The sentences of an open question that follow the first answer in the headline."""
    return f"{caution.premise}, expect an error of about {_second_figures(caution)}. {caution.advice}".rstrip()


def _second_figures(caution: Caution) -> str:
    result = caution.result
    assert result is not None
    words = f"{percent(result.error)} ({span(result.interval)})"
    if result.aimed_at is not None:
        words += f", with a sensitivity of {percent(result.sensitivity)} at {percent(result.specificity)} specificity"
    elif result.loss is not None and caution.recognizer is None:
        words += f", with a mean loss of {figure(result.loss)}"
    if caution.first_auc is not None:
        words += f", but an AUC of {result.auc:.2f} in place of {caution.first_auc:.2f}"
    return words
