import numpy as np
import pytest

import fourfold as ff
from tests.tables import blobs

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
CLASSICS = {
    "marill_green": ["backward", "divergence", "gaussian"],
    "lewis": ["individual", "information", "naive_bayes"],
    "whitney": ["forward", "wrapper", "knn"],
    "pudil": ["floating", "bhattacharyya", "gaussian"],
    "zagoruiko": ["add_del", "fris", "knn"],
    "fuzzy_relational": ["forward", "wilks", "fuzzy"],
}


@pytest.mark.parametrize("name", CLASSICS)
def test_a_classic_system_has_its_authors_parts(name):
    assert [part.name for part in next(ff.System.named(name).plan.teams()).values()][:3] == CLASSICS[name]


@pytest.mark.parametrize("name", CLASSICS)
def test_a_classic_system_tells_the_wines_apart(real, name):
    assert ff.evaluate(ff.System.named(name), real("wine"), cv=3, repeats=1).error < 0.1


@pytest.mark.parametrize("name", CLASSICS)
def test_a_classic_system_takes_every_fact(name):
    X, y = blobs(60, 3, apart=3)
    facts = {"weights": 1 + np.arange(60) % 3, "priors": "equal", "loss": "balanced", "groups": np.arange(60) // 2}
    assert (ff.System.named(name).fit(X, y, **facts).predict(X) == y).mean() > 0.8


def test_whitney_finds_the_features_of_madelon_that_act_only_together(real):
    madelon = real("madelon")
    X, y = madelon.X, madelon.labels
    relevant = np.flatnonzero((np.abs(np.corrcoef(X.T)) > 0.5).sum(axis=1) > 1)
    recognizer = ff.System.named("whitney").fit(X[:2000], y[:2000])
    assert len(relevant) == 20
    assert (recognizer.predict(X[2000:]) != y[2000:]).mean() <= 0.12
    assert len(recognizer.support) <= 10
    assert len(np.setdiff1d(recognizer.support, relevant)) <= 1


def test_lewis_is_not_ruled_by_a_level_that_some_class_lacks(real):
    assert ff.evaluate(ff.System.named("lewis"), real("penguins"), repeats=1).error < 0.06
