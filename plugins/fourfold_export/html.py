"""A form as a calculator: one page that needs no network.

The model goes into the page as data. The script interprets it, and puts names and labels on the page only as text.
"""

import base64
import hashlib
import json
from importlib.resources import files

import attrs
import numpy as np

from fourfold.export import Assignment, Choice, Distances, Form, Operation, Step, Sums, Variable


def write(form: Form) -> str:
    form.refuse_samples("html")
    style = _file("calculator.css")
    script = f'"use strict";\nconst model = {_model(form)};\n{_file("answer.js")}\n{_file("calculator.js")}'
    policy = f"default-src 'none'; form-action 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    return _file("calculator.html").format(policy=policy, style=style, script=script)


def _model(form: Form) -> str:
    """A JavaScript literal in ASCII, with nothing that could end its script element."""
    details = form.details()
    form = details.form
    model = attrs.asdict(details, recurse=False, filter=lambda field, _: field.name not in ("form", "cases")) | {
        "names": [feature.name for feature in form.inputs],
        "levels": [feature.levels for feature in form.inputs],
        "classes": [str(label) for label in form.classes],
        "size": form.size,
        "result": form.result,
        "steps": [each for step in form.steps for each in _steps(step)],
    }
    return json.dumps(model, default=_plain, separators=(",", ":")).replace("<", "\\u003c")


def _steps(step: Step) -> list[Step]:
    return [step] if isinstance(step, Assignment | Sums | Distances) else list(step.assignments())


def _plain(value: attrs.AttrsInstance) -> object:
    """An expression is a number, or a list that starts with what to do."""
    match value:
        case Variable(index):
            return ["v", index]
        case Operation(operator, operands):
            return [operator, *operands]
        case Choice(left, relation, right, then, otherwise):
            return ["if", [relation, left, right], then, otherwise]
        case Assignment(index, expression):
            return {"index": index, "expression": expression}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else attrs.asdict(value, recurse=False)


def _file(name: str) -> str:
    return (files("fourfold_export") / "page" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
