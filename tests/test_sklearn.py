import numpy as np
import polars as pl
import pytest
import sklearn
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import fourfold as ff
from fourfold.sklearn import Selector, SystemClassifier
from fourfold_bayes import Gaussian
from fourfold_search import Forward
from tests.spies import Watching
from tests.tables import blobs, mixed, subjects

X, y = blobs()
pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")


@pytest.mark.filterwarnings("ignore:Skipping check check_array_api_input")
@pytest.mark.parametrize("estimator", [SystemClassifier(), Selector()], ids=str)
def test_the_estimators_pass_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


def test_the_classifier_is_the_system():
    frame, labels = mixed()
    weights = 1 + np.arange(150) % 2
    expected = ff.System().fit(frame, labels, weights=weights, seed=2).predict_proba(frame)
    assert SystemClassifier(seed=2).fit(frame, labels, weights).predict_proba(frame).tolist() == expected.tolist()


def test_a_grid_search_sets_the_settings_of_parts():
    grid = {"extraction__size": [1, 3], "discriminant__pooling": [0, 1]}
    search = GridSearchCV(SystemClassifier(discriminant="gaussian"), grid, cv=3).fit(X, y)
    for params, score in zip(search.cv_results_["params"], search.cv_results_["mean_test_score"], strict=True):
        same = SystemClassifier(
            Forward(size=params["extraction__size"]), None, Gaussian(params["discriminant__pooling"])
        )
        assert score == pytest.approx(cross_val_score(same, X, y, cv=3).mean())


def test_a_setting_replaces_the_choice_among_alternatives():
    assert SystemClassifier().set_params(discriminant__pooling=0).discriminant == [
        Gaussian(0, s) for s in (0, 0.1, 0.4)
    ]
    same = SystemClassifier().set_params(**SystemClassifier().get_params())
    assert same.get_params(deep=False) == SystemClassifier().get_params(deep=False)


def test_settings_reach_into_a_wrapped_classifier():
    changed = clone(SystemClassifier(discriminant="sklearn").set_params(discriminant__estimator__C=7))
    assert changed.discriminant.estimator.C == 7
    changed.set_params(
        discriminant__estimator__C=7, discriminant__estimator__gamma=0.1, discriminant__estimator=SVC(C=5)
    )
    assert (changed.discriminant.estimator.C, changed.discriminant.estimator.gamma) == (7, 0.1)
    assert cross_val_score(changed, X, y == 1, scoring="roc_auc", error_score="raise").mean() > 0.8


def test_a_misspelt_parameter_gets_the_nearest():
    with pytest.raises(ValueError, match='Did you mean "extraction__size"'):
        Selector().set_params(extraction__sise=2)


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_the_selector_names_its_output_in_a_pipeline(output):
    frame, labels = mixed()
    frame = frame[["wind", "size"]].fillna(0).assign(sum=lambda f: f.wind**2)
    pipeline = make_pipeline(Selector("forward(size=1)"), LogisticRegression()).set_output(transform=output)
    assert pipeline.fit(frame, labels)[-1].feature_names_in_.tolist() == ["size"]
    assert pipeline[0].transform(frame)["size"].to_list() == frame["size"].tolist()


def test_the_selector_knows_the_columns_of_a_polars_frame_by_name():
    X, y = blobs(60, 2, classes=2)
    frame = pl.DataFrame({"noise": X[:, 0] % 0.1, "signal": X[:, 1] + 20 * y})
    selector = Selector("forward(size=1)", "wilks", "lda").fit(frame, y)
    assert selector.get_feature_names_out().tolist() == ["signal"]
    with pytest.raises(ValueError, match="same order"):
        selector.transform(frame.select("signal", "noise"))


def test_routed_groups_reach_the_inner_folds():
    table, labels, groups = subjects()
    table = np.column_stack([groups, table])
    classifier = SystemClassifier(discriminant=Watching(), require=0)
    with sklearn.config_context(enable_metadata_routing=True):
        fitted = GridSearchCV(classifier, {"seed": [0]}, cv=GroupKFold(2)).fit(table, labels, groups=groups)
    inner = [pair for pair in fitted.best_estimator_.discriminant.seen if len(pair[0]) < len(labels)]
    assert inner
    assert not any(set(groups[trained]) & set(decided) for trained, decided in inner)
