"""A frame's integer column labels are names. The expected values come from the same numbers as a bare array."""

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.sklearn import Selector, SystemClassifier

y = np.arange(120) % 2
X = np.random.default_rng(0).normal(size=(120, 6)) + np.outer(y, [0, 0, 2, 0, 2, 0])
SYSTEM = ff.System("forward(size=2)", "wilks", "lda")
EXPECTED = SYSTEM.fit(X, y).predict_proba(X)
LABELS = {"shuffled": [5, 0, 4, 2, 1, 3], "in order": [0, 1, 2, 3, 4, 5], "from one": [1, 2, 3, 4, 5, 6]}
REORDERINGS = {
    "sorted": lambda frame: frame.sort_index(axis=1),
    "reversed": lambda frame: frame.iloc[:, ::-1],
}
FORMS = REORDERINGS | {
    "subset": lambda frame: frame.iloc[:, [4, 2]],
    "extra number": lambda frame: frame.reindex(columns=range(8), fill_value=0.0),
    "extra word": lambda frame: frame.iloc[:, ::-1].assign(remark="none"),
    "extra in place of another": lambda frame: frame.iloc[:, 1:].reindex(columns=[*frame.columns[1:], 9]),
    "labels as text": lambda frame: frame.iloc[:, ::-1].rename(columns=str),
    "sorted dataset": lambda frame: ff.Dataset(frame.sort_index(axis=1), y),
    "reversed dataset": lambda frame: ff.Dataset(frame.iloc[:, ::-1], y),
    "array": lambda frame: frame.to_numpy(),
    "array of the chosen": lambda frame: frame.to_numpy()[:, [2, 4]],
}


@pytest.fixture(params=LABELS)
def frame(request):
    return pd.DataFrame(X, columns=LABELS[request.param])


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_model_finds_its_columns_by_label(frame, form, tmp_path):
    SYSTEM.fit(frame, y).save(tmp_path / "model")
    assert ff.load(tmp_path / "model").predict_proba(FORMS[form](frame)) == pytest.approx(EXPECTED)


def test_a_frame_without_a_needed_label_is_refused_although_its_width_fits(frame):
    with pytest.raises(ff.FourfoldError, match=f'needs "{frame.columns[2]}"'):
        SYSTEM.fit(frame, y).predict(frame.reindex(columns=[0, 1], fill_value=0.0))


def test_a_wrapped_array_goes_by_position_if_its_labels_can_name_nothing():
    words = SYSTEM.fit(pd.DataFrame(X, columns=list("abcdef")), y)
    assert words.predict_proba(pd.DataFrame(X)) == pytest.approx(EXPECTED)
    for cases in (pd.DataFrame(X[:, [2, 4]]), pd.DataFrame(X, columns=LABELS["from one"])):
        assert SYSTEM.fit(X, y).predict_proba(cases) == pytest.approx(EXPECTED)


@pytest.mark.parametrize("form", REORDERINGS)
def test_a_test_table_and_its_weights_are_matched_by_label(frame, form):
    weights = 1.0 + np.arange(120) % 3
    frame[frame.columns[0]] = weights
    name = ff.Dataset(frame, y).features[0]
    test = REORDERINGS[form](frame[60:]), y[60:]
    wrong = SYSTEM.fit(X[:60, 1:], y[:60], weights=weights[:60]).predict(X[60:, 1:]) != y[60:]
    result = ff.evaluate(SYSTEM, frame[:60], y[:60], weights=name, test=test, checks=False)
    assert result.error == pytest.approx(np.average(wrong, weights=weights[60:]))


@pytest.mark.parametrize("form", REORDERINGS)
def test_an_update_is_matched_by_label(frame, form):
    system = ff.System("forward(size=2)", "wilks", "phi")
    expected = system.fit(X[:60], y[:60]).update(X[60:], y[60:]).predict(X)
    updated = system.fit(frame[:60], y[:60]).update(REORDERINGS[form](frame[60:]), y[60:])
    assert updated.predict(X).tolist() == expected.tolist()


@pytest.mark.parametrize("form", REORDERINGS)
def test_the_scikit_learn_estimators_match_by_label(frame, form):
    cases = REORDERINGS[form](frame)
    classifier = SystemClassifier("forward(size=2)", "wilks", "lda").fit(frame, y)
    assert classifier.predict_proba(cases) == pytest.approx(EXPECTED)
    selector = Selector("forward(size=2)", "wilks", "lda").fit(frame, y)
    assert selector.transform(cases) == pytest.approx(X[:, [2, 4]])
    assert selector.set_output(transform="pandas").transform(cases).to_numpy() == pytest.approx(X[:, [2, 4]])


def test_in_a_fact_an_integer_is_a_position_and_a_string_is_a_label():
    frame = pd.DataFrame(X, columns=LABELS["shuffled"])
    assert list(ff.Dataset(frame, y, ignore=[0]).ignored) == ["5"]
    assert list(ff.Dataset(frame, y, ignore=["0"]).ignored) == ["0"]
