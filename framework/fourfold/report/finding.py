"""A finding in words that someone outside the field can follow, for the terminal, the page and the notebook alike."""

from collections.abc import Sequence

import numpy as np

from fourfold.data.dataset import Dataset
from fourfold.design.judge import verdict_on
from fourfold.errors import counted
from fourfold.evaluation.caution import second_answer
from fourfold.evaluation.closeness import risk
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.result import Result
from fourfold.evaluation.statistics import Figure
from fourfold.formatting import count, figure, percent, some, span
from fourfold.hookspecs import Metric
from fourfold.plugin.extractors import Subset
from fourfold.plugin.tags import Tags
from fourfold.report import diagnostics
from fourfold.report.choice import noun_for, what_to_measure
from fourfold.report.diagnostics import metric_grid
from fourfold.report.document import Block, Heading, TextTable
from fourfold.report.effects import MOST_SHOWN, as_shown, caveats, the_rule
from fourfold.report.menu import the_menu
from fourfold.report.rare import at_each_rate, rare_outcome, what_it_finds
from fourfold.report.raw import columns_set_aside, what_was_received
from fourfold.report.recognizer import measuring_in_stages
from fourfold.report.risk import calibration_line, subgroups

MOST_CLASSES_SHOWN = 15
MOST_GROUPS_SHOWN = 12
_BRIEF_EFFECTS = 3
_BRIEF_CLASSES = 4


def whole_finding(finding: Finding, metrics: Sequence[Metric] = (), brief: bool = False) -> list[Block]:
    """If `brief`, it fills about one screen, and leaves the details to the page and the JSON."""
    result = finding.result
    blocks: list[Block] = [*what_was_read(finding.data, brief), *what_to_measure(finding, brief)]
    blocks += [Heading(conclusion(result, finding.unselected)), *errors(result, finding)]
    if brief:
        blocks.append(_classes_in_brief(result))
    blocks += metric_grid(result, metrics)
    blocks += measuring_in_stages(finding.recognizer, result, noun_for(finding.data))
    blocks += [*diagnostics.abstention(result), *diagnostics.detection(result), *cautions(result)]
    most = _BRIEF_EFFECTS if brief else MOST_SHOWN
    blocks += [*the_rule(as_shown(finding.recognizer, result), most), *caveats(finding, most)]
    blocks += the_menu(finding, metrics)
    if not brief:
        blocks += each_class(result)
    return [*blocks, *subgroups(result), *diagnostics.permutations(result), *diagnostics.learning_curve(result)]


def _classes_in_brief(result: Result) -> str:
    """The recall of each class or, of many, of the hardest."""
    found = [(label, share) for label, share in result.recall.items() if not np.isnan(share)]
    which = "each class"
    if len(found) > _BRIEF_CLASSES:
        found, which = sorted(found, key=lambda pair: pair[1])[:_BRIEF_CLASSES], "the hardest classes"
    shares = ", ".join(f'{percent(share)} of "{label}"' for label, share in found)
    auc = "" if result.auc is None else f" The AUC is {diagnostics.area(result.auc)}."
    return f"Recall of {which}: {shares}.{auc}"


def what_was_read(data: Dataset, brief: bool = False) -> list[str]:
    sizes = np.bincount(data.y, data.row_facts.sizes)
    counts = (f"{label} ({size:,.0f})" for label, size in zip(data.classes, sizes.tolist(), strict=True))
    rows = counted(len(data.problem.rows), "row")
    if data.row_facts.case_counts is not None:
        rows += f", which count {sizes.sum():,.0f} independent cases,"
    usable = counted(len(data.variables), "usable column" if data.sensors else "usable feature")
    sentences = [
        f"Read {rows} with {usable} and {len(data.classes)} classes: {', '.join(some(counts, MOST_CLASSES_SHOWN))}."
    ]
    sentences += what_was_received(data, brief)
    sentences += _sensors(data)
    if ignored := columns_set_aside(data):
        sentences.append(f"Set aside: {', '.join(some((f'{name} ({why})' for name, why in ignored.items()), 12))}.")
    if data.groups is not None and data.problem.has_subjects:
        sentences.append(f"The rows are in {counted(len(np.unique(data.groups)), 'group')}, which are never split.")
    elif not data.has("time"):
        but = "" if data.groups is None else ", but for copies and near copies, which are never split"
        sentences.append(f"The rows are taken as independent cases{but}.")
    sentences += [f"Note that {guess.title}." for guess in data.problem.guesses if guess.left_out is not None]
    if data.has("priors"):
        shares = (f"{label} {percent(prior)}" for label, prior in zip(data.classes, data.priors.tolist(), strict=True))
        sentences.append(f"Errors are for new cases in these shares: {', '.join(some(shares, MOST_CLASSES_SHOWN))}.")
    if data.has("weights"):
        sentences.append("Each row counts by its weight, in the fit and in the errors.")
    if data.has("loss"):
        sentences.append("The rule minimises the mean loss: the average cost of its mistakes for each case.")
    return sentences


def _sensors(data: Dataset) -> list[str]:
    sensors = data.problem.sensors
    if not sensors:
        return []
    widths = (f"{name} ({counted(len(columns), 'column')})" for name, columns in sensors.columns.items())
    sentences = [f"The sensors are {', '.join(some(widths, 12))}."]
    if alone := [name for name in data.features if name not in sensors.columns]:
        sentences.append(f"Each other column counts as a sensor: {', '.join(some(alone, 12))}.")
    needs = {name: sensors.of_column(name) for name in data.variables}
    if derived := [f"{name} ({' and '.join(each)})" for name, each in needs.items() if len(each) > 1]:
        sentences.append(f"Some columns need several sensors: {', '.join(some(derived, 6))}.")
    return sentences


def conclusion(result: Result, unselected: Result | None = None) -> str:
    """The headline. Where the answer depends on what the table cannot settle, it gives both answers."""
    questions = [caution for caution in result.cautions if caution.is_open]
    when = f" {' and '.join(caution.holds for caution in questions)}" if questions else ""
    return " ".join([_first_answer(result, unselected, when), *map(second_answer, questions)])


def _first_answer(result: Result, unselected: Result | None, when: str) -> str:
    if result.kind == "train":
        return f"{percent(result.error)} of the training rows are wrong. This is optimistic: new cases will fare worse."
    if result.optimistic:
        return f"{percent(result.error)} of the test rows are wrong. This is optimistic: some are training rows."
    expected = (
        f"Expect about {percent(result.error)} of new cases to be wrong (95% interval {span(result.interval)}){when}."
    )
    if np.count_nonzero(result.confusion.sum(axis=1)) < 2:
        return f"{percent(result.error)} of the test rows are wrong. All are of one class, so this is no overall error."
    if result.aimed_at is not None and result.positive is not None:
        blind = result.sensitivity_interval[0] + result.specificity_interval[0] <= 1
        doubt = " That is not clearly better than chance." if blind else ""
        if result.sensitivity_interval[1] + result.specificity_interval[1] < 1:
            doubt = " That is clearly worse than chance."
        return (
            f'Expect to find about {percent(result.sensitivity)} of "{result.classes[result.positive]}" '
            f"(95% interval {span(result.sensitivity_interval)}), at a specificity of {percent(result.specificity)} "
            f"({span(result.specificity_interval)}){when}.{doubt}"
        )
    if (rare := rare_outcome(result)) is not None and not result.worse_than_baseline:
        return what_it_finds(result, rare, when) + (f" {expected}" if result.beats_baseline or when else "")
    if result.beats_baseline:
        return expected
    if result.worse_than_baseline:
        return f"{_worse_than_baseline(result)} {expected}"
    if result.ranks_the_cases:
        return (
            f"The features do tell something: they rank the cases with an AUC of {result.auc:.2f}, where chance gives "
            f"0.5. But the decisions do not clearly beat the baseline. {expected}"
        )
    if unselected is not None and unselected.beats_baseline:
        return f"{expected} That is not clearly better than the baseline, though keeping all the features is."
    measure = "error" if result.loss is None else "loss"
    return f"Nothing beats the baseline: the {measure} is not clearly lower than by measuring nothing. {expected}"


def _worse_than_baseline(result: Result) -> str:
    cost = f"is wrong on {percent(result.baseline)}"
    if result.loss is not None:
        cost = f"has a mean loss of {figure(result.baseline_loss)}, against {figure(result.loss)}"
    sentence = f"The rule is clearly worse than the baseline, which measures nothing and {cost}."
    if result.ranks_the_cases:
        return f"{sentence} It does rank the cases, with an AUC of {result.auc:.2f}, where chance gives 0.5."
    return sentence


def errors(result: Result, finding: Finding | None = None) -> list[Block]:
    compared = {"This system": result}
    if finding is not None and finding.unselected is not None:
        same = "The same with" if isinstance(finding.recognizer.extractor, Subset) else "Its discriminant alone, on"
        which = f"{len(result.features):,} {noun_for(finding.data)}s"
        if (most := finding.data.problem.channels.most) is not None:
            which = f"the features of at most {counted(most, 'channel')}"
        compared[f"{same} all {which}"] = finding.unselected
    if finding is not None and finding.any_rule is not None:
        compared["With any rule, readable or not"] = finding.any_rule
    each = compared.values()
    lossy = result.loss is not None
    # Under a loss, the class to guess for least error need not be the one to guess for least loss.
    columns = {
        "": [*compared, "Baseline: measuring nothing"],
        "optimistic error" if result.optimistic else "error": [
            *(percent(r.error) for r in each),
            percent(result.baseline),
        ],
        "95% interval": [*(span(r.interval) for r in each), ""],
    }
    if rates := at_each_rate(result):
        columns["AUC"] = [*(diagnostics.area(r.auc) for r in each), diagnostics.area(0.5)]
    if lossy:
        columns["mean loss"] = [*(figure(r.loss) for r in each), figure(result.baseline_loss)]
        columns["its interval"] = [*(" to ".join(map(figure, r.loss_interval or ())) for r in each), ""]
    if finding is not None and finding.data.has("costs"):
        columns["mean price"] = [*(figure(r.price) for r in each), "0"]
        if "costs" in Tags.of(finding.recognizer.system.discriminant_criterion).needs:
            totals = [r.price + (r.loss or r.error) for r in each]
            columns["price + loss"] = list(map(figure, [*totals, result.baseline_loss if lossy else result.baseline]))
    sentences = []
    if lossy:
        sentences.append(
            "The baseline always names one class: for its error the commonest, and for its loss the safest."
        )
    if result.kind == "folds":
        sentences.append(
            f"Tested by {result.method}. Features and settings were chosen anew each time, without the test rows."
        )
    else:
        sentences.append(f"Judged on {result.method}.")
    if finding is not None:
        sentences += [*_cost_of_readable(finding), *_missed_target(finding)]
    grid = TextTable(list(columns), list(zip(*columns.values(), strict=True)))
    return [*rates, grid, *sentences, *each_group(result)]


def _cost_of_readable(finding: Finding) -> list[str]:
    if (cost := finding.cost_of_readable) is None:
        return []
    low, high = cost.interval
    verdict = "So it has a clear cost." if low > 0 else "So it is not shown to cost anything."
    if cost.value < 0:
        gain = diagnostics.paired_gain(Figure(-cost.value, (-high, -low)), finding.result)
        return [f"Keeping to a readable rule lowers {gain}. {verdict}"]
    return [f"Keeping to a readable rule raises {diagnostics.paired_gain(cost, finding.result)}. {verdict}"]


def each_group(result: Result) -> list[Block]:
    """The error on each subject, if they are few."""
    if not 0 < len(result.group_errors) <= MOST_GROUPS_SHOWN:
        return []
    return [TextTable(["group", "error"], [[name, percent(error)] for name, error in result.group_errors.items()])]


def cautions(result: Result) -> list[Block]:
    blocks: list[Block] = []
    for guess in result.guesses:
        blocks += [Heading(f"A guess: {guess.title}"), guess.message]
    for caution in result.cautions:
        # The headline has given both figures of an open question, and the advice.
        blocks += [Heading(f"Caution: {caution.title}"), caution.found if caution.is_open else caution.message]
        if caution.recognizer is not None and (other := caution.result) is not None:
            figures = {"error": (result.error, other.error)}
            figures |= {f"{label} found": (share, other.recall[label]) for label, share in result.recall.items()}
            rows = [[name, *map(percent, pair)] for name, pair in figures.items()][: MOST_CLASSES_SHOWN + 1]
            rows.append(["features, typically", *(count(float(np.median(each.sizes))) for each in (result, other))])
            blocks.append(TextTable(["", "this system", caution.premise[:1].lower() + caution.premise[1:]], rows))
            blocks.append(f"{caution.premise}, measure: {', '.join(some(caution.recognizer.sensors))}.")
        elif caution.result is not None and (groups := each_group(caution.result)):
            blocks += [
                f"{caution.premise}, this is the error on each group while it was held out of training.",
                *groups,
            ]
    return blocks


def each_class(result: Result, confusion: bool = True) -> list[Block]:
    """Each class's recall and precision, beside the confusion matrix or, with many classes, the commonest mistake."""
    labels = [str(label) for label in result.classes]
    counts = result.confusion
    header = ["true class", "found (recall)", "95% interval"]
    rows = [
        [str(label), percent(share), span(result.recall_intervals[label])] for label, share in result.recall.items()
    ]
    if not confusion:
        header += ["right when decided (precision)", "95% interval"]
        more = [[percent(share), span(result.precision_intervals[label])] for label, share in result.precision.items()]
    elif len(labels) <= MOST_CLASSES_SHOWN:
        header += [f"as {label}" for label in labels]
        more = [list(map(count, row)) for row in counts.tolist()]
    else:
        header.append("most often taken for")
        mistakes = counts * (1 - np.eye(len(labels)))
        more = [[f"{labels[row.argmax()]} ({count(row.max())})" if row.any() else ""] for row in mistakes]
    grid = TextTable(header, [first + second for first, second in zip(rows, more, strict=True)])
    heading = "Each class: the share found"
    if confusion:
        heading += ", and what its rows were decided as"
    return [Heading(heading), grid, *diagnostics.ranking(result), *calibration_line(result)]


def _missed_target(finding: Finding) -> list[str]:
    """A target is met or missed in the inner folds, and the held-out rows may disagree."""
    criterion = finding.recognizer.system.discriminant_criterion
    estimate = finding.recognizer.picked.estimate
    if estimate is None or verdict_on(estimate, criterion) or not verdict_on(risk(finding.result), criterion):
        return []
    return ["The target was met while the features were chosen, but the held-out rows miss it. Trust the latter."]
