import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm
from sklearn.neighbors import KernelDensity
from sklearn.preprocessing import StandardScaler

import fourfold as ff
from fourfold.testing import parametrize_with_checks
from fourfold_bayes import AndersonBahadur, Gaussian, Parzen, Sequential
from tests.model.test_formula import TABLES, by_the_text
from tests.tables import blobs, mixed, subjects

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X, y = blobs(150, 4)
DATA = ff.Dataset(X, y)
PAIR = blobs(150, 3, 2, seed=3)


@parametrize_with_checks(["parzen(0.7)", "anderson_bahadur(False)", "sequential(0.8, 1, 0)"])
def test_other_settings_conform(check):
    check()


def test_parzen_is_bayes_rule_on_scikit_learns_kernel_densities():
    standard = StandardScaler().fit(X).transform
    logs = [KernelDensity(bandwidth=0.6).fit(standard(X[y == c])).score_samples(standard(X + 0.3)) for c in range(3)]
    expected = softmax(np.transpose(logs) + np.log([0.2, 0.3, 0.5]), axis=1)
    found = Parzen(0.6).fit(ff.Dataset(X, y, priors=[2, 3, 5])).probabilities(X + 0.3)
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_width_has_the_least_brier_score_when_each_row_is_left_out():
    standard, truth = DATA.standardised(), np.eye(3)[y]
    squares = ((standard[:, None] - standard) ** 2).sum(axis=2) + np.diag(np.full(150, np.inf))
    widths = 2 / 2 ** (np.arange(13) / 2)
    losses = [((softmax(-squares / 2 / width**2, axis=1) @ truth - truth) ** 2).sum() for width in widths]
    assert Parzen().fit(DATA).width == pytest.approx(widths[np.argmin(losses)])


def test_the_width_is_chosen_without_the_rows_own_group():
    table, labels, groups = subjects()
    grouped, loose = (Parzen().fit(ff.Dataset(table, labels, groups=each)) for each in (groups, False))
    assert grouped.width > loose.width


def test_a_case_far_from_every_row_goes_to_the_nearest():
    rule = Parzen(0.01).fit(ff.Dataset([[0.0], [1], [2], [3]], [0, 0, 1, 1]))
    assert rule.probabilities(np.array([[1e6]]))[0] == pytest.approx([0, 1])


def gaussian_errors(plane):
    """The share of each class of PAIR that a plane, with its offset last, gets wrong."""
    sides = [sign * (PAIR[0][PAIR[1] == label] @ plane[:-1] + plane[-1]) for label, sign in enumerate([1, -1])]
    return np.array([norm.cdf(-side.mean() / side.std(ddof=1)) for side in sides])


def plane_of(rule):
    return np.append(rule.weights[0], rule.offsets[0] - rule.weights[0] @ rule.centre)


def test_the_minimax_plane_has_equal_errors_and_no_plane_has_less():
    errors = gaussian_errors(plane := plane_of(AndersonBahadur().fit(ff.Dataset(*PAIR))))
    best = minimize(lambda each: gaussian_errors(each).max(), plane + 0.1, method="Nelder-Mead")
    assert errors[0] == pytest.approx(errors[1])
    assert errors[0] <= best.fun + 1e-7


def test_without_minimax_no_plane_has_less_expected_loss():
    plane = plane_of(AndersonBahadur(False).fit(ff.Dataset(*PAIR, priors=[1, 3], loss=[[0, 1], [2, 0]])))
    best = minimize(lambda each: gaussian_errors(each) @ [0.25, 1.5], plane + 0.1)
    assert gaussian_errors(plane) @ [0.25, 1.5] == pytest.approx(best.fun, rel=1e-4)


def test_minimax_refuses_priors_by_name():
    with pytest.raises(ff.FourfoldError, match="cannot honour the priors"):
        ff.System("all", None, "anderson_bahadur").fit(X, y, priors="equal")


def test_classes_with_one_mean_go_to_the_likelier():
    data = ff.Dataset([[-1.0], [1], [-2], [2]], [0, 0, 1, 1], priors=[1, 9])
    assert AndersonBahadur(False).fit(data).scores(data.X).argmax(axis=1).tolist() == [1] * 4


def test_sequential_stops_at_the_first_posterior_that_is_sure():
    def density(label, width):
        rows = X[y == label, :width]
        return DATA.priors[label] * multivariate_normal(rows.mean(axis=0), np.cov(rows.T)).pdf(X[:, :width])

    stages = np.array([[density(label, width) for label in range(3)] for width in (1, 2, 3, 4)])
    stages /= stages.sum(axis=1, keepdims=True)
    used = np.array([next((k for k in (1, 2, 3) if stages[k - 1, :, row].max() >= 0.8), 4) for row in range(150)])
    rule = Sequential(0.8, 0, 0).fit(DATA)
    assert len(set(used)) > 2
    assert rule.used(X).tolist() == used.tolist()
    assert rule.probabilities(X) == pytest.approx(stages[used - 1, :, range(150)], abs=1e-6)
    assert f"{used.mean():.1f} of 4 measurements" in rule.notes[0]


def test_sequential_that_is_never_sure_is_gaussian():
    expected = Gaussian(0.5, 0.1).fit(DATA).probabilities(X)
    assert Sequential(1, 0.5, 0.1).fit(DATA).probabilities(X) == pytest.approx(expected)


def test_a_text_feature_is_one_measurement():
    data = ff.Dataset(*mixed())
    assert set(Sequential(1).fit(data).used(data.X)) == {4}


@pytest.mark.parametrize("u", ["anderson_bahadur", "sequential(0.9)", "sequential(pooling=1)"])
@pytest.mark.parametrize("table", TABLES)
def test_the_printed_text_decides_as_the_rule_does(table, u):
    recognizer = ff.System("all", None, u).fit(*TABLES[table])
    assert by_the_text(recognizer.formula(), TABLES[table][0]) == recognizer.predict(TABLES[table][0]).tolist()
