import numpy as np
import pytest
from scipy.special import softmax
from sklearn.model_selection import KFold

import fourfold as ff
from fourfold.data.training import TrainingSet
from fourfold.design import batches, inner_folds
from fourfold_risk import Brier, Error
from tests.spies import Plain

CV = KFold(3, shuffle=True, random_state=0)


@pytest.mark.parametrize("sampled", [False, True], ids=["all rows", "sampled"])
@pytest.mark.parametrize("criterion", [Error(cv=CV), Brier(cv=CV)], ids=["error", "brier"])
@pytest.mark.parametrize("discriminant", ["lda", Plain()], ids=["fast", "plain"])
def test_held_out_scores_are_those_of_refitting_by_hand(discriminant, criterion, sampled, monkeypatch):
    y = np.arange(900) % 3
    X = np.random.default_rng(0).normal(size=(900, 4)) + y[:, None] * [0.5, 0.5, 0.5, 0]
    monkeypatch.setattr(batches, "_BLOCK_CELLS", 1)  # Each fold's test rows then come in two blocks.
    if sampled:
        monkeypatch.setattr(inner_folds, "_MOST_SCORES", 900)
        monkeypatch.setattr(inner_folds, "_FEWEST_SCORED_ROWS", 1)
    system = ff.System("forward(max_size=3)", "wilks", discriminant, criterion)
    design = system.design(TrainingSet(ff.Dataset(X, y, groups=False)))

    assert [candidate.key for candidate in design.candidates] == [1, 2, 3]
    for candidate in design.candidates:
        expected = np.empty((900, 3))
        for train, test in CV.split(X):
            refitted = ff.System(f"forward(size={candidate.key})", "wilks", "lda").fit(X[train], y[train], groups=False)
            expected[test] = refitted.predict_proba(X[test])
        held_out = candidate.held_out
        assert len(set(held_out.rows)) == len(held_out.rows) == (300 if sampled else 900)
        np.testing.assert_allclose(softmax(held_out.scores, axis=1), expected[held_out.rows], atol=1e-6)


def test_a_lone_candidate_has_no_held_out_scores():
    design = ff.System("all", None, "lda").design(TrainingSet(ff.read_table("sample:iris")))
    assert design.picked.held_out is None
