"""Read a loss matrix or a price list from a file."""

import math
import re
from difflib import get_close_matches
from pathlib import Path

from fourfold.data.prices import Price, checked_price
from fourfold.data.table import ROW_NAMES
from fourfold.errors import FourfoldError, listing
from fourfold.io.layout import Layout
from fourfold.io.opening import read_side_sheet
from fourfold.io.sheet import Sheet

_LOSS_FORM = "A loss table has the decided classes as its header, and then a row for each true class, label first."
_COST_COLUMNS = ("feature", "cost", "group", "discounted_cost")


def read_loss_file(path: str | Path, layout: Layout = Layout()) -> dict[str, dict[str, float]]:  # noqa: B008
    """`loss[true][decided]` from a labelled square table. An empty cell on the diagonal is 0.

    Only the encoding and the decimal mark of `layout` apply, since it describes the main table.
    """
    sheet = read_side_sheet(path, layout, header=True)
    try:
        return _loss(sheet)
    except FourfoldError as error:
        raise FourfoldError(f'Cannot read the loss in "{path}". {error}') from None


def read_costs_file(path: str | Path, layout: Layout = Layout()) -> dict[str, Price]:  # noqa: B008
    """Each feature's price, from the columns feature, cost and, if they are there, group and discounted_cost.

    Only the encoding and the decimal mark of `layout` apply, since it describes the main table.
    """
    expected = [spelling for name in _COST_COLUMNS for spelling in (name, name.capitalize(), name.upper())]
    sheet = read_side_sheet(path, layout, header=None, expected=expected)
    try:
        return _costs(sheet)
    except FourfoldError as error:
        raise FourfoldError(f'Cannot read the costs in "{path}". {error}') from None


def _loss(sheet: Sheet) -> dict[str, dict[str, float]]:
    corner = ROW_NAMES if ROW_NAMES in sheet.names else sheet.names[0]
    decided = [name for name in sheet.names if name != corner]
    true = _keys(sheet, corner, "class")
    if set(true) != set(decided):
        raise FourfoldError(
            f"Its rows are {listing(true)}, but its columns are {listing(decided) or 'missing'}. {_LOSS_FORM}"
        )
    loss = {}
    for label, line, row in zip(true, sheet.lines, sheet.table(decided, numbers=decided).values.tolist(), strict=True):
        entries = dict(zip(decided, row, strict=True))
        if empty := [name for name, entry in entries.items() if math.isnan(entry) and name != label]:
            raise FourfoldError(f'Line {line} gives no loss for deciding "{empty[0]}" when "{label}" is true. Add it.')
        loss[label] = {name: 0.0 if math.isnan(entry) else entry for name, entry in entries.items()}
    return loss


def _costs(sheet: Sheet) -> dict[str, Price]:
    columns = _cost_columns(sheet)
    costs = _numbers(sheet, columns["cost"])
    discounts = _numbers(sheet, columns["discounted_cost"]) if "discounted_cost" in columns else [None] * len(sheet)
    groups = _groups(sheet, columns["group"]) if "group" in columns else [None] * len(sheet)
    features = _keys(sheet, columns["feature"], "feature")
    prices = {}
    for line, feature, cost, group, discounted in zip(sheet.lines, features, costs, groups, discounts, strict=True):
        if cost is None:
            raise FourfoldError(f'Line {line} gives no cost for "{feature}". Give one, 0 if it is free.')
        if group is None and discounted not in (None, cost):
            raise FourfoldError(
                f'Line {line} gives "{feature}" a discounted cost, but no group to earn it in. Add one.'
            )
        try:
            prices[feature] = checked_price(feature, Price(cost, group, discounted))
        except FourfoldError as error:
            raise FourfoldError(f"{error} Correct line {line}.") from None
    return prices


def _cost_columns(sheet: Sheet) -> dict[str, str]:
    """The file's name for each of the columns of a price list that it has."""
    names = [name for name in sheet.names if name != ROW_NAMES]
    plain = {re.sub(r"[\s_.-]+", "_", name.casefold()): name for name in names}
    columns = {column: plain[column] for column in _COST_COLUMNS if column in plain}
    if "feature" not in columns and ROW_NAMES in sheet.names:
        columns["feature"] = ROW_NAMES
    if len(sheet.names) == 2:  # Two columns need no particular names.
        others = (name for name in sheet.names if name not in columns.values())
        for column in ("feature", "cost"):
            if column not in columns and (other := next(others, None)):
                columns[column] = other
    if "feature" not in columns or "cost" not in columns:
        raise FourfoldError(
            f'It needs a header with "feature" and "cost", and may add "group" and "discounted_cost". '
            f"Its columns are {listing(sheet.names)}."
        )
    absent = [column for column in _COST_COLUMNS if column not in columns]
    for spelling, name in plain.items():
        if name not in columns.values() and (near := get_close_matches(spelling, absent, n=1)):
            raise FourfoldError(f'Column "{name}" would not be used. Rename it "{near[0]}", or remove it.')
    return columns


def _keys(sheet: Sheet, column: str, noun: str) -> list[str]:
    """A column in which every row has its own name."""
    codes, levels = sheet.text(column)
    lines: dict[str, int] = {}
    for code, line in zip(codes.tolist(), sheet.lines.tolist(), strict=True):
        if code < 0:
            raise FourfoldError(f"Line {line} names no {noun}. Name one or remove the line.")
        if (earlier := lines.setdefault(levels[code], line)) != line:
            raise FourfoldError(f'Lines {earlier} and {line} are both for the {noun} "{levels[code]}". Remove one.')
    return list(lines)


def _numbers(sheet: Sheet, column: str) -> list[float | None]:
    values = sheet.table([column], numbers=[column]).values[:, 0]
    return [None if math.isnan(value) else value for value in values.tolist()]


def _groups(sheet: Sheet, column: str) -> list[str | None]:
    table = sheet.table([column], text=[column])
    return [None if math.isnan(code) else table.levels[column][int(code)] for code in table.values[:, 0].tolist()]
