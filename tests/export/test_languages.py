"""The command, its refusals, what each language promises, and the hook for another language."""

import math
import operator
import re
import sqlite3
import sys
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.export import Choice, Operation, Variable
from fourfold.registry import registry
from tests.export import runners
from tests.tables import blobs, mixed

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
FRAME, LABELS = mixed()


@pytest.fixture(scope="module")
def recognizer():
    return ff.System("all", None, "lda").fit(FRAME, LABELS)


@pytest.fixture
def saved(command, recognizer):
    recognizer.save("model")


@pytest.mark.usefixtures("saved")
def test_the_command_writes_to_a_file_or_to_standard_output(command, recognizer):
    assert command("export", "model", "--to", "onnx", "--out", "rule.onnx") == (0, "", "")
    expected = recognizer.predict(FRAME).tolist()
    assert runners.in_onnx(Path("rule.onnx").read_bytes(), FRAME) == expected
    assert runners.in_sqlite(command("export", "model", "--to", "sql").out, FRAME) == expected


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model", "--to", "cobol"], 'called "cobol". The languages are "c", "h", "sql", "onnx", "python" and'),
        (["absent", "--to", "c"], "absent"),
        (["model", "--to", "c", "--out", "model"], "model"),
        (["model", "--to", "onnx"], "Give --out FILE"),
    ],
)
def test_bad_input_exits_with_one_message(command, monkeypatch, arguments, message):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    ran = command("export", *arguments)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
    assert ff.load("model").features == list(FRAME)


def test_without_onnx_the_message_names_the_extra(recognizer, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(ff.FourfoldError, match=r"fourfold\[onnx\]"):
        recognizer.export("onnx")


@pytest.mark.parametrize("rule", ["knn", "parzen", "average(lda, parzen, weights=[1, 1])"])
def test_a_rule_with_no_formula_is_refused_by_name(rule):
    with pytest.raises(ff.FourfoldError, match=rf"^{rule.partition('(')[0]}.* no formula"):
        ff.System("all", None, rule).fit(*blobs()).export("c")


def test_a_formula_that_is_not_plain_arithmetic_is_refused(recognizer):
    class Odd:
        def formula(self, pen, inputs):
            return [f"{inputs[0]} % 2", "0", "0"]

    with pytest.raises(ff.FourfoldError, match="holds 'size % 2'"):
        attrs.evolve(recognizer, rule=Odd()).export("c")


@pytest.mark.parametrize(
    ("field", "method", "part"), [("rule", "scores", "lda"), ("extractor", "transform", "karhunen")]
)
def test_a_wrong_formula_is_refused_by_the_name_of_its_part(field, method, part):
    right = ff.System("karhunen_loeve(size=2)", None, "lda").fit(*blobs())
    record = getattr(right, field)

    class Reversed:
        def formula(self, pen, inputs):
            return record.formula(pen, inputs)[::-1]

    setattr(Reversed, method, staticmethod(getattr(record, method)))
    with pytest.raises(ff.FourfoldError, match=rf"formula of {part}.* is wrong.* {method} works out"):
        attrs.evolve(right, **{field: Reversed()}).export("c")


def test_a_rule_that_is_too_long_to_print_is_exported():
    X, y = blobs(30, 270)
    frame = pd.DataFrame(X).add_prefix("c")
    large = ff.System("all", None, "gaussian(0.5, 0.5)").fit(frame, y)
    with pytest.raises(ff.FourfoldError, match="too long"):
        large.formula()
    assert runners.in_onnx(large.export("onnx"), frame) == large.predict(frame).tolist()


def test_a_rule_that_measures_nothing_gives_the_commonest_class(run):
    nothing = ff.load(Path(__file__).parents[1] / "model" / "samples" / "format1_priors_only.fourfold")
    assert nothing.features == []
    frame = pd.DataFrame({"other": [1.5, 2.5]})
    assert run(nothing, frame) == nothing.predict(np.empty((2, 0))).tolist()


def test_c_includes_only_math_and_python_imports_only_math(recognizer):
    assert re.findall(r"#include (.*)", recognizer.export("c")) == ["<math.h>"]
    assert re.findall(r"^(?:from|import) (\w+)", recognizer.export("python"), re.MULTILINE) == ["math"]


def test_sql_gives_each_row_with_its_own_columns_and_reads_a_table_of_text(recognizer):
    """SQLite's import of a CSV file makes every column text, with '' for a missing value."""
    connection = sqlite3.connect(":memory:")
    FRAME.assign(id=range(500, 650)).map(lambda cell: "" if pd.isna(cell) else str(cell)).to_sql("cases", connection)
    result = pd.read_sql(recognizer.export("sql"), connection)
    connection.close()
    assert result["id"].tolist() == [str(number) for number in range(500, 650)]
    assert result["predicted"].tolist() == recognizer.predict(FRAME).tolist()


def test_postgresql_takes_nan_for_a_missing_value(recognizer, postgresql):
    with postgresql() as connection:
        connection.execute("CREATE TEMPORARY TABLE cases (size FLOAT, colour TEXT, wind FLOAT, soil TEXT)")
        connection.execute("INSERT INTO cases VALUES ('NaN', 'brown', 0, 'clay')")
        decided = connection.execute(recognizer.export("sql")).fetchone()[0]
    assert decided == recognizer.predict([[None, "brown", 0, "clay"]])[0] == "oak"


def test_names_that_differ_only_in_case_stay_apart(run, request):
    X, y = blobs(90, 3)
    frame = pd.DataFrame(X, columns=["age", "Age", "AGE"])
    recognizer = ff.System("all", None, "lda").fit(frame, y)
    expected = recognizer.predict(frame).tolist()
    if request.node.callspec.id in ("sqlite", "duckdb", "postgresql"):
        frame.columns = ["age", "Age_1", "AGE_2"]
    assert run(recognizer, frame) == expected


def postfix(expression):
    match expression:
        case Variable(index):
            return f"@{index}"
        case Operation(name, operands):
            return f"{' '.join(map(postfix, operands))} {name}:{len(operands)}"
        case Choice(left, relation, right, then, otherwise):
            return f"{postfix(left)} {postfix(right)} {relation}:2 {postfix(then)} {postfix(otherwise)} if:3"
    return repr(expression)


class Postfix:
    """A plugin with a made-up language, in which each line leaves the next variable on a stack."""

    @ff.hookimpl
    def fourfold_writers(self):
        return {"postfix": lambda form: "\n".join(postfix(step.expression) for step in form.assignments())}

    @staticmethod
    def run(program, values):
        words = {
            "+": lambda *terms: sum(terms),
            "*": operator.mul,
            "/": operator.truediv,
            "neg": operator.neg,
            "pow": pow,
        }
        words |= {"exp": math.exp, "sqrt": math.sqrt, "asinh": math.asinh, "log": math.log}
        words |= {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
        words["if"] = lambda test, then, otherwise: then if test else otherwise
        for word in program.split():
            name, _, count = word.partition(":")
            if count:
                values[-int(count) :] = [words[name](*values[-int(count) :])]
            else:
                values.append(values[int(word[1:])] if word[0] == "@" else float(word))
        return values[-1]


def test_a_plugin_adds_a_language_that_serves_every_rule(own_registry):
    registry().add(Postfix, "stack", "this test")
    X, y = blobs(150, 4)
    recognizer = ff.System(
        "all", None, "average(boosted_trees(rounds=5), kda(laplace, landmarks=30), weights=[1, 1])"
    ).fit(X, y)
    program = recognizer.export("postfix")
    assert [Postfix.run(program, row) for row in X.tolist()] == recognizer.predict(X).tolist()


def test_a_language_that_two_plugins_write_needs_its_full_name(recognizer, own_registry):
    class Rival:
        @ff.hookimpl
        def fourfold_writers(self):
            return {"c": lambda form: f"{len(form.inputs)} inputs"}

    registry().add(Rival, "rival", "this test")
    with pytest.raises(ff.FourfoldError, match=r"Write export\.c or rival\.c"):
        recognizer.export("c")
    assert recognizer.export("rival.c") == "4 inputs"


def test_a_hook_that_returns_no_writers_is_reported(own_registry):
    class Broken:
        @ff.hookimpl
        def fourfold_writers(self):
            return ["c"]

    with pytest.warns(ff.FourfoldWarning, match="must return a dict of functions"):
        registry().add(Broken, "broken", "this test")
