import itertools
import json

import attrs
import numpy as np
import pytest

import fourfold as ff
from fourfold.io.fact_files import read_costs_file
from fourfold.plugin.text import one_part
from tests.spies import Counting
from tests.tables import blobs

X, y = blobs(150, 8)
EXPENSIVE = {"thalach", "exang", "oldpeak", "slope", "ca", "thal"}


@attrs.frozen
class Additive(Counting):
    offers = frozenset({"additive"})


ADDED = Additive(lambda columns: np.sqrt(np.array(columns) + 2).sum())


@pytest.fixture(scope="module")
def heart(shared, real):
    return real("heart_cleveland").with_facts(costs=read_costs_file(shared / "data/heart_cleveland_costs.csv"))


def every_set(data, limit):
    sets = (
        each
        for size in range(1, len(data.features) + 1)
        for each in itertools.combinations(range(len(data.features)), size)
    )
    return [each for each in sets if data.price(each) <= limit]


def test_a_shared_price_is_paid_once():
    costs = [ff.Price(7, "blood", 5), ff.Price(4, "blood", 2), 10, *[0] * 5]
    data = ff.Dataset(X, y, costs=costs)
    assert [data.price(features) for features in ([0], [1], [0, 1], [0, 1, 2])] == [7, 4, 9, 19]


def test_a_cheap_stand_in_is_preferred_to_a_dear_feature():
    labels = np.arange(150) % 2
    table = np.column_stack([X[:, 0] + 40 * labels, X[:, 1] + 20 * labels, X[:, 2]])
    assert ff.System.named("quick").fit(table, labels).support == [0]
    assert ff.System.named("quick").fit(table, labels, costs=[100, 1, 1]).support == [1]


@pytest.mark.parametrize("t", ["individual", "forward", "backward", "floating", "add_del", "single_pass"])
def test_sequential_searches_also_propose_a_path_by_gain_per_price(t):
    gains, costs = np.array([9, 8, 3, 2]), [90, 40, 1, 1]
    data = ff.Dataset(X[:, :4], y, costs=costs)
    proposed = one_part(f"{t}(size=2)", "extraction").propose(
        data, Counting(lambda columns: gains[list(columns)].sum())
    )
    assert [(step.key, sorted(step.extractor.columns)) for step in proposed] == [(2, [0, 1]), ("2, by price", [2, 3])]


@pytest.mark.parametrize("t", ["individual", "forward", "backward", "floating", "recursive"])
@pytest.mark.parametrize("costs", [[1, 50, 1], [1, 1, 50]])
def test_of_two_features_that_lower_the_score_alike_the_path_by_price_keeps_the_cheaper(t, costs):
    gains = np.array([9, -1, -1])
    data = ff.Dataset(X[:, :3], y, costs=costs)
    proposed = one_part(f"{t}(size=2)", "extraction").propose(
        data, Counting(lambda columns: gains[list(columns)].sum())
    )
    by_price = next(step for step in proposed if step.key == "2, by price")
    assert data.price(by_price.extractor.columns) == 2


def test_mrmr_by_price_takes_the_cheaper_of_two_near_copies():
    labels = np.arange(150) % 2
    weak = X[:, 1] + labels
    data = ff.Dataset(np.column_stack([X[:, 0] + 40 * labels, weak, weak + 0.01 * X[:, 2]]), labels, costs=[1, 50, 1])
    proposed = one_part("forward(size=2)", "extraction").propose(data, ff.System("forward", "mrmr").feature_criterion)
    assert {step.key: list(step.extractor.columns) for step in proposed}["2, by price"] == [0, 2]


def test_expenses_buys_more_tests_as_an_error_costs_more(heart):
    system = ff.System(discriminant="lda", discriminant_criterion="expenses")
    bought = [set(system.fit(heart, loss=[[0, price], [price, 0]]).features) for price in (100, 1000, 10_000)]
    assert len(bought[0]) < len(bought[1]) < len(bought[2])
    assert [bool(tests & EXPENSIVE) for tests in bought] == [False, False, True]


def test_expenses_says_when_nothing_is_within_its_limit():
    notes = [ff.System("all", None, "lda", f"expenses({limit})").fit(X, y, costs=[1] * 8).notes for limit in (7, 9)]
    assert ("No system is within the limit of 7" in notes[0][0], notes[1]) == (True, ())


@pytest.mark.parametrize("limit", [1, 10, 30, 120, 250])
def test_budget_matches_the_exhaustive_optimum_on_the_heart_tests(heart, limit):
    recognizer = ff.System(f"budget({limit})", "wilks", "lda").fit(heart)
    best = max(every_set(heart, limit), key=one_part("wilks", "feature_criterion").bind(heart).score)
    assert (recognizer.support, recognizer.picked.proven) == (list(best), True)
    assert recognizer.picked.price <= limit


@pytest.mark.parametrize("limit", ["", ", size=2", ", max_size=2"])
def test_budget_is_exact_for_a_criterion_that_is_not_monotone(limit):
    data = ff.Dataset(X, y, costs=range(1, 9))
    value = lambda columns: np.random.default_rng(sorted(columns)).random()  # noqa: E731
    sets = [each for each in every_set(data, 14) if not limit or len(each) == 2 or ("max" in limit and len(each) == 1)]
    assert ff.System(f"budget(14{limit})", Counting(value), "lda").fit(data).support == list(max(sets, key=value))


def test_budget_solves_a_large_knapsack_when_scores_add_up():
    generator = np.random.default_rng(0)
    costs, gains = generator.integers(1, 30, 60), generator.uniform(0, 1, 60)
    most = np.zeros(201)
    for cost, gain in zip(costs, gains, strict=True):
        most[cost:] = np.maximum(most[cost:], most[:-cost] + gain)
    system = ff.System("budget(200)", Additive(lambda columns: gains[list(columns)].sum()), "lda")
    assert system.fit(*blobs(150, 60), costs=costs).picked.score == pytest.approx(most[-1])


def test_past_15_features_budget_keeps_its_limit_and_claims_no_proof():
    picked = ff.System("budget(20)", "wilks", "lda").fit(*blobs(150, 40), costs=1 + np.arange(40) % 7).picked
    assert (picked.price <= 20, picked.proven) == (True, False)


@pytest.mark.parametrize(
    ("slots", "facts", "message"),
    [
        (["budget(5)"], {}, "budget needs costs"),
        ([None, None, None, "expenses"], {}, "expenses needs costs"),
        (["budget(0.5)"], {"costs": [1] * 8}, "No feature was found within the budget"),
        (["budget(1)"], {"costs": [1] * 8, "require": [0, 1]}, "required features cost 2"),
        ([], {"costs": {"x1": 1}}, 'No cost is given for "x2"'),
    ],
)
def test_what_cannot_be_bought_is_refused(slots, facts, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System(*slots).fit(X, y, **facts)


def test_the_command_shows_the_price_and_what_a_higher_one_buys(shared, command):
    arguments = (
        "fit",
        shared / "data/heart_cleveland.csv",
        "--costs",
        shared / "data/heart_cleveland_costs.csv",
        "--system",
        "quick",
        "--repeats",
        1,
    )
    out, price = command(*arguments).out, json.loads(command(*arguments, "--json").out)["price"]
    assert f"at a price of {price:,.2f}".removesuffix(".00") in out
    assert "What a higher price buys" in out


def test_a_menu_by_price_says_when_it_holds_only_sets_of_one_size(shared, command):
    table = shared / "data/heart_cleveland.csv"
    costs = shared / "data/heart_cleveland_costs.csv"
    out = command("fit", table, "--costs", costs, "--repeats", 1, "--size", 3, "--system", "quick").out
    assert "the best set of 3 that it could pay for" in " ".join(out.split())


@pytest.mark.parametrize("limit", ["9", "14, size=3", "30, max_size=4"])
def test_the_knapsack_pays_a_shared_price_once(limit):
    costs = [
        ff.Price(6, "a", 1),
        2,
        ff.Price(7, "b", 2),
        ff.Price(7, "a", 2),
        3,
        ff.Price(5, "b", 1),
        ff.Price(6, "a", 1),
        4,
    ]
    data = ff.Dataset(X, y, costs=costs)
    found, tried = (ff.System(f"budget({limit})", b, "lda").fit(data).support for b in (ADDED, Counting(ADDED.value)))
    assert found == tried


def test_the_knapsack_is_quick_when_thousands_of_features_nearly_tie():
    gains = 1 + np.random.default_rng(0).integers(3, size=2000) / 100
    system = ff.System("budget(20.5)", attrs.evolve(ADDED, value=lambda columns: gains[list(columns)].sum()), "lda")
    assert system.fit(*blobs(30, 2000), costs=[1] * 2000).support == np.flatnonzero(gains == 1.02)[:20].tolist()


def test_expenses_may_buy_nothing_and_an_exact_search_weighs_prices_too(heart):
    loss = [[0, 100], [100, 0]]
    assert ff.System("branch_and_bound", None, "lda", "expenses").fit(heart, loss=loss).features == ["cp"]
    assert ff.System(None, None, "lda", "expenses").fit(X, y, costs=[5] * 8).features == []
