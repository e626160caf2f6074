"""The menu of sizes or prices, in words."""

from collections.abc import Sequence

from fourfold.evaluation.finding import Finding
from fourfold.evaluation.menu import MenuRow
from fourfold.formatting import figure, percent, span
from fourfold.hookspecs import Metric
from fourfold.options import option
from fourfold.report.diagnostics import written
from fourfold.report.document import Block, Heading, TextTable

_WIDEST_LIST = 56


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
    before = [None, *rows[:-1]]
    total = len(finding.data.features)
    columns["measurements"] = [_measurements(row, last, total) for row, last in zip(rows, before, strict=True)]
    rules = [row.discriminant.partition("(")[0] for row in rows]
    if len(set(rules)) > 1:
        columns["rule"] = rules
    labels = len(columns)
    if finding.data.has("costs"):
        columns["price"] = [figure(row.price) for row in rows]
    columns["optimistic error" if finding.menu_result.optimistic else "error"] = [percent(row.error) for row in rows]
    columns["95% interval"] = [span(row.interval) for row in rows]
    if finding.result.loss is not None:
        columns["mean loss"] = [figure(row.result.loss) for row in rows]
    columns |= {metric.title: [written(metric.of(row.result), metric) for row in rows] for metric in metrics}
    grid = TextTable(list(columns), list(zip(*columns.values(), strict=True)), labels)
    return [Heading(heading), grid, f"{_how_tested(finding)} {advice}"]


def _how_tested(finding: Finding) -> str:
    if finding.result.kind != "test":
        return "Every row was tested in the same way as the system."
    own = finding.menu_result
    return (
        f"These figures come from the training table alone ({own.method}), where the system's error is "
        f"{percent(own.error)}. So choosing a row by them does not use up the test rows."
    )


def _what_was_bought(finding: Finding) -> str:
    """A system of a fixed size has only sets of that size to offer."""
    sizes = {row.size for row in finding.sizes}
    return f"set of {sizes.pop():,}" if len(sizes) == 1 else "measurements"


def _measurements(row: MenuRow, last: MenuRow | None, total: int) -> str:
    """A row's features, or just its new ones if it has all those of the row above."""
    if len(row.features) == total > 1:
        return "all"
    if last is None or not last.features or not set(last.features) <= set(row.features):
        return _short_list(row.features) or "nothing"
    known = set(last.features)
    added = [name for name in row.features if name not in known]
    return f"also {_short_list(added)}" if added else "the same"


def _short_list(names: Sequence[str]) -> str:
    shown = list(names[:1])
    for name in names[1:]:
        if len(", ".join([*shown, name])) > _WIDEST_LIST - 12 * (len(shown) + 1 < len(names)):
            return f"{', '.join(shown)} and {len(names) - len(shown):,} more"
        shown.append(name)
    return ", ".join(shown)
