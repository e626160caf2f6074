import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.testing import parametrize_with_checks
from fourfold_entropy import DichotomyTree
from tests.tables import blobs, mixed

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X, y = blobs(150, 4)


@parametrize_with_checks(["dichotomy_tree(small=10, depth=3)"])
def test_other_settings_conform(check):
    check()


def test_the_first_cut_parts_the_most_mixed_pairs():
    rivals = y[:, None] != y
    parted = {(j, x): rivals[X[:, j] <= x][:, X[:, j] > x].sum() for j in range(4) for x in X[:, j]}
    rule = DichotomyTree().fit(ff.Dataset(X, y))
    assert parted[rule.columns[0], rule.lows[0]] == max(parted.values())


def test_cutting_to_the_end_leaves_no_training_error():
    assert (ff.System("all", None, "dichotomy_tree(small=1, pruning=0)").fit(X, y).predict(X) == y).all()


def test_pruning_finds_the_one_cut_under_noisy_labels():
    generator = np.random.default_rng(0)
    table = generator.normal(size=(600, 4))
    data = ff.Dataset(table, (table[:, 2] > 0) ^ (generator.random(600) < 0.15))
    pruned, whole = (DichotomyTree(pruning=each).fit(data).sentences("abcd", "ny") for each in (1, 0))
    assert sorted(line[:3] for line in pruned) == ["c <", "c >"]
    assert len(whole) > 20


@pytest.mark.parametrize(("pruning", "leaves"), [(1.9, 2), (2.1, 1)])
def test_a_cut_stays_if_it_saves_more_mistakes_than_its_leaves_are_charged(pruning, leaves):
    # The cut saves 4 mistakes. Its leaves of 16 and 9 rows are charged (4 + 3 − 5) times the pruning more than one.
    data = ff.Dataset([[0.0]] * 16 + [[1]] * 9, [0] * 10 + [1] * 6 + [1] * 9)
    assert len(DichotomyTree(pruning=pruning).fit(data).sentences("x", "ab")) == leaves


def test_pruning_keeps_a_rare_class_whose_mistakes_are_dear_whatever_the_unit_of_the_loss():
    table = np.repeat([0.0, 1], [180, 20])[:, None]
    labels = np.repeat([0, 1], [190, 10])
    for unit in (1e-3, 1e3):
        recognizer = ff.System("all", None, "dichotomy_tree").fit(table, labels, loss=unit * np.array([[0, 1], [9, 0]]))
        assert recognizer.predict([[0], [1]]).tolist() == [0, 1]


def test_equal_rows_of_different_classes_end_the_cutting():
    rule = DichotomyTree(1).fit(ff.Dataset([[0.0]] * 6 + [[1]] * 6, [0, 1] * 6))
    assert rule.sentences(["x"], ["a", "b"]) == ["always: a, 0.50"]


@pytest.mark.parametrize("units", [1, [1e-9, 1, 1e9, 3]])
def test_the_printed_rules_cover_each_row_once_and_decide_as_the_tree_does(units):
    frame = pd.DataFrame((X + np.array([0, 1e6, 0, 0])) * units, columns=list("abcd"))
    recognizer = ff.System("all", None, "dichotomy_tree").fit(frame, y)
    rules = [line.split(": ") for line in recognizer.formula().splitlines()[:-1]]
    found = [[int(then[0]) for test, then in rules if eval(test, row)] for row in frame.to_dict("records")]
    assert found == recognizer.predict(frame)[:, None].tolist()


def test_text_is_cut_by_its_levels():
    text = ff.System("all", None, "dichotomy_tree(depth=2)").fit(*mixed()).formula()
    assert "colour is not " in text
    assert "colour=" not in text


def test_the_order_of_the_columns_changes_nothing():
    system, new = ff.System("all", None, "dichotomy_tree"), blobs(300, 4, seed=1)[0]
    assert (system.fit(X, y).predict(new) == system.fit(X[:, ::-1], y).predict(new[:, ::-1])).all()


def test_it_is_about_as_good_as_scikit_learns_tree(real):
    data = real("breast_cancer")
    parts = "dichotomy_tree", "sklearn(DecisionTreeClassifier())"
    ours, theirs = (ff.evaluate(ff.System("all", None, u), data, repeats=1).error for u in parts)
    assert ours < theirs + 0.02
