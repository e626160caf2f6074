import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fourfold as ff
from tests.tables import blobs, mixed

FRAME, LABELS = mixed()
X, y = blobs()


@pytest.fixture(scope="module")
def recognizer():
    return ff.System("forward(size=2)", "wilks", "lda").fit(FRAME, LABELS)


@pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
@pytest.mark.parametrize(
    "cases",
    [
        FRAME[["soil", "colour", "size"]].assign(extra="x"),
        pl.DataFrame(FRAME.astype(object).where(FRAME.notna(), None).to_dict("list")),
        FRAME.to_numpy(),
        FRAME[["size", "colour"]].to_numpy().tolist(),
        FRAME.assign(size=FRAME["size"].map(repr)),
        ff.Dataset(FRAME, LABELS),
    ],
    ids=["reordered", "polars", "all columns", "picked columns", "numbers as text", "dataset"],
)
def test_cases_come_by_name_as_the_whole_table_or_as_the_picked_columns(recognizer, cases):
    assert recognizer.features == ["size", "colour"]
    assert recognizer.predict_proba(cases) == pytest.approx(recognizer.predict_proba(FRAME))


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        (FRAME[["size", "wind"]], 'needs "colour"'),
        (FRAME.to_numpy()[:, :3], "Give the 4 that the model was fitted on, or just the 2"),
        (FRAME.assign(size="big"), '"size" held numbers in training'),
        (FRAME.assign(size=np.inf), '"size" has an infinite value'),
    ],
)
def test_cases_that_do_not_fit_are_refused(recognizer, cases, message):
    with pytest.raises(ff.FourfoldError, match=message):
        recognizer.predict(cases)


def test_gaps_and_new_categories_get_a_prediction_and_a_count(recognizer):
    with pytest.warns(ff.FourfoldWarning) as notes:
        predicted = recognizer.predict([[None, "brown"], [4.0, "blue"], [4.0, "pink"]])
    assert predicted.tolist() == ["oak", "elm", "elm"]
    assert [str(note.message)[:13] for note in notes] == ["Filled 1 miss", "Found 2 cells"]


def test_the_decision_is_the_most_probable_class_or_that_of_least_expected_loss():
    loss = np.array([[0, 1, 1], [9, 0, 4], [1, 1, 0]])
    plain, lossy = (ff.System.named("quick").fit(X, y, **facts) for facts in ({}, {"loss": loss}))
    assert plain.predict(X).tolist() == plain.predict_proba(X).argmax(axis=1).tolist()
    assert lossy.predict(X).tolist() == (lossy.predict_proba(X) @ loss).argmin(axis=1).tolist()


@pytest.mark.parametrize(
    "classes", [[3, 10, -1], [0.5, 1.5, 2.0], ["None", "NA", "007"], [True, False, True], [1, "one", datetime.date.min]]
)
def test_labels_come_back_as_they_were_given_after_saving_too(classes, tmp_path):
    table, positions = blobs(apart=30)
    labels = [classes[each] for each in positions]
    ff.System("all", None, "qda").fit(table, labels).save(tmp_path / "model")
    predicted = ff.load(tmp_path / "model").predict(table).tolist()
    assert (predicted, list(map(type, predicted))) == (labels, list(map(type, labels)))


def test_no_cases_give_no_predictions():
    assert ff.System.named("quick").fit(X, y).predict(X[:0]).shape == (0,)


def test_a_frames_own_column_numbers_are_names():
    frame = pd.DataFrame(X)
    recognizer = ff.System("forward(size=3)").fit(frame, y)
    for cases in (frame[frame.columns[::-1]], frame[recognizer.support[::-1]]):
        assert recognizer.predict(cases).tolist() == recognizer.predict(X).tolist()


@pytest.mark.parametrize(
    ("learned", "given"), [([True, False], [1, 0]), ([1, 0], [True, False]), (["01", "02"], [1, 2])]
)
def test_a_category_is_known_when_another_program_spells_it_as_a_number(learned, given):
    recognizer = ff.System("all", None, "lda").fit(pd.DataFrame({"k": learned * 10}), ["a", "b"] * 10)
    assert recognizer.predict(pd.DataFrame({"k": given})).tolist() == ["a", "b"]
