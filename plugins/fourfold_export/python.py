"""A form as a Python module that needs only the standard library."""

import textwrap

from fourfold.export import (
    Assignment,
    Choice,
    Distances,
    Expression,
    Form,
    Input,
    Loop,
    Operation,
    Spectrum,
    Step,
    Sums,
    Variable,
    quoted,
)

_MODULE = '''\
"""A recognizer that was exported by Fourfold. Call predict(row), or assess(row) for the status too."""

# Its rule is {rule}.

from math import asinh, cos, exp, hypot, log, nan, pi, pow, sin, sqrt, tanh

CLASSES = {classes!a}
STATUSES = {statuses}

# Each feature, with whether it is text, and the numbers that some texts stand for.
FEATURES = {{
{features}
}}


def predict(row):
    """The class of a case, or None for no call and for a case with no usable value."""
    return assess(row)[0]


def assess(row):
    """The class and the status. `row` maps each feature to its cell, which is None or NaN if it is missing."""
    v = [number(row[name], is_text, spellings) for name, (is_text, spellings) in FEATURES.items()]
{samples}    v += [nan] * {results}
{steps}
    return (None if v[{result}] < 0 else CLASSES[int(v[{result}])]), STATUSES[int(v[{status}])]


{reader}


def _sums(inputs, weights, constants):
    return [sum(w * x for w, x in zip(row, inputs)) + constant for row, constant in zip(weights, constants)]


def _distances(inputs, centres):
    return [sum((x - at) * (x - at) for x, at in zip(inputs, centre)) for centre in centres]


def _spectrum(inputs, frequencies):
    turns = ([(x, 2 * pi * each * at / len(inputs)) for at, x in enumerate(inputs)] for each in frequencies)
    return [hypot(sum(x * cos(a) for x, a in own), sum(x * sin(a) for x, a in own)) / len(inputs) for own in turns]


def _forest(inputs, trees, tested, children, numbers):
    leaves = []
    for node in range(trees):
        while tested[node] >= 0:
            node = children[node] + (0 if inputs[tested[node]] <= numbers[node] else 1)
        leaves.append(numbers[node])
    return leaves
{tables}'''
_SAMPLES = """\
    for channel, count in {!a}.items():  # `row` has each channel's samples. An image is given row by row, in one list.
        samples = [float(sample) for sample in row[channel]]
        if len(samples) != count or any(sample != sample for sample in samples):
            raise ValueError(f"{{channel}} must have {{count}} samples, with none missing.")
        v += samples
"""


def write(form: Form) -> str:
    tables: list[str] = []
    steps = [_step(step, tables) for step in form.steps]
    features = (f"    {each.name!a}: ({each.levels is not None}, {each.spellings!a})," for each in form.plain_inputs)
    return _MODULE.format(
        rule=quoted(form.rule),
        classes=list(form.classes),
        features="\n".join(features),
        samples=_SAMPLES.format(form.channels) if form.channels else "",
        reader=Input.READER,
        results=form.size - len(form.inputs),
        steps=textwrap.indent("\n".join(steps), "    "),
        result=form.result.index,
        status=form.status.index,
        statuses=list(form.STATUSES),
        tables="".join(tables),
    )


def _step(step: Step, tables: list[str]) -> str:
    """A line of `predict`. The numbers of a table are added to `tables`, so that they are built only once."""
    if isinstance(step, Assignment):
        comment = f"  # {quoted(step.name)[1:-1]}" if step.name else ""
        return f"v[{step.index}] = {_expression(step.expression)}{comment}"
    if isinstance(step, Loop):
        operands = "".join(f"a{number}, " for number in range(len(step.arrays)))
        arrays = ", ".join(f"[{', '.join(map(_expression, array))}]" for array in step.arrays)
        return (
            f"last = {_expression(step.start)}\n"
            f"for i, ({operands}) in enumerate(zip({arrays}), {step.index}):\n"
            f"    v[i] = last = {_expression(step.body)}"
        )
    arguments: tuple[object, ...]
    if isinstance(step, Sums):
        function = "_sums"
        count = len(step.weights)
        arguments = (step.weights.tolist(), step.constants.tolist())
    elif isinstance(step, Distances):
        function = "_distances"
        count = len(step.centres)
        arguments = (step.centres.tolist(),)
    elif isinstance(step, Spectrum):
        function = "_spectrum"
        count = len(step.frequencies)
        arguments = (step.frequencies,)
    else:
        function = "_forest"
        count = len(step.trees)
        arguments = (count, step.tested, step.children, step.numbers)
    tables.append(f"\n\n_TABLE_{step.index} = {arguments}\n")
    inputs = ", ".join(map(_expression, step.inputs))
    return f"v[{step.index}:{step.index + count}] = {function}([{inputs}], *_TABLE_{step.index})"


def _expression(expression: Expression) -> str:
    match expression:
        case Variable(index) if index < 0:
            return "last" if index == -1 else f"a{-index - 2}"
        case Variable(index):
            return f"v[{index}]"
        case Choice(left, relation, right, then, otherwise):
            test = f"{_expression(left)} {relation} {_expression(right)}"
            return f"({_expression(then)} if {test} else {_expression(otherwise)})"
        case Operation("+" | "*" | "/" as operator, operands):
            return f"({f' {operator} '.join(map(_expression, operands))})"
        case Operation("neg", (operand,)):
            return f"(-{_expression(operand)})"
        case Operation("exp", (operand,)):  # Python's raises an error where it would overflow.
            return f"exp(min({_expression(operand)}, 709.0))"
        case Operation(function, operands):
            return f"{function}({', '.join(map(_expression, operands))})"
    return repr(expression)
