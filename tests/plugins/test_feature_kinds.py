"""A feature that owns several numeric columns is not taken for a category."""

import attrs
import numpy as np
import pytest

import fourfold as ff
from fourfold.plugin.text import one_part
from tests.tables import blobs

APART = ff.Dataset(*blobs(90, 4)).view
SPACE = attrs.evolve(APART.space, features=("trio", "last"), kinds=("number", "number"), owners=np.array([0, 0, 0, 1]))
JOINED = ff.DataView(SPACE, APART.row_facts, APART.source, APART.seed)
CRITERIA = "bhattacharyya divergence mean_distance patrick_fischer compactness fris entropy information mrmr dichotomy"


@pytest.mark.parametrize("name", CRITERIA.split())
def test_a_criterion_scores_numeric_columns_alike_whichever_feature_owns_them(name):
    criterion = one_part(name, "feature_criterion")
    assert criterion.bind(JOINED).score([0, 1, 2]) == pytest.approx(criterion.bind(APART).score([0, 1, 2]))


@pytest.mark.parametrize("name", ["minimum_distance", "knn", "parzen", "fuzzy", "dichotomy_tree", "anderson_bahadur"])
def test_a_discriminant_fits_numeric_columns_alike_whichever_feature_owns_them(name):
    discriminant = one_part(name, "discriminant")
    assert discriminant.fit(JOINED).scores(APART.X) == pytest.approx(discriminant.fit(APART).scores(APART.X))


def test_an_exact_search_counts_every_column_of_a_numeric_feature():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 3)) + np.outer(y, [0, 5, 1])
    apart = ff.Dataset(X, y).view
    space = attrs.evolve(apart.space, features=("pair", "last"), kinds=("number",) * 2, owners=np.array([0, 0, 1]))
    joined = ff.DataView(space, apart.row_facts, apart.source, apart.seed)
    search = one_part("branch_and_bound(size=1)", "extraction")
    (step,) = search.propose(joined, one_part("wilks", "feature_criterion"))
    assert step.extractor.columns == (0, 1)
