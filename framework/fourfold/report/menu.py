"""The menu of sizes or prices, in words."""

from collections.abc import Sequence

from fourfold.design.search import fixed_size
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.menu import MenuRow, recommends
from fourfold.formatting import figure, percent, span
from fourfold.hookspecs import Metric
from fourfold.options import option
from fourfold.report.diagnostics import area, written
from fourfold.report.document import WIDTH, Block, Heading, TextTable
from fourfold.report.names import short_list, short_name

_WIDEST_LIST = 56
_NARROWEST_LIST = 12


def by_price(finding: Finding) -> bool:
    return any(row.budget is not None for row in finding.sizes)


def unit_of_size(finding: Finding) -> str:
    """What the menu's sizes count."""
    return "measurements" if all(row.size == len(row.features) for row in finding.sizes) else "terms"


def the_menu(finding: Finding, metrics: Sequence[Metric] = ()) -> list[Block]:
    rows = finding.sizes
    if len(rows) < 2:
        return []
    if by_price(finding):
        heading = "What a higher price buys"
        columns = {"budget": ["any" if row.budget is None else figure(row.budget) for row in rows]}
        advice = f"Each fold took the best {_what_was_bought(finding)} that it could pay for within the budget."
    else:
        heading = f"What more {unit_of_size(finding)} buy"
        columns = {"size": [f"{row.size:,}" for row in rows]}
        advice = f"To take one of these rows, give its size as {option('size')}."
    if any(row.recommended for row in rows):
        columns = {"": ["*" if row.recommended else "" for row in rows], **columns}
    columns["measurements"] = []  # They get the room that the other columns leave.
    rules = [short_name(row.discriminant) for row in rows]
    if len(set(rules)) > 1:
        columns["rule"] = rules
    labels = len(columns)
    if finding.data.has("costs"):
        columns["price"] = [figure(row.price) for row in rows]
    columns["optimistic error" if finding.menu_result.optimistic else "error"] = [percent(row.error) for row in rows]
    columns["95% interval"] = [span(row.interval) for row in rows]
    if finding.result.loss is not None:
        columns["mean loss"] = [figure(row.result.loss) for row in rows]
    if any(row.auc is not None for row in rows) and all(metric.name != "auc" for metric in metrics):
        columns["AUC"] = [area(row.auc) for row in rows]
    # Under a loss, the score that chooses is weighted, and is not the one that a result has.
    if _chosen_by_brier(finding) and finding.result.loss is None and all(metric.name != "brier" for metric in metrics):
        columns["Brier"] = ["-" if row.brier is None else f"{row.brier:.4f}" for row in rows]
    columns |= {metric.title: [written(metric.of(row.result), metric) for row in rows] for metric in metrics}
    taken = sum(2 + max(map(len, [name, *cells])) for name, cells in columns.items() if cells)
    room = min(max(WIDTH - 2 - taken, _NARROWEST_LIST), _WIDEST_LIST)
    total = len(finding.data.features)
    before = [None, *rows[:-1]]
    columns["measurements"] = [_measurements(row, last, total, room) for row, last in zip(rows, before, strict=True)]
    grid = TextTable(list(columns), list(zip(*columns.values(), strict=True)), labels)
    return [Heading(heading), grid, *_the_marked_row(finding), f"{_how_tested(finding)} {advice}"]


def _had_a_choice_of_size(finding: Finding) -> bool:
    is_open = not all(fixed_size(each.extraction) for each in finding.recognizer.system.pipelines)
    return is_open and len({candidate.key for candidate in finding.recognizer.path}) > 1


def size_came_from_the_menu(finding: Finding) -> bool:
    """Whether the criterion took its row by the menu's own held-out scores."""
    has_rows = len(finding.sizes) > 1 and not finding.menu_result.optimistic
    return has_rows and recommends(finding.recognizer.system) and _had_a_choice_of_size(finding)


def _chosen_by_brier(finding: Finding) -> bool:
    return getattr(finding.recognizer.system.discriminant_criterion, "metric", None) == "brier"


def _the_marked_row(finding: Finding) -> list[str]:
    if not any(row.recommended for row in finding.sizes):
        return []
    if not _had_a_choice_of_size(finding):
        return ["* This row is the final model."]
    why = ""
    if not size_came_from_the_menu(finding):
        why = " by the inner folds of the final design, and not by these figures"
    elif _chosen_by_brier(finding):
        why = " by the Brier score, the squared error of the probabilities. No row above is better"
        if finding.result.loss is not None:
            why = " by the Brier score, weighted by the costs of mistakes. It is less noisy than the mean loss"
    lines = [f"* Recommended{why}.", *_clearly_better(finding)]
    if finding.result.kind == "folds":
        lines.append(
            "The headline may differ: its folds each chose their own size, so it includes the cost of choosing."
        )
    return lines


def _clearly_better(finding: Finding) -> list[str]:
    """The first row below the marked one whose loss, error or AUC is beyond that row's interval."""
    place = next(at for at, row in enumerate(finding.sizes) if row.recommended)
    own, *larger = finding.sizes[place:]
    if not larger:
        return []
    losses, areas = own.result.loss_interval, own.result.auc_interval
    for row in larger:
        if losses is not None and (loss := row.result.loss) is not None and loss < losses[0]:
            gain = f"a clearly lower mean loss: {figure(loss)} against {figure(own.result.loss)}"
        elif losses is None and row.error < own.interval[0]:
            gain = f"a clearly lower error: {percent(row.error)} against {percent(own.error)}"
        elif areas is not None and row.auc is not None and row.auc > areas[1]:
            gain = f"a clearly higher AUC: {area(row.auc)} against {area(own.auc)}"
        else:
            continue
        which = f"a price of {figure(row.price)}" if by_price(finding) else f"size {row.size:,}"
        return [f"If you can afford more, the row of {which} has {gain}."]
    return []


def _how_tested(finding: Finding) -> str:
    if finding.result.kind != "test":
        return "Each row was tested on the same held-out cases."
    own = finding.menu_result
    return (
        f"These figures come from the training table alone ({own.method}), where the system's error is "
        f"{percent(own.error)}. So choosing a row by them does not use up the test rows."
    )


def _what_was_bought(finding: Finding) -> str:
    """A system of a fixed size has only sets of that size to offer."""
    sizes = {row.size for row in finding.sizes}
    return f"set of {sizes.pop():,}" if len(sizes) == 1 else "measurements"


def _measurements(row: MenuRow, last: MenuRow | None, total: int, room: int) -> str:
    """A row's features, or just its new ones if it has all those of the row above."""
    if len(row.features) == total > 1:
        return "all"
    if last is None or not last.features or not set(last.features) <= set(row.features):
        return short_list(row.features, room) or "nothing"
    known = set(last.features)
    added = [name for name in row.features if name not in known]
    return f"also {short_list(added, room - len('also '))}" if added else "the same"
