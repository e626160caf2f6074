import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer, minmax_scale, scale

import fourfold as ff
from fourfold.report import plots
from fourfold.testing import parametrize_with_checks
from tests.model.test_formula import TABLES, by_the_text
from tests.plugins.test_projections import assert_equal_but_for_signs, widest
from tests.tables import blobs, subjects

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X, y = blobs(90, 5)
FIXED = "kernel_canonical(sigma=0.5, ridge=0.01, size=2)"


@parametrize_with_checks(
    ["kernel_canonical(forward, kernel=polynomial)", "kernel_canonical(landmarks=30)", "kernel_canonical(sigma=0.01)"]
)
def test_other_settings_conform(check):
    check()


def centred_ridge(train, test):
    """The last output is dropped, since they add up to 1."""
    U, Y = minmax_scale(X), np.eye(3)[y[train]]
    kernel = rbf_kernel(U[train], gamma=2)
    centring = KernelCenterer().fit(kernel)
    ridge = KernelRidge(0.01, kernel="precomputed").fit(centring.transform(kernel), Y - Y.mean(axis=0))
    return (ridge.predict(centring.transform(rbf_kernel(U[test], U[train], gamma=2))) + Y.mean(axis=0))[:, :2]


def test_the_variates_are_scikit_learns_of_held_out_kernel_ridge_outputs():
    data = ff.Dataset(X, y)
    outputs = np.empty((90, 2))
    for train, test in ff.splits(data, 5):
        outputs[test] = centred_ridge(train, test)
    peer = LinearDiscriminantAnalysis().fit(outputs, y)
    extractor = widest(FIXED, X, y)
    assert_equal_but_for_signs(scale(extractor.held_out(X, data.rows)), scale(peer.transform(outputs)))
    everyone = np.arange(90)
    assert_equal_but_for_signs(scale(extractor.transform(X)), scale(peer.transform(centred_ridge(everyone, everyone))))


def test_the_rows_of_another_table_are_not_taken_for_its_own():
    extractor = widest(FIXED, X, y)
    assert extractor.held_out(X[::-1], np.arange(90)) == pytest.approx(extractor.transform(X[::-1]))


@pytest.mark.parametrize("u", ["lda", "minimum_distance", "knn", "perceptron"])
def test_any_discriminant_parts_two_rings(u):
    table, labels = make_circles(400, noise=0.08, factor=0.4, random_state=0)
    recognizer = ff.System("kernel_canonical", None, u).fit(table[:100], labels[:100])
    assert (recognizer.predict(table[100:]) == labels[100:]).mean() > 0.95


@pytest.mark.parametrize("facts", [{}, {"time": np.arange(200)}, {"groups": np.arange(200) // 4}], ids=list)
@pytest.mark.parametrize("u", ["lda", "qda", "logistic"])
def test_the_discriminant_is_right_about_as_often_as_it_says(u, facts):
    table, labels = blobs(2200, 10, apart=0.4)
    system = ff.System("kernel_canonical(sigma=0.5, ridge=1e-4, size=2)", None, u)
    chances = system.fit(table[:200], labels[:200], calibrate=False, **facts).predict_proba(table[200:])
    assert chances.max(axis=1).mean() == pytest.approx((chances.argmax(axis=1) == labels[200:]).mean(), abs=0.08)


def test_a_fit_that_learns_nothing_does_not_give_the_class_away_by_its_intercept():
    labels = np.arange(90) % 2
    terms = widest("kernel_canonical(sigma=1, ridge=1e9)", X, labels).held_out(X, np.arange(90))
    assert abs(np.corrcoef(terms[:, 0], labels)[0, 1]) < 0.4


def test_copies_of_a_subject_do_not_part_the_classes():
    table, labels, people = subjects()
    honest, fooled = (
        widest("kernel_canonical(sigma=0.2, ridge=0.01)", table, labels, groups=groups).held_out(table, np.arange(180))
        for groups in (people, False)
    )
    assert abs(np.corrcoef(honest[:, 0], labels)[0, 1]) < 0.5 < 0.9 < abs(np.corrcoef(fooled[:, 0], labels)[0, 1])


def test_the_plane_of_a_saved_model_shows_noise_as_noise(tmp_path):
    data = ff.Dataset(X, np.arange(90) % 3)
    ff.System("kernel_canonical(sigma=0.3, ridge=1e-6, size=2)", None, "lda").fit(data).save(tmp_path / "model")
    recognizer = ff.load(tmp_path / "model")
    drawn = np.concatenate([dots.get_offsets() for dots in plots.best_plane(recognizer, data).collections])
    own = recognizer.transform(data)
    assert LinearDiscriminantAnalysis().fit(own, data.y).score(own, data.y) == 1
    assert LinearDiscriminantAnalysis().fit(drawn, np.sort(data.y)).score(drawn, np.sort(data.y)) < 0.55


@pytest.mark.parametrize("settings", ["", "kernel=linear", "kernel=polynomial", "sigma=0.01"])
@pytest.mark.parametrize("table", TABLES)
def test_the_printed_text_decides_as_the_rule_does(table, settings):
    frame, labels = (each[:60] for each in TABLES[table])
    recognizer = ff.System(f"kernel_canonical({settings})", None, "qda").fit(frame, labels, size=2)
    assert by_the_text(recognizer.formula(), frame) == recognizer.predict(frame).tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [("size=3", "only 2 canonical variates"), ("degree=2", "degree needs kernel=polynomial")],
)
def test_a_setting_that_cannot_be_used_is_refused(settings, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System(f"kernel_canonical({settings})").fit(X, y)
