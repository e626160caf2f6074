"""The menu, the names of methods, the cost of a readable rule, and the headline of a rare outcome."""

import json
import re

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import brier_score_loss, roc_auc_score, roc_curve

import fourfold as ff
from fourfold.report import plots
from fourfold.report.choice import what_to_measure
from fourfold.report.document import TextTable
from fourfold.report.effects import caveats
from fourfold.report.finding import conclusion, errors
from fourfold.report.menu import the_menu
from fourfold.report.methods import methods_paragraph
from fourfold.report.names import in_words
from fourfold.report.summary import finding_summary, result_summary, to_json
from fourfold.report.terminal import show

ONCE = {"repeats": 1, "checks": False}
LDA = ff.System("all", "wilks", "lda")


def crossed():
    """Two features tell the class only together, so no sum of curves fits it. The names are long."""
    X = np.random.default_rng(0).normal(size=(200, 4))
    names = [f"a rather long name of measurement number {number}" for number in range(4)]
    return pl.DataFrame(X, schema=names), (X[:, 0] * X[:, 1] > 0).astype(int)


@pytest.fixture(scope="module")
def finding():
    return ff.study(ff.System(), *crossed(), **ONCE)


def marked_sizes(finding):
    grid = next(block for block in the_menu(finding) if isinstance(block, TextTable))
    return [int(row[1]) for row in grid.rows if row[0] == "*"], len(grid.rows)


def test_the_menu_marks_the_size_of_the_final_model(finding):
    assert marked_sizes(finding) == ([2], 4)
    assert len(finding.recognizer.features) == 2


def test_the_menu_has_the_auc_and_the_brier_score_within_100_columns(finding, capsys):
    show(the_menu(finding))
    lines = capsys.readouterr().out.splitlines()
    assert lines[1].split()[-2:] == ["AUC", "Brier"]
    assert max(map(len, lines)) <= 100
    assert any("the cost of choosing" in line for line in lines)


def test_a_given_size_is_marked_among_the_others_and_is_not_called_a_recommendation():
    sized = ff.study(ff.System(), *crossed(), size=3, cv=2, **ONCE)
    assert marked_sizes(sized) == ([3], 4)
    assert "Recommended" not in str(the_menu(sized))
    assert "size of the final model was chosen" not in methods_paragraph(sized)


def test_the_json_has_the_scores_of_each_row(finding):
    summary = json.loads(to_json(finding_summary(finding)))
    assert [row["size"] for row in summary["sizes"] if row["recommended"]] == [2]
    for written, result in zip([summary, *summary["sizes"]], [finding, *finding.sizes], strict=True):
        truths, chances = result.result.truths, result.result.probabilities[:, 1]
        assert written["brier"] == pytest.approx(brier_score_loss(truths, chances))
        assert written["auc"] == pytest.approx(roc_auc_score(truths, chances), abs=0.01)


def test_the_methods_of_the_default_are_in_words(finding):
    paragraph = methods_paragraph(finding)
    for words in ("forward selection", "recursive elimination", "Brier score", "doubling", "blended", "outer valid"):
        assert words in paragraph
    assert "_" not in paragraph
    assert "=" not in paragraph


def test_the_methods_of_another_system_claim_nothing_of_the_default():
    paragraph = methods_paragraph(ff.study(ff.System("forward", "wilks", "knn(k=3)"), *crossed(), **ONCE))
    assert "knn(k=3)" in paragraph
    assert not any(words in paragraph for words in ("Brier", "blend", "doubling", "outer valid"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("logistic(tame=True)", "logistic regression"),
        ("gaussian(pooling=1, shrinkage=0.1)", "linear discriminant analysis"),
        ("gaussian", "quadratic discriminant analysis"),
        ("of_a_missing_plugin(power=2)", "of_a_missing_plugin(power=2)"),
        (
            "blend(0.4 * kda(laplace, ridge=0.03), 0.6 * additive)",
            "a blend of an additive model (60%) and kernel discriminant analysis (40%)",
        ),
    ],
)
def test_a_rule_is_named_in_words(text, words):
    assert in_words("discriminant", text) == words


def test_a_readable_rule_is_said_to_cost_much_where_features_act_only_together():
    readable = ff.study(ff.System(), *crossed(), readable=True, **ONCE)
    summary = finding_summary(readable)
    cost = summary["error"] - summary["any_rule"]["error"]
    assert summary["cost_of_readable"]["value"] == pytest.approx(cost)
    said = next(block for block in errors(readable.result, readable) if "readable rule" in str(block))
    assert f"raises the error by {100 * cost:.1f} points (paired 95% interval" in said
    assert "a clear cost" in said
    assert "blend" not in summary["methods"]


def rare_table(shift, rare=1):
    is_rare = np.arange(2000) % 20 == 0
    return np.random.default_rng(0).normal(size=(2000, 2)) + shift * is_rare[:, None], np.where(is_rare, rare, 1 - rare)


@pytest.mark.parametrize("rare", [0, 1])
def test_a_rare_outcome_leads_with_the_share_found_at_a_rate_of_false_alarms(rare):
    result = ff.evaluate(LDA, *rare_table(0.7, rare), **ONCE)
    false_alarms, found, _ = roc_curve(result.truths == rare, result.probabilities[:, rare])
    for rate in result_summary(result)["rare_outcome"]["rates"]:
        assert rate["found"] == pytest.approx(found[false_alarms <= rate["false_alarms"]].max(), abs=0.011)
    assert conclusion(result).startswith(f'The rule ranks "{rare}" above the other cases with an AUC of 0.7')
    assert "baseline" not in conclusion(result)
    assert errors(result)[0].header[1:] == ["1%", "5%", "10%", "20%"]


def test_a_rare_outcome_in_noise_is_reported_as_noise():
    result = ff.evaluate(LDA, *rare_table(0), **ONCE)
    assert conclusion(result).startswith("Nothing beats the baseline")
    assert result_summary(result)["rare_outcome"] is None


def test_effects_come_with_a_warning_only_if_features_can_act_together(finding):
    assert "may even reverse" in caveats(finding)[-1]
    assert not caveats(ff.study(LDA, *crossed(), **ONCE))


def test_under_a_loss_the_menu_says_what_chose_its_row():
    weighted = ff.study(ff.System(), *crossed(), loss="balanced", cv=2, **ONCE)
    assert "Brier score, weighted by the costs of mistakes" in str(the_menu(weighted))


@pytest.mark.parametrize("cases", [20, 80])
@pytest.mark.parametrize(
    ("named", "label", "course"), [((), "ill", "rises"), (("--positive", "well"), "well", "falls")]
)
def test_effects_are_told_of_the_rarer_class_unless_another_is_named(command, cases, named, label, course):
    ill = np.arange(200) < cases
    dose = np.random.default_rng(0).normal(size=200) + 2 * ill
    pl.DataFrame({"dose": dose, "class": np.where(ill, "ill", "well")}).write_csv("rare.csv")
    fit = "fit", "rare.csv", "-u", "lda", "--repeats", "1", "--jobs", "1", *named
    assert f'"{label}" {course}' in command(*fit).out
    summary = json.loads(command(*fit, "--json").out)
    assert summary["effects"][0]["label"] == summary["risk_class"] == label


def test_the_plot_of_sizes_shows_the_auc_only_for_a_rare_outcome(finding):
    rare = ff.study(ff.System("forward", "wilks", "lda"), *rare_table(0.7), **ONCE)
    ax = plots.menu(rare, Figure().subplots())
    areas = [roc_auc_score(row.result.truths, row.result.probabilities[:, 1]) for row in rare.sizes]
    assert ax.get_ylabel() == "held-out AUC"
    assert ax.lines[0].get_ydata() == pytest.approx(areas, abs=0.01)
    assert plots.menu(finding, Figure().subplots()).get_ylabel() == "held-out error"


def test_a_table_in_the_terminal_is_aligned_and_has_no_trailing_spaces(capsys):
    show([TextTable(["name", "n"], [["体重", "100"], ["[b]", ""]])])
    assert capsys.readouterr().out == "  name    n\n  体重  100\n  [b]\n"


@pytest.mark.parametrize(("length", "named"), [(10, 2), (30, 1), (60, 0)])
def test_the_terminal_names_the_stand_ins_that_fit_on_a_line(length, named):
    y = np.arange(200) % 2
    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 1)) + 4 * y[:, None] + 0.01 * generator.normal(size=(200, 3))
    frame = pl.DataFrame(X, schema=[letter * length for letter in "abc"])
    found = ff.study(ff.System("forward(size=1)", "wilks", "lda"), frame, y, **ONCE)
    for brief, expected in ((True, named), (False, 2)):
        (row,) = what_to_measure(found, brief)[1].rows
        assert len(re.findall(r"[abc]{10,}", " ".join(row[1:]))) == expected


def test_a_feature_that_corrects_a_related_one_is_said_to_go_the_other_way_alone():
    """Both are high in the class, but the second measures only the noise of the first."""
    generator = np.random.default_rng(0)
    y = np.arange(600) % 2
    noise = generator.normal(size=600)
    frame = pl.DataFrame({"signal": 2 * y + noise, "echo": 0.8 * y + noise + generator.normal(size=600) / 2})
    (line,) = caveats(ff.study(LDA, frame, y, **ONCE))
    assert line.startswith('Taken alone, "echo" goes the other way.')


def test_the_menu_names_a_larger_row_that_is_clearly_better():
    X = np.random.default_rng(0).normal(size=(600, 4))
    y = X @ [2, 1.5, 0, 0] + np.random.default_rng(1).logistic(size=600) > 0

    def advice(price):
        system = ff.System("forward", "wilks", "lda", f"thrifty(doubling={price})")
        return [line for line in the_menu(ff.study(system, X, y, **ONCE))[2:] if "afford" in line]

    assert re.match(r"If you can afford more, the row of size 2 has a clearly (lower error|higher AUC)", advice(1)[0])
    assert not advice(0)


def test_a_size_with_costs_stands_among_the_other_prices():
    X = np.random.default_rng(0).normal(size=(200, 4))
    system = ff.System("forward", "wilks", "lda", "thrifty")
    finding = ff.study(system, X, X[:, :3].sum(axis=1) > 0, costs=[1, 2, 4, 8], size=3, **ONCE)
    assert [(row.price, row.recommended) for row in finding.sizes] == [(1, False), (3, False), (7, True), (15, False)]
    assert "* This row is the final model." in the_menu(finding)


def test_in_noise_no_measurement_is_advised_and_no_threshold_is_offered():
    noise, signal = (ff.study(LDA, *rare_table(apart), repeats=1) for apart in (0, 1))
    assert what_to_measure(noise)[0].words.startswith("No feature is shown to help.")
    assert what_to_measure(signal)[0].words.startswith("Measure")
    assert [[each.kind for each in found.result.cautions] for found in (noise, signal)] == [[], ["rare"]]


@pytest.mark.parametrize("rule", ["knn", "parzen", "network", "sklearn(SVC())"])
def test_a_rule_that_cannot_be_shown_is_not_readable(rule):
    with pytest.raises(ff.FourfoldError, match="only rules that a person can read"):
        ff.System("all", None, rule).fit(*crossed(), readable=True)


def test_the_roc_curve_is_that_of_the_rarer_class():
    X, y = rare_table(1)
    labels = np.where(y == np.unique(y)[np.unique(y, return_counts=True)[1].argmin()], "ill", "well")
    assert plots.roc(ff.evaluate(LDA, X, labels, **ONCE), Figure().subplots()).get_ylabel() == "sensitivity for ill"
