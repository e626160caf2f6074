"""A form as one file of C99, which allocates nothing and includes only math.h."""

import math
import textwrap
from collections.abc import Iterable

from fourfold.export import (
    Assignment,
    Choice,
    Distances,
    Expression,
    Form,
    Loop,
    Operation,
    Step,
    Sums,
    Variable,
    quoted,
    variables,
)

_FILE = """\
/* A recognizer that was exported by Fourfold. Its rule is {rule}.
 *
 * predict(x) returns the position of the class, or -1 for no call:
{classes}
 *
 * x holds these features, with NAN for a missing value. Give text as the position of its level,
 * and a level that is not listed as -1. Names are quoted as in JSON.
{features}
 */
#include <math.h>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "A missing value is NAN, so do not compile this file with fast or finite-only math."
#endif

/* The rule needs double precision. This line does not compile where the type is narrower, as on AVR. */
typedef char fourfold_needs_a_double_of_8_bytes[sizeof(double) >= 8 ? 1 : -1];

int predict(const double *x);

int predict(const double *x)
{{
    double v[{size}];
    int i;

    for (i = 0; i < {width}; i++) v[i] = x[i];
{steps}
    return (int) v[{result}];
}}
"""
_SUMS = """\
    double sum = 0;
    for (int j = 0; j < {width}; j++) sum += weights[i * {width}L + j] * in[j];
    v[{index} + i] = sum + constants[i];"""
_DISTANCES = """\
    const double *centre = centres + i * {width}L;
    double sum = 0;
    for (int j = 0; j < {width}; j++) sum += (in[j] - centre[j]) * (in[j] - centre[j]);
    v[{index} + i] = sum;"""
_FOREST = """\
    long node = i;
    while (tested[node] >= 0) node = children[node] + (in[tested[node]] <= numbers[node] ? 0 : 1);
    v[{index} + i] = numbers[node];"""


def write(form: Form) -> str:
    features = []
    for position, feature in enumerate(form.plain_inputs):
        features.append(f" *   x[{position}]  {quoted(feature.name)}")
        features += [f" *           {at}  {quoted(level)}" for at, level in enumerate(feature.levels or ())]
    start = len(form.plain_inputs)
    for channel, count in form.channels.items():
        features.append(f" *   x[{start}] to x[{start + count - 1}]  the samples of {quoted(channel)}, none missing")
        start += count
    return _FILE.format(
        rule=quoted(form.rule),
        classes="\n".join(f" *   {position}  {quoted(label)}" for position, label in enumerate(form.classes)),
        features="\n".join(features) or " *   (none)",
        size=form.size,
        width=len(form.inputs),
        steps=textwrap.indent("\n".join(map(_step, form.steps)), "    "),
        result=form.result.index,
    )


def _step(step: Step) -> str:
    if isinstance(step, Assignment):
        comment = f" /* {quoted(step.name)[1:-1]} */" if step.name else ""
        return f"v[{step.index}] = {_expression(step.expression)};{comment}"
    if isinstance(step, Loop):
        return _loop(step)
    if isinstance(step, Sums):
        arrays = [_doubles("weights", step.weights.ravel().tolist()), _doubles("constants", step.constants.tolist())]
        count = len(step.weights)
        body = _SUMS
    elif isinstance(step, Distances):
        arrays = [_doubles("centres", step.centres.ravel().tolist())]
        count = len(step.centres)
        body = _DISTANCES
    else:
        arrays = [_whole("tested", step.tested), _whole("children", step.children), _doubles("numbers", step.numbers)]
        count = len(step.trees)
        body = _FOREST
    inputs = _array("const double in", [_expression(each) for each in step.inputs])
    loop = [f"for (i = 0; i < {count}; i++) {{", body.format(index=step.index, width=len(step.inputs)), "}"]
    return "{\n" + textwrap.indent("\n".join([*arrays, inputs, *loop]), "    ") + "\n}"


def _loop(loop: Loop) -> str:
    lines = [_entries(f"a{number}", array) for number, array in enumerate(loop.arrays)]
    lines.append(f"double last = {_expression(loop.start)};")
    lines.append(f"for (i = 0; i < {len(loop.arrays[0])}; i++) v[{loop.index} + i] = last = {_expression(loop.body)};")
    unread = {-1, *range(-len(loop.arrays) - 1, -1)} - set(variables(loop.body))
    lines += [f"(void) {'last' if index == -1 else f'a{-index - 2}'};" for index in sorted(unread)]
    return "{\n" + textwrap.indent("\n".join(lines), "    ") + "\n}"


def _entries(name: str, array: tuple[Expression, ...]) -> str:
    """Variables that follow one another are read in place."""
    first = array[0]
    if isinstance(first, Variable) and array == tuple(Variable(first.index + at) for at in range(len(array))):
        return f"const double *{name} = v + {first.index};"
    storage = "static " if all(isinstance(each, float) for each in array) else ""
    return _array(f"{storage}const double {name}", list(map(_expression, array)))


def _doubles(name: str, numbers: Iterable[float]) -> str:
    return _array(f"static const double {name}", [_expression(float(number)) for number in numbers])


def _whole(name: str, numbers: list[int]) -> str:
    kind = "short" if max(numbers) < 2**15 else "long"
    return _array(f"static const {kind} {name}", list(map(str, numbers)), per_line=16)


def _array(declaration: str, entries: list[str], per_line: int = 4) -> str:
    lines = (", ".join(entries[at : at + per_line]) for at in range(0, len(entries), per_line))
    return f"{declaration}[] = {{\n    " + ",\n    ".join(lines) + "\n};"


def _expression(expression: Expression) -> str:
    match expression:
        case Variable(index) if index < 0:
            return "last" if index == -1 else f"a{-index - 2}[i]"
        case Variable(index):
            return f"v[{index}]"
        case Choice(left, relation, right, then, otherwise):
            test = f"{_expression(left)} {relation} {_expression(right)}"
            return f"({test} ? {_expression(then)} : {_expression(otherwise)})"
        case Operation("+" | "*" | "/" as operator, operands):
            return f"({f' {operator} '.join(map(_expression, operands))})"
        case Operation("neg", (operand,)):
            return f"(-{_expression(operand)})"
        case Operation(function, operands):
            return f"{'fabs' if function == 'abs' else function}({', '.join(map(_expression, operands))})"
    assert isinstance(expression, float)
    return "NAN" if math.isnan(expression) else repr(expression)
