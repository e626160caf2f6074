import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_score

import fourfold as ff
from fourfold_fisher import Lda
from tests.spies import Plain
from tests.tables import blobs, singular

TABLES = {"ordinary": blobs(90, 7), "singular": singular(), "wide": blobs(15, 20)}
FACTS = [{}, {"loss": "balanced"}, {"priors": [1, 2, 5]}]


def test_forward_with_lda_picks_what_scikit_learns_selector_picks():
    system = ff.System("forward(size=10)", "wrapper", "lda", "error(cv=5)")
    assert system.fit(*load_breast_cancer(return_X_y=True)).support == [0, 3, 4, 5, 17, 21, 22, 25, 27, 28]


def test_the_score_is_scikit_learns_accuracy_less_one():
    X, y = blobs(600)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    accuracy = cross_val_score(QuadraticDiscriminantAnalysis(), X[:, [1, 4]], y, cv=folds).mean()
    assert ff.Wrapper("qda", "error").bind(ff.Dataset(X, y)).score([1, 4]) == pytest.approx(accuracy - 1, abs=0.002)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("u", ["lda", "qda", "gaussian(0.5, 0.1)", "lda(0.4)"])
@pytest.mark.parametrize(
    ("a", "facts"), [("error", {}), ("brier", {"priors": [1, 2, 5]}), ("error", {"loss": "balanced"})]
)
def test_a_whole_step_equals_refitting_for_each_candidate(table, u, a, facts):
    data = ff.Dataset(*TABLES[table], **facts)
    fast, plain = ff.Wrapper(u, a).bind(data), ff.Wrapper(Plain(u), a).bind(data)
    for columns in ([], [1, 0], [5, 0, 4, 1, 2]):
        others = np.setdiff1d(range(7), columns)
        expected = [plain.score(sorted([*columns, each])) for each in others]
        assert fast.additions(columns, others) == pytest.approx(expected, abs=1e-5)
        if columns:
            expected = [plain.score(sorted(set(columns) - {each})) for each in columns]
            assert fast.removals(columns, np.array(columns)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("u", ["lda", "qda", "gaussian(0.5)"])
@pytest.mark.parametrize("facts", FACTS, ids=str)
def test_the_leave_one_out_shortcut_equals_refitting(table, u, facts):
    data = ff.Dataset(*TABLES[table], **facts)
    fast, plain = (ff.Wrapper(each, "log_loss(cv=loo)").bind(data) for each in (u, Plain(u)))
    for columns in ([0, 2], list(range(len(data.features)))):
        assert fast.score(columns) == pytest.approx(plain.score(columns), rel=1e-6)


def test_the_system_hands_it_the_first_discriminant_and_its_criterion():
    system = ff.System("forward", "wrapper", ["qda", "lda"], "brier(cv=3)")
    assert system.plan.searches[0].feature_criterion == ff.Wrapper("qda", "brier(cv=3)")


def with_text(rows=150):
    """Two numbers, then text of three levels, text with a rare level, and text that partly repeats the first."""
    X, y = blobs(rows, 4)
    colour = np.array(["red", "green", "blue"])[np.digitize(X[:, 2], np.quantile(X[:, 2], [0.3, 0.6]))]
    soil = np.where(X[:, 3] > np.median(X[:, 3]), "clay", "sand")
    soil[:2] = "peat"
    warmth = np.where(colour == "red", "warm", "cool")
    return [list(row) for row in zip(X[:, 0], X[:, 1], colour, soil, warmth, strict=True)], y


@pytest.mark.parametrize("u", ["lda", "qda", "gaussian(0.5, 0.1)"])
@pytest.mark.parametrize(
    ("a", "facts"), [("error", {}), ("brier", {"priors": [1, 2, 5]}), ("error", {"loss": "balanced"})]
)
def test_sets_with_text_features_score_as_when_refitted(u, a, facts):
    data = ff.Dataset(*with_text(), **facts)
    fast, plain = ff.Wrapper(u, a).bind(data.view), ff.Wrapper(Plain(u), a).bind(data.view)
    for features in ([2], [3], [0, 3], [2, 4], [1, 3, 4], [0, 1, 2, 3, 4]):
        columns = data.space.columns_of(features)
        assert fast.score(columns) == pytest.approx(plain.score(columns), abs=1e-5)


@pytest.mark.parametrize("search", ["forward", "backward"])
def test_a_search_among_text_features_fits_only_the_final_rule(search, monkeypatch):
    data = ff.Dataset(*with_text(), ignore=[4])
    expected = ff.System(f"{search}(size=2)", "wrapper", Plain("lda")).fit(data).support
    fits = []
    fit = Lda.fit
    monkeypatch.setattr(Lda, "fit", lambda self, rows: fits.append(len(rows)) or fit(self, rows))
    assert ff.System(f"{search}(size=2)", "wrapper", "lda").fit(data).support == expected
    assert fits == [150]
