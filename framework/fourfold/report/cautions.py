"""Cautions and guesses in words."""

from fourfold.errors import listing
from fourfold.evaluation.caution import Caution, Leak
from fourfold.evaluation.result import Result
from fourfold.options import option
from fourfold.report.figures import percent, span

_MOST_NAMED = 5

_TITLES = {
    "rare": "a rare class is mostly missed",
    "drift": "the rows may be in time order",
    "leak": "a possible leak",
    "overlap": "the test rows are not all new",
    "subject": "a column was taken for the subject",
    "copies": "some rows were taken for copies",
    "replicates": "some rows were taken for replicates",
    "interpolated": "some rows were taken for interpolations, and left out",
    "id": "a column was taken for an id",
}


def title(caution: Caution) -> str:
    words = f'the features cluster by "{caution.subjects[0]}"' if caution.kind == "batch" else _TITLES[caution.kind]
    return words if caution.system is None else f'{words}, for "{caution.system}"'


def message(caution: Caution) -> str:
    writers = {"rare": _rare, "drift": _drift, "batch": _batch, "leak": _leak, "overlap": _overlap, "id": _id}
    return writers.get(caution.kind, _related_rows)(caution)


def _rare(caution: Caution) -> str:
    labels = caution.subjects[:_MOST_NAMED]
    found = " and ".join(f'{percent(caution.figures[label])} of "{label}"' for label in labels)
    first = f"The rule finds only {found}, because missing a rare class adds little to the error."
    if (balanced := caution.result) is None:
        return f"{first} {_no_second_figure(caution)}"
    found = " and ".join(f'{percent(balanced.recall[label])} of "{label}"' for label in labels)
    return f"{first} With {option('loss', 'balanced')} it finds {found}, and its error is {percent(balanced.error)}."


def _drift(caution: Caution) -> str:
    if caution.result is None:
        second = _no_second_figure(caution)
    else:
        second = f"Tested on blocks of consecutive rows, the error is {_error(caution.result)}."
    return (
        f"Neighbouring rows of a class are much alike (correlation {caution.figures['correlation']:.2f}), so shuffled "
        f"folds may test on near copies of training rows. {second} If the rows are in time order, give "
        f"{option('time', caution.date_column)}. If they come in batches, name the batch with {option('groups')}."
    )


def _batch(caution: Caution) -> str:
    (name,) = caution.subjects
    return (
        f'Within a class, the features differ from one "{name}" to another. A rule may tell the class by recognising '
        f'the "{name}", which fails on a new one. On a "{name}" that it has not seen, {_second_error(caution)} '
        f"If new cases will come from new ones, give {option('groups', name)}."
    )


def _leak(caution: Caution) -> str:
    sentences: list[str] = []
    for how in ("alone", "missing", "together"):
        leaks = [leak for leak in caution.leaks if leak.how == how]
        sentences += map(_evidence, leaks[:_MOST_NAMED])
    it, it_is = ("it", "it is") if len(caution.subjects) == 1 else ("them", "they are")
    sentences.append(
        f"That is a possible leak: if {it_is} known only after the class is, leave {it} out with {option('ignore')}."
    )
    if caution.result is not None:
        sentences.append(f"Without {it} the error is {_error(caution.result)}.")
    elif caution.refusal is not None:
        sentences.append(_no_second_figure(caution))
    else:
        sentences.append(f"Without {it} nothing is left to measure.")
    return " ".join(sentences)


def _evidence(leak: Leak) -> str:
    names = listing(leak.features)
    if leak.how == "alone":
        return f"{names} alone predicts the class almost perfectly."
    if leak.how == "missing":
        return f"Whether {names} is missing predicts the class."
    return f"Together, {names} predict the class almost perfectly."


def _overlap(caution: Caution) -> str:
    first = (
        f"{caution.figures['seen']:,} of the {caution.figures['tested']:,} test rows are also in the training table."
    )
    return first if caution.result is None else f"{first} On the others the error is {_error(caution.result)}."


def _id(caution: Caution) -> str:
    verb = "is a measurement" if len(caution.subjects) == 1 else "are measurements"
    return f"If {listing(caution.subjects)} {verb} ({option('keep')}), {_second_error(caution)}"


def _related_rows(caution: Caution) -> str:
    if caution.kind == "subject":
        premise = f'If the rows of one "{caution.subjects[0]}" are independent cases'
    else:
        premise = "If every row is an independent case"
    return f"{premise} ({option('groups', False)}), {_second_error(caution)}"


def _second_error(caution: Caution) -> str:
    """The end of a sentence that gives the second error, or says why there is none."""
    if caution.result is None:
        return f"the error cannot be measured. {caution.refusal}"
    return f"the error is {_error(caution.result)}."


def _no_second_figure(caution: Caution) -> str:
    return f"No second figure can be given. {caution.refusal}"


def _error(result: Result) -> str:
    return f"{percent(result.error)} ({span(result.interval)})"
