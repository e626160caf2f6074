"""The effects of features, against `predict_proba` and against tables whose truth is known."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import fourfold as ff
from fourfold.report import plots
from fourfold.report.effects import the_rule


def patients(rows=600):
    generator = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "age": generator.normal(55, 10, rows),
            "sodium": generator.normal(140, 4, rows),
            "ward": generator.choice(["a", "b", "c"], rows, p=[0.2, 0.6, 0.2]),
            "stent": (generator.random(rows) < 0.05) * 1.0,
        }
    )
    log_odds = 0.1 * (X.age - 55) + ((X.sodium - 140) / 4) ** 2 + (X.ward == "c") - 1.5
    return X, np.where(generator.random(rows) < 1 / (1 + np.exp(-log_odds)), "ill", "well")


def fitted(rule, X, y, **facts):
    return ff.System("all", None, rule).fit(ff.Dataset(X, y, groups=False, **facts), calibrate=True)


@pytest.mark.parametrize("rule", ["logistic(tame=True)", "additive", "lda", "boosted_trees"])
def test_effects_are_the_probabilities_of_the_positive_class_for_a_typical_case(rule):
    X, y = patients(300)
    recognizer = fitted(rule, X, y, positive="ill")
    typical = {"age": X.age.median(), "sodium": X.sodium.median(), "ward": "b", "stent": 0}
    for effect in recognizer.effects():
        cases = pd.DataFrame([typical | {effect.feature: point.value} for point in effect.points])
        ill, well = recognizer.assess(cases).probabilities.T
        assert effect.label == "ill"
        assert [point.probability for point in effect.points] == pytest.approx(ill)
        assert [point.odds_ratio for point in effect.points] == pytest.approx(ill / well / (ill[0] / well[0]))


def test_the_plot_draws_the_positive_class_over_the_spread_of_the_rows():
    X, y = patients(300)
    recognizer = fitted("logistic", X[["ward"]], y, positive="ill")
    ax = plots.effect(recognizer, ff.Dataset(X[["ward"]], y), "ward", Figure().subplots(), typical=True)
    (line,) = ax.lines
    assert line.get_ydata() == pytest.approx(recognizer.predict_proba(pd.DataFrame({"ward": list("abc")}))[:, 0])
    heights = np.array([bar.get_height() for bar in ax.patches])
    assert heights / heights.sum() == pytest.approx(X.ward.value_counts(normalize=True).sort_index().to_numpy())


def test_the_sentences_give_the_direction_the_shape_and_the_levels():
    lines = dict(line.split(": ") for line in the_rule(fitted("additive", *patients(), positive="ill"))[1].items)
    assert next(iter(lines)) == "age"
    assert '"ill" rises' in lines["age"]
    assert "then" not in lines["age"]
    assert '"ill" falls' in lines["sodium"]
    assert "then rises" in lines["sodium"]
    assert lines["ward"].split(",")[0].endswith('for "c"')
    assert lines["stent"].startswith("from 0 to 1,")


def test_of_three_classes_the_one_that_gains_is_named():
    (effect,) = ff.System("forward(size=1)", "wilks", "lda").fit(ff.read_table("sample:iris")).effects()
    assert (effect.feature, effect.label) == ("petal length (cm)", "virginica")


def test_a_blank_that_the_rule_learned_from_has_its_own_point():
    X, y = patients()
    X.loc[(y == "ill") & (X.index % 3 == 0), "age"] = np.nan
    recognizer = fitted("logistic", X[["age"]], y, positive="ill", use_blanks=True)
    assert recognizer.effects()[0].missing.probability == pytest.approx(recognizer.predict_proba({"age": None})[0, 0])


def test_explain_gives_the_true_odds_ratio_of_the_positive_class(command):
    generator = np.random.default_rng(0)
    dose = generator.integers(0, 2, (20_000, 1)) * 10.0
    ill = generator.random(20_000) < 1 / (1 + 2 * 3 ** -(dose[:, 0] / 10))
    fitted("logistic(tame=True)", dose, np.where(ill, "ill", "well"), positive="ill").save("model")
    ratio = command("explain", "model").out.partition('Odds ratios of "ill", against 1 at 0: ')[2]
    assert float(ratio.partition(" (")[0]) == pytest.approx(3, rel=0.1)


def test_fit_shows_the_effects_in_words_and_in_json(command):
    fit = "fit", "sample:iris", "-t", "forward(size=1)", "-b", "wilks", "-u", "lda", "--repeats", "1", "--jobs", "1"
    assert 'the chance of "virginica" rises' in command(*fit).out
    assert json.loads(command(*fit, "--json").out)["effects"][0]["label"] == "virginica"


def test_in_stages_a_feature_that_a_typical_case_skips_has_the_effect_of_the_last_stage():
    generator = np.random.default_rng(0)
    y = generator.random(1500) < 0.25
    X = generator.normal(size=(1500, 2)) + np.outer(y, [3, 1])
    system = ff.System("forward(size=2)", "wilks", "lda")
    staged, plain = system.fit(X, y, staged=True), system.fit(X, y, calibrate=True)
    assert len(staged.stages) == 2
    assert staged.effects()[1].points[-1].odds_ratio == pytest.approx(plain.effects()[1].points[-1].odds_ratio, rel=0.3)
    assert staged.effects()[1].points[-1].odds_ratio > 5
