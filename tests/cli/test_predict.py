import io

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.tables import blobs, mixed

FRAME, LABELS = mixed()


def test_predict_writes_ids_the_class_and_probabilities(command, tmp_path):
    recognizer = ff.System.named("quick").fit(FRAME, LABELS)
    recognizer.save(tmp_path / "model")
    new = FRAME.dropna()[["colour", "size"]]
    new.assign(tree_id=[f"{row:04}" for row in new.index]).to_csv(tmp_path / "new.csv", index=False)
    assert command("predict", "model", "new.csv", "--out", "out.csv")[:2] == (0, "")
    written = pd.read_csv(tmp_path / "out.csv", dtype={"tree_id": str})
    assert list(written) == ["tree_id", "predicted", "p_ash", "p_elm", "p_oak", "status"]
    assert (written["tree_id"][0], written["predicted"].tolist()) == ("0001", recognizer.predict(new).tolist())
    assert written.iloc[:, 2:-1].to_numpy() == pytest.approx(recognizer.predict_proba(new))


def test_a_missing_measurement_is_named_and_a_gap_is_counted(command, tmp_path):
    ff.System.named("quick").fit(FRAME, LABELS).save(tmp_path / "model")
    (tmp_path / "short.csv").write_text("size,wind\n1,2\n")
    (tmp_path / "gap.csv").write_text("size,colour\n,brown\n")
    code, _, err = command("predict", "model", "short.csv")
    assert (code, 'lacks "colour"' in err) == (2, True)
    _, out, err = command("predict", "model", "gap.csv")
    assert (out.splitlines()[1][:4], err) == ("oak,", "Note: Filled 1 missing value with the training median.\n")


def test_a_label_never_becomes_a_formula(command, tmp_path):
    X, y = blobs(110, 2, classes=6, apart=100)
    labels = np.array(["=1+1", "-1", "+", "@SUM(A1)", "-2+3", "a;=1"])
    ff.System("all", None, "lda").fit(X, labels[y]).save(tmp_path / "model")
    pd.DataFrame(X, columns=["x1", "x2"]).to_csv(tmp_path / "new.csv", index=False)
    out = command("predict", "model", "new.csv").out
    written = set(pd.read_csv(io.StringIO(out), dtype=str)["predicted"])
    assert written == {"'=1+1", "-1", "+", "'@SUM(A1)", "'-2+3", "a;=1"}
    assert '"a;=1"' in out
