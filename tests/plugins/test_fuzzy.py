import itertools
import re

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.testing import parametrize_with_checks
from fourfold_fuzzy import Fuzzy
from fourfold_fuzzy.cover import Cover
from fourfold_fuzzy.relation import compose, gradient
from tests.tables import blobs, mixed

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
X, y = blobs(90, 3)
DATA = ff.Dataset(X, y)
KINDS = pytest.mark.parametrize("kind", [1, 2, 3, 4])


@parametrize_with_checks(["fuzzy(kind=2, masking=0.5)", "fuzzy(kind=3, sets=3)", "fuzzy(kind=4, masking=1)"])
def test_other_settings_conform(check):
    check()


@pytest.mark.parametrize(("table", "sets", "least"), [("iris", 5, 0.94), ("wine", 5, 0.94), ("telugu_vowel", 9, 0.85)])
def test_the_cross_validated_accuracy_reaches_its_mark(real, table, sets, least):
    assert 1 - ff.evaluate(ff.System("all", None, Fuzzy(sets=sets)), real(table)).error >= least


@KINDS
def test_every_kind_tells_the_irises_apart(real, kind):
    assert ff.evaluate(ff.System("all", None, Fuzzy(kind)), real("iris")).error <= 0.06


@KINDS
@pytest.mark.parametrize("masking", [0, 0.3, 1])
def test_the_memberships_are_the_composition_over_the_whole_grid(kind, masking):
    rule = Fuzzy(kind, 4, masking).fit(DATA)
    places = np.clip((X - rule.cover.lows) / rule.cover.steps, 0, 3)
    grid = np.array(list(itertools.product(range(4), repeat=3)))
    triangles = np.maximum(1 - np.abs(places[:, None] - grid) / (1 + masking), 0)
    degrees = triangles.prod(axis=2) if kind in (2, 4) else triangles.min(axis=2)
    degrees /= degrees.max(axis=1, keepdims=True)
    relation = np.zeros((64, 3))
    relation[rule.cells] = rule.relation
    expected = (np.multiply if kind < 3 else np.minimum)(degrees[:, :, None], relation).max(axis=1)
    assert rule.memberships(X) == pytest.approx(expected)


@KINDS
def test_the_gradient_is_that_of_finite_differences(kind):
    firing, generator = Cover.of(DATA, 3, 0).jointly(X, kind in (2, 4)), np.random.default_rng(0)
    relation, targets, mass = generator.random((27, 3)), generator.random((90, 3)), generator.random(90)

    def error(changed):
        return mass @ ((compose(*firing, changed, kind < 3) - targets) ** 2).sum(axis=1) / 2

    expected = [
        (error(relation + step) - error(relation - step)) / 2e-7 for step in 1e-7 * np.eye(81).reshape(-1, 27, 3)
    ]
    assert gradient(*firing, relation, kind < 3, targets, mass).ravel() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("product", [True, False])
def test_the_gradient_is_not_zero_at_a_tie(product):
    firing = np.array([0, 2]), np.array([0, 1]), np.array([0.5, 0.5])
    assert (gradient(*firing, np.full((2, 1), 0.5), product, np.ones((1, 1)), np.ones(1)) < 0).all()


@KINDS
def test_descent_lowers_the_squared_error(kind):
    first, last = (((Fuzzy(kind, epochs=n).fit(DATA).memberships(X) - np.eye(3)[y]) ** 2).sum() for n in (0, 50))
    assert last < first


def test_descent_lowers_the_held_out_error(real):
    data = real("vehicle").select(range(4))
    first, last = (ff.evaluate(ff.System("all", None, Fuzzy(epochs=n)), data, repeats=1).error for n in (0, 20))
    assert last < first - 0.03


@pytest.mark.parametrize("width", [8, 200])
def test_memory_does_not_grow_as_the_sets_to_the_power_of_the_features(width):
    rule = Fuzzy(sets=50).fit(ff.Dataset(*blobs(30, width)))
    assert max(len(member.relation) for member in rule.members) <= 30 * 2**6
    assert len({name for member in rule.members for name in member.cover.names}) == width


@pytest.mark.parametrize("rows", [12, 90])
def test_an_outlying_row_does_not_stretch_the_sets(rows):
    values = np.linspace(0, 8, rows)
    cover = Cover.of(ff.Dataset(np.append(values, 500)[:, None], np.arange(rows + 1) % 2), 5, 0)
    assert (cover.lows[0], cover.steps[0]) == (0, 2)


def test_a_rare_class_that_lies_apart_is_no_outlier():
    values = np.append(np.linspace(0, 1, 197), [20, 21, 22])[:, None]
    labels = (values[:, 0] > 5).astype(int)
    assert Fuzzy().fit(ff.Dataset(values, labels)).scores(values).argmax(axis=1).tolist() == labels.tolist()


def test_a_column_that_is_nearly_all_zero_keeps_its_range():
    values = np.append(np.zeros(98), [4, 4])[:, None]
    assert Cover.of(ff.Dataset(values, np.arange(100) % 2, groups=False), 5, 0).steps[0] == 1


@pytest.mark.parametrize(("width", "masking"), [(7, 0), (9, 0), (6, 0.25)])
def test_features_that_act_together_are_still_learned_among_many(width, masking):
    values = np.random.default_rng(0).uniform(-1, 1, (900, width))
    labels = (values[:, 0] * values[:, 1] > 0).astype(int)
    rule = Fuzzy(sets=4, masking=masking).fit(ff.Dataset(values[:600], labels[:600]))
    assert (rule.scores(values[600:]).argmax(axis=1) == labels[600:]).mean() > 0.8


@pytest.mark.parametrize("width", [4, 13])
def test_the_summary_is_short_and_agrees_with_the_model_as_often_as_it_says(real, width):
    data = real("wine").select(range(width))
    recognizer = ff.System("all", None, "fuzzy").fit(data)
    rule = recognizer.rule
    nearest = np.ceil((data.X - rule.cover.lows) / rule.cover.steps - 0.5).clip(0, 4)
    holds = np.array(
        [np.all([np.isin(nearest[:, at], sets) for at, sets in each.allowed.items()], axis=0) for each in rule.summary]
    )
    assert (holds.sum(axis=0) == 1).all()
    labels = np.array([each.label for each in rule.summary])[holds.argmax(axis=0)]
    agreement = (data.classes[labels] == recognizer.predict(data)).mean()
    text = recognizer.formula()
    assert int(re.search(r"for (\d+)% of the training rows", text)[1]) == pytest.approx(100 * agreement, abs=1.5)
    assert f"model's {len(rule.all_rules(recognizer.terms, recognizer.classes)):,} rules" in text
    assert text.count("the model agrees") <= 12


def test_a_cell_never_seen_is_decided_by_the_features_own_rules():
    rule = Fuzzy(sets=2).fit(ff.Dataset([[0.0, 0, 1], [0, 1, 0], [1, 1, 1], [1, 1, 1]], [0, 0, 1, 1]))
    assert rule.memberships(np.zeros((1, 3)))[0, 0] > 0.9


@pytest.mark.parametrize("width", [3, 9])
def test_the_order_of_the_columns_changes_nothing(width):
    data = ff.Dataset(*blobs(60, width))
    order = np.roll(range(width), 1)
    found = Fuzzy(3).fit(data.select(order)).memberships(data.X[:, order] + 0.5)
    assert found == pytest.approx(Fuzzy(3).fit(data).memberships(data.X + 0.5))


def graded():
    x = np.tile(np.linspace(0, 1, 5), 6)
    return pd.DataFrame({"x": x, "is_a": 0.9 - 0.6 * x, "is_b": 0.2 + 0.6 * x}), np.where(x > 0.6, "b", "a")


def test_graded_targets_are_learned_in_every_fold():
    (frame, labels), system = graded(), ff.System("all", None, "fuzzy(memberships='is_')")
    recognizer = system.fit(frame, labels, ignore=["is_a", "is_b"])
    assert recognizer.rule.memberships(recognizer.transform(frame)) == pytest.approx(frame[["is_a", "is_b"]].to_numpy())
    assert ff.evaluate(system, frame, labels, ignore=["is_a", "is_b"]).error == 0


@pytest.mark.parametrize(
    ("start", "ignore", "message"),
    [("is_", [], "give the class away"), ("in_", [], "in_a"), ("is_", ["is_a", "is_b"], '"is_b" at .* from 0 to 1')],
)
def test_wrong_memberships_are_named(start, ignore, message):
    frame, labels = graded()
    frame.loc[3, "is_b"] = 2
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System("all", None, Fuzzy(memberships=start)).fit(frame, labels, ignore=ignore)


def test_the_rules_are_in_words_and_the_tables_own_units(real):
    text = ff.System("all", None, "fuzzy(sets=3)").fit(real("iris").select([2, 3])).formula()
    assert "is small at 1, medium at 3.95, large at 6.9." in text
    assert any(line.count("is small") == 2 and ": setosa, " in line for line in text.splitlines())


def test_text_has_a_crisp_set_for_each_level():
    assert "colour is brown" in ff.System("all", None, "fuzzy").fit(*mixed()).formula()
