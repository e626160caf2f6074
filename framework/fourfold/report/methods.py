"""A paragraph on how a finding was made, for the methods section of a paper."""

from fourfold.errors import counted
from fourfold.evaluation.finding import Finding
from fourfold.formatting import percent, span
from fourfold.model.provenance import installed_version
from fourfold.plugin.candidate import Candidate
from fourfold.report.choice import noun_for
from fourfold.report.menu import size_came_from_the_menu
from fourfold.report.names import blended, in_words, joined, title_of
from fourfold.report.raw import what_was_received

_MOST_NAMED = 6


def methods_paragraph(finding: Finding) -> str:
    return " ".join([*_data(finding), *_design(finding), *_decision(finding), *_test(finding), *_final_size(finding)])


def _data(finding: Finding) -> list[str]:
    data = finding.data
    sentences = [
        f"We analysed {counted(int(data.row_facts.sizes.sum()), 'case')} of {len(data.classes)} classes, with "
        f"{counted(len(data.features), f'candidate {noun_for(data)}')}, "
        f"using Fourfold {installed_version()} (seed {data.seed}).",
        *what_was_received(data),
    ]
    if data.problem.incomplete.intersection(data.problem.positions):
        numbers = (
            "That a number was missing was used as evidence of the class."
            if data.problem.target.use_blanks
            else "A missing number was replaced by the training median. Where missing numbers went with the class, "
            "their share was first made equal across the classes of the training cases."
        )
        sentences.append(f"A missing category was a level of its own. {numbers}")
    if finding.recognizer.robust and finding.recognizer.schema.encoding.limits:
        sentences.append(
            "Gross outliers, as judged from the training cases, were winsorised, and codes were read as missing."
        )
    if data.has("weights") or data.has("priors"):
        given = " and ".join(f"the given {fact}" for fact in ("weights", "priors") if data.has(fact))
        sentences.append(f"The fit and all the figures were weighted by {given}.")
    return sentences


def _design(finding: Finding) -> list[str]:
    recognizer = finding.recognizer
    picked = recognizer.picked
    sentences = []
    if len(recognizer.path) > 1:
        criterion = recognizer.system.discriminant_criterion
        folds = (
            f"{criterion.cv}-fold inner cross-validation" if isinstance(criterion.cv, int) else "an inner validation"
        )
        # The set of all the features has no score, whichever search added it.
        scored = {(each.extraction, each.feature_criterion): each for each in recognizer.path if each.score is not None}
        if 1 < len(searches := dict.fromkeys(filter(None, map(_search, scored.values())))) <= _MOST_NAMED:
            sentences.append(f"Sets of features were proposed by {', and by '.join(searches)}.")
        tried = [each.discriminant for each in recognizer.path if not blended(each.discriminant)]
        rules = dict.fromkeys(in_words("discriminant", text) for text in dict.fromkeys(tried))
        if 1 < len(rules) <= _MOST_NAMED:
            sentences.append(f"The classifiers were {joined(list(rules))}.")
        by = title_of(criterion) if hasattr(criterion, "title") else f"the criterion {recognizer.system.texts()[3]}"
        sentences.append(
            f"{len(tried):,} combinations of features and classifier were compared by {folds}, with the "
            f"features selected anew in each fold, and one was picked by {by}."
        )
        if hasattr(criterion, "procedure"):
            sentences += criterion.procedure(finding.data.view)
    keeps_all = len(picked.features) == len(finding.data.features) and not recognizer.makes_terms
    proposed = "" if keeps_all or not (search := _search(picked)) else f", proposed by {search}"
    sentences.append(
        f"The final model is {in_words('discriminant', picked.discriminant)} on "
        f"{counted(len(picked.features), noun_for(finding.data))}{proposed}. It was fitted to all the cases."
    )
    return sentences


def _search(candidate: Candidate) -> str:
    """How its features were found, or nothing if there was no search."""
    if candidate.extraction == "all":
        return ""
    ranked = "" if candidate.score is None else f" on {in_words('feature_criterion', candidate.feature_criterion)}"
    return in_words("extraction", candidate.extraction) + ranked


def _final_size(finding: Finding) -> list[str]:
    if not size_came_from_the_menu(finding):
        return []
    sentence = (
        "The size of the final model was chosen by the same criterion, from all the held-out predictions of an outer "
        f"validation ({finding.menu_result.method})"
    )
    if finding.result.kind == "test":
        return [f"{sentence} within the training cases."]
    return [f"{sentence}.", "The figures above do not use that choice: each split chose a size on its training side."]


def _decision(finding: Finding) -> list[str]:
    recognizer = finding.recognizer
    sentences = []
    if recognizer.calibration is not None:
        sentences.append("Its probabilities were calibrated on the inner folds' held-out predictions.")
    if (point := recognizer.operating_point) is not None:
        sentences.append(
            f'The threshold for "{recognizer.classes[point.positive]}" was set on the inner folds to give a '
            f"{point.measure} of {100 * point.rate:g}%."
        )
    elif recognizer.loss is not None:
        sentences.append("Decisions minimised the expected loss under the given costs of mistakes.")
    if recognizer.abstention is not None:
        sentences.append(
            "No call was made below a confidence that was set on the inner folds, to keep the error of the other calls "
            f"within {100 * recognizer.abstention.error:g}%."
        )
    if recognizer.staged:
        sentences.append(
            f"The measurements were taken in {counted(len(recognizer.stages), 'stage')}, each with its own fit of that "
            "model. A case stopped at the first stage whose margin reached a threshold set on the inner folds, and "
            f"held-out cases took {finding.result.mean_measured:.1f} measurements on average."
        )
    return sentences


def _test(finding: Finding) -> list[str]:
    result = finding.result
    if result.kind == "folds":
        sentences = [
            f"Performance was estimated by nested validation ({result.method}), repeating every step above "
            "on the training side of each split."
        ]
    else:
        sentences = [f"Performance was measured on {result.method}."]
    if result.optimistic:
        sentences.append("The figures are optimistic, since the test cases include training cases.")
    figures = [f"The error was {percent(result.error)} (95% CI {span(result.interval)})"]
    if result.sensitivity is not None:
        figures.append(f"the sensitivity {percent(result.sensitivity)} ({span(result.sensitivity_interval)})")
        figures.append(f"the specificity {percent(result.specificity)} ({span(result.specificity_interval)})")
    if result.auc_interval is not None:
        low, high = result.auc_interval
        ranked = "within the splits" if result.held_out.ranked_by_split else "of the pooled held-out predictions"
        figures.append(f"the AUC {ranked} {result.auc:.3f} ({low:.3f} to {high:.3f})")
    sentences.append(f"{', '.join(figures[:-1])}{' and ' if len(figures) > 1 else ''}{figures[-1]}.")
    if result.joined is not None:
        sentences.append(f"For the AUC, splits of one class were joined into {len(result.joined.tests)} larger ones.")
    shared = ", reduced by a third for the overlap of the training sets" if result.kind == "folds" else ""
    sentences.append(f"Intervals are Wilson's, on the effective number of independent cases{shared}.")
    if result.permutations is not None:
        test = result.permutations
        sentences.append(
            f"Repeating the procedure on {len(test.shuffled):,} permutations of the labels gave p = {test.p_value:.2g}."
        )
    return sentences
