"""What the single-precision C takes on a Cortex-M4F, without a compiler."""

import math

from fourfold_export.c.source import Source

_BYTES = {
    "Assignment": 1,
    "Loop": 17,
    "Sums": 50,
    "Distances": 60,
    "Spectrum": 105,
    "TreeSums": 205,
    "self test": 205,
    "self test of samples": 230,
    "next": 105,
    "number": 2,
    "variable": 1,
    "far variable": 4,
    "stretch": 4,
    "table": 7,
    "scattered": 14,
    "arithmetic": 4,
    "call": 4,
    "choice": 16,
    "flag": 25,
    "exp": 195,
    "log": 145,
    "asinh": 80,
    "tanh": 30,
    "pow": 110,
}
"""The mean code for each thing that a Source counts, as fitted to what GCC 12 makes of 345 assorted models at -Os."""
_MARGIN = 1.14
"""Their code was at most 1.09 times that mean."""
_SINES = 4300
"""What newlib's sinf and cosf take. They share nearly all of it."""
_FRAMES = 160
"""The stack that saved registers take, in the deepest call."""
_SOFT_DOUBLES = 240
"""The stack that double precision adds. The core has no such arithmetic, so each operation is a call."""
_SINE_FRAMES = {"float": 480, "double": 816}
"""The stack that newlib's sine and cosine take to reduce a large angle."""


def flash_bytes(source: Source) -> int:
    code = sum(_BYTES.get(kind, 0) * count for kind, count in source.counts.items())
    return source.table_bytes + math.ceil(_MARGIN * code) + _SINES * _has_sines(source)


def stack_bytes(source: Source, numbers: int) -> int:
    """For a file that keeps so many numbers on the stack."""
    own = 4 * numbers if source.is_single else 8 * numbers + _SOFT_DOUBLES
    calls = _FRAMES + _SINE_FRAMES[source.real] * _has_sines(source)
    return math.ceil((own + source.spare_bytes + calls) / 8) * 8


def _has_sines(source: Source) -> bool:
    return bool({"sin", "cos"} & source.counts.keys())
