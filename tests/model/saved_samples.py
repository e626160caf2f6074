"""Saves a model that every later version must open: `python -m tests.model.saved_samples NAME TABLE T U`.

TABLE is a key of TABLES, and T and U are parts, or T is `default`. A released sample is never rewritten; a new format
gets new samples beside the old.
"""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import fourfold as ff
from fourfold.model.model_file import FORMAT
from tests.tables import blobs, mixed

FOLDER = Path(__file__).with_name("samples")
GROSS = blobs(60, 4)
GROSS[0][:3, 0] = -999
TABLES = {"gross": GROSS, "mixed": mixed(60), "numbers": blobs(45, 4), "wide": blobs(12, 15)}
TABLES |= {"threshold": blobs(60, 3, 2), "abstain": blobs(60, 3, 2), "staged": blobs(60, 4)}
TABLES["batch"] = pd.read_csv(FOLDER.parents[1] / "cases/verdicts/batch.csv").pipe(
    lambda t: (t.iloc[:, :5], t["class"])
)
CORNERS = np.random.default_rng(0).normal(size=(150, 2))
TABLES["corners"] = CORNERS, (CORNERS.prod(axis=1) > 0).astype(int)
TABLES["recalibrated"] = blobs(60, 3, 2)
SAMPLES = np.random.default_rng(0).random((30, 1, 64)).round(2)
SAMPLES[::2, :, :20] += 1
TABLES["signals"] = TABLES["log"] = SAMPLES, np.arange(30) % 2
TABLES["images"] = SAMPLES.reshape(30, 8, 8), np.arange(30) % 2
FACTS = {"threshold": {"positive": 1, "specificity": 0.9}, "abstain": {"abstain": 0.1}, "staged": {"staged": True}}
FACTS["images"] = {"image": (8, 8), "require": ["image: ink", "image: spread, at any rotation"]}


def as_log(X, y):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "log.csv"
        pd.DataFrame({"level": X.ravel(), "class": y.repeat(X.shape[2])}).to_csv(file, index=False)
        return ff.read_table(file, window=X.shape[2])


def write(name, table, t, u=None):
    X, y = TABLES[table]
    if (path := FOLDER / f"format{FORMAT}_{name}.fourfold").exists():
        sys.exit(f"{path.name} exists.")
    missing = ["n.d.", 99] if table == "gross" else None
    system = ff.System.named("default") if t == "default" else ff.System(t, None, u, robust=table == "gross")
    given = (as_log(X, y),) if table == "log" else (X, y)
    recognizer = ff.study(system, *given, missing=missing, checks=table == "batch", **FACTS.get(table, {})).recognizer
    if table == "recalibrated":
        recognizer = recognizer.recalibrated(X + 1, y)
    recognizer.save(path)
    cases = (X.astype(object).where(X.notna(), None).to_numpy() if table in ("mixed", "batch") else X.round(2))[
        :8
    ].tolist()
    scores = recognizer.rule.scores(recognizer.transform(cases)).tolist()
    expected = {"cases": cases, "predicted": recognizer.predict(cases).tolist(), "scores": scores}
    path.with_suffix(".json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ff.FourfoldWarning)
    write(*sys.argv[1:])
