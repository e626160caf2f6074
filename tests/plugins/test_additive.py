"""The additive rule, the criterion that fits its terms, and the search that keeps a few sizes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

import fourfold as ff
from fourfold.numerics import Curves
from fourfold.plugin.text import one_part
from fourfold_linear import Additive
from tests.criteria import bind
from tests.tables import blobs, mixed, subjects

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
ADDITIVE = ff.System("all", None, "additive")


@pytest.mark.parametrize("classes", [2, 3])
def test_additive_is_ridge_logistic_regression_on_its_terms(classes):
    X, y = blobs(150, 3, classes)
    rule = Additive(ridge=2).fit(ff.Dataset(X, y).view)
    Z = rule.curves.taming.apply(X)
    knots = np.percentile(Z, [10, 30, 50, 70, 90], axis=0, method="nearest")
    terms = np.hstack([Z, *(0.35 * np.tanh(2.5 * (Z - knot)) for knot in knots)])
    peer = LogisticRegression(C=1 / 2, tol=1e-10, max_iter=2000).fit(terms, y)
    assert rule.probabilities(X) == pytest.approx(peer.predict_proba(terms), abs=1e-4)


def test_a_whole_weight_is_so_many_copies_of_the_row():
    X, y = blobs(60, 3)
    weights = 1 + np.arange(60) % 3
    repeated = ADDITIVE.fit(X.repeat(weights, axis=0), y.repeat(weights), groups=False)
    assert ADDITIVE.fit(X, y, weights=weights).predict_proba(X) == pytest.approx(repeated.predict_proba(X))


def test_over_a_population_with_the_priors_the_mean_probabilities_are_the_priors():
    X, y = blobs(120, 3, classes=2)
    probabilities = ADDITIVE.fit(X, y, priors={0: 0.1, 1: 0.9}).predict_proba(X)
    assert 0.1 * probabilities[y == 0, 1].mean() + 0.9 * probabilities[y == 1, 1].mean() == pytest.approx(0.9, abs=1e-3)


def test_a_blank_has_a_value_of_its_own_also_in_the_formula():
    y = np.arange(300) % 2
    X = np.where(y[:, None] == 1, np.nan, np.arange(300)[:, None] % 3)
    recognizer = ADDITIVE.fit(X, y, groups=False, use_blanks=True)
    assert recognizer.predict([[np.nan], [1.0]]).tolist() == [1, 0]
    for cell, expected in (None, 1), (1.0, 0):
        exec(recognizer.formula(), names := {"row": {"x1": cell}})
        assert names["predicted"] == expected


def test_with_groups_the_ridge_is_not_tuned_to_remember_them():
    X, y, groups = subjects(30, 6, 8)
    told, untold = (ADDITIVE.fit(X, y, groups=each).predict_proba(X)[np.arange(180), y] for each in (groups, False))
    assert told.mean() < 0.7 < 0.9 < untold.mean()


def test_an_importance_is_the_variance_of_what_the_column_adds_to_the_scores():
    X, y = blobs(100, 3)
    rule = Additive().fit(ff.Dataset(X, y).view)
    alone = [rule.scores(np.where(np.arange(3) == column, X, 0)) for column in range(3)]
    expected = [(each - each.mean(axis=1, keepdims=True)).var(axis=0).sum() for each in alone]
    assert rule.importances == pytest.approx(expected)


def view_of(kind):
    frame, y = mixed(90)
    frame["depth"] = np.random.default_rng(1).exponential(size=90)
    if kind == "constant":  # As a column may be within a fold.
        return ff.Dataset(frame.assign(flag=np.arange(90) == 0), y).view.take(np.arange(1, 90))
    if kind == "wide":
        return ff.Dataset(*blobs(12, 8)).view
    facts = {
        "categories": {},
        "blanks": {"use_blanks": True},
        "weights": {"weights": np.linspace(1, 3, 90)},
        "sensors": {"sensors": {"pair": ["size", "soil"]}},
    }
    return ff.Dataset(frame, y, **facts[kind]).view


KINDS = ["categories", "blanks", "weights", "sensors", "constant", "wide"]


@pytest.mark.parametrize("kind", KINDS)
def test_additive_fit_is_akaikes_criterion_for_a_ridge_regression(kind):
    data = view_of(kind)
    curves = Curves.of(data.X, data.space.indicators, data.space.with_missing(), straight=kind == "wide")
    terms, targets, mass = curves.apply(data.with_missing()), np.eye(3)[data.y], data.mass * data.cases / len(data)
    blocks = data.blocks[0], data.blocks[1], data.blocks[-1]
    columns = [column for block in blocks for column in block]
    chosen = terms[:, np.isin(curves.owners, columns)]
    peer = Ridge(alpha=3).fit(chosen, targets, sample_weight=mass)
    left = mass @ np.square(targets - peer.predict(chosen)).sum(axis=1) + 3 * np.square(peer.coef_).sum()
    total = mass @ np.square(targets - np.average(targets, axis=0, weights=mass)).sum(axis=1)
    freedom = 0
    for block in blocks:
        own = terms[:, np.isin(curves.owners, block)]
        squares = np.linalg.svdvals(np.sqrt(mass)[:, None] * (own - np.average(own, axis=0, weights=mass))) ** 2
        freedom += (squares / (squares + 3)).sum()
    assert bind("additive_fit(3)", data).score(columns) == pytest.approx(
        data.cases * np.log(total / left) - 2 * freedom
    )


@pytest.mark.parametrize("has_gram", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_the_fast_path_of_additive_fit_equals_its_plain_score(kind, has_gram, monkeypatch):
    if not has_gram:
        monkeypatch.setattr("fourfold_phi.additive_fit._MOST_TERMS_FOR_GRAM", 0)
    data = view_of(kind)
    scorer = bind("additive_fit", data)
    for features in [], [1], [1, 0], [1, 0, 3], [2]:
        columns = [column for feature in features for column in data.blocks[feature]]
        for block in (block for feature, block in enumerate(data.blocks) if feature not in features):
            assert scorer.block_additions(columns, np.array([block])) == pytest.approx(
                [scorer.score([*columns, *block])], abs=1e-8
            )


def test_the_fast_path_takes_a_column_that_needs_two_sensors():
    X, y = blobs(80, 4)
    data = ff.Dataset(pd.DataFrame(X, columns=list("abcd")), y, sensors={"p": ["a", "c"], "q": ["b", "c"]}).view
    (derived,) = data.space.derived
    scorer = bind("additive_fit", data)
    first, second, third = (column for column in range(4) if column != derived)
    for columns, added in ([first, second], derived), ([first, second, derived], third):
        assert scorer.additions(columns, np.array([added])) == pytest.approx([scorer.score([*columns, added])])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_with_one_class_additive_fit_has_no_score_and_a_search_still_ends():
    data = ff.Dataset(*blobs(60, 3)).view
    alone = data.training(np.flatnonzero(data.y == 0))
    assert np.isnan(bind("additive_fit", alone).score([0]))
    (step,) = one_part("forward(size=2)", "extraction").propose(alone, one_part("additive_fit", "feature_criterion"))
    assert len(step.extractor.columns) == 2


def sets_of(search, **facts):
    X, y = blobs(80, 10)
    data = ff.Dataset(pd.DataFrame(X).add_prefix("c"), y, **facts).view
    steps = one_part(search, "extraction").propose(data, one_part("additive_fit", "feature_criterion"))
    return [{data.features[each] for each in data.space.features_of(step.extractor.columns)} for step in steps]


@pytest.mark.parametrize(
    ("search", "facts", "sizes"),
    [
        ("forward", {}, [1, 2, 3, 5, 8, 10]),
        ("forward(size=4)", {}, [4]),
        ("forward(max_size=4)", {}, [1, 2, 3, 4]),
        ("forward", {"require": ["c0", "c3", "c6", "c9"]}, [4, 5, 8, 10]),
        ("forward", {"costs": {f"c{each}": 1 + each for each in range(10)}}, [1, 2, 3, 5, 8, 10]),
    ],
)
def test_sparsely_keeps_the_sets_of_its_search_at_a_few_sizes_and_ends_at_its_limit_or_at_all(search, facts, sizes):
    kept = sets_of(f"sparsely({search})", **facts)
    assert sorted({len(each) for each in kept}) == sizes
    assert all(each in sets_of(search, **facts) for each in kept if len(each) < 10)


def test_a_size_reaches_the_search_within_sparsely():
    system = ff.System("if_narrow(sparsely(forward(max_size=227)))", "additive_fit", "lda")
    assert len(system.fit(*blobs(80, 10), size=4).features) == 4


def test_with_many_terms_the_fit_without_principal_axes_is_that_of_its_ridge():
    X, y = blobs(500, 490, classes=2, apart=0.1)
    view = ff.Dataset(X, y, groups=False).view
    tuned = Additive().fit(view)
    assert tuned.probabilities(X) == pytest.approx(Additive(tuned.ridge).fit(view).probabilities(X), abs=0.01)
