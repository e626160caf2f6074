"""Saves a model that every later version must open: `python -m tests.model.saved_samples NAME TABLE T U`.

TABLE is a key of TABLES, and T and U are parts. A released sample is never rewritten; a new format gets
new samples beside the old.
"""

import json
import sys
import warnings
from pathlib import Path

import attrs
import pandas as pd

import fourfold as ff
from fourfold.model.model_file import FORMAT
from tests.design.test_choice import BLENDED
from tests.tables import blobs, mixed

FOLDER = Path(__file__).with_name("samples")
GROSS = blobs(60, 4)
GROSS[0][:3, 0] = -999
TABLES = {"gross": GROSS, "mixed": mixed(60), "numbers": blobs(45, 4), "wide": blobs(12, 15)}
TABLES |= {"threshold": blobs(60, 3, 2), "abstain": blobs(60, 3, 2), "staged": blobs(60, 4)}
TABLES["batch"] = pd.read_csv(FOLDER.parents[1] / "cases/verdicts/batch.csv").pipe(
    lambda t: (t.iloc[:, :5], t["class"])
)
FACTS = {"threshold": {"positive": 1, "specificity": 0.9}, "abstain": {"abstain": 0.1}, "staged": {"staged": True}}


def write(name, table, t, u):
    X, y = TABLES[table]
    if (path := FOLDER / f"format{FORMAT}_{name}.fourfold").exists():
        sys.exit(f"{path.name} exists.")
    missing = ["n.d.", 99] if table == "gross" else None
    system = BLENDED if u == "blend" else ff.System(t, None, u, robust=table == "gross")
    recognizer = ff.study(system, X, y, missing=missing, checks=table == "batch", **FACTS.get(table, {})).recognizer
    if u == "blend":  # Its criterion is a test's own, so the file names a bundled one.
        recognizer = attrs.evolve(recognizer, texts=(*recognizer.texts[:3], "risk.error"))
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
