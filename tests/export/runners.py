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
int predict(const double *x);
int main(void) {
    double x[WIDTH + 1];
    while (fread(x, sizeof x, 1, stdin) == 1) printf("%d\\n", predict(x));
    return 0;
}
"""


def cells(frame):
    return frame.astype(object).where(frame.notna(), None)


def in_python(text, frame):
    exec(compile(text, "exported", "exec"), module := {})
    return [module["predict"](row) for row in frame.to_dict("records")]


def in_c(text, frame, compiler, folder, flags=()):
    """It knows the features, levels and classes only from the comment at the head of the file."""
    head = text[: text.index("*/")]
    classes = [json.loads(label) for label in re.findall(r"^ \*   \d+  (.*)$", head, re.MULTILINE)]
    columns = []
    for name, listed in re.findall(r"^ \*   x\[\d+\]  (.*)\n((?: \* {11}.*\n)*)", head, re.MULTILINE):
        levels = [json.loads(level) for level in re.findall(r"\d+  (.*)", listed)]
        column = frame[json.loads(name)]
        if levels:
            places = {level: place for place, level in enumerate(levels)}
            column = [math.nan if pd.isna(cell) else places.get(str(cell), -1) for cell in column]
        columns.append(np.asarray(column, dtype=float))
    positions = run_c(text, columns, len(frame), compiler, folder, flags)
    return [None if position < 0 else classes[position] for position in positions]


def run_c(text, columns, count, compiler, folder, flags=()):
    """The position of each case's class, given the values of each input."""
    (folder / "rule.c").write_text(text)
    (folder / "main.c").write_text(MAIN)
    build = [compiler, *STRICT, *flags, f"-DWIDTH={len(columns)}", "rule.c", "main.c", "-lm", "-o", "rule"]
    subprocess.run(build, cwd=folder, check=True)
    rows = np.column_stack([*columns, np.zeros(count)]).tobytes()
    printed = subprocess.run([folder / "rule"], input=rows, capture_output=True, check=True).stdout
    return [int(position) for position in printed.split()]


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
    positions, labels = session.run(
        ["position", "label"], {each.name: given[each.name] for each in session.get_inputs()}
    )
    decided = [None if position < 0 else names["classes"][position] for position in positions]
    assert labels.tolist() == ["" if label is None else str(label) for label in decided]
    return decided


def in_sqlite(query, frame):
    return in_database(sqlite3.connect(":memory:"), query, frame, "?")


def in_duckdb(query, frame):
    connection = duckdb.connect(config={"threads": 2})
    connection.register("cases", frame)
    try:
        return [row[0] for row in connection.execute(query).fetchall()]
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
        return [row[0] for row in cursor.fetchall()]
    finally:
        connection.close()
