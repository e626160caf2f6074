"""The points score: what it recovers, what it prints, and the facts that it honours."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import fourfold as ff
from fourfold.report.document import to_html
from fourfold.report.effects import the_rule
from fourfold.report.terminal import show
from fourfold_points.conditions import round_thresholds
from fourfold_points.integers import whole_points
from tests.export import runners

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
SCORECARD = ff.System.named("scorecard")
TRUTH = {"age 60 or over": 2, "pulse 100 or over": 1, "smoker is 1": -1}


def patients(rows=6000):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": generator.integers(20, 91, rows),
            "pulse": generator.normal(90, 20, rows).round(),
            "smoker": generator.integers(2, size=rows),
            "height": generator.normal(1.7, 0.1, rows),
        }
    )
    total = 2 * (frame.age >= 60) + (frame.pulse >= 100) - frame.smoker
    return frame, np.where(generator.random(rows) < 1 / (1 + np.exp(1.5 - total)), "ill", "well")


def card(recognizer):
    return {name: int(points) for name, points in re.findall(r"  (.*): (-?\d+) points?", recognizer.formula())}


@pytest.mark.parametrize("system", [SCORECARD, ff.System("all", None, "points(conditions=3)")], ids=["system", "part"])
def test_it_recovers_the_score_that_made_the_table(system):
    found = card(system.fit(*patients(), positive="ill"))
    assert found.keys() == TRUTH.keys()
    assert [points / found["pulse 100 or over"] for points in found.values()] == [2, 1, -1]


def test_the_points_count_toward_the_second_class_unless_another_is_positive():
    assert card(SCORECARD.fit(*patients(), size=1))["age 60 or over"] < 0


@pytest.mark.parametrize("facts", [{}, {"sensitivity": 0.9}, {"loss": "balanced"}], ids=str)
def test_adding_up_the_printed_card_by_hand_gives_the_risk_and_the_class_of_predict(facts):
    frame, labels = patients(1500)
    recognizer = SCORECARD.fit(frame, labels, positive="ill", **facts)
    rows = re.findall(r'A total of (-?\d+): ([\d.]+)%, "(\w+)"', recognizer.formula())
    table = {int(total): (float(risk) / 100, label) for total, risk, label in rows}
    totals = sum(
        points * frame.eval(re.sub(r" (\S+) or over", r" >= \1", name).replace(" is ", " == "))
        for name, points in card(recognizer).items()
    )
    assert [table[total][0] for total in totals] == pytest.approx(recognizer.predict_proba(frame)[:, 0], abs=6e-4)
    assert [table[total][1] for total in totals] == recognizer.predict(frame).tolist()


def test_no_other_whole_points_fit_better():
    generator = np.random.default_rng(1)
    met = (generator.random((4000, 3)) < 0.4) * 1.0
    y = (generator.random(4000) < 1 / (1 + np.exp(1 - met @ [1.9, 0.8, -1.2]))) * 1.0

    def loss(points):
        totals = (met @ points)[:, None]
        return log_loss(y, LogisticRegression(C=1e6).fit(totals, y).predict_proba(totals))

    best = min(itertools.product([1, 2, 3], [1, 2, 3], [-1, -2, -3]), key=loss)
    assert tuple(whole_points(met, y, np.ones(4000), 3)[0]) == best


def test_thresholds_are_round_in_any_unit_and_part_the_rows():
    X = np.random.default_rng(0).lognormal(size=(500, 1)) * [1e-6, 1, 3e7]
    X = np.column_stack([X, np.arange(500) < 4, np.arange(500) >= 4, np.ones(500)])
    columns, thresholds = round_thresholds(X)
    assert set(columns) == {0, 1, 2, 3, 4}
    assert all(float(f"{each:.2g}") == each for each in thresholds)
    assert ((X[:, columns] >= thresholds).std(axis=0) > 0).all()


def test_a_required_feature_gets_a_condition_however_useless():
    recognizer = SCORECARD.fit(*patients(800), require="height", size=2)
    assert recognizer.features == ["age", "height"]
    assert 0 not in card(recognizer).values()


def test_a_dear_feature_is_left_for_one_that_says_nearly_the_same():
    frame, labels = patients(1500)
    frame["guessed_age"] = frame.age + np.random.default_rng(0).normal(0, 2, len(frame))
    assert "age" in SCORECARD.fit(frame, labels).features
    cheap = SCORECARD.fit(frame, labels, costs=[1000, 1, 1, 1, 1]).features
    assert ("age" in cheap, "guessed_age" in cheap) == (False, True)


def test_its_menu_counts_conditions():
    finding = ff.study(SCORECARD, *patients(600), repeats=1, checks=False)
    assert [row.size for row in finding.sizes[:8]] == [1, 2, 3, 4, 5, 6, 8, 10]
    assert [row.size for row in finding.sizes if row.recommended] == [len(card(finding.recognizer))]


@pytest.mark.parametrize("options", [("--system", "scorecard"), ("-u", "points")])
def test_three_classes_are_refused_by_name(command, options):
    code, _, err = command("fit", "sample:iris", *options)
    assert (code, "A points score is for two classes, and this table has 3" in err) == (2, True)


@pytest.mark.parametrize("system", [SCORECARD, ff.System(discriminant="points")], ids=["system", "part"])
def test_the_exports_decide_as_predict_does_at_the_thresholds_too(system):
    frame, labels = patients(400)
    recognizer = system.fit(frame, labels, positive="ill", sensitivity=0.8)
    expected = recognizer.predict(frame).tolist()
    assert runners.in_sqlite(recognizer.export("sql"), frame) == expected
    assert runners.in_onnx(recognizer.export("onnx"), frame) == expected


def test_a_long_score_is_shown_with_a_line_for_each_condition_and_each_total(capsys):
    X = np.random.default_rng(0).integers(2, size=(1000, 6))
    y = X @ [1, 1, 2, 2, 3, 3] + np.random.default_rng(1).logistic(size=1000) > 6
    recognizer = ff.System("all", None, "points.points(conditions=6)").fit(X, y)
    show(the_rule(recognizer))
    written = recognizer.formula().splitlines()
    assert len(written) > 12
    assert capsys.readouterr().out.splitlines()[1:] == [f"  {line}" for line in written]
    assert to_html(the_rule(recognizer)).count("pre-wrap") == len(written)


def test_the_value_for_a_blank_is_rounded():
    frame, y = patients(601)
    frame = frame[["age"]] / 7
    assert f"is read as: age {frame.age.median():.6g}." in ff.System("all", None, "points").fit(frame, y).formula()


def test_the_page_of_another_cohort_has_the_points_table(tmp_path):
    frame, y = patients(1200)
    recognizer = ff.System("all", None, "points(conditions=3)").fit(frame[:600], y[:600])
    ff.write_report(ff.score(recognizer, frame[600:], y[600:]), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert card(recognizer)
    assert all(f"{name}: {points} point" in page for name, points in card(recognizer).items())
    assert "A total of 0" in page
