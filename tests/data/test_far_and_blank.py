"""A far value stays far, and a blank is no evidence unless the user says so. Saved models are tried on fresh rows."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import fourfold as ff
from fourfold.data.training import TrainingSet
from fourfold.sklearn import SystemClassifier

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")

QUICK = ff.System.named("quick")


def with_all(discriminant):
    return ff.System("all", None, discriminant, robust=True)


def reloaded(recognizer, tmp_path):
    recognizer.save(tmp_path / "model")
    return ff.load(tmp_path / "model")


def on_fresh_rows(made_up, tmp_path, name, **facts):
    recognizer = reloaded(ff.System().fit(ff.read_table(made_up / f"guesses/{name}.csv", **facts)), tmp_path)
    fresh = pd.read_csv(made_up / f"guesses/{name}_fresh.csv")
    return recognizer, fresh, fresh["class"].to_numpy()


def test_spikes_in_any_of_twenty_channels_are_found(made_up, tmp_path):
    recognizer, fresh, y = on_fresh_rows(made_up, tmp_path, "spikes", loss="balanced", positive="yes", groups=False)
    right = recognizer.predict(fresh) == y
    assert min(right[y == "yes"].mean(), right[y == "no"].mean()) > 0.9


def test_a_low_code_does_not_make_very_hot_cases_normal(made_up, tmp_path):
    recognizer, fresh, y = on_fresh_rows(made_up, tmp_path, "low_code")
    assert (recognizer.predict(fresh) != y).mean() < 0.05


def test_a_cohort_that_never_measured_a_marker_keeps_its_risk(made_up, tmp_path):
    recognizer, fresh, y = on_fresh_rows(made_up, tmp_path, "never_assayed")
    for each in (recognizer, ff.System().fit(ff.read_table(made_up / "guesses/never_assayed.csv"), size=2)):
        assert (each.predict(fresh) != y).mean() < 0.19
        assert each.predict_proba(fresh)[:, 1].mean() == pytest.approx((y == "yes").mean(), abs=0.05)
        assert ("ok" in each.assess(fresh).status) != ("m2" in each.features)


@pytest.mark.parametrize(("options", "low", "high"), [([], 0.35, 0.5), (["--use-blanks"], 0.2, 0.33)])
def test_telling_blanks_lower_the_error_only_on_request(made_up, command, options, low, high):
    table = made_up / "verdicts/telling_blanks.csv"
    assert (
        low
        < json.loads(command("fit", table, "--system", "quick", "--repeats", 1, "--json", *options).out)["error"]
        < high
    )


def test_a_study_file_asks_for_the_blanks_of_one_table(made_up, command, tmp_path):
    path = json.dumps(str(made_up / "verdicts/telling_blanks.csv"))
    study = tmp_path / "study.toml"
    study.write_text(f'systems = ["quick"]\n[tables.a]\npath = {path}\n[tables.b]\npath = {path}\nuse_blanks = true\n')
    command("compare", "--system", study, "--repeats", 1, "--out", tmp_path / "errors.csv")
    errors = pd.read_csv(tmp_path / "errors.csv").query("system == 'quick'").set_index("table")["error"]
    assert errors["b"] < 0.33 < errors["a"]


def test_use_blanks_must_be_true_or_false():
    with pytest.raises(ff.FourfoldError, match="use_blanks= is 'no', and must be true or false"):
        ff.read_table("sample:iris", use_blanks="no")


def channels(generator, rows, width, share, tied, sign):
    """A spike in one channel of some rows. They are the faults if it is `tied`, and otherwise channel 0 tells."""
    y = generator.random(rows) < share
    X = 20 + generator.normal(size=(rows, width))
    spiked = np.flatnonzero(y if tied else generator.random(rows) < share / 3)
    X[:, 0] += 0 if tied else 3 * y
    X[spiked, generator.integers(width, size=len(spiked))] += sign * generator.uniform(100, 4000, len(spiked))
    return X, y


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize(
    ("rows", "width", "share", "sign"), [(600, 6, 0.08, 1), (400, 12, 0.3, -1), (1500, 4, 0.03, 1)]
)
def test_spikes_are_kept_if_they_are_the_class_and_do_no_harm_if_not(rows, width, share, sign, tied):
    generator = np.random.default_rng(rows)
    table, (X, y) = (channels(generator, size, width, share, tied, sign) for size in (rows, 5000))
    finding = ff.study(
        with_all("qda" if tied else "lda"), *table, loss="balanced", groups=False, repeats=1, checks=False
    )
    wrong = finding.recognizer.predict(X) != y
    assert (wrong[y].mean() + wrong[~y].mean()) / 2 < (0 if tied else norm.cdf(-1.5)) + 0.05
    assert finding.result.error == pytest.approx(wrong.mean(), abs=0.05)


def test_one_column_of_signal_does_not_excuse_a_typing_error_in_another():
    generator = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = 40 + generator.normal(size=(400, 2))
    X[1:30:2, 0] += generator.uniform(300, 400, 15)
    X[101, 1] *= 100
    assert list(TrainingSet(ff.Dataset(X, y), robust=True).limits) == ["x2"]


def shifted(generator, rows, classes=2, correlation=0.0):
    y = generator.choice(classes, rows, p=[0.7, 0.3] if classes == 2 else [0.4, 0.3, 0.3])
    X = generator.normal(size=(rows, 4))
    X[:, 1] = correlation * X[:, 0] + np.sqrt(1 - correlation**2) * X[:, 1]
    return 40 + X + np.outer(y == 1, [1.5, 1, 0.7, 0]) + np.outer(y == 2, [0, -1, 0, 1.5]), y


@pytest.mark.parametrize("fault", [[-999] * 5, [9999] * 5, [4000], [-4000], [-999] * 5 + [-400]])
@pytest.mark.parametrize("discriminant", ["lda", "logistic", "boosted_trees(rounds=20)"])
def test_a_far_value_stays_on_its_own_side(fault, discriminant):
    X, y = shifted(np.random.default_rng(1), 400)
    X[:, 0] += 3 * y
    X[: len(fault), 0] = fault
    recognizer = with_all(discriminant).fit(X[:, :1], y)
    assert recognizer.predict([[-5000], [-100], [90], [5000]]).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(("repeated", "is_code"), [(1023, False), (-273.15, False), (-999, True), (999.9, True)])
def test_a_repeat_that_goes_with_a_class_is_missing_only_if_it_is_spelled_as_a_code(repeated, is_code):
    X, y = shifted(np.random.default_rng(2), 500)
    X[np.flatnonzero(y)[:50], 3] = repeated
    recognizer = with_all("boosted_trees(rounds=20)").fit(X, y)
    assert recognizer.predict([[40, 40, 40, repeated]]).tolist() == [0 if is_code else 1]


@pytest.mark.parametrize(("others", "codes"), [(0, (4880,)), (10, ())])
def test_a_repeat_among_other_far_readings_is_no_code(others, codes):
    X, y = shifted(np.random.default_rng(2), 500)
    X[: 30 + others, 3] = [4880] * 30 + [4000 + 50 * step for step in range(others)]
    assert TrainingSet(ff.Dataset(X, y), robust=True).limits["x4"].codes == codes


def test_a_code_is_known_in_single_precision_and_for_one_case():
    X, y = shifted(np.random.default_rng(2), 300)
    X[:9, 0] = -99.9
    for training, new in ((X, X.astype(np.float32)), (X.astype(np.float32), X)):
        recognizer = with_all("lda").fit(training, y)
        expected = recognizer.predict_proba([[np.nan, *X[0, 1:]]])
        assert recognizer.predict_proba(new[:1]) == pytest.approx(expected, abs=1e-4)
        case = dict(zip(recognizer.features, new[0].tolist(), strict=True))
        assert recognizer.predict_proba(case) == pytest.approx(expected, abs=1e-4)


RULES = ["boosted_trees(rounds=30)", "qda", "logistic", "knn", "sklearn(DecisionTreeClassifier(max_depth=4))"]


@pytest.mark.parametrize("discriminant", RULES)
@pytest.mark.parametrize(
    ("shares", "columns", "correlation", "blank"),
    [
        ((0.05, 0.6), [1], 0.9, np.nan),
        ((0, 0.5), [1, 2], 0, np.nan),
        ((0, 1), [1], 0, np.nan),
        ((0.5, 0.05), [1], 0, -999),
        ((0.05, 0.7, 0.05), [1], 0, np.nan),
        ((0.3, 0.3), [1], 0, np.nan),
    ],
)
def test_no_rule_learns_the_class_from_a_fill(discriminant, shares, columns, correlation, blank):
    generator = np.random.default_rng(3)
    (X, y), (fresh, truth) = (shifted(generator, rows, len(shares), correlation) for rows in (1000, 1500))
    X[np.ix_(generator.random(len(y)) < np.take(shares, y), columns)] = blank
    fresh[:, columns] = blank
    recognizer = with_all(discriminant).fit(X, y, groups=False)
    assert recognizer.predict_proba(fresh)[:, 1].mean() == pytest.approx(0.3, abs=0.07)
    without = with_all(discriminant).fit(X, y, groups=False, ignore=columns)
    assert (recognizer.predict(fresh) != truth).mean() < (without.predict(fresh) != truth).mean() + 0.04
    assert "ok" not in recognizer.assess(fresh[:50]).status


def test_blanks_that_say_nothing_of_the_class_cost_no_known_value():
    generator = np.random.default_rng(4)
    X, y = shifted(generator, 600)
    X[generator.random(X.shape) < 0.2] = np.nan
    view = TrainingSet(ff.Dataset(X, y)).view
    assert view.with_missing() == pytest.approx(np.where(np.isnan(X), np.nanmedian(X, axis=0), X))


@pytest.mark.parametrize("blank", [np.nan, -999])
@pytest.mark.parametrize(
    "system", [QUICK, *map(with_all, ["lda", *RULES]), ff.System("canonical", None, "logistic", robust=True)], ids=str
)
def test_on_request_every_kind_of_system_learns_from_the_blanks(system, blank, tmp_path):
    generator = np.random.default_rng(5)
    y = generator.integers(2, size=1500)
    X = 40 + generator.normal(size=(1500, 2)) + np.outer(y, [0.5, 0])
    absent = generator.random(1500) < np.where(y, 0.85, 0.1)
    X[absent, 1] = blank
    recognizer = reloaded(system.fit(X[:500], y[:500], use_blanks=True, groups=False), tmp_path)
    assert (recognizer.predict(X[500:]) != y[500:]).mean() < 0.125 + 0.04
    assessment = recognizer.assess(X[500:])
    assert "ok" not in assessment.status[absent[500:]]
    assert not any("median" in note for note in assessment.notes)


def test_a_blank_that_is_evidence_is_marked_but_raises_no_warning():
    X, y = shifted(np.random.default_rng(6), 300)
    X[np.flatnonzero(y)[:60], 3] = np.nan
    classifier = SystemClassifier("all", None, "logistic", use_blanks=True).fit(X, y)
    case = [[40, 40, 40, np.nan]]
    with warnings.catch_warnings(action="error"):
        assert classifier.predict(case).tolist() == [1]
    assessment = classifier.recognizer_.assess(case)
    assert assessment.status.tolist() == ["filled"]
    assert "taken as evidence for 1 case" in assessment.notes[0]


@pytest.mark.parametrize("mark", ["x", 1.0])
def test_a_blank_in_text_or_in_a_tick_column_stays_a_level(mark):
    y = np.arange(100) % 2
    frame = pd.DataFrame({"tick": [mark if label else None for label in y]})
    assessment = with_all("lda").fit(frame, y, groups=False).assess(frame)
    assert assessment.predicted.tolist() == y.tolist()
    assert set(assessment.status) == {"ok"}
