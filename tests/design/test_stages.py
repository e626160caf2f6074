"""Measuring in stages."""

import csv
import io
import json
import warnings

import numpy as np
import pandas as pd
import pytest

import fourfold as ff
from fourfold.io.fact_files import read_costs_file
from fourfold.registry import registry
from tests.tables import blobs, mixed

QUICK = ff.System("forward(size=5)", "wilks", "lda")


@pytest.fixture(scope="module")
def cancer():
    data = ff.read_table("sample:breast_cancer")
    return pd.DataFrame(data.X, columns=data.features), data.labels


@pytest.fixture(scope="module")
def staged(cancer):
    return QUICK.fit(*cancer, staged=True)


def interviewed(recognizer, case):
    """The last step, and what was asked for on the way."""
    known = {}
    while (step := recognizer.next(known)).measure:
        for name in step.measure:
            known |= {column: case[column] for column in recognizer.sensor_columns.get(name, [name])}
    return step, known


def test_answering_each_question_ends_in_the_class_and_probabilities_of_predict(staged, cancer):
    cases = cancer[0][::12]
    steps = [interviewed(staged, case) for case in cases.to_dict("records")]
    assert [step.predicted for step, _ in steps] == staged.predict(cases).tolist()
    assert np.allclose([list(step.probabilities.values()) for step, _ in steps], staged.predict_proba(cases))
    assert {len(known) for _, known in steps} >= {1, 5}


def test_the_reported_mean_and_price_are_what_the_questions_cost(cancer):
    X, y = cancer
    prices = {name: 1.0 + place for place, name in enumerate(X.columns)}
    finding = ff.study(QUICK, X[::2], y[::2], test=(X[1::14], y[1::14]), staged=True, costs=prices, checks=False)
    asked = [interviewed(finding.recognizer, case)[1] for case in X[1::14].to_dict("records")]
    assert finding.result.mean_measured == pytest.approx(np.mean([len(known) for known in asked]))
    assert finding.result.price == pytest.approx(np.mean([sum(map(prices.get, known)) for known in asked]))
    assert finding.result.unstaged.price == pytest.approx(sum(map(prices.get, finding.recognizer.features)))


def test_the_result_beside_it_is_that_of_the_system_without_stages(cancer):
    result = ff.evaluate(QUICK, *cancer, staged=True, repeats=1, checks=False)
    plain = ff.evaluate(QUICK, *cancer, calibrate=True, repeats=1, checks=False)
    assert result.unstaged.predictions.tolist() == plain.predictions.tolist()
    assert result.mean_measured < 0.6 * plain.measurements
    assert result.error < plain.error + 0.015


def test_the_stages_learn_nothing_from_the_test_rows():
    generator = np.random.default_rng(0)
    X, y = generator.normal(size=(200, 100)), np.arange(200) % 2
    assert ff.evaluate(QUICK, X, y, staged=True, repeats=1, checks=False).error > 0.42


def test_no_case_stops_early_where_every_measurement_is_needed():
    X = np.random.default_rng(0).uniform(-1, 1, size=(300, 2))
    result = ff.evaluate(ff.System("all", None, "qda"), X, X[:, 0] * X[:, 1] > 0, staged=True, repeats=1, checks=False)
    assert result.mean_measured > 1.9


def test_a_partly_measured_case_gets_no_class_until_nothing_more_can_be_measured(staged, cancer):
    first, second = staged.stages[0].measure[0], staged.stages[1].measure
    cases = cancer[0][[first]]
    found = staged.assess(cases)
    waiting = np.array([bool(names) for names in found.measure])
    assert 0 < waiting.sum() < len(cases)
    assert {tuple(names) for names in found.measure} == {(), second}
    assert set(found.status[waiting]) <= {"unsure", "unusual"}
    assert set(found.predicted[waiting]) == {None}
    assert found.predicted[~waiting].tolist() == staged.assess(cancer[0]).predicted[~waiting].tolist()
    assert "filled" not in found.status
    assert None not in staged.assess(cases, final=True).predicted.tolist()

    hard = {first: cases[first][waiting].iloc[0]}
    assert staged.next(hard, unavailable=second).measure != list(second)
    with pytest.raises(ff.FourfoldError, match=f"needs .*{second[0]}"):
        staged.predict(hard)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert staged.predict({first: cases[first].quantile(0.2)}).tolist() == ["benign"]


def test_the_commands_report_the_stages_and_ask_for_more(command, tmp_path, cancer):
    model = tmp_path / "model"
    flags = ["-t", "forward(size=4)", "-u", "lda", "--staged", "--repeats", "1", "--json"]
    summary = json.loads(command("fit", "sample:breast_cancer", *flags, "--out", model).out)
    assert 1 < summary["mean_measured"] < summary["unstaged"]["mean_measured"] == 4
    assert sum(stage["share"] for stage in summary["stages"]) == pytest.approx(1)
    first, second = (stage["measure"] for stage in summary["stages"][:2])
    cancer[0][first].to_csv(tmp_path / "new.csv", index=False)
    rows = list(csv.DictReader(io.StringIO(command("predict", model, tmp_path / "new.csv").out)))
    assert {(bool(row["predicted"]), row["measure"]) for row in rows} == {(True, ""), (False, "; ".join(second))}
    rows = list(csv.DictReader(io.StringIO(command("predict", model, tmp_path / "new.csv", "--final").out)))
    assert all(row["predicted"] for row in rows)


def test_sensors_are_asked_for_whole():
    X, y = blobs(150, 6)
    frame = pd.DataFrame(X, columns=["a1", "a2", "b1", "b2", "c1", "c2"])
    recognizer = ff.System("all", None, "lda").fit(frame, y, staged=True, sensors={name: f"{name}*" for name in "abc"})
    assert recognizer.next({}).measure in (["a"], ["b"], ["c"])
    assert [interviewed(recognizer, case)[0].predicted for case in frame[:15].to_dict("records")] == list(
        recognizer.predict(frame[:15])
    )


@pytest.mark.parametrize(
    ("system", "facts"),
    [
        (QUICK, {}),
        (QUICK, {"loss": [[0, 1], [5, 0]]}),
        (QUICK, {"abstain": 0.02}),
        (QUICK, {"positive": "malignant", "specificity": 0.95}),
        (ff.System("forward(size=5)", "wilks", "minimum_distance"), {"positive": "malignant", "specificity": 0.9}),
        (ff.System("forward(size=5)", "wilks", "minimum_distance"), {}),
        (ff.System("canonical", None, "lda"), {}),
    ],
)
def test_the_formula_and_the_saved_model_decide_as_predict_does(cancer, system, facts, tmp_path):
    X, y = cancer
    recognizer = system.fit(X, y, staged=True, **facts)
    assert len(recognizer.stages) > 1
    expected = recognizer.assess(X).predicted.tolist()
    program = compile(recognizer.formula(), "formula", "exec")
    found = []
    for row in X.to_dict("records"):
        exec(program, names := {"row": row})
        found.append(names["predicted"])
    assert found == expected
    recognizer.save(tmp_path / "model")
    assert ff.load(tmp_path / "model").assess(X).predicted.tolist() == expected


def test_stages_keep_an_operating_point_and_a_limit_on_the_error(cancer):
    options = {"staged": True, "checks": False}
    result = ff.evaluate(QUICK, *cancer, positive="malignant", sensitivity=0.98, **options)
    assert result.sensitivity >= result.unstaged.sensitivity - 0.01
    assert result.mean_measured < 5
    result = ff.evaluate(QUICK, *cancer, abstain=0.02, **options)
    assert result.error_when_decided <= 0.02
    assert result.mean_measured < 5


@pytest.mark.parametrize("name", [offer.name for offer in registry().offers["discriminant"]])
def test_every_discriminant_can_be_staged(name):
    X, y = mixed(60)
    y = y == "elm" if name == "points" else y
    system = ff.System("all", None, name, "error(cv=2)")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        recognizer = system.fit(X, y, staged=True)
        assert recognizer.next({}).measure == list(recognizer.stages[0].measure)
        assert len(recognizer.predict(X)) == len(y)


def test_sequential_asks_for_one_measurement_at_a_time(cancer):
    recognizer = ff.System("forward(size=5)", "wilks", "sequential").fit(*cancer)
    cases = cancer[0][::20]
    asked = [len(interviewed(recognizer, case)[1]) for case in cases.to_dict("records")]
    assert asked == recognizer.rule.used(recognizer.transform(cases)).tolist()


def test_sequential_is_priced_by_what_its_cases_use(shared):
    data = ff.read_table(
        shared / "data/heart_cleveland.csv", costs=read_costs_file(shared / "data/heart_cleveland_costs.csv")
    )
    finding = ff.study(ff.System("all", None, "sequential(0.9)"), data, repeats=1, checks=False)
    recognizer = finding.recognizer
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        used = recognizer.rule.used(recognizer.transform(data))
    paid = np.mean([data.price(range(count)) for count in used])
    assert recognizer.picked.price == pytest.approx(paid)
    assert finding.result.price == pytest.approx(paid, rel=0.1)
    assert (round(paid), round(recognizer.stages[-1].price)) == (196, 324)


def test_what_cannot_follow_stages_refuses_them(staged, cancer):
    with pytest.raises(ff.FourfoldError, match="does not take staged"):
        ff.compare({"quick": QUICK}, {"cancer": cancer}, staged=True)
    with pytest.raises(ff.FourfoldError, match="one case"):
        staged.next(cancer[0])
    with pytest.raises(ff.FourfoldError, match='no feature or sensor called "worst radios"'):
        staged.next({}, unavailable=["worst radios"])


def test_a_stage_too_coarse_for_the_sensitivity_does_not_call_every_case_positive():
    generator = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = generator.normal(size=(300, 4)) + y[:, None]
    X[:, 0] = np.where(generator.random(300) < 0.2, 1 - y, y)
    recognizer = ff.System("all", None, "lda").fit(X, y, staged=True, positive=1, sensitivity=0.9)
    assert np.mean(recognizer.predict(X[y == 0]) == 0) > 0.6


def test_a_case_that_lacks_only_its_first_measurement_is_not_empty(staged, cancer):
    first = list(staged.stages[0].measure)
    cases = cancer[0][:20].assign(**dict.fromkeys(first, np.nan))
    asked = staged.assess(cases)
    assert set(asked.status) == {"unsure"}
    assert asked.measure == [first] * 20
    assert None not in staged.assess(cases, final=True).predicted.tolist()


def test_score_counts_no_missing_value_that_a_case_never_reached(staged, cancer):
    X, y = cancer
    last = list(staged.stages[-1].measure)
    early = np.array([not names for names in staged.assess(X.drop(columns=last)).measure])
    scored = ff.score(staged, X[early].assign(**dict.fromkeys(last, np.nan)), y[early])
    assert scored.statuses["filled"] == 0


def test_a_model_without_names_takes_back_the_columns_that_it_asked_for(cancer):
    X = cancer[0].to_numpy()
    recognizer = QUICK.fit(X, cancer[1], staged=True)
    (name,) = recognizer.next({}).measure
    position = int(name.removeprefix("x")) - 1
    holed = np.full(X.shape, np.nan)
    holed[:, position] = X[:, position]
    assert recognizer.assess(pd.DataFrame({name: X[:, position]})).measure == recognizer.assess(holed).measure


def test_a_derived_column_does_not_ask_again_for_a_sensor_that_was_measured():
    generator = np.random.default_rng(0)
    y = np.arange(200) % 2
    frame = pd.DataFrame(generator.normal(size=(200, 3)) + np.outer(y, [2.5, 0.5, 2]), columns=["a1", "b1", "both"])
    sensors = {"a": ["a1", "both"], "b": ["b1", "both"]}
    recognizer = ff.System("all", None, "lda").fit(frame, y, staged=True, sensors=sensors)
    assert recognizer.next({"a1": 1.25}).measure == ["b"]
    assert recognizer.next({"a1": 1.25, "b1": 0.2}).measure == ["both"]
