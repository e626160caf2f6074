"""A form as an ONNX model, in double precision and with operators of the default domain only."""

import json
import math

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from fourfold.export import (
    Assignment,
    Choice,
    Distances,
    Expression,
    Forest,
    Form,
    Input,
    Loop,
    Operation,
    Spectrum,
    Step,
    Sums,
    Variable,
    variables,
)

_OPSET = 19
"""The first in which Equal compares strings."""
_RELATIONS = {"<": "Less", "<=": "LessOrEqual", "==": "Equal", ">=": "GreaterOrEqual", ">": "Greater"}
_OPERATORS = {"+": "Sum", "*": "Mul", "/": "Div"}


def write(form: Form) -> bytes:
    form.refuse_samples("onnx")
    numbers = [feature.name for feature in form.inputs if feature.levels is None]
    texts = [feature.name for feature in form.inputs if feature.levels is not None]
    inputs = []
    if numbers or not texts:
        inputs.append(helper.make_tensor_value_info("x", TensorProto.DOUBLE, ["cases", len(numbers)]))
    if texts:
        inputs.append(helper.make_tensor_value_info("text", TensorProto.STRING, ["cases", len(texts)]))
    graph = _Graph(inputs[0].name)
    for feature in form.inputs:
        graph.read(feature, (numbers if feature.levels is None else texts).index(feature.name))
    for step in form.steps:
        graph.run(step)
    result = graph.add("Reshape", graph.values[form.result.index], graph.constant([-1]))
    labels = graph.constant(np.array([*map(str, form.classes), ""], dtype=object))  # Position −1 is the last.
    graph.nodes.append(helper.make_node("Cast", [result], ["position"], to=TensorProto.INT64))
    graph.nodes.append(helper.make_node("Gather", [labels, "position"], ["label"]))
    status = graph.add("Reshape", graph.values[form.status.index], graph.constant([-1]))
    words = graph.constant(np.array(form.STATUSES, dtype=object))
    graph.nodes.append(helper.make_node("Gather", [words, graph.add("Cast", status, to=TensorProto.INT64)], ["status"]))
    outputs = [
        helper.make_tensor_value_info("position", TensorProto.INT64, ["cases"]),
        helper.make_tensor_value_info("label", TensorProto.STRING, ["cases"]),
        helper.make_tensor_value_info("status", TensorProto.STRING, ["cases"]),
    ]
    model = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "recognizer", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="fourfold",
        doc_string=form.rule,
    )
    names = {"x": numbers, "text": texts, "classes": form.classes}
    helper.set_model_props(model, {key: json.dumps(each) for key, each in names.items()})
    return bytes(model.SerializeToString())


class _Graph:
    """`values` names the tensor of each variable so far. Each is a column, with a row for each case."""

    def __init__(self, first_input: str) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.values: list[str] = []
        self._shape = self.add("Concat", self.add("Shape", first_input, end=1), self.constant([1]), axis=0)

    def add(self, operator: str, *inputs: str, **attributes: int) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], None, None, None, None, **attributes))
        return name

    def constant(self, value: ArrayLike) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def read(self, feature: Input, column: int) -> None:
        cell = self.add("Gather", "x" if feature.levels is None else "text", self.constant([column]), axis=1)
        if feature.levels is not None:
            matches = self.add("Equal", cell, self.constant(np.array(list(feature.spellings), dtype=object)))
            places = self.constant(np.arange(1.0, len(feature.spellings) + 1)[:, None])
            place = self.add("MatMul", self.add("Cast", matches, to=TensorProto.DOUBLE), places)
            numbers = self.constant([-1.0, *feature.spellings.values()])
            cell = self.add("Gather", numbers, self.add("Cast", place, to=TensorProto.INT64))
        self.values.append(cell)

    def run(self, step: Step) -> None:
        if isinstance(step, Assignment):
            self.values.append(self._column(step.expression))
            return
        if isinstance(step, Loop | Spectrum):
            for assignment in step.assignments():
                self.run(assignment)
            return
        inputs = self.add("Concat", *map(self._column, step.inputs), axis=1)
        if isinstance(step, Sums):
            count = len(step.weights)
            table = self._affine(inputs, step.weights.T, step.constants)
        elif isinstance(step, Distances):
            count = len(step.centres)
            table = self._distances(inputs, step)
        else:
            count = len(step.trees)
            table = self._leaves(inputs, step)
        names = [f"v{step.index + row}" for row in range(count)]
        self.nodes.append(helper.make_node("Split", [table], names, axis=1, num_outputs=count))
        self.values += names

    def _affine(self, inputs: str, weights: ArrayLike, constants: ArrayLike) -> str:
        return self.add("Add", self.add("MatMul", inputs, self.constant(weights)), self.constant(constants))

    def _distances(self, inputs: str, step: Distances) -> str:
        """One input at a time, which needs no cases x centres x inputs. |x|² − 2x·c + |c|² would cancel far from 0."""
        total = self.constant(0.0)
        for column, centres in enumerate(step.centres.T):
            gaps = self.add("Sub", self.add("Gather", inputs, self.constant([column]), axis=1), self.constant(centres))
            total = self.add("Add", total, self.add("Mul", gaps, gaps))
        return total

    def _leaves(self, inputs: str, forest: Forest) -> str:
        """All the trees go down one level at a time. A leaf fails its test, and is its own second child."""
        is_leaf = np.array(forest.tested) < 0
        tested = self.constant(np.where(is_leaf, 0, forest.tested).astype(np.int32))
        thresholds = self.constant(np.where(is_leaf, np.nan, forest.numbers))
        seconds = self.constant(np.where(is_leaf, np.arange(len(is_leaf)), np.add(forest.children, 1)).astype(np.int32))
        nodes = self.add("Expand", self.constant(np.arange(len(forest.trees), dtype=np.int32)), self._shape)
        for _ in range(forest.depth):
            cells = self.add("GatherElements", inputs, self.add("Gather", tested, nodes), axis=1)
            passed = self.add("LessOrEqual", cells, self.add("Gather", thresholds, nodes))
            nodes = self.add("Sub", self.add("Gather", seconds, nodes), self.add("Cast", passed, to=TensorProto.INT32))
        return self.add("Gather", self.constant(forest.numbers), nodes)

    def _column(self, expression: Expression) -> str:
        tensor = self._tensor(expression)
        return self.add("Expand", tensor, self._shape) if next(variables(expression), None) is None else tensor

    def _tensor(self, expression: Expression) -> str:
        match expression:
            case Variable(index):
                return self.values[index]
            case Choice(left, relation, right, then, otherwise):
                test = self.add(_RELATIONS[relation], self._tensor(left), self._tensor(right))
                return self.add("Where", test, self._tensor(then), self._tensor(otherwise))
            # ONNX Runtime has Cos and Asinh only in single precision.
            case Operation("cos", (angle,)):
                return self._tensor(Operation("sin", (Operation("+", (angle, math.pi / 2)),)))
            case Operation("asinh", (operand,)):
                x = self._tensor(operand)
                root = self.add("Sqrt", self.add("Add", self.add("Mul", x, x), self.constant(1.0)))
                return self.add("Mul", self.add("Sign", x), self.add("Log", self.add("Add", self.add("Abs", x), root)))
            case Operation(operator, operands):
                return self.add(_OPERATORS.get(operator, operator.title()), *map(self._tensor, operands))
        assert isinstance(expression, float)
        return self.constant(expression)
