"""An outside pipeline is rated as scikit-learn rates it, and what is set aside does not leak into it."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff
from fourfold.report import plots
from fourfold.sklearn import SystemClassifier

RANDOM = np.random.default_rng(0)
y = np.repeat([0, 1], 60)
FRAME = pd.DataFrame(
    {
        "id": np.arange(120),
        "flat": 1.5,
        "good": RANDOM.normal(size=120) + 2 * y,
        "noise": RANDOM.normal(size=120),
        "grade": pd.Categorical(RANDOM.binomial(2, 0.2 + 0.6 * y)),
        "word": pd.array(np.where(RANDOM.random(120) < 0.2 + 0.6 * y, "yes", "no"), dtype="string"),
        "flag": RANDOM.random(120) < 0.2 + 0.6 * y,
        "visits": RANDOM.poisson(2 + 3 * y).astype("int16"),
    },
    index=RANDOM.permutation(120),
)
NUMBERS = FRAME[["id", "good", "noise", "visits"]]
HALF = FRAME[::2]
OTHER_HALF = FRAME[1::2]
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def picking(selection, step="passthrough", **options):
    return make_pipeline(make_column_transformer((step, selection), **options), LogisticRegression())


def of_type(dtype):
    return make_column_selector(dtype_include=dtype)


def compared(estimator, X=FRAME, labels=y, **options):
    options = options if "tests" in options else {"cv": FOLDS} | options
    table = X if isinstance(X, ff.Dataset) else (X, labels)
    return ff.compare({"peer": estimator}, {"t": table}, checks=False, **options)


def rated(estimator, X=FRAME, **options):
    comparison = compared(estimator, X, **options)
    assert comparison.failures["t"] == {}
    return comparison.results["t"]["peer"]


class Boruta(TransformerMixin, BaseEstimator):
    """It has `support_` and no `get_support`, and takes only arrays."""

    def fit(self, X, y):
        self.support_ = np.arange(X.shape[1]) == SelectKBest(k=1).fit(X[:, :], y).scores_.argmax()
        return self

    def transform(self, X):
        return X[:, self.support_]


PICKERS = {
    "position": picking([2]),
    "from the end": picking([-1]),
    "name": picking(["good", "visits"]),
    "slice": picking(slice(2, 4)),
    "slice of names": picking(slice("good", "noise")),
    "mask": picking(FRAME.columns == "good"),
    "category": picking(of_type("category"), OneHotEncoder()),
    "string": picking(of_type("string"), OneHotEncoder()),
    "bool": picking(of_type(bool)),
    "int": picking(of_type("int16")),
    "pattern": picking(make_column_selector("^go")),
    "nested": picking([3, 2], make_column_transformer((StandardScaler(), [1]))),
    "then selected": picking([3, 2], SelectKBest(k=1)),
    "the id, by name": picking(["id"]),
    "search": GridSearchCV(picking([2]), {"logisticregression__C": [0.1, 1]}, cv=2),
    "search of transformers": GridSearchCV(
        make_pipeline("passthrough", LogisticRegression()),
        {"passthrough": [make_column_transformer(("passthrough", [at])) for at in (2, 3)]},
        cv=2,
    ),
    "function": make_pipeline(FunctionTransformer(lambda X: X.iloc[:, [2]]), LogisticRegression()),
    "ensemble": VotingClassifier([("a", picking([2])), ("b", picking(["visits"]))], voting="soft"),
}


@pytest.mark.parametrize("name", PICKERS)
def test_a_pipeline_that_picks_columns_has_the_error_of_cross_val_score(name):
    pipeline = PICKERS[name]
    result = rated(pipeline)
    assert 1 - result.fold_losses == pytest.approx(cross_val_score(pipeline, FRAME, y, cv=FOLDS))


def as_polars(frame):
    return pl.DataFrame({name: frame[name].tolist() for name in frame})


def test_an_array_a_polars_frame_and_a_file_keep_their_positions(tmp_path):
    expected = cross_val_score(picking([2]), FRAME, y, cv=FOLDS)
    FRAME.assign(label=y).to_csv(tmp_path / "t.csv", index=False)
    for table in (FRAME.to_numpy(), as_polars(FRAME), ff.read_table(tmp_path / "t.csv")):
        assert 1 - rated(picking([2]), table, ignore=[0]).fold_losses == pytest.approx(expected)
    flags = picking(of_type(bool))
    assert 1 - rated(flags, ff.read_table(tmp_path / "t.csv")).fold_losses == pytest.approx(
        cross_val_score(flags, FRAME, y, cv=FOLDS)
    )


@pytest.mark.parametrize("name", ["position", "category", "string", "bool", "function"])
@pytest.mark.parametrize(
    "form",
    [lambda X: X, lambda X: X.iloc[:, :1:-1], as_polars, lambda X: X.to_numpy()],
    ids=["same", "reordered and fewer", "polars", "array"],
)
def test_a_test_table_is_laid_out_as_the_training_table(name, form):
    pipeline = PICKERS[name]
    expected = clone(pipeline).fit(HALF, y[::2]).predict(OTHER_HALF)
    result = rated(pipeline, HALF, labels=y[::2], tests={"t": (form(OTHER_HALF), y[1::2])})
    assert result.predictions.tolist() == expected.tolist()


TREE = DecisionTreeClassifier(random_state=0)
SWEEPERS = {
    "plain": TREE,
    "remainder": make_pipeline(make_column_transformer(("passthrough", ["noise"]), remainder="passthrough"), TREE),
    "type": make_pipeline(make_column_transformer(("passthrough", of_type("number"))), TREE),
    "function": make_pipeline(FunctionTransformer(lambda X: X.to_numpy()), TREE),
}


@pytest.mark.parametrize("name", SWEEPERS)
@pytest.mark.parametrize("fact", ["id", "ignore", "weights", "groups"])
def test_a_column_that_is_set_aside_does_not_leak(name, fact):
    tell = {"id": np.arange(120), "ignore": y, "weights": 1 + y / 100, "groups": np.arange(120) // 4}[fact]
    column = "case_id" if fact == "id" else "tell"
    frame, facts = pd.DataFrame({column: tell, "noise": FRAME["noise"].to_numpy()}), {fact: column}
    assert cross_val_score(SWEEPERS[name], frame, y, cv=FOLDS).mean() > 0.95
    result = rated(SWEEPERS[name], frame, cv=3, repeats=1, **({} if fact == "id" else facts))
    assert result.error > 0.3
    assert all(column not in trial.features for trial in result.trials)


@pytest.mark.parametrize("form", [lambda X: X, as_polars, lambda X: X.to_numpy()], ids=["pandas", "polars", "array"])
def test_a_declared_code_comes_as_a_missing_value(form):
    absent = np.arange(120) % 7 == 0
    pipeline = make_pipeline(
        make_column_transformer(
            (SimpleImputer(), [2]), (OneHotEncoder(categories=[["no", "yes"]], handle_unknown="ignore"), [5])
        ),
        LogisticRegression(),
    )
    blank = FRAME.assign(good=FRAME["good"].mask(absent), word=FRAME["word"].astype(object).mask(absent))
    coded = blank.fillna({"good": -999, "word": "n.d."})
    result = rated(pipeline, form(coded), missing=[-999, "n.d."])
    assert 1 - result.fold_losses == pytest.approx(cross_val_score(pipeline, blank, y, cv=FOLDS))


def test_notes_say_what_was_held_constant_or_asked_for():
    assert '"peer" got a constant in place of "id"' in str(compared(picking([2])))
    assert 'asks for "id", which the other systems leave out as an id' in str(compared(picking([0])))


def test_asking_for_an_ignored_column_is_a_failure():
    assert 'asks for "good", which you said to ignore' in compared(picking([2]), ignore="good").failures["t"]["peer"]


def test_a_text_id_that_would_break_the_remainder_is_left_out():
    frame = NUMBERS.assign(id=[f"case {number}" for number in range(120)])
    pipeline = picking(["good"], remainder="passthrough")
    expected = cross_val_score(pipeline, frame.drop(columns="id"), y, cv=FOLDS)
    assert 1 - rated(pipeline, frame).fold_losses == pytest.approx(expected)


def test_a_function_that_fails_on_the_table_is_not_rated_on_shifted_columns():
    pipeline = make_pipeline(FunctionTransformer(lambda X: X[:, [1]]), LogisticRegression())
    assert list(compared(pipeline, NUMBERS).failures["t"]) == ["peer"]


def test_an_outside_classifier_behind_a_projection_gets_the_encoded_features():
    result = rated(make_pipeline(PCA(2), SystemClassifier("all", None, "lda")))
    assert result.error < 0.3


def test_a_plain_estimator_gets_types_and_missing_values_if_it_can_take_them():
    frame = FRAME[["good", "grade"]].assign(good=FRAME["good"].mask((np.arange(120) % 2 == 0) & (y == 1)))
    boosting = HistGradientBoostingClassifier(max_iter=5, min_samples_leaf=5, random_state=0)
    assert 1 - rated(boosting, frame).fold_losses == pytest.approx(cross_val_score(boosting, frame, y, cv=FOLDS))


@pytest.mark.parametrize(("column", "facts"), [("word", {}), ("visits", {"categorical": "visits"})])
def test_otherwise_or_if_codes_are_declared_it_gets_indicators(column, facts):
    frame = FRAME[["good", column]].assign(**({"visits": FRAME["visits"] % 3} if facts else {}))
    indicators = pd.get_dummies(frame, columns=[column], dtype=float)
    expected = cross_val_score(LogisticRegression(), indicators, y, cv=FOLDS)
    result = rated(LogisticRegression(), frame, **facts)
    assert (1 - result.fold_losses, result.terms) == (pytest.approx(expected), indicators.shape[1])


@pytest.mark.parametrize(
    ("estimator", "measurements"),
    [
        (make_pipeline(Boruta(), SVC()), 1),
        (make_pipeline(make_pipeline(SimpleImputer(), StandardScaler(), SelectKBest(k=2)), SVC()), 2),
        (GridSearchCV(make_pipeline(SelectKBest(), SVC()), {"selectkbest__k": [1]}, cv=2), 1),
        (picking(["good", "visits"]), 2),
        (PICKERS["from the end"], 1),
        (PICKERS["then selected"], 1),
        (make_pipeline(PCA(1), SVC()), np.nan),
        (make_pipeline(make_union(SelectKBest(k=1), SelectKBest(k=2)), SVC()), 2),
        (PICKERS["function"], np.nan),
        (PICKERS["ensemble"], np.nan),
        (SystemClassifier("forward(size=2)", "wilks", "lda"), 2),
    ],
)
def test_measurements_are_counted_only_if_every_step_says_what_it_keeps(estimator, measurements):
    assert rated(estimator, NUMBERS).measurements == pytest.approx(measurements, nan_ok=True)


def test_an_unknown_count_is_shown_as_unknown_and_is_never_the_cheapest():
    labels = np.arange(1500) % 2
    X = np.random.default_rng(0).normal(size=(1500, 3)) + np.outer(labels, [4, 1, 0])
    peer = make_pipeline(FunctionTransformer(lambda X: X[:, :1]), LogisticRegression())
    tables = {"t": (X, labels), "u": (X[::-1], labels[::-1])}
    systems = {"peer": peer, "whole": ff.System("all", None, "lda")}
    comparison = ff.compare(systems, tables, costs=[1, 1, 1], repeats=1, checks=False)
    standing = comparison.standings["t"]
    assert (standing.close, standing.cheapest) == (["whole", "peer"], "whole")
    assert "peer" not in standing.front
    assert comparison.ranking.cheapest == "whole"
    exported = json.loads(comparison.to_json())
    row = exported["results"][1]
    assert (row["measurements"], row["price"], row["stability"], row["terms"]) == (None, None, None, 1)
    assert exported["ranking"]["measurements"]["peer"] is None
    assert "| unknown | unknown | 1 |" in comparison.to_markdown()
    assert "nan" not in comparison.to_csv() + comparison.to_latex()
    assert "no. 2" in plots.pareto_front(comparison, "t", Figure().subplots()).get_title("right")


def test_the_cache_tells_types_apart(tmp_path):
    pipeline = picking(of_type("int16"))
    rated(pipeline, cache=tmp_path)
    assert "peer" in compared(pipeline, FRAME.astype({"visits": "int32"}), cache=tmp_path).failures["t"]
