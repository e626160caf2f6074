import sys
import zipfile

import numpy as np
import pytest
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import fourfold as ff
from fourfold_sklearn import Sklearn, storage, trust
from tests.tables import blobs, subjects

X, y = blobs()


class Homemade(LogisticRegression):
    pass


@pytest.mark.parametrize(
    "estimator",
    [
        SVC(C=3),
        RandomForestClassifier(5, random_state=1),
        HistGradientBoostingClassifier(max_iter=3),
        KNeighborsClassifier(),
        make_pipeline(SelectKBest(k=2), LogisticRegression(C=np.inf)),
        GridSearchCV(
            GaussianNB(priors=np.array([0.2, 0.3, 0.5])), {"var_smoothing": np.logspace(-3, 0, 2)}, cv=KFold(3)
        ),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_saved_classifier_decides_as_scikit_learn_does_and_holds_no_pickle(estimator, tmp_path):
    system = ff.System("all", None, Sklearn(estimator))
    system.fit(X, y).save(tmp_path / "model")
    loaded, expected = ff.load(tmp_path / "model"), make_pipeline(StandardScaler(), estimator).fit(X, y).predict(X)
    assert (loaded.predict(X).tolist(), loaded.system) == (expected.tolist(), system)
    with zipfile.ZipFile(tmp_path / "model") as archive:
        (inner,) = (name for name in archive.namelist() if name.endswith(".bin"))
        assert "schema.json" in zipfile.ZipFile(archive.open(inner)).namelist()


def test_a_class_from_outside_scikit_learn_must_be_trusted_to_save_and_to_load(tmp_path, monkeypatch):
    recognizer = ff.System("all", None, Sklearn(Homemade())).fit(X, y)
    monkeypatch.setattr(storage, "_trusted", set())
    with pytest.raises(ff.FourfoldError, match=r"Homemade.*fourfold_sklearn.trust"):
        recognizer.save(tmp_path / "model")
    trust(Homemade)
    recognizer.save(tmp_path / "model")
    assert ff.load(tmp_path / "model").predict(X).tolist() == recognizer.predict(X).tolist()
    storage._trusted.clear()
    with pytest.raises(ff.FourfoldError, match="Homemade"):
        ff.load(tmp_path / "model")


def test_a_function_in_a_classifier_is_not_saved(tmp_path):
    estimator = make_pipeline(FunctionTransformer(blobs, kw_args={}), LogisticRegression())
    with pytest.raises(ff.FourfoldError, match=r"tests\.tables\.blobs"):
        storage.packed(estimator)


def test_without_skops_saving_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "skops.io", None)
    with pytest.raises(ff.FourfoldError, match="pip install skops"):
        ff.System("all", None, "sklearn").fit(X, y).save(tmp_path / "model")


def test_a_classifiers_own_folds_follow_the_groups():
    table, labels, groups = subjects()
    search = Sklearn(GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}))
    grouped, loose = (search.fit(ff.Dataset(table, labels, groups=g)).estimator for g in (groups, False))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in grouped.cv)
    assert loose.cv is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sklearn(SVM)", 'Did you mean "SVR" or "SVC"|Did you mean "SVC"'),
        ("sklearn(Ridge)", "must be a scikit-learn classifier"),
    ],
)
def test_what_is_not_a_classifier_is_refused(text, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.System(discriminant=text)


@pytest.mark.parametrize(
    "estimator",
    [LogisticRegression(class_weight={1: 100}), FixedThresholdClassifier(LogisticRegression(), threshold=0.05)],
)
def test_a_classifiers_own_class_weights_and_threshold_hold(estimator):
    table, labels = X[:, :1], 1 + (y > 0)
    expected = make_pipeline(StandardScaler(), estimator).fit(table, labels).predict(table)
    assert ff.System("all", None, Sklearn(estimator)).fit(table, labels).predict(table).tolist() == expected.tolist()


def test_priors_reach_an_inner_estimator_under_metadata_routing():
    data = ff.Dataset(X, y, priors="equal").view
    discriminant = Sklearn(CalibratedClassifierCV(SVC()))
    with config_context(enable_metadata_routing=True):
        routed = discriminant.fit(data).probabilities(data.X)
    assert routed == pytest.approx(discriminant.fit(data).probabilities(data.X))
