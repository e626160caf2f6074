"""A recognizer works through many cases in blocks."""

import tracemalloc
import warnings

import numpy as np
import pytest

import fourfold as ff
from fourfold.model import assessing


@pytest.mark.parametrize("options", [{}, {"staged": True}, {"abstain": 0.01}])
def test_blocks_give_the_answers_and_notes_of_all_at_once(monkeypatch, options):
    data = ff.read_table("sample:iris")
    recognizer = ff.System("all", None, "lda", robust=True).fit(data, **options)
    X = data.problem.table.values.copy()
    X[[30, 100]] = np.nan
    X[[45, 46, 140], 2] = 1e6
    X[[60, 120]] *= 2
    X[70, 3] = np.nan

    def everything():
        with warnings.catch_warnings(record=True, action="always") as caught:
            labels = recognizer.predict(X).tolist()
            probabilities = recognizer.predict_proba(X)
        found = recognizer.assess(X)
        words = [labels, found.predicted.tolist(), found.status.tolist(), found.unusual.tolist(), found.measure]
        return [*words, found.notes, [str(each.message) for each in caught]], [probabilities, found.probabilities]

    words, numbers = everything()
    monkeypatch.setattr(assessing, "MOST_ROWS", 7)
    in_blocks = everything()
    assert in_blocks[0] == words
    np.testing.assert_allclose(in_blocks[1], numbers, atol=1e-12)
    assert any("2 cases (first at row 30," in note for note in words[5])


def test_predict_never_holds_a_score_for_every_case_and_class():
    random = np.random.default_rng(0)
    y = np.arange(2000) % 200
    recognizer = ff.System("all", None, "lda").fit(random.normal(size=(2000, 2)) + y[:, None], y)
    X = np.repeat(random.uniform(0, 200, (100_000, 1)), 2, axis=1)
    tracemalloc.start()
    recognizer.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000 * 200 * 8 / 4
