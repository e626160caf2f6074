"""Every export, compiled and run, gives each row the class and the status that `assess` does."""

import functools

import attrs
import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold_ensemble import AverageRule
from tests.export.runners import in_python
from tests.model.test_formula import by_the_text
from tests.tables import blobs, mixed

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")

TREES = "boosted_trees(rounds=15)"
FAMILIES = [
    ("all", "lda"),
    ("all", "gaussian(0.5, 0.1)"),
    ("all", "naive_bayes"),
    ("all", "logistic(tame=True)"),
    ("all", TREES),
    ("all", "additive"),
    ("all", "average(lda, additive, weights=[1, 0])"),
    ("all", f"average({TREES}, kda(laplace, landmarks=20), lda, weights=[2, 1, 1])"),
    ("all", "kda(landmarks=20)"),
    ("all", "kda(sigma=0.02, landmarks=40)"),
    ("all", "dichotomy_tree"),
    ("all", "sequential"),
    ("karhunen_loeve(size=4)", "network"),
    ("karhunen_loeve(backward, size=3)", "lda"),
    ("kernel_canonical(size=2, landmarks=20)", "qda"),
    ("canonical", "ho_kashyap"),
    ("phi_terms(2, fourier, forward(size=6))", "phi(adjust=True)"),
]
NAMES = ["a\"b'); DROP TABLE cases; --", "*/ /* ??/", "select", "back\\slash\tand tab", "µ² {0} $1 ?"]
LEVELS = np.array(["it's", '"; --', "*/ ??/", "\\", "NULL", "a\nb", "é{}", "IT'S"], dtype=object)
LABELS = np.array(["'); --", '*/ "??/\\', "naïve\nNone"])


def hostile(rows, seed):
    """Numbers and text with missing values, under names that would break out of any language's quotes."""
    X, y = blobs(rows, 4, seed=0)
    generator = np.random.default_rng(seed)
    X = X + 0.3 * generator.normal(size=X.shape)
    X[:, 1] = np.exp(X[:, 1])
    X[generator.random(X.shape) < 0.05] = np.nan
    text = LEVELS[(2 * y + generator.integers(0, 4, rows)) % len(LEVELS)]
    text[generator.random(rows) < 0.1] = None
    return pd.DataFrame(dict(zip(NAMES, [*X.T, text], strict=True))), LABELS[y]


@functools.cache
def fitted_to_hostile(t, u):
    return ff.System(t, None, u).fit(*hostile(150, seed=0), use_blanks=True)


@functools.cache
def fitted_to_file(path, t, u):
    frame = pd.read_csv(path).drop(columns="class")
    return ff.System(t, None, u).fit(ff.read_table(path)), frame


def assert_agrees(run, recognizer, frame):
    expected = recognizer.assess(frame)
    assert len(set(expected.predicted)) > 1
    found = run(recognizer, frame)
    assert found == expected.predicted.tolist()
    # Of a case that lacks two numbers, an export does not test the combination.
    lacks_two = frame[recognizer.features].select_dtypes("number").isna().sum(axis=1).to_numpy() > 1
    may_differ = lacks_two & (expected.status == "unusual") & (np.array(found.statuses) == "filled")
    assert found.statuses == np.where(may_differ, "filled", expected.status).tolist()


@pytest.mark.parametrize(("t", "u"), FAMILIES)
def test_hostile_names_stay_text_and_new_rows_are_decided_alike(run, t, u):
    frame, _ = hostile(150, seed=1)
    frame.loc[::9, NAMES[-1]] = "unseen"
    frame.loc[::31, NAMES[0]] = 1e4  # Probabilities and kernels underflow.
    assert_agrees(run, fitted_to_hostile(t, u), frame)


@pytest.mark.parametrize(
    ("table", "t", "u"),
    [("penguins", *family) for family in FAMILIES]
    + [("house_votes", "all", TREES), ("heart_cleveland", "all", "logistic(tame=True)")],
)
def test_every_row_of_a_real_table_is_decided_alike(run, shared, table, t, u):
    assert_agrees(run, *fitted_to_file(shared / "data" / f"{table}.csv", t, u))


DECISIONS = {
    "loss": ("lda", 3, {"loss": [[0, 1, 4], [2, 0, 1], [9, 3, 0]], "priors": [1, 3, 5]}),
    "no call": ("qda", 3, {"abstain": 0.1}),
    "threshold": ("lda", 2, {"positive": 1, "sensitivity": 0.95}),
    "threshold on scores": ("minimum_distance", 2, {"positive": 0, "specificity": 0.95}),
}


@functools.cache
def fitted_to_decide(name):
    u, classes, facts = DECISIONS[name]
    X, y = blobs(300, 3, classes, apart=0.5)
    frame = pd.DataFrame(X).add_prefix("c")
    plain = ff.System("all", None, u).fit(frame, y)
    return ff.System("all", None, u).fit(frame, y, calibrate=plain.gives_probabilities, **facts), plain, frame


@pytest.mark.parametrize("name", DECISIONS)
def test_the_calibration_and_the_way_of_deciding_are_exported(run, name):
    recognizer, plain, frame = fitted_to_decide(name)
    assert recognizer.predict(frame).tolist() != plain.predict(frame).tolist()
    assert_agrees(run, recognizer, frame)


@pytest.mark.parametrize("name", [*DECISIONS, "plain"])
def test_the_stages_are_exported(run, name):
    u, classes, facts = DECISIONS.get(name, ("lda", 3, {}))
    X, y = blobs(300, 4, classes, apart=0.9)
    frame = pd.DataFrame(X).add_prefix("c")
    recognizer = ff.System("all", None, u).fit(frame, y, staged=True, **facts)
    frame = pd.DataFrame(3 * np.random.default_rng(0).normal(size=X.shape), columns=frame.columns)
    assert recognizer.predict(frame).tolist() != attrs.evolve(recognizer, staged=False).predict(frame).tolist()
    assert_agrees(run, recognizer, frame)


def test_every_status_is_given_and_an_empty_case_gets_no_class(run):
    generator = np.random.default_rng(0)
    y = np.arange(400) % 2
    together = generator.normal(size=400) + y
    frame = pd.DataFrame({name: together + 0.05 * generator.normal(size=400) for name in "abc"})
    recognizer = ff.System("all", None, "lda").fit(frame, y, abstain=0.2)
    rows = {
        "ok": [3, 3, 3],
        "filled": [3, 3, None],
        "unsure": [0.5, 0.5, 0.5],
        "unusual alone": [50, None, None],
        "unusual together": [2, -1, 2],
        "unusual without one": [2, -1, None],
        "empty": [None, None, None],
    }
    new = pd.DataFrame(rows.values(), columns=list("abc"), dtype=float)
    found = run(recognizer, new)
    assert found.statuses == [name.split()[0] for name in rows] == recognizer.assess(new).status.tolist()
    assert found[-1] is None


def test_codes_and_gross_values_are_read_as_predict_reads_them(run):
    frame, y = mixed(300)
    frame.loc[3::40, "size"] = -9
    frame.loc[[7, 100], "size"] = 99999
    frame.loc[4::50, "colour"] = "n.d."
    recognizer = ff.System("all", None, "lda", robust=True).fit(frame, y, missing=[-9, "n.d."])
    assert "size" in recognizer.schema.encoding.limits
    assert_agrees(run, recognizer, frame)


@pytest.mark.parametrize(("discriminant", "use_blanks"), [("lda", False), ("lda", True), ("logistic", True)])
def test_only_the_code_is_missing_and_far_values_keep_their_side(run, discriminant, use_blanks):
    y = np.arange(200) % 2
    frame = pd.DataFrame({"heat": 60 + 6 * y + np.random.default_rng(0).normal(size=200), "other": np.arange(200) % 7})
    frame.loc[1:60:2, "heat"] = -999
    recognizer = ff.System("all", None, discriminant, robust=True).fit(frame, y, use_blanks=use_blanks)
    new = pd.DataFrame({"heat": [-5000, -998, 400, 1e6, -999, np.nan, 59], "other": 3})
    assert recognizer.predict(new).tolist()[:4] == [0, 0, 1, 1]
    assert_agrees(run, recognizer, new)


def test_categories_may_be_booleans_and_whole_numbers(run):
    X, y = blobs(90, 2)
    frame = pd.DataFrame({"flag": (y == 1) ^ (X[:, 0] > 2), "code": 10 * (y > 0), "count": (3 * X[:, 1]).astype(int)})
    assert_agrees(run, ff.System("all", None, "lda").fit(frame, y, categorical=["code"]), frame)


def test_a_tree_may_be_hundreds_of_cuts_deep(run):
    frame = pd.DataFrame({"x": np.sqrt(np.arange(400))})
    recognizer = ff.System("all", None, "dichotomy_tree(small=1, pruning=0)").fit(
        frame, np.arange(400) // 2 % 2, groups=False
    )
    assert recognizer.predict(frame).tolist() == (np.arange(400) // 2 % 2).tolist()
    assert_agrees(run, recognizer, frame)


def test_averaged_rules_that_are_both_certain_are_floored_as_in_predict(run):
    X, y = blobs(150, 3)
    frame = pd.DataFrame(X).add_prefix("c")
    recognizer = ff.System("all", None, "average(lda, qda, weights=[1, 1])").fit(frame, y)
    assert_agrees(run, recognizer, 100 * frame)
    blend = recognizer.rule
    of_logarithms = AverageRule(blend.rules, blend.take_missing, blend.incomplete, blend.fills)
    assert_agrees(run, attrs.evolve(recognizer, rule=of_logarithms), 100 * frame)


def test_a_kernel_rule_may_have_more_landmarks_than_a_database_has_columns(run):
    X, y = blobs(60, 2, classes=2)
    frame = pd.DataFrame(X).add_prefix("c")
    small = ff.System("all", None, "kda(sigma=1, ridge=0.1)").fit(frame, y)
    # Copies of the landmarks that share their coefficients make the same rule, and take no time to fit.
    landmarks = np.tile(small.rule.landmarks, (35, 1))
    rule = attrs.evolve(small.rule, landmarks=landmarks, coefficients=np.tile(small.rule.coefficients, (35, 1)) / 35)
    assert len(landmarks) > 2000
    assert_agrees(run, attrs.evolve(small, rule=rule), frame)


@functools.cache
def fitted_with_many_trees():
    X, y = blobs(200, 4, classes=4, apart=0.5)
    frame = pd.DataFrame(X).add_prefix("c")
    return ff.System("all", None, "boosted_trees(rounds=520, leaves=3)").fit(frame, y), frame


def test_a_rule_may_have_more_trees_than_a_database_has_columns(run):
    recognizer, frame = fitted_with_many_trees()
    steps = recognizer.form().steps
    assert sum(len(step.trees) for step in steps if isinstance(step, ff.export.Forest)) > 2000
    assert_agrees(run, recognizer, frame)


def test_a_model_of_sensors_takes_the_columns_of_those_chosen(run):
    X, y = blobs(90, 4)
    frame = pd.DataFrame(X, columns=["acc_x", "gyro_x", "acc_y", "gyro_y"])
    sensors = {"acc": "acc_*", "gyro": "gyro_*"}
    recognizer = ff.System("forward(size=1)", "wilks", "lda").fit(frame, y, sensors=sensors)
    assert len(recognizer.features) == 2
    assert_agrees(run, recognizer, frame[recognizer.features])


def test_a_number_stands_for_the_level_that_spells_it_in_predict_the_formula_and_the_export():
    frame = pd.DataFrame({"code": ["01", "02", "03", "01"] * 15})
    recognizer = ff.System("all", None, "naive_bayes").fit(frame, list("abca") * 15, categorical=["code"], groups=False)
    new = pd.DataFrame({"code": [2, 3, 1]})
    assert recognizer.predict(new).tolist() == by_the_text(recognizer.formula(), new) == list("bca")
    assert in_python(recognizer.export("python"), new) == list("bca")
