"""The status of new cases, their reasons, and a single case."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from tests.model.saved_samples import FOLDER
from tests.tables import blobs, mixed

LDA = ff.System("all", None, "lda")


def correlated(rows, seed):
    """The second column follows the first closely."""
    generator = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    X = generator.normal(size=(rows, 3)) + y[:, None]
    X[:, 1] = X[:, 0] + 0.1 * X[:, 1]
    return X, y


def test_each_status_and_who_gets_a_class():
    recognizer = ff.System("all", None, "lda(shrinkage=0.5)").fit(*correlated(400, 0), abstain=0.1)
    cases = [[2.5, 2.5, 2.5], [2.5, None, 2.5], [None] * 3, [2.5, 2.5, 90], [0.5, 0.5, 0.5]]
    assessment = recognizer.assess(cases)
    assert assessment.status.tolist() == ["ok", "filled", "empty", "unusual", "unsure"]
    assert assessment.predicted.tolist() == [1, 1, None, 1, None]
    assert np.isnan(assessment.probabilities).all(axis=1).tolist() == [False, False, True, False, False]
    assert any('"x3" are unusual for 1 case (row 3' in note for note in assessment.notes)


def test_values_that_are_each_ordinary_are_unusual_together():
    recognizer = LDA.fit(*correlated(400, 0))
    assessment = recognizer.assess([[2, -1, 0.5], [2, 2, 0.5], [-1, -1, 0.5], [2, None, 0.5]])
    assert assessment.status.tolist() == ["unusual", "ok", "ok", "filled"]
    assert not assessment.unusual[0, 2]


@pytest.mark.parametrize("spread", [lambda X: X, np.exp], ids=["normal", "log-normal"])
def test_at_most_one_ordinary_case_in_a_hundred_is_marked(spread):
    marked = []
    for seed in range(10):
        X, y = blobs(1100, 8, seed=seed, apart=0.5)
        marked.append(np.mean(LDA.fit(spread(X[:100]), y[:100]).assess(spread(X[100:])).status == "unusual"))
    assert np.mean(marked) <= 0.01


def test_raw_values_for_a_model_of_logarithms_are_marked_and_python_warns():
    X, y = blobs(300, 4)
    recognizer = LDA.fit(X[:200] + 6, y[:200])
    assert np.mean(recognizer.assess(np.exp(X[200:] + 6)).status == "unusual") >= 0.9
    with pytest.warns(ff.FourfoldWarning, match="far outside the training rows"):
        recognizer.predict(np.exp(X[200:] + 6))
    with pytest.warns(ff.FourfoldWarning) as caught:
        recognizer.predict_proba(np.full((1, 4), np.nan))
    assert any("Nothing usable was measured" in str(each.message) for each in caught)


def test_any_zeroed_band_of_the_satellite_is_marked(real):
    data = real("satellite")
    recognizer = ff.System("forward(size=8)").fit(data.X[::2], data.y[::2])
    assert np.mean(recognizer.assess(data.X[1::2]).status == "unusual") <= 0.01
    for column in recognizer.support:
        assert np.mean(recognizer.assess(data.X[1::2] * (np.arange(36) != column)).status == "unusual") >= 0.9


def test_a_code_that_training_had_is_filled_and_another_far_value_is_unusual():
    X, y = correlated(400, 0)
    X[::15, 2] = -999
    assessment = ff.System("all", None, "lda", robust=True).fit(X, y).assess([[0, 0, -999], [0, 0, -500]])
    assert assessment.status.tolist() == ["filled", "unusual"]


def test_a_blank_that_training_learned_from_is_not_called_empty():
    y = np.arange(300) % 2
    X = np.where(y[:, None] == 1, np.nan, np.arange(300)[:, None] % 7)
    assessment = ff.System("all", None, "logistic").fit(X, y, groups=False, use_blanks=True).assess([[None]])
    assert (assessment.status.tolist(), assessment.predicted.tolist()) == (["filled"], [1])


def test_the_reasons_of_a_linear_rule_are_its_largest_terms():
    X, y = blobs(200, 5, 2)
    recognizer = LDA.fit(X, y)
    odds = np.diff(np.log(recognizer.predict_proba(np.vstack([np.zeros(5), np.eye(5) / 10]))))[:, 0]
    terms = 10 * (odds[1:] - odds[0]) * (X - np.median(X, axis=0)) * (2 * recognizer.predict(X) - 1)[:, None]
    for reasons, own in zip(recognizer.why(X), terms, strict=True):
        strongest = [at for at in np.argsort(-own)[:3] if own[at] > 0]
        assert [each.feature for each in reasons] == [f"x{at + 1}" for at in strongest]
        assert [each.weight for each in reasons] == pytest.approx(own[strongest], abs=1e-6)


def test_the_command_ends_each_row_with_its_status(command, tmp_path):
    ff.System("all", None, "lda").fit(*mixed(), ignore=["wind", "soil"]).save("model")
    (tmp_path / "new.csv").write_text("id,size,colour\na,0.1,brown\nb,,\nc,70,green\nd,3,mauve\n")
    ran = command("predict", "model", "new.csv", "--why")
    rows = list(csv.DictReader(io.StringIO(ran.out)))
    assert list(rows[0])[-2:] == ["why", "status"]
    assert [(row["predicted"], row["status"]) for row in rows] == [
        ("oak", "ok"),
        ("", "empty"),
        ("elm", "unusual"),
        ("elm", "filled"),
    ]
    assert rows[0]["why"].startswith("colour is brown (typically green)")
    assert (rows[1]["p_oak"], rows[1]["why"]) == ("", "")
    assert '"size" are unusual for 1 case (line 4)' in ran.err
    assert command("predict", "model", "new.csv", "--labels-only").out == "id,predicted\na,oak\nb,\nc,elm\nd,elm\n"


@pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
@pytest.mark.parametrize("form", [dict, pd.Series])
@pytest.mark.parametrize(("t", "u"), [("all", "lda"), ("karhunen_loeve(size=2)", "qda"), ("all", "logistic")])
def test_one_case_gets_the_answer_of_its_row(form, t, u):
    frame, labels = mixed(60)
    recognizer = ff.System(t, None, u).fit(frame, labels, calibrate=True)
    cases = [form(row) for row in frame.to_dict("records")]
    assert [recognizer.predict(case)[0] for case in cases] == recognizer.predict(frame).tolist()
    assert np.vstack([recognizer.predict_proba(case) for case in cases]) == pytest.approx(
        recognizer.predict_proba(frame)
    )


def test_one_case_is_checked_like_any_other():
    recognizer = LDA.fit(*correlated(400, 0), missing=1.25)
    for case, words in ({"x1": 2, "x2": -1, "x3": 0}, "unusual"), ({0: 0, 1: 0, 2: 1.25}, "Filled 1 missing"):
        with pytest.warns(ff.FourfoldWarning, match=words):
            recognizer.predict(case)
    with pytest.raises(ff.FourfoldError, match='needs "x2" and "x3"'):
        recognizer.predict({"x1": 0})
    with pytest.raises(ff.FourfoldError, match="For several cases, give a frame"):
        recognizer.predict({"x1": [0, 1], "x2": [0, 1], "x3": [0, 1]})


def test_an_older_model_says_what_it_lacks_and_still_gives_statuses(command):
    path = next(path for path in sorted(FOLDER.glob("*.fourfold")) if ff.load(path).provenance is None)
    recognizer = ff.load(path)
    assert "lacks its version, seed, table hash and measured error" in command("explain", path).out
    assert recognizer.assess([[None] * len(recognizer.features)]).status.tolist() == ["empty"]
