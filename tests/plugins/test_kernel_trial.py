import numpy as np
import pytest
from scipy.spatial.distance import pdist

import fourfold as ff
from fourfold_fisher.kda import Kda
from fourfold_fisher.kernel_ridge import Nystrom, Whole
from fourfold_fisher.kernels import median_distance
from tests.spies import Plain
from tests.tables import blobs

ROWS = np.arange(300)
FACTS = [{}, {"weights": 1 + ROWS % 5}, {"priors": [1, 2, 5]}, {"groups": ROWS // 3}, {"time": ROWS}]


@pytest.mark.parametrize("kda", [Kda(), Kda(sigma=0.4, ridge=0.01), Kda(landmarks=100)], ids=["tuned", "set", "few"])
@pytest.mark.parametrize("facts", FACTS, ids=lambda facts: "".join(facts))
def test_a_trial_gives_the_scores_of_a_fit(kda, facts):
    view = ff.Dataset(*blobs(300, 4), **facts).view
    train = view.training(ROWS[40:])
    X = view.X[:40]
    for columns in ([1], [2, 0]):
        expected = kda.fit(train.select(columns)).scores(X[:, columns])
        assert kda.trial(train, X, soft=True).subset(np.array(columns)) == pytest.approx(expected, abs=1e-3)


def test_a_trial_that_tunes_to_a_tiny_ridge_is_as_exact():
    X = np.random.default_rng(0).random((400, 2))
    view = ff.Dataset(X, X.sum(axis=1) > 1).view
    train = view.training(np.arange(40, 400))
    kda = Kda(sigma=3)
    rule = kda.fit(train)
    assert rule.ridge < 1e-4
    assert kda.trial(train, X[:40], soft=True).subset(np.arange(2)) == pytest.approx(rule.scores(X[:40]), abs=1e-3)


def test_a_trial_on_one_column_never_decomposes_a_whole_kernel(monkeypatch):
    view = ff.Dataset(*blobs(300, 4)).view
    monkeypatch.delattr(Whole, "of")
    monkeypatch.delattr(Nystrom, "of")
    assert Kda().trial(view, view.X[:5], soft=False).subset(np.array([0])).shape == (5,)


def test_forward_picks_what_refitting_picks():
    data = ff.Dataset(*blobs(150, 4))
    fast, plain = (ff.System("forward(size=2)", "wrapper", u, "error(cv=3)").fit(data) for u in ("kda", Plain("kda")))
    assert fast.support == plain.support
    assert fast.picked.score == pytest.approx(plain.picked.score)


@pytest.mark.parametrize("rows", [10, 11, 12])
@pytest.mark.parametrize("columns", [2, 30])
def test_the_median_distance_leaves_out_rows_that_coincide(rows, columns):
    points = np.random.default_rng(0).normal(size=(rows, columns))
    points[:3] = points[0]
    squares = pdist(points) ** 2
    assert median_distance(points) ** 2 == pytest.approx(np.median(squares[squares > 0]))
