"""The size and speed of each export of some large rules. Run as `python -m tests.benchmarks.export TABLE`."""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import pandas as pd

import fourfold as ff
from tests.export import runners

RULES = [
    "gaussian(0.5, 0.1)",
    "boosted_trees",
    "average(boosted_trees, kda(laplace, ridge=0.03, landmarks=500, reweightings=0), weights=[1, 1])",
]
TRAINING_ROWS = 4000
NEW_ROWS = 1000


def main(path):
    warnings.simplefilter("ignore", ff.FourfoldWarning)
    table = pd.read_csv(path).sample(frac=1, random_state=0)
    labels = table.pop("class")
    new = table[-NEW_ROWS:]
    with tempfile.TemporaryDirectory() as folder:
        places = {
            "C": ("c", lambda text, frame: runners.in_c(text, frame, "cc", Path(folder), ["-O2"])),
            "Python": ("python", runners.in_python),
            "ONNX Runtime": ("onnx", runners.in_onnx),
            "SQLite": ("sql", runners.in_sqlite),
            "DuckDB": ("sql", runners.in_duckdb),
        }
        for rule in RULES:
            recognizer = ff.System("all", None, rule).fit(table[:TRAINING_ROWS], labels[:TRAINING_ROWS], groups=False)
            expected = recognizer.predict(new).tolist()
            print(rule)
            for place, (language, run) in places.items():
                start = time.perf_counter()
                content = recognizer.export(language)
                written = time.perf_counter()
                agrees = run(content, new) == expected
                times = f"written in {written - start:.1f} s, run in {time.perf_counter() - written:.1f} s"
                print(f"  {place}: {len(content) / 1e6:.2f} MB, {times}, agrees: {agrees}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
