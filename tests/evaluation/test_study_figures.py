"""The AUC, predictive values, held-out predictions, permutations, the learning curve, and scoring a saved model."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn import metrics

import fourfold as ff
from fourfold.evaluation.statistics import Figure, PredictiveValues
from fourfold.numerics import auc_terms
from fourfold.report.finding import conclusion
from fourfold.report.methods import methods_paragraph
from tests.simulations import sample
from tests.tables import blobs, mixed

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")

LDA = ff.System("all", None, "lda")
ONCE = {"repeats": 1, "checks": False}


def table(rows, apart, seed=0, size=1):
    return sample(np.random.default_rng(seed), rows, apart, size)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_auc_and_the_log_loss_are_those_of_the_held_out_probabilities(classes):
    X, y = blobs(150, 4, classes, apart=0.4)
    weights = 1 + np.arange(150) % 3
    result = ff.evaluate(LDA, X, y, weights=weights, **ONCE)
    soft = result.probabilities
    expected = metrics.roc_auc_score(y, soft[:, 1] if classes == 2 else soft, sample_weight=weights, multi_class="ovr")
    assert result.auc == pytest.approx(expected)
    assert result.log_loss == pytest.approx(metrics.log_loss(y, soft, sample_weight=weights))


def test_the_area_under_the_drawn_curve_is_the_auc_over_all_repeats():
    result = ff.evaluate(LDA, *table(100, 0.6)[:2], checks=False)
    assert metrics.auc(*result.held_out.roc(0)) == pytest.approx(result.auc)


def test_the_terms_have_delongs_variance():
    generator = np.random.default_rng(0)
    positive = np.arange(200) < 30
    evidence = (generator.normal(size=200) + positive).round(1)
    wins = (np.sign(evidence[positive, None] - evidence[~positive]) + 1) / 2
    terms = auc_terms(evidence, positive, np.ones(200))
    assert terms.mean() == pytest.approx(wins.mean())
    assert terms.var() / 200 == pytest.approx(wins.mean(axis=1).var() / 30 + wins.mean(axis=0).var() / 170)


@pytest.mark.parametrize(("apart", "size"), [(0.5, 1), (2, 1), (1, 5)])
def test_the_interval_of_the_auc_covers(apart, size):
    covered = 0
    for seed in range(40):
        X, y, groups = table(120, apart, seed, size)
        low, high = ff.evaluate(LDA, X, y, groups=groups, seed=seed, **ONCE).auc_interval
        covered += low <= ff.score(LDA.fit(X, y, groups=groups), *table(3000, apart, 99)[:2], groups=False).auc <= high
    assert covered >= 36


def test_the_criterion_auc_estimates_one_less_the_area():
    recognizer = ff.System("forward(max_size=3)", "wilks", "lda", "auc").fit(*table(2000, 0.6)[:2])
    expected = [norm.sf(0.6 * np.sqrt(size / 2)) for size in (1, 2, 3)]
    assert [each.estimate for each in recognizer.path] == pytest.approx(expected, abs=0.03)


def test_the_headline_says_when_only_the_ranking_shows_a_signal():
    y = (np.arange(2000) % 20 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(2000, 2))
    assert conclusion(ff.evaluate(LDA, X + 0.6 * y[:, None], y, **ONCE)).startswith('The rule ranks "1" above')
    assert conclusion(ff.evaluate(LDA, X, y, **ONCE)).startswith("Nothing beats the baseline")


def test_predictive_values_follow_from_bayes_rule():
    result = ff.evaluate(LDA, *table(300, 1)[:2], positive=1, prevalence=0.01, **ONCE)
    found, cleared = result.recall[1], result.recall[0]
    values = result.predictive_values
    assert (result.sensitivity, result.specificity) == pytest.approx((found, cleared))
    assert result.sensitivity_interval == pytest.approx(result.recall_intervals[1])
    assert values.positive.value == pytest.approx(0.01 * found / (0.01 * found + 0.99 * (1 - cleared)))
    assert values.negative.value == pytest.approx(0.99 * cleared / (0.99 * cleared + 0.01 * (1 - found)))
    ratio = values.positive_likelihood_ratio
    error = np.sqrt((1 - found) / found / 100 + cleared / (1 - cleared) / 100)  # Simel's, on two thirds of the rows.
    assert ratio.interval == pytest.approx(found / (1 - cleared) * np.exp([-1.96 * error, 1.96 * error]), rel=0.03)


def test_with_no_false_alarm_the_likelihood_ratio_has_a_lower_bound_only():
    values = PredictiveValues.of(0.1, Figure(0.8, (0.7, 0.9)), Figure(1.0, (0.9, 1.0)))
    assert values.positive_likelihood_ratio.interval == pytest.approx((7, np.inf))
    assert values.positive.interval == pytest.approx((7 / 16, 1))


def test_abstaining_gives_the_share_decided_and_their_error():
    X, y, _ = table(600, 1.2)
    result = ff.evaluate(LDA, X, y, abstain=0.05, **ONCE)
    assert result.held_out_decided == pytest.approx(result.calls.mean())
    assert result.error_when_decided == pytest.approx(np.mean((result.predictions != y)[result.calls]))
    assert result.error_when_decided < result.error / 2


def test_no_shuffle_does_as_well_as_a_real_signal():
    assert ff.evaluate(LDA, *table(120, 1)[:2], permutations=19, **ONCE).permutations.p_value == 1 / 20


@pytest.mark.parametrize("size", [1, 6], ids=["rows", "groups"])
def test_on_noise_the_p_values_are_spread_evenly(size):
    tables = [table(120, 0, seed, size) for seed in range(12)]
    found = [ff.evaluate(LDA, X, y, groups=g, permutations=4, **ONCE).permutations.p_value for X, y, g in tables]
    assert np.mean(found) == pytest.approx(0.6, abs=0.17)


def test_the_learning_curve_tells_a_starved_rule_from_a_sated_one():
    generator = np.random.default_rng(0)
    y = np.arange(500) % 2
    starved = ff.evaluate(
        LDA, generator.normal(size=(500, 150)) + 0.25 * y[:, None], y, learning_curve=True, checks=False
    )
    sated = ff.evaluate(LDA, generator.normal(size=(500, 1)) + y[:, None], y, learning_curve=True, checks=False)
    assert (starved.learning_curve.still_falling, sated.learning_curve.still_falling) == (True, False)
    assert [point.rows for point in sated.learning_curve.points] == pytest.approx([100, 200, 400], abs=2)
    assert sated.learning_curve.points[-1].error == sated.error


def test_the_methods_paragraph_has_the_version_the_seed_and_the_figures():
    finding = ff.study(LDA, *table(200, 1)[:2], positive=1, specificity=0.9, seed=7, **ONCE)
    words = methods_paragraph(finding)
    expected = (
        f"Fourfold {finding.recognizer.provenance.version} (seed 7)",
        "specificity of 90%",
        f"{finding.result.error:.1%}",
    )
    assert [each for each in expected if each not in words] == []


@pytest.fixture
def trees(command):
    for name, seed in ("trees", 0), ("new", 1):
        frame, labels = mixed(300, seed)
        frame.assign(id=[f"=t{row}" for row in range(300)], kind=labels).to_csv(f"{name}.csv", index=False)
    options = "--class", "kind", "-t", "all", "-u", "lda", "--seed", 3, "--positive", "oak", "--json"
    return json.loads(command("fit", "trees.csv", *options, "--out", "model", "--predictions", "held_out.csv").out)


def test_the_predictions_file_has_each_rows_held_out_class(trees):
    written = pd.read_csv("held_out.csv")
    result = ff.evaluate(LDA, *mixed(300), seed=3)
    assert list(written) == ["row", "id", "fold", "actual", "predicted", "p_ash", "p_elm", "p_oak"]
    assert written["id"][5] == "'=t5"
    assert written["predicted"].tolist() == result.predictions.tolist()
    assert written.iloc[:, -3:].to_numpy() == pytest.approx(result.probabilities)


def test_explain_shows_where_a_model_came_from(trees, command):
    provenance = ff.load("model").provenance
    out = command("explain", "model").out
    assert provenance.measured.error == trees["error"]
    assert all(words in out for words in ("seed 3", provenance.table_hash, f"error is {trees['error']:.1%}"))
    frame, labels = mixed(300)
    same, other = (
        LDA.fit(each, labels).provenance.table_hash for each in (frame.copy(), frame.assign(wind=-frame.wind))
    )
    assert LDA.fit(frame, labels).provenance.table_hash == same != other


def test_score_rates_the_frozen_model_beside_its_saved_error(trees, command):
    frame, labels = mixed(300, 1)
    found = json.loads(command("score", "model", "new.csv", "--json").out)
    assert found["error"] == pytest.approx(np.mean(ff.load("model").predict(frame) != labels))
    assert (found["saved"]["error"], found["shifted"], found["positive"]) == (trees["error"], [], "oak")
    assert not found["optimistic"]
    assert ff.score(ff.load("model"), ff.read_table("new.csv", "kind")).error == found["error"]


def test_score_names_what_has_shifted_and_says_that_it_does_worse(trees, command):
    new = pd.read_csv("new.csv")
    new.assign(size=new["size"] + 3, soil="clay").to_csv("shifted.csv", index=False)
    found = json.loads(command("score", "model", "shifted.csv", "--json").out)
    assert {each["feature"] for each in found["shifted"]} == {"size", "soil"}
    assert "It does clearly worse on these cases." in command("score", "model", "shifted.csv").out


def test_score_knows_the_training_table_in_any_order(trees, command):
    pd.read_csv("trees.csv")[::-1].to_csv("again.csv", index=False)
    assert "This is optimistic" in command("score", "model", "again.csv").out


def test_score_takes_cases_of_one_class_and_widens_its_interval_for_groups():
    X, y, groups = table(600, 0.5, size=30)
    recognizer = LDA.fit(*table(200, 0.5, 1)[:2])
    assert ff.score(recognizer, X[y == 1], y[y == 1]).auc is None
    grouped, loose = (np.ptp(ff.score(recognizer, X, y, groups=each).interval) for each in (groups, False))
    assert grouped > 2 * loose


def test_new_subjects_of_the_same_kind_are_no_shift():
    alarms = 0
    for seed in range(10):
        (X, y, groups), (new, truth, subjects) = table(800, 1, seed, 20), table(400, 1, seed + 50, 20)
        alarms += bool(ff.score(LDA.fit(X, y, groups=groups), new, truth, groups=subjects).shifted)
    assert alarms <= 1


def test_score_makes_no_call_on_an_empty_row_and_finds_the_weights_by_name():
    X, y, _ = table(200, 1)
    frame = pd.DataFrame(X).add_prefix("m").assign(weight=1 + 3 * y)
    recognizer = LDA.fit(frame, y, weights="weight")
    frame.iloc[:50, :8] = np.nan
    scored = ff.score(recognizer, frame, y)
    assert scored.decided == pytest.approx(0.75)
    assert scored.error == pytest.approx(np.average(recognizer.predict(frame) != y, weights=frame["weight"]))


def test_with_a_threshold_the_headline_gives_both_rates():
    result = ff.evaluate(LDA, *table(400, 1)[:2], positive=1, sensitivity=0.98, **ONCE)
    assert conclusion(result).startswith(f'Expect to find about {result.sensitivity:.1%} of "1"')
    assert "chance" not in conclusion(result)
