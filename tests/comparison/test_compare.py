import io
import json

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures
from sklearn.svm import SVC

import fourfold as ff
from fourfold.evaluation.significance import holm
from fourfold_fisher import Lda
from tests.tables import blobs, mixed

X, y = blobs(150, 6, apart=0.8)
SYSTEMS = {"one": ff.System("forward(size=1)", None, "lda"), "four": ff.System("forward(size=4)", None, "lda")}


@attrs.frozen
class Fussy(Lda):
    name = "fussy"

    def fit(self, data):
        return super().fit(data) if len(data.classes) < 4 else 1 / 0


@pytest.fixture(scope="module")
def comparison():
    return ff.compare(SYSTEMS, {"blobs": (X, y)})


def test_each_result_is_that_of_evaluate_and_the_two_yardsticks_are_always_there(comparison):
    results = comparison.results["blobs"]
    assert list(results) == ["one", "four", "all features", "baseline"]
    for name, system in (SYSTEMS | {"all features": ff.System("all")}).items():
        assert results[name].fold_losses.tolist() == ff.evaluate(system, X, y).fold_losses.tolist()
    assert (results["baseline"].error, results["baseline"].measurements) == (pytest.approx(0.6), 0)


def test_two_systems_are_tested_by_nadeau_and_bengios_t(comparison):
    results = comparison.results["blobs"]
    differences = results["one"].fold_losses - results["four"].fold_losses
    t = differences.mean() / np.sqrt((1 / 15 + 1 / 4) * differences.var(ddof=1))
    assert comparison.standings["blobs"].raw_p_values["four", "one"] == pytest.approx(2 * stats.t.sf(t, 14))


def test_on_a_test_table_they_are_tested_by_mcnemar():
    standing = ff.compare(SYSTEMS, {"t": (X[:80], y[:80])}, tests={"t": (X[80:], y[80:])}).standings["t"]
    one, four = (SYSTEMS[name].fit(X[:80], y[:80]).predict(X[80:]) != y[80:] for name in SYSTEMS)
    assert standing.raw_p_values["four", "one"] == pytest.approx(
        stats.binomtest((one & ~four).sum(), (one ^ four).sum()).pvalue
    )


def test_holms_correction_of_a_worked_case():
    assert holm({"a": 0.04, "b": 0.01, "c": 0.03, "d": 0.6}) == pytest.approx(
        {"a": 0.09, "b": 0.04, "c": 0.09, "d": 0.6}
    )


def test_dominance_counts_measurements_and_terms():
    table = np.random.default_rng(0).normal(size=(300, 4))
    systems = {
        "two": ff.System("forward(size=2)", "bhattacharyya", "qda"),
        "terms": ff.System("phi_terms(features=forward(size=2), search=all)", "mean_square", "phi"),
        "linear": ff.System("forward(size=3)", None, "lda"),
    }
    standing = ff.compare(systems, {"t": (table, np.hypot(*table.T[:2]) > 1.2)}, repeats=1).standings["t"]
    assert (standing.dominance["two", "linear"], standing.dominance["terms", "linear"]) == ("strong", "weak")
    assert ("linear" in standing.front, "two" in standing.front) == (False, True)


def test_a_failure_is_recorded_and_ranks_use_only_the_tables_that_all_finished():
    tables = {f"t{seed}": blobs(60, 5, 4 if seed == 0 else 3, seed) for seed in range(9)}
    comparison = ff.compare(SYSTEMS | {"fussy": ff.System("forward(size=2)", None, Fussy())}, tables, cv=3, repeats=1)
    assert comparison.failures["t0"] == {"fussy": "ZeroDivisionError: division by zero"}
    assert "four" in comparison.results["t0"]
    errors = pd.DataFrame([{n: round(r.error, 12) for n, r in comparison.results[t].items()} for t in list(tables)[1:]])
    errors = errors[[*SYSTEMS, "fussy"]]
    ranking = comparison.ranking
    assert ranking.mean_ranks == pytest.approx(errors.rank(axis=1).mean().to_dict())
    assert ranking.friedman == pytest.approx(stats.friedmanchisquare(*errors.T.to_numpy()).pvalue)
    plain = {(a, b): stats.wilcoxon(errors[a], errors[b]).pvalue for a, b in ranking.p_values}
    # The least has Holm's correction for 3 pairs, and the ranks spend half of the 5%.
    assert min(ranking.p_values.values()) == pytest.approx(3 * 2 * min(plain.values()))


def test_a_scikit_learn_pipeline_competes_on_the_same_splits():
    pipeline, folds = (
        make_pipeline(SelectKBest(k=3), LinearDiscriminantAnalysis()),
        RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0),
    )
    result = ff.compare({"peer": pipeline}, {"t": (X, y)}).results["t"]["peer"]
    assert 1 - result.fold_losses == pytest.approx(cross_val_score(pipeline, X, y, cv=folds))


@pytest.mark.parametrize(
    ("estimator", "measurements", "terms"),
    [
        (make_pipeline(SelectKBest(k=3), PolynomialFeatures(2), SVC()), np.nan, 10),
        (RFE(LinearDiscriminantAnalysis(), n_features_to_select=2), 2, 2),
        (LogisticRegression(l1_ratio=1, C=1e-6, solver="saga"), 0, 0),
        (SVC(), 6, 6),
        (make_pipeline(SimpleImputer(), SelectKBest(k=2), SVC()), 2, 2),
        (make_pipeline(make_column_transformer((PolynomialFeatures(), ["x2", "x4"])), SVC()), np.nan, 6),
    ],
)
def test_the_measurements_of_a_pipeline_are_those_that_it_selects(estimator, measurements, terms):
    result = ff.compare([estimator], ff.Dataset(X, y), cv=2, repeats=1, checks=False).results["table"]
    found = next((each.measurements, each.terms) for each in result.values())
    assert found == pytest.approx((measurements, terms), nan_ok=True)


def test_a_pipeline_that_picks_columns_by_name_gets_a_frame():
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"])), LogisticRegression())
    assert ff.compare({"peer": pipeline}, {"t": mixed()}, repeats=1).results["t"]["peer"].recall["oak"] > 0.7


def test_a_fact_that_an_entrant_cannot_honour_is_its_failure():
    comparison = ff.compare({"svc": SVC(), "logistic": LogisticRegression()}, {"t": (X, y)}, loss="balanced", repeats=1)
    assert comparison.failures["t"] == {"svc": "This scikit-learn estimator cannot honour the loss."}
    assert comparison.results["t"]["baseline"].loss == pytest.approx(2)


def test_a_regressor_is_given_no_error():
    assert "not classes" in ff.compare({"ols": LinearRegression()}, {"t": (X, y)}, repeats=1).failures["t"]["ols"]


def test_a_grid_at_equal_sizes():
    with pytest.warns(ff.FourfoldWarning, match='Left "branch_and_bound, mrmr" out'):
        systems = ff.grid(["forward", "branch_and_bound"], ["wilks", "mrmr"], "lda")
    results = ff.compare(systems, {"t": (X, y)}, sizes=[1, 3], cv=2, repeats=1).results["t"]
    assert [(name, each.measurements) for name, each in results.items()][:4] == [
        ("forward, wilks at 1", 1),
        ("forward, wilks at 3", 3),
        ("forward, mrmr at 1", 1),
        ("forward, mrmr at 3", 3),
    ]


def test_the_usual_set_finds_features_that_act_only_together():
    table = np.random.default_rng(0).normal(size=(400, 25))
    results = ff.compare(None, {"t": (table, table[:, 1] * table[:, 4] > 0)}, cv=2, repeats=1).results["t"]
    assert min(each.error for each in results.values() if each.measurements < 8) < 0.15


def test_every_export_holds_the_figures_and_keeps_names_as_text():
    comparison = ff.compare({"=a|b_&<i>": SYSTEMS["one"]}, {"t": (X, y)}, repeats=1)
    error = comparison.results["t"]["=a|b_&<i>"].error
    assert pd.read_csv(io.StringIO(comparison.to_csv())).set_index("system").error["'=a|b_&<i>"] == pytest.approx(error)
    assert {row["system"]: row["error"] for row in json.loads(comparison.to_json())["results"]}["=a|b_&<i>"] == error
    assert rf"| =a\|b\_\&\<i\> | {error:.1%} |" in comparison.to_markdown()
    assert r"=a\textbar{}b\_\&\textless{}i\textgreater{} &" in comparison.to_latex()
    assert f"${100 * error:.1f}" in comparison.to_latex()
    assert "=a|b_&amp;&lt;i&gt;" in comparison._repr_html_()
    for library in ("pandas", "polars"):
        assert error in comparison.to_frame(library)["error"].to_list()
