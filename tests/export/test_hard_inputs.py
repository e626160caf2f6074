"""Column types, names and magnitudes on which an export could part from `predict`."""

import contextlib
import re
import sqlite3
import subprocess

import attrs
import duckdb
import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.export import Assignment, Choice, Distances, Variable
from fourfold_export import onnx
from tests.export import runners

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
NUMERIC = ["SMALLINT", "INTEGER", "BIGINT", "NUMERIC(5,2)", "REAL", "DOUBLE PRECISION", "TEXT", "VARCHAR(9)", "CHAR(9)"]


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def decide(request):
    """Runs a recognizer's query on a table with these columns and rows, both written in SQL."""
    if request.param == "postgresql":
        connection = request.getfixturevalue("postgresql")()
    else:
        connection = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")

    def decided(recognizer, columns, rows):
        connection.execute("DROP TABLE IF EXISTS cases")
        connection.execute(f"CREATE TEMPORARY TABLE cases ({columns})")
        connection.execute("INSERT INTO cases VALUES " + ", ".join(f"({row})" for row in rows))
        return [row[0] for row in connection.execute(recognizer.export("sql")).fetchall()]

    with contextlib.closing(connection):
        yield decided


def two_groups(names, rule="lda"):
    """The last feature is near 0 in the class "no", and near 1 in the rarer "yes". The others are noise."""
    values = np.random.default_rng(0).normal(0, 0.1, (60, len(names)))
    values[40:, -1] += 1
    return ff.System("all", None, rule).fit(pd.DataFrame(values, columns=names), ["no"] * 40 + ["yes"] * 20)


def test_sql_reads_numbers_and_codes_from_every_usual_type(decide):
    codes = pd.DataFrame({"x": pd.Categorical(["0"] * 40 + ["1"] * 20)})
    by_code = ff.System("all", None, "naive_bayes").fit(codes, ["no"] * 40 + ["yes"] * 20)
    assert by_code.form().inputs[0].levels == ("0", "1")
    for recognizer in (two_groups(["x"]), by_code):
        expected = recognizer.assess(pd.DataFrame({"x": [0, 1, None]})).predicted.tolist()
        assert expected[:2] == ["no", "yes"]
        assert decide(recognizer, "x BOOLEAN", ["FALSE", "TRUE", "NULL"]) == expected
        for kind in NUMERIC:
            assert decide(recognizer, f"x {kind}", ["0", "1", "NULL"]) == expected, kind


def test_sql_takes_only_a_well_formed_number_for_one(decide):
    words = ["10-20", "1.2.3", "2020-01-02", "1e", "1e+", "++1", "1e1.5", "e1", ".", "1+"]
    numbers = ["1", "+1.", ".9", "10E-1", "0.1e+1", " 1 "]
    decided = decide(two_groups(["x"]), "x TEXT", [f"'{text}'" for text in words + numbers])
    assert decided == [None] * len(words) + ["yes"] * len(numbers)


def test_sql_keeps_apart_long_names_that_start_alike(decide):
    start = "é" * 32
    recognizer = two_groups([f"{start} first", f"{start} second"])
    columns = f'"{start} first" REAL, "{start[:30]}_1" REAL'
    assert decide(recognizer, columns, ["0, 1", "0, 0"]) == ["yes", "no"]


def test_a_feature_may_have_the_name_of_the_row_number(decide):
    assert decide(two_groups(["fourfold_row"]), "fourfold_row REAL", ["1", "0", "1", "0"]) == ["yes", "no"] * 2


def test_sql_does_not_abort_on_a_tiny_value(decide):
    values = np.array(
        [[-1, -1], [1, 1], [-1, 1], [1, -1], [0, 0]] * 6 + [[-9, -9], [9, 9], [-9, 9], [9, -9], [0, 0]] * 6
    )
    frame = pd.DataFrame(values, columns=["a", "b"], dtype=float)
    tiny = [1e-200, -1e-170, 5e-324, 8.0]
    for rule in ("gaussian(0.5, 0.5)", "naive_bayes"):
        recognizer = ff.System("all", None, rule).fit(frame, ["near"] * 30 + ["far"] * 30)
        decided = decide(recognizer, "a DOUBLE PRECISION, b DOUBLE PRECISION", [f"{each}, {each}" for each in tiny])
        assert decided == recognizer.predict(pd.DataFrame({"a": tiny, "b": tiny})).tolist()


def test_onnx_finds_the_nearer_centre_far_from_zero():
    distances = Distances(1, (Variable(0),), np.array([[1e8], [1e8 + 1]]))
    nearer = Assignment(index=3, name="nearer", expression=Choice(Variable(1), "<", Variable(2), 0.0, 1.0))
    form = attrs.evolve(two_groups(["x"]).form(), steps=(distances, nearer), size=4, result=Variable(3))
    form = attrs.evolve(form, status=form.result)
    frame = pd.DataFrame({"x": 1e8 + np.linspace(0, 1, 20)})
    assert runners.in_onnx(onnx.write(form), frame) == ["no"] * 10 + ["yes"] * 10


def test_c_compiles_only_where_a_double_has_8_bytes(compiler):
    text = two_groups(["x"]).export("c")
    check = [compiler, *runners.STRICT, "-fsyntax-only", "-x", "c", "-"]
    subprocess.run(check, input=text, text=True, check=True)
    narrow = subprocess.run(
        check, input=re.sub(r"\bdouble\b", "float", text), text=True, capture_output=True, check=False
    )
    assert narrow.returncode != 0
    assert "needs_a_double_of_8_bytes" in narrow.stderr


def test_a_gaussian_rule_with_tied_classes_and_a_column_constant_within_them_is_exported():
    """Under this loss the last five classes tie, and a formula's terms of 1e11 cannot keep them so."""
    y = np.repeat(np.arange(8), [11, 13, 17, 19, 23, 29, 31, 37])
    X = (y[:, None] <= np.arange(3)) * 1.0
    form = ff.System("all", None, "gaussian(0.5, 0.1)").fit(X, y, groups=False, loss="balanced").form()
    assert form.run(X[y < 3])[form.result.index].tolist() == y[y < 3].tolist()
