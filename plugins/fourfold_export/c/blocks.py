"""The statements of each kind of block."""

import math
import textwrap

import numpy as np

from fourfold.export import Assignment, Distances, Loop, Spectrum, Sums, Variable, quoted, variables
from fourfold_export.c.lowering import Block
from fourfold_export.c.source import Source
from fourfold_export.c.trees import tree_sums

_SUMS = """\
const {in_flash} {real} *weight = {table};
for (int i = 0; i < {count}; i++) {{
    {real} sum = {start};
    for (int j = {first}; j < {end}; j++) sum += {term};
    {output} = sum;
}}"""

_SPECTRUM = """\
/* By Horner's rule, with a turn in the complex plane for each sample. */
for (int i = 0; i < {count}; i++) {{
    {real} real = 0, imaginary = 0, cosine = {cosines}[i], sine = {sines}[i];
    for (int j = 0; j < {length}; j++) {{
        {real} turned = real * cosine - imaginary * sine;
        imaginary = real * sine + imaginary * cosine;
        real = turned + {sample};
    }}
    {output} = {magnitude} / {length};
}}"""


def statements(block: Block, source: Source) -> str:
    step = block.step
    comment = f"/* {quoted(block.name)[1:-1]} */" if block.name else ""
    source.start_block(type(step).__name__)
    if isinstance(step, Assignment):
        return f"{source.output(step.index)} = {source.whole_expression(step.expression)}; {comment}".rstrip()
    output = source.output(block.outputs[0], "i")
    if isinstance(step, Loop):
        lines = _loop(step, block, source)
    elif isinstance(step, Spectrum):
        lines = _spectrum(step, output, source)
    elif isinstance(step, Sums | Distances):
        lines = _sums(step, output, source)
    else:
        lines = tree_sums(step, output, source)
    return f"{{ {comment}".rstrip() + f"\n{textwrap.indent(lines, '    ')}\n}}"


def _loop(loop: Loop, block: Block, source: Source) -> str:
    read = set(variables(loop.body))
    entries = [source.entry(array) if -2 - at in read else "" for at, array in enumerate(loop.arrays)]
    body = source.whole_expression(loop.body, ["last", *entries])
    source.spare_bytes = max(source.spare_bytes, 8 * len(entries) + 4 * body.count("."))  # A compiler may spill these.
    rounds = f"for (int i = 0; i < {len(loop.arrays[0])}; i++)"
    if len(block.outputs) > 1 and -1 not in read:
        output = source.output(block.outputs[0], "i")
        return f"{rounds} {source.uncopied(output) if isinstance(loop.body, Variable) else output} = {body};"
    start = f"{source.real} last = {source.expression(loop.start)};"
    if len(block.outputs) > 1:
        return f"{start}\n{rounds} {source.output(block.outputs[0], 'i')} = last = {body};"
    return f"{start}\n{rounds} last = {body};\n{source.output(block.outputs[0])} = last;"


def _sums(step: Sums | Distances, output: str, source: Source) -> str:
    """Of a triangle of weights, the zeros are left out."""
    entry = source.entry(step.inputs, "j")
    first, end = "0", str(len(step.inputs))
    if isinstance(step, Distances):
        table, count = step.centres.ravel(), len(step.centres)
        start, term = "0", source.operation("square", f"({entry} - *weight++)")
    else:
        table, count = step.weights.ravel(), len(step.weights)
        start, term = source.entry(step.constants.tolist()), f"*weight++ * {entry}"
        if count == len(step.inputs) and not np.triu(step.weights, 1).any():
            table, end = step.weights[np.tril_indices(count)], "i + 1"
        elif count == len(step.inputs) and not np.tril(step.weights, -1).any():
            table, first = step.weights[np.triu_indices(count)], "i"
    parts = {"count": count, "start": start, "first": first, "end": end, "term": term, "output": output}
    return _SUMS.format(in_flash=source.in_flash, real=source.real, table=source.reals(table.tolist()), **parts)


def _spectrum(step: Spectrum, output: str, source: Source) -> str:
    angles = [2 * math.pi * each / len(step.inputs) for each in step.frequencies]
    return _SPECTRUM.format(
        real=source.real,
        count=len(angles),
        length=len(step.inputs),
        cosines=source.reals(map(math.cos, angles)),
        sines=source.reals(map(math.sin, angles)),
        sample=source.entry(step.inputs, "j"),
        magnitude=source.operation("sqrt", "real * real + imaginary * imaginary"),
        output=output,
    )
