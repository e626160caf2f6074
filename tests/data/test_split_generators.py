import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import KFold, cross_val_score

import fourfold as ff
from fourfold.sklearn import SystemClassifier
from fourfold_risk import Error
from tests.tables import blobs

X, y = blobs(90, 4, apart=0.6)
LDA = ff.System("all", None, "lda")


def folds(seed=0):
    return KFold(3, shuffle=True, random_state=seed).split(X)


def peer(seed=0):
    return pytest.approx(1 - cross_val_score(LinearDiscriminantAnalysis(), X, y, cv=folds(seed)))


def test_evaluate_and_study_test_on_the_splits_of_a_generator():
    assert ff.evaluate(LDA, X, y, cv=folds()).fold_losses == peer()
    assert ff.study(LDA, X, y, cv=folds()).result.fold_losses == peer()


def test_one_generator_serves_every_table_and_the_cache_follows_its_splits(tmp_path):
    for seed in (0, 1, 0):
        comparison = ff.compare({"lda": LDA}, {"a": (X, y), "b": (X, y)}, cv=folds(seed), cache=tmp_path, checks=False)
        assert comparison.results["b"]["lda"].fold_losses == peer(seed)
    assert len(list(tmp_path.iterdir())) == 2 * 3  # Seeds and splits. "All features" is the system itself.


def test_inner_folds_from_a_generator_are_those_of_its_list():
    assert Error(cv=folds()) == Error(cv=list(folds())) != Error(cv=folds(1))
    first, second = (SystemClassifier("forward", cv=cv).fit(X, y) for cv in (folds(), list(folds())))
    assert np.array_equal(first.predict_proba(X), second.predict_proba(X))


def test_a_generator_may_reuse_its_array():
    def shuffled():
        rows = np.arange(90)
        for _ in range(2):
            rows[:] = np.roll(rows, 30)
            yield rows[30:], rows[:30]

    assert [test[0] for _, test in ff.splits(ff.Dataset(X, y), shuffled())] == [60, 30]


@pytest.mark.parametrize(("cv", "message"), [(iter(()), "used up"), (iter([1, 2]), "must be a pair")])
def test_a_generator_without_splits_is_refused(cv, message):
    with pytest.raises(ff.FourfoldError, match=message):
        ff.evaluate(LDA, X, y, cv=cv)


def test_positions_are_refused_for_tables_of_different_lengths():
    with pytest.raises(ff.FourfoldError, match="differ in their numbers of rows"):
        ff.compare([LDA], {"a": (X, y), "b": blobs(120)}, cv=folds())
