"""The function that checks an export on the device, and the made-up cases that it checks."""

import numpy as np

from fourfold import Array
from fourfold.export import Details, Variable
from fourfold_export.c.source import Source

_CASES = 3
_TRIED = 24
_TOLERANCE = 0.002
_MODULUS = 65537
_FACTOR = 75

_FUNCTION = """\
int {p}self_test({parameter})
{{
    const volatile {in_flash} {real} *given = {given}; /* So the device does the work, and not the compiler. */
    {real} {arrays}v[{size}];
    int wrong = 0;

    for (int test = 0; test < {cases}; test++) {{
{samples}        for (int i = 0; i < {plain}; i++) x[i] = *given++;
        {p}decide(x, v);
        {p}explain(x, v);
        for (int i = 0; i < {checked}; i++) {{
            {real} expected = *given++;
            wrong += !({gap} <= {tolerance} * (1 + {magnitude}));
        }}
    }}
    return wrong;
}}"""

_SAMPLES = """\
        unsigned long noise = (unsigned long) *given++;
        for (long i = {plain}; i < {width}L; i++) {{
            noise = noise * {factor} % {modulus}UL;
            x[i] = ({real}) (noise % 256) / 64;
        }}
"""


def checked_variables(details: Details) -> list[Variable]:
    """The class, the status and the probabilities, and the features if a receptor makes them."""
    form = details.form
    made = [each for each in details.features if each.index >= len(form.inputs)]
    return [form.result, form.status, *details.probabilities, *made]


def self_test(details: Details, source: Source, size: int, for_its_size: bool) -> str:
    """If it is written only `for_its_size`, the expected results are not worked out."""
    form = details.form
    plain = len(form.plain_inputs)
    checked = checked_variables(details)
    vectors = np.zeros((_CASES, bool(form.channels) + plain + len(checked))) if for_its_size else _vectors(details)
    source.start_block("self test of samples" if form.channels else "self test")
    samples = _SAMPLES.format(plain=plain, width=len(form.inputs), factor=_FACTOR, modulus=_MODULUS, real=source.real)
    return _FUNCTION.format(
        p=source.prefix,
        in_flash=source.in_flash,
        real=source.real,
        parameter=f"{source.real} *x" if form.channels else "void",
        given=source.reals(vectors.ravel().tolist()),
        arrays="" if form.channels else f"x[{max(plain, 1)}]{' = {0}' * (not plain)}, ",
        size=size,
        cases=len(vectors),
        samples=samples * bool(form.channels),
        plain=plain,
        checked=len(checked),
        gap=source.operation("abs", f"{source.entry(checked)} - expected"),
        tolerance=source.number(_TOLERANCE),
        magnitude=source.operation("abs", "expected"),
    )


def _vectors(details: Details) -> Array:
    """For each case: any seed of its samples, its other inputs, and what double precision makes of them.

    Rounding has little effect on them. They are of different classes, and near a boundary, if there are such.
    """
    form = details.form
    plain = len(form.plain_inputs)
    given = np.clip(details.cases[:_TRIED, :plain], -1e38, 1e38).astype(np.float32).astype(float)
    cases = given
    if form.channels:
        seeds = 1 + 1000 * np.arange(_TRIED)[:, None]
        powers = np.array([pow(_FACTOR, at + 1, _MODULUS) for at in range(len(form.inputs) - plain)])
        cases = np.hstack([given, seeds * powers % _MODULUS % 256 / 64])
        given = np.hstack([seeds, given])
    checked = [each.index for each in checked_variables(details)]
    expected = form.run(cases)[checked].T
    rounded = form.in_single_precision().run(cases.astype(np.float32))[checked].T
    gaps = np.nan_to_num(np.abs(rounded - expected) / (1 + np.abs(expected)), nan=np.inf).max(axis=1)
    shakiness = np.where(gaps > _TOLERANCE / 20, gaps, 0)
    sureness = expected[:, 2 : 2 + len(details.probabilities)].max(axis=1, initial=0)
    order = np.lexsort((sureness, shakiness))
    classes = expected[order, 0].tolist()
    repeats = [classes[:at].count(each) for at, each in enumerate(classes)]
    return np.hstack([given, expected])[order[np.lexsort((repeats, shakiness[order]))[:_CASES]]]
