"""Boosted trees, alone and averaged."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

import fourfold as ff
from fourfold_ensemble import BoostedTrees, boosted_trees
from tests.tables import blobs


@pytest.mark.parametrize("classes", [2, 3])
def test_on_coarse_columns_the_trees_are_scikit_learns(classes):
    X, y = blobs(400, 4, classes, apart=0.6)
    X = X.round()
    ours = BoostedTrees(rounds=1, leaves=4, columns=1, leaf_rows=20, ridge=1).fit(ff.Dataset(X, y, groups=False))
    peer = HistGradientBoostingClassifier(learning_rate=0.15, max_iter=1, max_leaf_nodes=4, l2_regularization=1)
    assert ours.probabilities(X) == pytest.approx(peer.fit(X, y).predict_proba(X), abs=1e-5)


def test_one_split_parts_the_levels_of_a_category_into_two_sets():
    levels = np.random.default_rng(0).integers(8, size=400)
    frame = pd.DataFrame({"region": [f"r{level}" for level in levels]})
    stump = ff.System("all", None, "boosted_trees(rounds=1, rate=1, leaves=2)").fit(frame, levels % 2)
    assert stump.predict(frame).tolist() == (levels % 2).tolist()


@pytest.mark.filterwarnings("error::fourfold.FourfoldWarning")
@pytest.mark.parametrize("u", ["boosted_trees", "logistic(tame=True)", "average(lda, boosted_trees)"])
def test_with_use_blanks_a_missing_value_is_not_taken_for_the_median(u, tmp_path):
    y = np.arange(300) % 2
    X = np.where(y[:, None] == 1, np.nan, np.arange(300)[:, None] % 3)
    ff.System("all", None, u).fit(X, y, groups=False, use_blanks=True).save(tmp_path / "model")
    recognizer = ff.load(tmp_path / "model")
    assert recognizer.predict([[np.nan], [1.0]]).tolist() == [1, 0]
    for cell, expected in (None, 1), (1.0, 0):
        exec(recognizer.formula(), names := {"row": {"x1": cell}})
        assert names["predicted"] == expected


@pytest.mark.parametrize(
    "u", ["boosted_trees", "logistic(tame=True)", "average(boosted_trees, kda(laplace), weights=[1, 1])"]
)
def test_a_whole_weight_is_so_many_copies_of_the_row(u):
    X, y = blobs(60, 3)
    weights = 1 + np.arange(60) % 3
    system = ff.System("all", None, u)
    weighted = system.fit(X, y, weights=weights)
    repeated = system.fit(X.repeat(weights, axis=0), y.repeat(weights), groups=False)
    assert weighted.predict_proba(X) == pytest.approx(repeated.predict_proba(X))


def test_trees_that_learn_from_one_block_of_rows_after_another_are_as_good(monkeypatch):
    def table(seed):
        generator = np.random.default_rng(seed)
        frame = pd.DataFrame({"x": generator.normal(size=6000), "region": generator.choice(list("abcdef"), 6000)})
        odds = 2 * np.sin(3 * frame["x"]) + 3 * frame["region"].isin(["a", "d"]) - 1
        return frame, generator.logistic(odds) > 0

    def log_loss():
        return ff.score(ff.System("all", None, "boosted_trees(rounds=30)").fit(*table(0)), *table(1)).log_loss

    whole = log_loss()
    monkeypatch.setattr(boosted_trees, "_ROWS_OF_A_BLOCK", 2000)
    monkeypatch.setattr(boosted_trees, "_ROWS_OF_RAREST", 10)
    assert whole != log_loss() == pytest.approx(whole, rel=0.02)


def test_a_class_too_rare_to_deal_is_in_every_block_and_keeps_its_share(monkeypatch):
    monkeypatch.setattr(boosted_trees, "_ROWS_OF_A_BLOCK", 2000)
    generator = np.random.default_rng(0)
    X = generator.uniform(-2, 2, size=(20_000, 2))
    chances = 1 / (1 + np.exp(5 - X[:, 0]))
    rule = ff.System("all", None, "boosted_trees(leaves=3)").fit(X, generator.random(len(X)) < chances)
    found = rule.predict_proba(X)[:, 1]
    assert found.mean() == pytest.approx(chances.mean(), rel=0.15)
    assert np.corrcoef(np.log(found), np.log(chances))[0, 1] > 0.9


@pytest.mark.parametrize(("rows", "leaves", "rate"), [(500, 4, 0.1), (4000, 8, 0.1 * 2**0.5), (20_000, 16, 0.2)])
def test_scaled_trees_grow_with_the_rows(rows, leaves, rate):
    view = ff.Dataset(*blobs(rows, 3), groups=False).view
    scaled = BoostedTrees(rounds=2, rate=0.1, leaves=4, scaled=True).fit(view)
    assert scaled.values == pytest.approx(BoostedTrees(rounds=2, rate=rate, leaves=leaves).fit(view).values)
