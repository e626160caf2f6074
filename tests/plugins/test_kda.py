import tracemalloc

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import pdist
from scipy.special import log_softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import KernelCenterer, minmax_scale

import fourfold as ff
from fourfold.plugin.text import one_part
from fourfold.testing import parametrize_with_checks
from fourfold_fisher import Kda, holding_out, laplace
from fourfold_fisher.calibration import calibrated
from fourfold_fisher.holding_out import HoldingOut
from fourfold_fisher.kernel_ridge import Regression
from fourfold_fisher.kernels import GaussianKernel
from tests.benchmarks.kernel import optdigits
from tests.model.test_formula import TABLES, by_the_text
from tests.tables import blobs, subjects

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X, y = blobs(60, 5)
Y, U = np.eye(3)[y], minmax_scale(X)


@parametrize_with_checks(
    ["kda(polynomial)", "kda(linear)", "kda(sigma=[0.5, 1], ridge=0.1)", "kda(landmarks=30)", "kda(sigma=0.01)"]
)
def test_other_settings_conform(check):
    check()


@pytest.mark.parametrize(
    ("u", "least"), [("kda", 475), ("kda(sigma=6.22, ridge=1e-4)", 479), ("kda(sigma=2, ridge=1e-4)", 475)]
)
def test_it_reads_the_digits(shared, u, least):
    bitmaps, digits, new, truth = optdigits(shared)
    assert (ff.System("all", None, u).fit(bitmaps, digits).predict(new) == truth).sum() >= least


@pytest.mark.parametrize("columns", [1, 5])
@pytest.mark.parametrize(
    ("settings", "theirs"),
    [
        ({"sigma": 0.5}, {"metric": "rbf", "gamma": 2}),
        ({"kernel": "polynomial", "degree": 3, "constant": 2}, {"metric": "poly", "gamma": 1, "coef0": 2}),
        ({"kernel": "linear"}, {"metric": "linear"}),
    ],
)
def test_the_outputs_are_scikit_learns_ridge_on_the_centred_kernel(settings, theirs, columns):
    centred = KernelCenterer().fit_transform(pairwise_kernels(U[:, :columns], **theirs))
    expected = KernelRidge(0.01, kernel="precomputed").fit(centred, Y - Y.mean(axis=0)).predict(centred) + Y.mean(
        axis=0
    )
    rule = Kda(**settings, ridge=0.01).fit(ff.Dataset(X[:, :columns], y))
    assert rule.outputs(X[:, :columns]) == pytest.approx(expected, abs=1e-7)


def test_with_landmarks_the_outputs_are_scikit_learns_ridge_on_nystrom_features():
    rule = Kda(sigma=0.5, ridge=0.01, landmarks=20).fit(ff.Dataset(X, y))
    features = Nystroem(gamma=2, n_components=20).fit(rule.landmarks).transform(U)
    assert rule.outputs(X) == pytest.approx(Ridge(0.01).fit(features, Y).predict(features), abs=1e-7)


def refitted(train, test, weights, sigma, ridge, landmarks=U):
    features = Nystroem(gamma=0.5 / sigma**2, n_components=len(landmarks)).fit(landmarks).transform(U)
    return Ridge(ridge).fit(features[train], Y[train], weights[train]).predict(features[test])


@pytest.mark.parametrize("landmarks", [60, 20])
@pytest.mark.parametrize("groups", [np.arange(60), np.arange(60) % 23], ids=["rows", "groups"])
def test_leaving_out_equals_refitting(groups, landmarks):
    weights, holding = 1.0 + np.arange(60) % 3, HoldingOut.of(ff.Dataset(X, y, groups=groups))
    decomposition = next(Regression(U, Y, weights, np.arange(landmarks)).decomposed([GaussianKernel(0.5)]))
    expected = [refitted(groups != groups[row], [row], weights, 0.5, 0.01, U[:landmarks])[0] for row in holding.rows]
    assert sorted(holding.rows) == list(range(60))
    assert holding.outputs(decomposition, np.array([1, 0.01]))[1] == pytest.approx(np.array(expected), abs=1e-7)


def test_under_time_it_tunes_on_later_rows_from_earlier_ones():
    data, grid = ff.Dataset(X, y, time=np.arange(60)), [(s, r) for s in (0.2, 0.6, 2) for r in (1e-3, 0.1, 3)]
    errors = [
        sum(((refitted(train, test, np.ones(60), *each) - Y[test]) ** 2).sum() for train, test in ff.splits(data, 5))
        for each in grid
    ]
    rule = Kda(sigma=[0.2, 0.6, 2], ridge=[1e-3, 0.1, 3]).fit(data)
    assert (rule.kernel.sigma, rule.ridge) == grid[np.argmin(errors)]


@pytest.mark.parametrize("fact", ["groups", "large groups", "time"])
def test_copies_of_a_subject_do_not_make_it_sure(fact, monkeypatch):
    table, labels, people = subjects()
    monkeypatch.setattr(holding_out, "_LARGEST_GROUP", 3 if fact == "large groups" else 1000)
    honest = Kda().fit(ff.Dataset(table, labels, **{"groups": False, fact.split()[-1]: people}))
    fooled = Kda().fit(ff.Dataset(table, labels, groups=False))
    assert honest.probabilities(table).max(axis=1).mean() < 0.85 < 0.95 < fooled.probabilities(table).max(axis=1).mean()


def test_with_nothing_to_hold_out_it_takes_the_median_distance_and_claims_no_tuning():
    rule = Kda().fit(ff.Dataset(X, y, groups=np.arange(60) // 30).training(np.arange(30)))
    assert rule.kernel.sigma == pytest.approx(np.median(pdist(minmax_scale(X[:30]))))
    assert rule.notes == ()
    assert "Gaussian kernel of width" in Kda().fit(ff.Dataset(X, y)).notes[0]


def test_a_weight_is_so_many_copies_of_the_row():
    weights, u = 1 + np.arange(60) % 3, Kda(sigma=0.5, ridge=0.1)
    repeated = u.fit(ff.Dataset(X.repeat(weights, axis=0), y.repeat(weights)))
    assert u.fit(ff.Dataset(X, y, weights=weights)).outputs(X) == pytest.approx(repeated.outputs(X))


@pytest.mark.parametrize("noise", [0.05, 0.3, 0.6])
def test_the_slope_is_the_likeliest(noise):
    outputs = Y + np.random.default_rng(0).normal(0, noise, Y.shape)
    best = minimize_scalar(lambda b: -((60 * Y + 1) * log_softmax(b * outputs, axis=1)).sum(), bounds=(1, 50))
    assert calibrated(outputs, Y, np.ones(60))[0] == pytest.approx(best.x, rel=1e-4)


def test_a_class_between_two_others_is_not_masked():
    labels = np.arange(150) % 3
    line = 5 * labels[:, None] + np.random.default_rng(0).normal(size=(150, 1))
    rule = Kda("linear").fit(ff.Dataset(line, labels))
    assert (rule.outputs(line).argmax(axis=1) == labels).mean() < 0.8
    assert (rule.scores(line).argmax(axis=1) == labels).mean() > 0.95


@pytest.mark.parametrize("u", ["kda(sigma=1e-4, ridge=1e-50)", "kda(sigma=1e9)", "kda(linear, constant=0)"])
@pytest.mark.parametrize("rows", [slice(None), slice(2, None), slice(2, 4)], ids=["all", "alike", "two"])
def test_extreme_settings_on_rows_that_coincide_give_probabilities(u, rows):
    data = ff.Dataset(np.eye(40)[:, :2], np.arange(40) % 2).training(np.arange(40)[rows])
    assert one_part(u, "discriminant").fit(data).probabilities(data.X).sum(axis=1) == pytest.approx(1)


def test_it_is_right_about_as_often_as_it_says():
    table, labels = blobs(3300, 5, apart=0.6)
    chances = Kda().fit(ff.Dataset(table[:300], labels[:300])).probabilities(table[300:])
    assert chances.max(axis=1).mean() == pytest.approx((chances.argmax(axis=1) == labels[300:]).mean(), abs=0.05)


def test_on_50000_rows_it_never_holds_the_kernel_of_all_rows_and_landmarks():
    table = np.random.default_rng(0).normal(size=(50_000, 5))
    data = ff.Dataset(table, (table[:, :2] ** 2).sum(axis=1) > 1.4)
    Kda().fit(ff.Dataset(X, y))
    tracemalloc.start()
    decided = Kda(sigma=0.5, landmarks=300).fit(data).scores(table).argmax(axis=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000 * 300 * 8
    assert (decided == data.y).mean() > 0.95


def test_the_order_of_the_columns_changes_nothing():
    first, second = (Kda().fit(ff.Dataset(each, y)).probabilities(each) for each in (X, X[:, ::-1]))
    assert first == pytest.approx(second)


@pytest.mark.parametrize("u", ["kda", "kda(polynomial)", "kda(linear)", "kda(sigma=0.01)"])
@pytest.mark.parametrize("table", TABLES)
def test_the_printed_text_decides_as_the_rule_does(table, u):
    frame, labels = (each[:60] for each in TABLES[table])
    recognizer = ff.System("all", None, u).fit(frame, labels, loss=[[0, 1, 4], [2, 0, 1], [7, 3, 0]])
    assert by_the_text(recognizer.formula(), frame) == recognizer.predict(frame).tolist()


def test_the_wrapper_finds_the_columns_of_a_ring():
    table = np.random.default_rng(0).normal(size=(100, 4))
    system = ff.System("forward(size=2)", "wrapper", "kda")
    assert system.fit(table, (table[:, [1, 3]] ** 2).sum(axis=1) > 1.4).support == [1, 3]


@pytest.mark.parametrize(
    ("u", "message"),
    [
        ("kda(sigma=[])", "or a list of them"),
        ("kda(ridge=[1, 0])", "a number above 0"),
        ("kda(polynomial, degree=2.5)", "a whole number"),
        ("kda(linear, sigma=1)", "sigma needs kernel=gaussian"),
        ("kda(degree=2)", "degree needs kernel=polynomial"),
    ],
)
def test_a_setting_that_cannot_be_used_is_refused(u, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System(discriminant=u)


@pytest.mark.parametrize("name", ["kernel_digits", "stepwise_lda"])
def test_a_named_system_does_well_on_wine(real, name):
    assert ff.evaluate(ff.System.named(name), real("wine"), repeats=1).error < 0.04


def sparse_rows():
    table, labels = blobs(400, 20, apart=0.8)
    return minmax_scale(table), labels


def test_a_narrow_kernel_decides_as_scikit_learns_uncentred_kernel_ridge():
    table, labels = sparse_rows()
    rule = Kda(sigma=0.15, ridge=0.01, scale=False).fit(ff.Dataset(table[:150], labels[:150]))
    peer = KernelRidge(0.01, kernel="rbf", gamma=0.5 / 0.15**2).fit(table[:150], np.eye(3)[labels[:150]])
    sums = peer.predict(table[150:])
    assert rule.outputs(table[150:]) == pytest.approx(sums / np.abs(sums).sum(axis=1, keepdims=True), abs=1e-6)
    assert "hardly reaches" in rule.notes[0]


def test_a_kernel_so_narrow_that_it_underflows_gives_the_nearest_neighbours_class():
    table, labels = sparse_rows()
    rule = Kda(sigma=1e-4, scale=False).fit(ff.Dataset(table[:150], labels[:150]))
    expected = KNeighborsClassifier(1).fit(table[:150], labels[:150]).predict(table[150:])
    assert rule.probabilities(table[150:]).argmax(axis=1).tolist() == expected.tolist()


@pytest.mark.parametrize("sigma", [0.01, 0.1, 0.2, 0.3])
@pytest.mark.parametrize(
    ("settings", "facts"),
    [
        ({}, {}),
        ({"landmarks": 100}, {}),
        ({}, {"groups": np.arange(150) // 5}),
        ({}, {"time": np.arange(150)}),
        ({}, {"weights": 1 + np.arange(150) % 3}),
    ],
    ids=["plain", "landmarks", "groups", "time", "weights"],
)
def test_no_width_is_much_worse_than_the_nearest_neighbour_or_surer_than_it_is_right(sigma, settings, facts):
    table, labels = sparse_rows()
    rule = Kda(sigma=sigma, scale=False, **settings).fit(ff.Dataset(table[:150], labels[:150], **facts))
    chances = rule.probabilities(table[150:])
    right = (chances.argmax(axis=1) == labels[150:]).mean()
    assert right > KNeighborsClassifier(1).fit(table[:150], labels[:150]).score(table[150:], labels[150:]) - 0.08
    assert chances.max(axis=1).mean() < right + 0.1


@pytest.mark.parametrize("size", [1, 4, 20])
def test_laplace_leaves_out_a_group_as_a_refit_would(size, monkeypatch):
    monkeypatch.setattr(laplace, "_LEAST_ROOM", 0.0)
    generator = np.random.default_rng(0)
    terms, targets = generator.normal(size=(60, 6)), generator.normal(size=(60, 2))
    groups = generator.permutation(np.arange(60) // size)

    def fitted_to(rows):
        return terms @ np.linalg.solve(terms[rows].T @ terms[rows] + np.eye(6), terms[rows].T @ targets[rows])

    basis = terms @ np.linalg.inv(np.linalg.cholesky(terms.T @ terms + np.eye(6))).T
    found = laplace._without_own_group(targets - fitted_to(slice(None)), basis, groups)
    assert found == pytest.approx(np.array([(targets - fitted_to(groups != groups[row]))[row] for row in range(60)]))
