import itertools
import os

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.neural_network import MLPClassifier

import fourfold as ff
from fourfold.numerics import Axes
from fourfold.testing import parametrize_with_checks
from fourfold_perceptron import HoKashyap, MaxCorrect, Network, Perceptron
from tests.model.test_formula import TABLES, by_the_text
from tests.tables import blobs

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
LINEAR = [Perceptron(), HoKashyap(), MaxCorrect()]
each_linear = pytest.mark.parametrize("u", LINEAR, ids=lambda u: u.name)
each_part = pytest.mark.parametrize("u", [*LINEAR, Network()], ids=lambda u: u.name)


def wrong(u, X, y, **facts):
    data = ff.Dataset(X, y, **facts)
    return u.fit(data).scores(data.X).argmax(axis=1) != data.y


@parametrize_with_checks(["perceptron(20)", "ho_kashyap(0)", "max_correct(1, 8)", "network([6, 4], steps=30)"])
def test_other_settings_conform(check):
    check()


@each_linear
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_separable_classes_with_a_clear_margin_get_no_training_error(u, classes, seed):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(400, 5))
    scores = X @ generator.normal(size=(5, classes))
    clear = np.diff(np.sort(scores))[:, -1] > 0.3
    assert not wrong(u, X[clear] * [1e-6, 1, 1, 1, 1e6] + [0, 1e6, 0, 0, 0], scores[clear].argmax(axis=1)).any()


@each_part
def test_it_ends_on_inseparable_classes_and_does_about_as_well_as_lda(u):
    X, y = blobs(200, 4, apart=0.5)
    assert 0 < wrong(u, X, y).mean() < (ff.System("all", None, "lda").fit(X, y).predict(X) != y).mean() + 0.04


def test_the_perceptron_keeps_the_best_weights_and_says_whether_it_separated():
    X, y = blobs(200, 4, apart=0.5)
    errors = [wrong(Perceptron(epochs), X, y).sum() for epochs in (1, 2, 5, 20, 100)]
    assert errors == sorted(errors, reverse=True)
    assert "did not separate" in Perceptron().fit(ff.Dataset(X, y)).notes[0]
    assert "linearly separable" in Perceptron().fit(ff.Dataset(X + 9 * y[:, None], y)).notes[0]


def test_ho_kashyap_finds_setosa_separable_and_versicolor_from_virginica_not(real):
    iris = real("iris")
    rule = HoKashyap().fit(iris)
    assert list(rule.verdicts.values()) == ["separable", "separable", "inseparable"]
    assert rule.verdict == "inseparable"
    assert rule.notes[0] == 'No hyperplane separates the training rows of "versicolor" from "virginica".'
    assert HoKashyap().fit(ff.Dataset(iris.X, iris.y == 0)).verdict == "separable"


def test_the_verdict_never_contradicts_a_linear_program():
    seen = set()
    for seed in range(40):
        X, y = blobs(40, 6, classes=2, seed=seed, apart=0.7)
        rows = np.column_stack([X, np.ones(40)]) * (2 * y - 1)[:, None]
        separable = linprog(np.zeros(7), -rows, -np.ones(40), bounds=(None, None)).success
        seen |= {(HoKashyap(steps).fit(ff.Dataset(X, y)).verdict, separable) for steps in (0, None)}
    assert seen == {("separable", True), ("inseparable", False)}


@pytest.mark.parametrize("name", ["breast_cancer", "sonar"])
def test_ho_kashyap_separates_tables_whose_margin_is_too_thin_for_its_steps(real, name):
    data = real(name)
    finished, stopped = HoKashyap().fit(data), HoKashyap(500).fit(data)
    assert finished.verdict == stopped.verdict == "separable"
    assert (finished.scores(data.X).argmax(axis=1) == data.y).all()
    assert (stopped.scores(data.X).argmax(axis=1) != data.y).any()
    assert len(finished.notes) == 1
    assert "steps ran out" in stopped.notes[1]


def test_ho_kashyap_takes_the_textbook_steps():
    X, y = blobs(50, 3, classes=2, apart=0.3)
    rows, margins = np.column_stack([X, np.ones(50)]) * (1 - 2 * y)[:, None], np.ones(50)
    for _ in range(7):
        errors = rows @ np.linalg.pinv(rows) @ margins - margins
        margins += 0.9 * (errors + np.abs(errors))
    expected = (rows @ np.linalg.pinv(rows) @ margins) * (1 - 2 * y)
    assert HoKashyap(7).fit(ff.Dataset(X, y)).scores(X)[:, 0] == pytest.approx(expected / np.sqrt(np.mean(expected**2)))


def test_max_correct_makes_one_error_on_versicolor_and_virginica(real):
    assert wrong(MaxCorrect(), real("iris").X[50:], real("iris").y[50:]).sum() == 1


@pytest.mark.parametrize("seed", range(5))
def test_given_all_the_rows_max_correct_equals_trying_every_line(seed):
    X, y = blobs(24, 2, classes=2, seed=seed, apart=0.3)
    weights, losses = 1 + np.arange(24) % 3, []
    for pair in map(list, itertools.permutations(range(24), 2)):
        missed = ((X - X[pair[0]]) @ (np.diff(X[pair], axis=0)[0, ::-1] * [1, -1]) > 0) != y
        missed[pair] = False  # A nudge puts each of the two rows on the line on its own side.
        losses.append(weights @ missed)
    assert weights @ wrong(MaxCorrect(nodes=10_000, rows=24), X, y, weights=weights) == min(losses)


def test_the_solver_prints_nothing_and_later_output_is_kept(capfd, recwarn):
    MaxCorrect().fit(ff.Dataset(*blobs(60, 3, seed=342, apart=0.5)))  # Left to itself, HiGHS prints on these rows.
    os.write(1, b"later")
    assert (*capfd.readouterr(), len(recwarn)) == ("later", "", 0)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("copies", [1, 30])
def test_the_network_learns_xor(seed, copies):
    X, y = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (copies, 1)), np.tile([0, 1, 1, 0], copies)
    assert ff.System("all", None, "network").fit(X, y, seed=seed).predict(X).tolist() == y.tolist()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [2, 3])
def test_the_stored_arrays_give_scikit_learns_probabilities(classes):
    data = ff.Dataset(*blobs(80, 4, classes))
    Z = Axes.of(data.moments, data.moments.scale).coordinates(data.X)
    peer = MLPClassifier((5, 3), "tanh", solver="lbfgs", alpha=0.5, max_iter=30, random_state=0).fit(Z.round(4), data.y)
    assert Network([5, 3], 0.5, 30).fit(data).probabilities(data.X) == pytest.approx(peer.predict_proba(Z))


@each_part
def test_the_order_of_the_columns_changes_nothing(u):
    X, y = blobs(300, 5, apart=0.5)
    first, second = (u.fit(ff.Dataset(each[:100], y[:100])).scores(each) for each in (X, X[:, [3, 0, 4, 2, 1]]))
    assert first == pytest.approx(second, abs=1e-6)


@each_part
def test_a_fold_in_which_nothing_varies_goes_to_the_commonest_class(u):
    data = ff.Dataset(np.arange(12.0)[:, None] == 0, np.arange(12) % 4 > 0).training(np.arange(1, 12))
    assert u.fit(data).scores(data.X).argmax(axis=1).tolist() == [1] * 11


@each_part
@pytest.mark.parametrize("table", TABLES)
def test_the_printed_text_decides_as_the_rule_does(table, u):
    frame, labels = TABLES[table]
    recognizer = ff.System("all", None, u).fit(frame, labels, priors=[1, 3, 9], loss=[[0, 1, 4], [2, 0, 1], [7, 3, 0]])
    assert by_the_text(recognizer.formula(), frame) == recognizer.predict(frame).tolist()


@each_part
def test_the_wrapper_finds_the_telling_column(u):
    X, y = blobs(40, 3, classes=2, apart=0)
    X[:, 1] += 5 * y
    assert ff.System("forward(size=1)", "wrapper", u).fit(X, y).support == [1]
