import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.preprocessing import StandardScaler, scale

import fourfold as ff
from fourfold.testing import parametrize_with_checks
from fourfold_matching import Correlation, Knn, MinimumDistance
from tests.model.test_formula import TABLES, by_the_text
from tests.tables import blobs, mixed, subjects

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X, y = blobs(200)
TRAIN, NEW = ff.Dataset(X[:120], y[:120]), X[120:]
STANDARD = StandardScaler().fit(X[:120]).transform(X)


@parametrize_with_checks(["knn(k=4)"])
def test_a_set_k_conforms(check):
    check()


@parametrize_with_checks(["knn(k=5, scale=False)", "correlation(scale=False)"], skip=["units", "weights"])
def test_unscaled_rules_conform(check):
    check()


def test_minimum_distance_is_the_nearest_centroid():
    expected = NearestCentroid().fit(STANDARD[:120], y[:120]).predict(STANDARD[120:])
    assert (MinimumDistance().fit(TRAIN).scores(NEW).argmax(axis=1) == expected).all()


def test_correlation_decides_by_pearsons_r():
    expected = np.corrcoef(NEW, TRAIN.moments.means)[:80, 80:].argmax(axis=1)
    assert (Correlation(scale=False).fit(TRAIN).scores(NEW).argmax(axis=1) == expected).all()


@pytest.mark.parametrize("width", [1, 2])
def test_correlation_on_too_few_columns_takes_the_nearest_template(width):
    found, expected = (u.fit(TRAIN.select(range(width))) for u in (Correlation(), MinimumDistance()))
    assert found.scores(NEW[:, :width]) == pytest.approx(expected.scores(NEW[:, :width]))


def test_sliding_is_the_best_r_over_the_moved_templates():
    from scipy.ndimage import shift

    images, labels = blobs(40, 20)
    images[:, 7] = 0  # A constant pixel is set aside, and the rest keep their places.
    data = ff.Dataset(images, labels)
    templates = np.insert(data.moments.means - data.moments.means.min(), 7, 0, axis=1).reshape(3, 4, 5)
    moved = [shift(templates, (0, down - 2, across - 2), order=0) for down, across in np.ndindex(5, 5)]
    each = [np.corrcoef(data.X, np.delete(some.reshape(3, 20), 7, axis=1))[:40, 40:] for some in moved]
    assert Correlation((4, 5), 2).fit(data).scores(data.X) == pytest.approx(np.max(each, axis=0))


def test_sliding_recognises_shifted_digits_that_a_fixed_template_misses():
    digits, generator = load_digits(), np.random.default_rng(0)
    images = np.pad(digits.images, [(0, 0), (2, 2), (2, 2)])
    moved = np.array([np.roll(each, generator.choice([-2, -1, 1, 2], 2), (0, 1)).ravel() for each in images[1000:]])
    systems = (ff.System("all", None, Correlation((12, 12), shift)) for shift in (0, 2))
    fits = (each.fit(images[:1000].reshape(1000, -1), digits.target[:1000], require=range(144)) for each in systems)
    fixed, sliding = ((each.predict(moved) == digits.target[1000:]).mean() for each in fits)
    assert fixed < 0.3
    assert sliding > 0.8


@pytest.mark.parametrize(("u", "message"), [("(shape=(3, 3))", "9 pixels, but"), ("(shift=1)", "needs the shape")])
def test_a_wrong_image_setting_is_named(u, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System("all", None, f"correlation{u}").fit(X, y)


@pytest.mark.parametrize("u", ["minimum_distance", "correlation"])
@pytest.mark.parametrize("table", TABLES)
def test_the_printed_text_decides_as_the_rule_does(table, u):
    recognizer = ff.System("all", None, u).fit(*TABLES[table])
    assert by_the_text(recognizer.formula(), TABLES[table][0]) == recognizer.predict(TABLES[table][0]).tolist()


@pytest.mark.parametrize("k", [1, 4, 15])
def test_the_votes_are_scikit_learns_and_one_by_the_priors(k):
    votes = k * KNeighborsClassifier(k).fit(STANDARD[:120], y[:120]).predict_proba(STANDARD[120:])
    assert Knn(k).fit(TRAIN).probabilities(NEW) == pytest.approx((votes + TRAIN.priors) / (k + 1))


def test_a_k_beyond_the_rows_gives_the_priors():
    assert Knn(500).fit(TRAIN).probabilities(NEW[:1])[0] == pytest.approx(TRAIN.priors)


def test_rows_that_tie_for_the_last_place_share_it():
    rule = Knn(2).fit(ff.Dataset([[0.0], [1], [1], [-1], [9], [9]], [0, 0, 1, 1, 0, 1]))
    assert rule.scores(np.zeros((1, 1)))[0] == pytest.approx([1 + 1 / 3 + 0.5, 2 / 3 + 0.5])


def test_k_is_the_best_by_leave_one_out():
    table, labels = blobs(64, 3, 2, apart=0.5)
    ks = [1, 3, 5, 7, 11, 15, 21, 31]
    right = [(KNeighborsClassifier(k).fit(scale(table), labels).predict(None) == labels).sum() for k in ks]
    rule = Knn().fit(ff.Dataset(table, labels))
    assert rule.k == ks[np.argmax(right)]
    assert f"k = {rule.k} " in rule.notes[0]


def test_k_is_chosen_without_the_rows_own_group():
    table, labels, groups = subjects(60)
    grouped, loose = (Knn().fit(ff.Dataset(table, labels, groups=each)) for each in (groups, False))
    assert loose.k == 1 < grouped.k


@pytest.mark.parametrize("k", [None, 5])
@pytest.mark.parametrize("table", [(X.round(), y), (X * [1e-6, 1, 1, 1e6, 1, 1], y), mixed()], ids=range(3))
@pytest.mark.parametrize("scaled", [True, False])
def test_the_fast_wrapper_scores_as_refitting_does(table, k, scaled):
    data = ff.Dataset(*table, loss="balanced", groups=np.arange(len(table[1])) // 2)
    scorer, everything = ff.Wrapper(Knn(k, scaled), "error(cv=2)").bind(data), np.arange(len(data.column_names))
    assert scorer.additions((), everything) == pytest.approx([scorer.score([each]) for each in everything])
    assert scorer.additions((0,), everything[1:]) == pytest.approx([scorer.score([0, each]) for each in everything[1:]])
    assert scorer.removals((0, 3), np.array([0, 3])) == pytest.approx([scorer.score([3]), scorer.score([0])])


def test_forward_search_picks_the_same_as_mlxtends(real):
    from mlxtend.feature_selection import SequentialFeatureSelector

    data, system = real("breast_cancer"), ff.System("forward(size=4)", "wrapper", "knn(k=5, scale=False)")
    table = scale(data.X) + 1e-4 * np.random.default_rng(0).normal(size=data.X.shape)  # The peer shares no ties.
    splitter = StratifiedKFold(5, shuffle=True, random_state=0)
    selector = SequentialFeatureSelector(KNeighborsClassifier(5), 4, cv=splitter)
    assert system.fit(table, data.y).support == sorted(selector.fit(table, data.y).k_feature_idx_)


def test_memory_does_not_grow_with_the_square_of_the_rows():
    table, labels = blobs(5000, 3)
    data = ff.Dataset(table, labels)
    Knn().trial(TRAIN, NEW, False).changes(np.array([0]), np.array([1]), True)
    tracemalloc.start()
    Knn().fit(data).scores(table)
    Knn(5).trial(data, table, False).changes(np.array([0]), np.array([1, 2]), True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000**2 * 8 / 20
