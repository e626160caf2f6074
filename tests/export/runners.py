"""Each runs a recognizer's export on the rows of a frame, as a user would, and returns the labels or None."""

import json
import math
import re
import sqlite3
import subprocess

import duckdb
import numpy as np
import onnx
import onnxruntime
import pandas as pd

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
MAIN = """
#include <stdio.h>
#include "rule.c"
int main(void) {
    REAL x[WIDTH + 1];
    fourfold_answer answer;
    while (fread(x, sizeof x, 1, stdin) == 1) {
        if (predict(x) != fourfold_assess(x, &answer)) return 1;
        printf("%d %d\\n", answer.predicted, answer.status);
    }
    return TEST;
}
"""
STATUSES = ["ok", "filled", "unsure", "unusual", "empty"]


class Answers(list):
    """The classes of some cases, with their `statuses`."""

    def __init__(self, pairs):
        pairs = list(pairs)
        super().__init__(label for label, _ in pairs)
        self.statuses = [status for _, status in pairs]


def cells(frame):
    return frame.astype(object).where(frame.notna(), None)


def in_python(text, frame):
    exec(compile(text, "exported", "exec"), module := {})
    return Answers((module["predict"](row), module["assess"](row)[1]) for row in frame.to_dict("records"))


def in_c(text, frame, compiler, folder, flags=()):
    """It knows the features, levels and classes only from the comment at the head of the file."""
    head = text[: text.index("*/")]
    classes = [json.loads(label) for label in re.findall(r"^ \*   \d+  (.*)$", head, re.MULTILINE)]
    columns = []
    for name, listed in re.findall(r"^ \*   x\[\d+\]  (.*)\n((?: \* {9}.*\n)*)", head, re.MULTILINE):
        places = {json.loads(level): float(place) for place, level in re.findall(r"(\d+|NAN)  (.*)", listed)}
        column = frame[json.loads(name)]
        if 0 in places.values():
            column = [math.nan if pd.isna(cell) else places.get(str(cell), -1) for cell in column]
        columns.append(np.asarray(column, dtype=float))
    positions = run_c(text, columns, len(frame), compiler, folder, flags)
    return Answers(zip([None if each < 0 else classes[each] for each in positions], positions.statuses, strict=True))


def run_c(text, columns, count, compiler, folder, flags=()):
    """The position of each case's class, given the values of each input. The file must pass its self test."""
    (folder / "rule.c").write_text(text)
    (folder / "main.c").write_text(MAIN)
    real = "float" if "predict(const float" in text else "double"
    test = "fourfold_self_test()" if "self_test(void)" in text else "fourfold_self_test(x)"
    macros = [f"-DWIDTH={len(columns)}", f"-DREAL={real}", f"-DTEST={test}"]
    build = [compiler, *STRICT, "-Wdouble-promotion", *flags, *macros, "main.c", "-lm", "-o", "rule"]
    subprocess.run(build, cwd=folder, check=True)
    rows = np.column_stack([*columns, np.zeros(count)]).astype(np.float32 if real == "float" else float).tobytes()
    printed = subprocess.run([folder / "rule"], input=rows, capture_output=True, check=True).stdout
    return Answers((int(line.split()[0]), STATUSES[int(line.split()[1])]) for line in printed.splitlines())


def in_onnx(content, frame):
    model = onnx.load_from_string(content)
    onnx.checker.check_model(model, full_check=True)
    assert {node.domain for node in model.graph.node} == {""}
    names = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, options)
    given = {
        "x": frame[names["x"]].to_numpy(dtype=float),
        "text": cells(frame[names["text"]]).map(lambda cell: "" if cell is None else str(cell)).to_numpy(dtype=object),
    }
    positions, labels, statuses = session.run(
        ["position", "label", "status"], {each.name: given[each.name] for each in session.get_inputs()}
    )
    decided = [None if position < 0 else names["classes"][position] for position in positions]
    assert labels.tolist() == ["" if label is None else str(label) for label in decided]
    return Answers(zip(decided, statuses, strict=True))


def in_sqlite(query, frame):
    return in_database(sqlite3.connect(":memory:"), query, frame, "?")


def in_duckdb(query, frame):
    connection = duckdb.connect(config={"threads": 2})
    connection.register("cases", frame)
    try:
        return Answers((row[0], row[-1]) for row in connection.execute(query).fetchall())
    finally:
        connection.close()


def in_postgresql(query, frame, connect):
    return in_database(connect(), query, frame, "%s")


def in_database(connection, query, frame, placeholder):
    kinds = {"f": "DOUBLE PRECISION", "i": "INTEGER", "b": "BOOLEAN"}
    names = ['"' + name.replace('"', '""') + '"' for name in frame]
    columns = [f"{name} {kinds.get(dtype.kind, 'TEXT')}" for name, dtype in zip(names, frame.dtypes, strict=True)]
    try:
        cursor = connection.cursor()
        cursor.execute(f"CREATE TEMPORARY TABLE cases ({', '.join(columns)})")
        cursor.executemany(
            f"INSERT INTO cases VALUES ({', '.join([placeholder] * len(names))})", cells(frame).values.tolist()
        )
        cursor.execute(query)
        assert cursor.description[0][0] == "predicted"
        return Answers((row[0], row[-1]) for row in cursor.fetchall())
    finally:
        connection.close()
