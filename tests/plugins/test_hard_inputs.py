"""Hard inputs, and the order and units of the columns, for every bundled part."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.registry import registry
from fourfold.slots import SLOTS
from tests.tables import blobs, mixed

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
TEXTS = {
    "importance": "importance(logistic)",
    "budget": "budget(2)",
    "spa": "spa(4, 3)",
    "phi_terms": "phi_terms(search=forward(max_size=3))",
}
BUNDLED = [(slot, offer.name) for slot in SLOTS for offer in registry().offers[slot] if offer.source == "fourfold"]
IN_ORDER_BY_DEFINITION = {"single_pass", "sequential", "spa", "network", "boosted_trees", "average"}
POINTS = {"points", "conditions"}
"""They take two classes, and their thresholds are round numbers, which depend on the units."""
every_part = pytest.mark.parametrize(("slot", "name"), BUNDLED, ids=[f"{SLOTS[s].letter}-{n}" for s, n in BUNDLED])
all_but_points = pytest.mark.parametrize(("slot", "name"), [part for part in BUNDLED if part[1] not in POINTS])


def system(slot, name, t="forward(max_size=3)"):
    """A discriminant gets a set number of features, and any other part gets lda."""
    t = "forward(size=2)" if slot == "discriminant" and t != "all" else t
    slots = {"extraction": t, "discriminant": "lda", "discriminant_criterion": "error(cv=3)"}
    return ff.System(**slots | {slot: TEXTS.get(name, name)})


def priced(data, name):
    price = {"budget": 1, "expenses": 0.001}.get(name)
    return data.with_facts(costs=dict.fromkeys(data.problem.table.names, price)) if price else data


@pytest.fixture(scope="module")
def case(made_up):
    return functools.cache(lambda name: ff.read_table(made_up / f"{name}.csv"))


@all_but_points
def test_units_and_rounding_change_no_prediction_and_a_sum_does_no_harm(case, slot, name):
    clean, odd, flat, copied = (
        system(slot, name).fit(priced(case(each), name)).predict(case(each))
        for each in ("clean", "odd_units", "almost_constant", "copied_column")
    )
    assert clean.tolist() == odd.tolist() == flat.tolist()
    assert abs((copied == case("clean").labels).mean() - (clean == case("clean").labels).mean()) < 0.25


@every_part
def test_a_perfect_separator_gives_no_error(case, slot, name):
    data = priced(case("perfect_separator"), name)
    chosen = system(slot, name).replace(**{"extraction": "forward(max_size=2)"} if slot == "discriminant" else {})
    recognizer = chosen.fit(data)
    assert (recognizer.predict(data) == data.labels).all()
    assert "flag" in recognizer.features


@every_part
def test_subjects_do_not_leak_and_noise_is_noise(case, slot, name):
    subjects = priced(case("repeated_subjects"), name)
    assert ff.evaluate(system(slot, name, "all"), subjects, cv=3, repeats=1, checks=False).error > 0.25


@all_but_points
def test_a_class_of_two_rows_works_in_nested_folds(slot, name):
    X, y = blobs(24, 3, classes=2, apart=3)
    y[:2] = 2
    assert ff.evaluate(system(slot, name), priced(ff.Dataset(X, y), name), cv=3, repeats=1, checks=False).error < 0.4


@pytest.mark.parametrize("name", [name for slot, name in BUNDLED if slot == "discriminant"])
def test_the_prediction_is_the_most_probable_class_even_for_gaps_and_new_categories(name):
    frame, labels = mixed(90)
    labels = labels == "elm" if name in POINTS else labels
    recognizer, new = ff.System("all", None, name).fit(frame, labels), frame.assign(soil="peat", wind=np.nan)
    Z = recognizer.transform(new)
    scores = recognizer.predict_proba(new) if recognizer.gives_probabilities else recognizer.rule.scores(Z)
    assert not np.isnan(scores).any()
    assert recognizer.predict(new).tolist() == recognizer.classes[scores.argmax(axis=1)].tolist()


@pytest.mark.parametrize(("slot", "name"), [part for part in BUNDLED if part[1] not in IN_ORDER_BY_DEFINITION | POINTS])
@settings(max_examples=3)
@given(
    order=st.permutations(range(4)),
    powers=st.lists(st.integers(-9, 9), min_size=4, max_size=4),
    seed=st.integers(0, 99),
)
def test_reordering_and_rescaling_the_columns_changes_no_prediction(slot, name, order, powers, seed):
    X, y = blobs(90, 4, seed=seed)
    chosen = system(slot, name, {"discriminant": "all", "feature_criterion": "exhaustive(size=2)"}.get(slot, "forward"))
    plain, moved = (
        chosen.fit(priced(ff.Dataset(table[:60], y[:60]), name))
        for table in (X, (X * 10.0 ** np.array(powers))[:, order])
    )
    tied = plain.picked.score is not None and plain.picked.score == pytest.approx(moved.picked.score, rel=1e-12)
    if not (tied and plain.support != sorted(order[each] for each in moved.support)):
        assert moved.predict((X * 10.0 ** np.array(powers))[:, order]).tolist() == plain.predict(X).tolist()
