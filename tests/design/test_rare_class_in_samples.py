"""Large tables with a very rare class. The classes are Gaussian, so the right answers follow from a formula."""

import attrs
import numpy as np
import pytest
from scipy.stats import norm

import fourfold as ff
from fourfold.data.training import TrainingSet
from fourfold.design.inner_folds import InnerFolds
from fourfold.model.calibration import Calibration

APART = 1.6 * 3**0.5
QUICK = ff.System.named("quick")

pytestmark = pytest.mark.filterwarnings("ignore:The values of .* are unusual")


def table(counts, seed, columns=6, shift=1.6):
    """The last class lies apart in three columns. A middle class lies apart in the last."""
    generator = np.random.default_rng(seed)
    y = generator.permutation(np.repeat(np.arange(len(counts)), counts))
    X = generator.normal(size=(len(y), columns))
    X[y == len(counts) - 1, :3] += shift
    X[(y > 0) & (y < len(counts) - 1), -1] += 3
    return X, y


def bayes_rates(common, rare, cost):
    """The shares of each class that the best rule calls rare."""
    boundary = np.log(common / rare / cost) / APART + APART / 2
    return norm.sf(boundary), norm.sf(boundary - APART)


def fresh_rates(recognizer):
    X, y = table([40_000, 4000], seed=99)
    called = recognizer.predict(X) == 1
    return called[y == 0].mean(), called[y == 1].mean()


@pytest.mark.parametrize(
    ("common", "rare", "cost", "seed"),
    [
        *((99_950, 50, 100, seed) for seed in range(8)),
        (12_000, 20, 30, 0),
        (35_000, 30, 100, 1),
        (300_000, 40, 1000, 2),
        (40_000, 40_000, 3, 3),  # No class is rare.
    ],
)
def test_under_a_loss_the_rule_finds_what_the_bayes_rule_finds(common, rare, cost, seed):
    recognizer = QUICK.fit(*table([common, rare], seed), loss=[[0, 1], [cost, 0]], seed=seed)
    alarms, found = fresh_rates(recognizer)
    best_alarms, best_found = bayes_rates(common, rare, cost)
    assert found == pytest.approx(best_found, abs=0.12)
    assert common * alarms + cost * rare * (1 - found) < 1.2 * (common * best_alarms + cost * rare * (1 - best_found))


def test_a_rare_class_that_looks_like_the_rest_is_not_called():
    recognizer = QUICK.fit(*table([60_000, 40], 0, shift=0), loss=[[0, 1], [100, 0]])
    X, _ = table([20_000, 0], 1)
    assert recognizer.predict(X).mean() < 0.005
    assert recognizer.predict_proba(X)[:, 1].mean() == pytest.approx(40 / 60_040, rel=0.3)


@pytest.mark.parametrize("counts", [[90_000, 45], [60_000, 30_000, 12], [50_000, 50_000]])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_inner_folds_are_a_sample_with_the_rare_rows_and_the_shares_of_the_table(counts, weighted):
    X, y = table(counts, 0, columns=4)
    weights = 1.5 + y if weighted else np.ones(len(y))
    shares = np.bincount(y, weights) / weights.sum()
    training = TrainingSet(ff.Dataset(X, y, **({"weights": weights} if weighted else {})))
    splits = InnerFolds(QUICK.plan, training).folds
    assert sum(len(split.test) for split in splits) < 30_100
    side = splits[0].learns_from.view
    assert side.priors == pytest.approx(shares, rel=0.1)
    assert side.has("weights") == (weighted or min(counts) < 500)

    design = ff.System("all", None, "lda", "error(calibrate=True)").design(training)
    held_out = design.picked.held_out
    assert np.count_nonzero(y[held_out.rows] == len(counts) - 1) >= min(counts[-1], 3000)
    assert np.bincount(y[held_out.rows], held_out.mass) / held_out.mass.sum() == pytest.approx(shares, rel=1e-6)


def test_a_part_that_cannot_take_weights_sees_the_shares_in_its_rows():
    @attrs.frozen
    class Unweighted:
        name = "unweighted"

        def fit(self, data):
            raise AssertionError

    training = TrainingSet(ff.Dataset(*table([98_000, 2000], 0, columns=3)))
    for split in InnerFolds(ff.System("all", None, Unweighted()).plan, training).folds:
        side = split.learns_from.view
        assert (side.weights, side.y.mean()) == (None, pytest.approx(0.02, rel=0.1))


@pytest.mark.parametrize(("measure", "rate"), [("sensitivity", 0.8), ("specificity", 0.99)])
def test_an_operating_point_holds_on_fresh_rows(measure, rate):
    alarms, found = fresh_rates(QUICK.fit(*table([80_000, 100], 0), positive=1, **{measure: rate}))
    assert {"sensitivity": 1 - found, "specificity": alarms}[measure] == pytest.approx(1 - rate, rel=0.4)


@pytest.mark.parametrize("seed", range(4))
def test_calibrating_the_true_probabilities_on_a_sample_leaves_them_true(seed):
    X, y = table([50_000, 30], seed, columns=3)
    centre = np.log([50_000, 30]) - np.log(50_030)
    scores = centre + np.outer(1.6 * X.sum(axis=1) - APART**2 / 2, [0, 1])
    probabilities = Calibration.fit(scores, y, np.ones(len(y)), centre).probabilities(scores)
    assert 15 < probabilities[:, 1].sum() < 60


@pytest.mark.parametrize("discriminant", ["kda(landmarks=60)", "kda(kernel='laplace', landmarks=200)", "parzen", "knn"])
def test_a_rule_that_tunes_itself_on_a_sample_finds_the_rare_class(discriminant):
    X, y = table([9000, 9], 2, columns=3, shift=3)
    recognizer = ff.System("all", None, discriminant).fit(X, y, loss=[[0, 1], [50, 0]], seed=2)
    X, y = table([1000, 200], 99, columns=3, shift=3)
    called = recognizer.predict(X) == 1
    assert called[y == 1].mean() > 0.8
    assert called[y == 0].mean() < 0.02


def test_relief_on_a_sample_scores_as_on_all_the_rows():
    X, y = table([2000, 8], 0, columns=4, shift=2.5)
    data = ff.Dataset(X, y, priors=[0.5, 0.5]).view
    some, every = (
        ff.System("individual", f"relief(samples={samples})").feature_criterion.bind(data).score([0, 1, 2])
        for samples in (100, 3000)
    )
    assert some == pytest.approx(every, rel=0.1)


@pytest.mark.parametrize("seed", [0, 2])
def test_stages_keep_the_rare_class(seed):
    recognizer = QUICK.fit(*table([99_950, 50], seed), loss=[[0, 1], [100, 0]], staged=True, seed=seed)
    alarms, found = fresh_rates(recognizer)
    assert len(recognizer.stages) > 1
    assert found > 0.4
    assert alarms < 2.5 * bayes_rates(99_950, 50, 100)[0]
