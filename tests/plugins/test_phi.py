import itertools

import numpy as np
import pytest
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures, scale

import fourfold as ff
from fourfold.model.decision import Decision
from fourfold_phi import MeanSquare, MeanSquareJudge, Phi
from tests.tables import blobs, mixed

X, y = blobs(120, 4)
IRIS, SPECIES = load_iris().data[:, 1:], load_iris().target
FIRST = np.arange(150) % 50 < 25
LOSS = np.array([[0, 1, 4], [2, 0, 1], [7, 3, 0]])


def published(terms, adjust, without="[(0, 2)]"):
    t = f"phi_terms(degree=2, scale=False, without={without}, search=single_pass(size={terms}, tolerance=0))"
    return ff.System(t, "mean_square(constant=False)", f"phi(constant=False, adjust={adjust})", "mean_square")


@pytest.mark.parametrize(
    ("title", "rows"), [("trained on the first 25 of each class", FIRST), ("trained on all rows", FIRST | True)]
)
def test_every_published_stage_is_reproduced(reference, title, rows):
    for stage in reference["phi on iris, errors among all 150 rows"][title]:
        plain, adjusted = (published(stage["terms"], adjust).fit(IRIS[rows], SPECIES[rows]) for adjust in (False, True))
        assert -plain.picked.score == pytest.approx(stage["bound"], abs=1e-5)
        assert [(each.predict(IRIS) != SPECIES).sum() for each in (plain, adjusted)] == [
            stage["errors"],
            stage["errors_adjusted"],
        ]


@pytest.mark.parametrize(("without", "errors"), [("[(0, 2)]", 3), ("[(x3, x1)]", 3), ("[]", 5)])
def test_the_published_system_makes_three_errors_and_none_with_setosa(without, errors):
    decided = published(7, True, without).fit(IRIS[FIRST], SPECIES[FIRST]).predict(IRIS)
    assert ((decided != SPECIES).sum(), (decided == 0).tolist()) == (errors, (SPECIES == 0).tolist())


def test_terms_come_in_the_published_order():
    terms = ff.System("phi_terms(search=all)", None, "phi").fit(X[:, :3], y).terms
    assert terms == ["x1", "x1^2", "x2", "x1*x2", "x2^2", "x3", "x1*x3", "x2*x3", "x3^2"]


@pytest.mark.parametrize("basis", ["polynomial", "legendre"])
def test_phi_is_least_squares_on_the_class_indicators(basis):
    terms, weights = PolynomialFeatures(3).fit_transform(scale(X)), 1 + np.arange(120) % 3
    expected = LinearRegression().fit(terms, np.eye(3)[y], weights).predict(terms)
    recognizer = ff.System(f"phi_terms(3, {basis}, all)", None, "phi").fit(X, y, loss=LOSS, weights=weights)
    assert recognizer.rule.estimates(recognizer.transform(X)) == pytest.approx(expected, abs=1e-7)
    assert recognizer.predict(X).tolist() == (expected @ LOSS).argmin(axis=1).tolist()


def test_legendre_and_fourier_terms_are_those_functions_of_the_range():
    x = np.linspace(10, 30, 120)[:, None]
    u = (x - 20) / 10
    legendre, fourier = (
        ff.System(f"phi_terms({d}, {b}, all)", None, "phi").fit(x, y) for d, b in ((4, "legendre"), (2, "fourier"))
    )
    assert legendre.transform(x) == pytest.approx(np.polynomial.legendre.legvander(u[:, 0], 4)[:, 1:])
    assert fourier.transform(x) == pytest.approx(
        np.hstack([f(k * np.pi * u / 2) for k in (1, 2) for f in (np.sin, np.cos)])
    )


@pytest.mark.parametrize("constant", [True, False])
@pytest.mark.parametrize("facts", [{}, {"loss": LOSS}, {"loss": LOSS, "priors": [5, 1, 2]}], ids=list)
def test_epsilon_is_its_formula_and_the_mean_of_the_row_losses(constant, facts):
    data = ff.Dataset(X, y, **facts)
    terms, epsilon = np.column_stack([X, np.ones(120)]) if constant else X, 0
    for j, k in itertools.combinations(range(3), 2):
        z = data.loss[:, k] - data.loss[:, j]
        theta = (z[y] * data.mass) @ terms
        epsilon += (z**2).max() - theta @ np.linalg.solve(terms.T * data.mass @ terms, theta) / 120
    assert -MeanSquare(constant).bind(data).score(range(4)) == pytest.approx(epsilon)
    outcome = Decision().on_rule(Phi(constant).fit(data), X)
    assert np.average(MeanSquareJudge().losses(outcome, data)[0], weights=data.mass) == pytest.approx(epsilon)


@pytest.mark.parametrize("batch", [1, 17])
@pytest.mark.parametrize(
    "facts", [{}, {"loss": "balanced"}, {"weights": 2 + np.arange(120) % 5, "priors": [1, 2, 3]}], ids=list
)
@pytest.mark.parametrize("constant", [True, False])
def test_learning_online_ends_at_the_batch_answer(batch, facts, constant):
    data = ff.Dataset(X, y, **facts)
    rule = Phi(constant).fit(data.take(np.arange(2)))
    for start in range(2, 120, batch):
        rule = rule.update(data.take(np.arange(start, min(start + batch, 120))))
    assert rule.scores(X) == pytest.approx(Phi(constant).fit(data).scores(X))


def test_a_loaded_recognizer_learns_from_new_cases_in_the_tables_terms(tmp_path):
    labels, weights, system = (
        np.array(["a", "b", "c"])[y],
        2.0 + np.arange(120) % 5,
        ff.System("phi_terms(search=all)", None, "phi"),
    )
    system.fit(X[:60], labels[:60], weights=weights[:60]).save(tmp_path / "model")
    updated = (
        ff.load(tmp_path / "model")
        .update(X[60:119], labels[60:119], weights[60:119])
        .update(X[119:], labels[119:], weights[119:])
    )
    whole = system.fit(X, labels, weights=weights)
    assert updated.rule.scores(updated.transform(X)) == pytest.approx(whole.rule.scores(whole.transform(X)))


@pytest.mark.parametrize(
    ("u", "message"), [("phi(adjust=True)", "all its rows at once"), ("knn", "does not learn online")]
)
def test_a_rule_that_cannot_learn_online_says_so(u, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System("all", None, u).fit(X, y).update(X, y)


def test_a_feature_in_no_kept_term_is_not_measured():
    table = np.random.default_rng(0).normal(size=(300, 5))
    labels = table[:, 1] * table[:, 3] > 0
    for b, u in (("mean_square", "phi"), ("wilks", "qda"), ("wrapper", "lda")):
        recognizer = ff.System("phi_terms(search=forward(size=1))", b, u).fit(table, labels)
        assert (recognizer.terms, recognizer.features) == (["x2*x4"], ["x2", "x4"])
        assert (recognizer.predict(table[:, [1, 3]]) == labels).mean() > 0.75


def test_forward_picks_the_terms_that_mlxtend_picks():
    table, labels = blobs(150, 5, classes=2)
    expansion = PolynomialFeatures(2, include_bias=False)
    peer = SequentialFeatureSelector(LinearRegression(), 6, cv=0, scoring="r2").fit(
        expansion.fit_transform(scale(table)), labels
    )
    expected = expansion.get_feature_names_out([f"x{n}" for n in range(1, 6)])[list(peer.k_feature_idx_)]
    terms = ff.System("phi_terms(search=forward(size=6))", "mean_square", "phi").fit(table, labels).terms
    assert {term.replace("*", " ") for term in terms} == set(expected)


def test_branch_and_bound_finds_the_provably_best_terms():
    exact, every = (
        ff.System(f"phi_terms(search={t}(size=5))", "mean_square", "phi").fit(X, y)
        for t in ("branch_and_bound", "exhaustive")
    )
    assert (exact.terms, exact.picked.proven) == (every.terms, True)
    with pytest.raises(ff.FourfoldError, match="branch_and_bound needs"):
        ff.System("phi_terms(search=branch_and_bound)", "wrapper")


@pytest.mark.parametrize("settings", ["", ", scale=False"])
def test_dependent_terms_are_skipped(settings):
    table = np.column_stack([X[:, :2], X[:, 2] > 0, X[:, 0] + X[:, 1]])
    recognizer, regular = (
        ff.System(f"phi_terms(search=all{settings})", None, "phi").fit(t, y) for t in (table, table[:, :3])
    )
    assert "x3^2" not in recognizer.terms
    assert recognizer.rule.scores(recognizer.transform(table)) == pytest.approx(
        regular.rule.scores(regular.transform(table[:, :3]))
    )


def test_degree_four_near_a_million_is_as_accurate_as_near_one():
    near, far = (ff.System("phi_terms(4, search=all)", None, "phi").fit(X[:, :2] + offset, y) for offset in (1, 1e6))
    assert far.rule.scores(far.transform(X[:, :2] + 1e6)) == pytest.approx(
        near.rule.scores(near.transform(X[:, :2] + 1)), abs=1e-7
    )


def test_a_space_too_large_for_memory_is_refused_with_its_size():
    with pytest.raises(ff.FourfoldError, match=r"makes 4,598,125 terms, which for 120 rows need about 14 GB"):
        ff.System("phi_terms(4)").fit(*blobs(120, 100))


def test_a_term_costs_its_measurements_once():
    path = (
        ff.System("phi_terms(search=forward(max_size=6))", "mean_square", "phi")
        .fit(X, y, costs=[1, 10, 100, 1000])
        .path
    )
    assert all(each.price == sum(10 ** (int(name[1]) - 1) for name in each.features) for each in path)


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_the_named_systems_tell_the_irises_apart(number):
    assert ff.evaluate(ff.System.named(f"ishaku_s{number}"), IRIS, SPECIES, repeats=1).error < 0.08


def test_the_first_named_system_keeps_every_term_of_its_features():
    recognizer = ff.System.named("ishaku_s1").sized(2).fit(*mixed()[:1], mixed()[1], ignore=["colour", "soil"])
    assert recognizer.terms == ["size", "size^2", "wind", "size*wind", "wind^2"]
