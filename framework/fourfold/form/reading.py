"""The start of a form: from a case's cells to the encoded columns."""

import math
from collections.abc import Mapping

from fourfold.data.encoding import MISSING_LEVEL, Categories, Encoding
from fourfold.data.frames import spelled
from fourfold.data.gross import Limits
from fourfold.data.missing import MissingCodes
from fourfold.form.form import Input
from fourfold.plugin.pen import Pen

_SHORTEST_LOOP = 32
"""Fewer numbers than this read better when each is filled in under its own name."""
_TRUTHS = {1.0: ("true", "True", "TRUE"), 0.0: ("false", "False", "FALSE")}


def inputs_of(encoding: Encoding, codes: MissingCodes) -> tuple[Input, ...]:
    pairs = zip(encoding.features, encoding.categories, strict=True)
    return tuple(_input(name, categories, codes) for name, categories in pairs)


def encoded_columns(
    pen: Pen, encoding: Encoding, codes: MissingCodes, cells: Mapping[str, tuple[Input, str]]
) -> list[str]:
    """The name of each encoded column. `cells` has each feature's Input, and the name that the pen knows it by."""
    fills = zip(encoding.features, encoding.fills.tolist(), encoding.categories, strict=True)
    plain = {name: fill for name, fill, text in fills if text is None and name not in encoding.limits}
    filled = {}
    if len(plain) >= _SHORTEST_LOOP:
        arrays = [cells[name][1] for name in plain], list(map(pen.number, plain.values()))
        results = pen.loop("filled", lambda _, cell, fill: _number(pen, cell, fill, None, codes), *arrays)
        filled = dict(zip(plain, results, strict=True))
    columns = []
    for name, fill, categories in zip(encoding.features, encoding.fills.tolist(), encoding.categories, strict=True):
        feature, cell = cells[name]
        if name in filled:
            columns.append(filled[name])
        elif categories is None:
            columns.append(pen.define(name, _number(pen, cell, pen.number(fill), encoding.limits.get(name), codes)))
        else:
            columns += map(pen.define, categories.column_names(name), _indicators(pen, cell, feature, categories))
    return columns


def _input(name: str, categories: Categories | None, codes: MissingCodes) -> Input:
    spellings = dict.fromkeys([MISSING_LEVEL, *codes.words], math.nan)
    if categories is None:
        return Input(name, None, spellings)
    levels = tuple(sorted({level for entry in categories.levels for level in entry} - {MISSING_LEVEL}))
    for code in codes.stored_numbers:
        spellings |= dict.fromkeys((spelled(code), repr(code)), math.nan)
    spellings |= {level: float(position) for position, level in enumerate(levels)}
    # A database writes a number that is missing as one of these.
    spellings = {"NaN": math.nan, "nan": math.nan} | spellings
    for number, level in categories.by_number.items():
        for text in (spelled(number), repr(number), *_TRUTHS.get(number, ())):
            spellings.setdefault(text, spellings[level])
    return Input(name, levels, spellings)


def _number(pen: Pen, cell: str, fill: str, limits: Limits | None, codes: MissingCodes) -> str:
    def or_fill(value: float) -> str:
        return fill if math.isnan(value) else pen.number(value)

    value = cell
    if limits is not None and math.isfinite(limits.high):
        value = pen.where(cell, ">", limits.high, or_fill(limits.above), value)
    if limits is not None and math.isfinite(limits.low):
        value = f"where({cell} < {pen.number(limits.low)}, {or_fill(limits.below)}, {value})"
    for code in (*codes.stored_numbers, *(limits.codes if limits else ())):
        value = f"where({cell} == {pen.number(code)}, {fill}, {value})"
    return pen.if_missing(cell, fill, value)


def _indicators(pen: Pen, cell: str, feature: Input, categories: Categories) -> list[str]:
    """The indicator that takes unseen levels is 1 wherever no other is."""

    def test(level: str) -> str:
        return f"({cell} != {cell})" if level == MISSING_LEVEL else f"({cell} == {feature.spellings[level]})"

    others = [" + ".join(map(test, entry)) for at, entry in enumerate(categories.levels) if at != categories.unseen]
    unseen = f"1 - ({pen.linear([1] * len(others), others)})"
    return [*others[: categories.unseen], unseen, *others[categories.unseen :]]
