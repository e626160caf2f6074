"""The criteria of fourfold_divergence, and `fisher`."""

import itertools
import tracemalloc

import numpy as np
import pytest
from scipy import optimize, stats

import fourfold as ff
from fourfold.numerics import Pairs, Pencil
from fourfold.testing import parametrize_with_checks, tables
from tests import criteria
from tests.criteria import bind, class_pairs, joined

OWN = ["divergence", "bhattacharyya", "anderson_bahadur"]
GAUSSIAN = ["fisher", "mahalanobis", *OWN]
ALL = [*GAUSSIAN, "mean_distance", "patrick_fischer"]
REFERENCES = [
    ("iris columns 0,1", "iris", (0, 1)),
    ("iris all columns", "iris", (0, 1, 2, 3)),
    ("wine columns 0,6,12", "wine", (0, 6, 12)),
]


@parametrize_with_checks(
    [
        "mahalanobis(pairs='mean')",
        "divergence(pairs='mean')",
        "bhattacharyya(pairs='worst')",
        "divergence.anderson_bahadur(pairs='soft')",
        "mean_distance(pairs='worst')",
        "patrick_fischer(pairs='soft', width=0.8)",
    ]
)
def test_other_settings_conform(check):
    check()


@pytest.mark.parametrize(("key", "table", "columns"), REFERENCES)
def test_the_values_are_the_references(reference, real, key, table, columns):
    data, expected = real(table), reference["criteria"][key]
    assert bind("fisher", data).score(columns) == pytest.approx(expected["fisher"], rel=1e-6)
    settings = {"mahalanobis": ("soft", 8), "divergence": ("soft", 8), "bhattacharyya": ("soft", 1)}
    for name, (default, softness) in (
        settings | {"anderson_bahadur": ("worst", 1), "mean_distance": ("mean", 1)}
    ).items():
        for text, rule in [(name, default), *((f"{name}(pairs='{r}')", r) for r in ("mean", "worst", "soft"))]:
            value = joined(expected["pairs_01_02_12"][name], data, rule, softness)
            assert bind(text, data).score(columns) == pytest.approx(value, rel=2e-6), text


def test_priors_weigh_the_pairs(reference, real):
    data = real("iris").with_facts(priors=[1, 2, 7])
    values = reference["criteria"]["iris columns 0,1"]["pairs_01_02_12"]["divergence"]
    assert bind("divergence(pairs='mean')", data).score((0, 1)) == pytest.approx(np.average(values, weights=[2, 7, 14]))


@pytest.mark.parametrize("name", [*GAUSSIAN, "mean_distance", "patrick_fischer(width=0.5)"])
def test_a_weight_counts_as_copies_of_the_row(name):
    (X, y), weights = tables.ordinary(), 1 + np.arange(60) % 4
    weighted, copied = ff.Dataset(X, y, weights=weights), ff.Dataset(X.repeat(weights, axis=0), y.repeat(weights))
    assert bind(name, weighted).score((0, 2, 3)) == pytest.approx(bind(name, copied).score((0, 2, 3)))


def test_the_soft_mean_survives_huge_values():
    pairs = Pairs.of(np.full(3, 1 / 3), "soft", softness=8)
    assert pairs.combine(np.array([1e5, 1e300, 1e9])) == pytest.approx(1e5 + 8 * np.log(3), rel=1e-12)


def test_ill_conditioned_data_gets_the_textbook_divergence(real):
    data = real("breast_cancer")
    first, second = (data.standardised()[data.y == label] for label in (0, 1))
    A, B, d = np.cov(first.T), np.cov(second.T), first.mean(axis=0) - second.mean(axis=0)
    both = np.trace(np.linalg.solve(A, B + np.outer(d, d))) + np.trace(np.linalg.solve(B, A + np.outer(d, d)))
    assert bind("divergence", data).score(range(30)) == pytest.approx(both / 2 - 30, rel=1e-6)


def test_the_minimax_direction_beats_all_others():
    generator = np.random.default_rng(0)
    A, B = (np.cov(generator.normal(size=(3, 6))) * size for size in (1, 400))
    d = generator.normal(size=3)

    def separation(w):
        return w @ d / (np.sqrt(w @ A @ w) + np.sqrt(w @ B @ w))

    pencil = Pencil.of(np.linalg.cholesky(A)[None], np.linalg.cholesky(B)[None], d[None])
    tau, value = pencil.minimax()
    assert value.item() == pytest.approx(-optimize.minimize(lambda w: -separation(w), d, tol=1e-12).fun, rel=1e-8)
    assert separation(pencil.directions(tau).ravel()) == pytest.approx(value.item(), rel=1e-8)


def test_patrick_fischer_is_the_integral(real):
    data, grid = real("wine"), np.linspace(-8, 8, 801)
    x, width = data.standardised()[:, 6], (4 / (3 * len(data))) ** 0.2
    density = [stats.norm.pdf(grid[:, None], x[data.y == label], width).sum(axis=1) / len(x) for label in range(3)]
    values = [np.trapezoid((density[i] - density[j]) ** 2, grid) ** 0.5 for i, j in class_pairs(data)]
    assert bind("patrick_fischer", data).score((6,)) == pytest.approx(joined(values, data, "mean"))


def test_without_scaling_the_mean_distance_is_in_the_columns_units():
    data = ff.Dataset([[0, 0], [2, 2], [3, 4], [5, 6]], [0, 0, 1, 1])
    assert bind("mean_distance(scale=False)", data).score((0, 1)) == pytest.approx(5)


@pytest.mark.parametrize("name", ["fisher", "mahalanobis(pairs='mean')"])
def test_the_quadratic_form_is_the_score(real, name):
    scorer = bind(name, real("glass").with_facts(priors=[1, 2, 3, 4, 5, 6]))
    assert scorer.quadratic().value((1, 2, 7)) == pytest.approx(scorer.score((1, 2, 7)))


def test_the_soft_mahalanobis_distance_is_a_quadratic_form_only_for_two_classes(real):
    assert bind("mahalanobis", real("wine")).quadratic() is None
    assert bind("mahalanobis", real("sonar")).quadratic() is not None


@pytest.mark.parametrize("name", GAUSSIAN)
@pytest.mark.parametrize("table", ["deterding_vowel", "glass", "colon", "penguins"])
def test_a_step_scores_as_its_subsets_do(real, name, table):
    criteria.assert_steps_equal_scores(name, real(table), (5, 0, 2, 7), [1, 3, 4, 6])


@pytest.mark.parametrize("name", GAUSSIAN)
def test_a_wide_table_forms_no_square_matrix(real, name):
    data = real("colon")
    assert data.X.shape[1] > 1900
    tracemalloc.start()
    bind(name, data).additions((3, 1, 4), np.arange(5, data.X.shape[1]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.X.shape[1] ** 2 * 8 / 4


@pytest.mark.parametrize("name", GAUSSIAN)
def test_no_column_lowers_the_score_when_classes_are_singular(name):
    X, y = tables.ordinary(21, 3)
    y[y == 2], y[:3] = 1, 2
    flag = (y == 0) & (X[:, 0] > 0)
    scorer = bind(name, ff.Dataset(np.column_stack([X, X[:, 0] - X[:, 1], flag, np.where(y, X[::-1, 2], 0)]), y))
    scores = {each: scorer.score(each) for size in range(7) for each in itertools.combinations(range(6), size)}
    for columns, score in scores.items():
        smaller = itertools.combinations(columns, max(len(columns) - 1, 0))
        assert all(scores[each] <= score * (1 + 1e-7) for each in smaller)


@pytest.mark.parametrize("name", GAUSSIAN)
def test_a_column_with_no_spread_within_the_classes_is_the_best(real, name):
    assert criteria.first_features(name, criteria.with_column(real("wine"), real("wine").y * 1.0), 1) == ["extra"]


@pytest.mark.parametrize("name", OWN)
def test_a_rare_flag_that_one_class_lacks_is_not_chosen(real, name):
    sonar = real("sonar")
    flag = np.isin(np.arange(len(sonar)), np.flatnonzero(sonar.y == 0)[[5, 40]])
    assert "extra" not in criteria.first_features(name, criteria.with_column(sonar, flag * 1.0), 5)


@pytest.mark.parametrize("name", ALL)
def test_text_is_chosen_for_what_it_tells_and_not_for_its_width(real, name):
    for seed in range(5 if name in GAUSSIAN else 1):
        assert "extra" not in criteria.first_features(name, criteria.with_random_text(real("sonar"), seed), 8)
    telling = criteria.with_telling_text(real("sonar"), levels=4 if name == "patrick_fischer" else 20)
    assert criteria.first_features(name, telling, 1) == ["extra"]


@pytest.mark.parametrize("name", ALL)
def test_text_of_two_levels_scores_as_a_column_of_zeros_and_ones(real, name):
    wine = real("wine")
    flag = np.random.default_rng(0).random(len(wine)) < 0.2 + 0.2 * wine.y
    text, number = (criteria.with_column(wine, values) for values in (np.where(flag, "yes", "no"), flag * 1.0))
    assert bind(name, text).score(text.space.columns_of((0, 1))) == pytest.approx(bind(name, number).score((0, 1)))
