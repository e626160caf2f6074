"""A case's status, written as arithmetic. It follows `Doubts`."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

import fourfold
from fourfold.data.encoding import MISSING_LEVEL
from fourfold.data.frames import as_number
from fourfold.form.details import Region
from fourfold.form.form import Form, Input
from fourfold.model.profile import Profile
from fourfold.plugin.pen import Pen

_FAR = 1e6
"""It stands for the standardised value of a number that is outside its limits."""


class Flags(NamedTuple):
    """Expressions for what `InputDetails` has under the same names."""

    absent: str
    filled: str
    new_batch: str
    compared: str


def flags_of(recognizer: "fourfold.Recognizer", position: int, feature: Input, cell: str) -> Flags:
    encoding, profile, batch = recognizer.schema.encoding, recognizer.profile, recognizer.batch
    batches = batch.levels if batch is not None and batch.column == feature.name else None
    missing = [f"({cell} != {cell})"]
    compared = "nan"
    known: list[float | None]
    if (categories := encoding.categories[position]) is not None:
        unseen = [f"({cell} < 0)", f"({cell} >= {len(feature.levels or ())})"]
        absent = [*missing, *unseen]
        filled = unseen if any(MISSING_LEVEL in entry for entry in categories.levels) else absent
        known = list(map(feature.spellings.get, batches or ()))
        if batches and set(known).issuperset(range(len(feature.levels or ()))):
            return Flags(_sum(absent), _sum(filled), f"({_sum(unseen)})", compared)
    else:
        codes = recognizer.schema.missing.stored_numbers
        filled = absent = missing = [*missing, *_tests(cell, codes)]
        if (limits := encoding.limits.get(feature.name)) is not None:
            bounds = [
                f"({cell} {sign} {at})" for sign, at in (("<", limits.low), (">", limits.high)) if math.isfinite(at)
            ]
            filled = [*missing, *bounds, *_tests(cell, limits.codes)]
        if profile is not None:
            coded = _tests(cell, [*codes, *profile.codes[profile.numeric.tolist().index(position)]])
            compared = f"where({_sum(coded)}, nan, {cell})" if coded else cell
        known = list(map(as_number, batches or ()))
    new_batch = "0" if batches is None else f"where({_sum([*missing, *_tests(cell, known)])}, 0, 1)"
    return Flags(_sum(absent), _sum(filled), new_batch, compared)


def can_be_empty(recognizer: "fourfold.Recognizer") -> bool:
    return bool(recognizer.features) and not (recognizer.profile is not None and recognizer.profile.blank_is_a_case)


def region_of(profile: Profile | None) -> Region | None:
    if profile is None or (envelope := profile.envelope) is None:
        return None
    with np.errstate(over="ignore"):
        low = envelope.median - envelope.most_reach * envelope.below
        high = envelope.median + envelope.most_reach * envelope.above
    numeric = tuple(profile.numeric.tolist())
    return Region(numeric, low, high, envelope.mean, envelope.scale, envelope.precision, envelope.most_distance)


def written_empty(pen: Pen, recognizer: "fourfold.Recognizer", flags: Sequence[Flags], samples: Sequence[str]) -> str:
    """Not 0 if no value is usable. So it is too if a sample is missing or infinite, which `predict` refuses."""
    if samples:
        return pen.loop("broken", lambda before, each: f"where({each} - {each} == 0, {before}, 1)", samples)[-1]
    if not can_be_empty(recognizer):
        return "0"
    absent = [each.absent if " + " not in each.absent else f"({each.absent} > 0)" for each in flags]
    return pen.define("empty", f"{_total(pen, absent)} == {len(flags)}")


def written_status(
    pen: Pen, recognizer: "fourfold.Recognizer", flags: Sequence[Flags], empty: str, decision: str, stop: str
) -> str:
    """The position of the status in `Form.STATUSES`. In stages, only the values that were read count."""
    stages = recognizer.stages if recognizer.staged else ()
    firsts = [next((at for at, each in enumerate(stages) if own in each.needs), 0) for own in range(len(flags))]
    read = {first: pen.define("read", f"{stop} >= {first}") for first in sorted(set(firsts) - {0})}

    def if_read(first: int, expression: str, otherwise: str = "0") -> str:
        return f"where({read[first]}, {expression}, {otherwise})" if first and expression != otherwise else expression

    pairs = list(zip(firsts, flags, strict=True))
    unusual = [if_read(first, each.new_batch) for first, each in pairs if each.new_batch != "0"]
    if (region := region_of(recognizer.profile)) is not None:
        numbers = [pairs[at] for at in region.inputs]
        Z = _standardised(pen, region, [if_read(first, each.compared, "nan") for first, each in numbers])
        unusual += [f"({each} == {_FAR})" for each in Z]
        order = sorted(range(len(region.mean)), key=lambda at: numbers[at][0])
        weights = [read.get(numbers[at][0], "") for at in order]
        squared = _squared_distance(pen, region.precision[np.ix_(order, order)], [Z[at] for at in order], weights)
        unusual.append(f"({squared} > {region.most_distance**2})")
    filled = pen.define("fills", _total(pen, [if_read(first, each.filled) for first, each in pairs]))
    tests = {"filled": filled, "unsure": f"{decision} < 0", "unusual": _total(pen, unusual), "empty": empty}
    status = "0"
    for position, name in enumerate(Form.STATUSES[1:], start=1):
        status = status if tests[name] == "0" else f"where({tests[name]}, {position}, {status})"
    return pen.define("status", status)


def _standardised(pen: Pen, region: Region, numbers: Sequence[str]) -> list[str]:
    """Each stays NaN if it is missing."""
    means, scales = (np.pad(each, (0, len(numbers) - len(each))).tolist() for each in (region.mean, region.scale))
    names = [each if each.isidentifier() else pen.define("compared", each) for each in numbers]
    columns = zip(names, region.low.tolist(), region.high.tolist(), means, scales, strict=True)
    return [
        pen.define("standardised", f"where({x} < {low}, {_FAR}, where({x} > {high}, {_FAR}, ({x} - {mean}) * {scale}))")
        for x, low, high, mean, scale in columns
    ]


def _squared_distance(pen: Pen, precision: np.ndarray, Z: Sequence[str], read: Sequence[str]) -> str:
    """Mahalanobis', of the numbers that were read, which come first. An entry of `read` is empty if it always holds.

    With the covariance LL', it is |y|² for y = L⁻¹z, and the first entries of y give that of the first numbers. Letting
    one missing number take its best value removes the part of y along its column u of L⁻¹. With more, it is not tested.
    """
    whitening = np.tril(np.linalg.inv(np.linalg.cholesky(np.linalg.inv(precision))))

    def times(factors: Iterable[str]) -> list[str]:
        return [f"{each} * {own}" if own else each for each, own in zip(factors, read, strict=True)]

    known = [pen.define("known", pen.if_missing(each, "0", each)) for each in Z]
    gaps = [pen.define("gap", each) for each in times(f"({each} != {each})" for each in Z)]
    y, u = (
        [
            pen.define("whitened", each)
            for each in times(f"({row})" for row in pen.linears(whitening, own, np.zeros(len(Z))))
        ]
        for own in (known, gaps)
    )
    yy, uy, uu = (_total(pen, [f"{a} * {b}" for a, b in zip(*pair, strict=True)]) for pair in ((y, y), (u, y), (u, u)))
    return pen.define("distance", f"where({_total(pen, gaps)} > 1, 0, {yy} - ({uy})**2 / ({uu} + 1e-30))")


def _tests(cell: str, numbers: Iterable[float | None]) -> list[str]:
    return [f"({cell} == {number})" for number in numbers if number is not None]


def _sum(terms: Sequence[str]) -> str:
    return " + ".join(terms)


def _total(pen: Pen, terms: Sequence[str]) -> str:
    return pen.linear([1] * len(terms), terms)
