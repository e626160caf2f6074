"""The first part of a formula: how it reads a row's cells, as the model's InputSchema does."""

import math
import re

import numpy as np

from fourfold.data.encoding import Categories
from fourfold.data.frames import spelled
from fourfold.data.gross import Limits
from fourfold.data.missing import MissingCodes
from fourfold.form.form import Input
from fourfold.form.reading import inputs_of
from fourfold.model.schema import InputSchema

_READERS = {
    "number": "def number(cell, missing):\n    return missing if cell is None or cell != cell else cell",
    "uncoded": "def uncoded(cell, codes):\n    return None if cell in codes else cell",
    "parsed": "def parsed(cell):\n    return float(cell) if isinstance(cell, str) else cell",
    "limited": (
        "def limited(value, low, high, below, above):\n"
        "    return below if value < low else above if value > high else value"
    ),
    "category": (
        "def category(cell):\n"
        '    text = "" if cell is None or cell != cell else str(cell).strip()\n'
        '    return text.removesuffix(".0") if isinstance(cell, float) else text'
    ),
}


def column_expressions(schema: InputSchema) -> list[str]:
    """For each encoded column, the Python that reads it from a dict `row`."""
    encoding = schema.encoding
    expressions = []
    inputs = inputs_of(encoding, schema.missing)
    for feature, fill, categories in zip(inputs, encoding.fills.tolist(), encoding.categories, strict=True):
        cell = f"row[{literal(feature.name)}]"
        if schema.missing.all:
            cell = f"known({cell})"
        if categories is not None:
            expressions += _indicators(cell, feature, categories)
            continue
        if schema.missing.words:  # A column with a word in it holds its numbers as text too.
            cell = f"parsed({cell})"
        expressions.append(_number(cell, fill, encoding.limits.get(feature.name)))
    return expressions


def reader_definitions(schema: InputSchema, body: str) -> list[str]:
    """The functions that those expressions call, as far as a formula's body uses them."""
    readers = _READERS | {"known": _known(schema.missing)}
    return [code for name, code in readers.items() if re.search(rf"\b{name}\((\w+\()*row\[", body)]


def reading_sentences(schema: InputSchema) -> list[str]:
    """The same in words, for a rule that is a list of conditions."""
    encoding = schema.encoding
    features = zip(encoding.features, encoding.fills.tolist(), encoding.categories, strict=True)
    fills = [f"{name} {fill:.15g}" for name, fill, categories in features if categories is None]
    sentences = [f"A missing value is read as: {', '.join(fills)}."] if fills else []
    if schema.missing.all:
        sentences.append(f"These stand for a missing value: {', '.join(map(spelled, schema.missing.all))}.")
    for name, limits in encoding.limits.items():
        if limits.codes:
            sentences.append(f"In {name}, these stand for a missing value: {', '.join(map(spelled, limits.codes))}.")
        for side, limit, stand_in in (("below", limits.low, limits.below), ("above", limits.high, limits.above)):
            if math.isfinite(limit):
                reading = "missing" if math.isnan(stand_in) else f"{stand_in:.15g}"
                sentences.append(f"A value of {name} {side} {limit:.15g} is read as {reading}.")
    return sentences


def literal(value: object) -> str:
    """A name or a label as Python reads it."""
    if not isinstance(value, str | int | float | None):
        value = str(value)
    text = repr(value)
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return f'"{text[1:-1]}"'
    return text


def _number(cell: str, fill: float, limits: Limits | None) -> str:
    if limits is not None and limits.codes:
        cell = f"uncoded({cell}, codes=[{', '.join(map(_float, limits.codes))}])"
    number = f"number({cell}, missing={_rounded(fill)})"
    if limits is None:
        return number
    below, above = np.nan_to_num([limits.below, limits.above], nan=fill)
    bounds = f"low={_float(limits.low)}, high={_float(limits.high)}"
    return f"limited({number}, {bounds}, below={_rounded(below)}, above={_rounded(above)})"


def _indicators(cell: str, feature: Input, categories: Categories) -> list[str]:
    """The indicator that takes unseen levels is 1 wherever no other is."""
    texts: dict[float, list[str]] = {}
    for text, number in feature.spellings.items():
        texts.setdefault(number, []).append(text)
    entries = [
        [literal(text) for level in entry for text in (texts[feature.spellings[level]] if level else [level])]
        for entry in categories.levels
    ]
    others = [level for column, entry in enumerate(entries) if column != categories.unseen for level in entry]
    tests = [f"in [{', '.join(entry)}]" if len(entry) > 1 else f"== {entry[0]}" for entry in entries]
    tests[categories.unseen] = f"not in [{', '.join(others)}]"
    return [f"1 if category({cell}) {test} else 0" for test in tests]


def _known(codes: MissingCodes) -> str:
    """The reader that turns a declared code into None."""
    return (
        "def known(cell):\n"
        f"    if str(cell).strip() in [{', '.join(map(literal, codes.words))}]:\n"
        "        return None\n"
        "    try:\n"
        f"        return None if float(cell) in [{', '.join(map(_float, codes.stored_numbers))}] else cell\n"
        "    except (TypeError, ValueError):\n"
        "        return cell"
    )


def _float(number: float) -> str:
    return repr(number) if math.isfinite(number) else f'float("{number}")'


def _rounded(number: float) -> str:
    return f"{number:.15g}" if math.isfinite(number) else _float(number)
