"""The two levels of folds share their fits, and still decide as each design would alone."""

import attrs
import numpy as np
import pytest

import fourfold as ff
from fourfold.design import inner_folds
from fourfold.evaluation.fold_result import run_fold
from fourfold.evaluation.validation import Validation
from fourfold_risk import Error
from fourfold_search.forward import Forward
from tests.tables import blobs, mixed

PROBED = ff.System.any_of(
    ff.System("forward", "wilks", "lda", robust=True), ff.System("recursive(probe=True)", "wilks", "qda")
)


def alone(system, data):
    validation = Validation(5, 1)
    pairs = validation.splits(data)
    folds = validation.folds_of(data, pairs)
    return [run_fold(system, data, *pair, each) for pair, each in zip(pairs, folds, strict=True)]


def assert_same(trials, expected):
    for trial, other in zip(trials, expected, strict=True):
        assert trial.features == other.features
        assert np.array_equal(trial.probabilities, other.probabilities)


@pytest.mark.parametrize(
    "facts", [{}, {"loss": "balanced"}, {"staged": True}, {"groups": np.arange(150) // 3}, {"priors": "equal"}]
)
def test_each_fold_decides_as_its_design_does_alone_and_the_final_rule_is_that_of_fit(facts):
    X, y = mixed(150)
    data = ff.Dataset(X, y, **facts)
    finding = ff.study(PROBED, data, repeats=1, checks=False)
    assert_same(finding.result.trials, alone(PROBED, data))
    fitted = PROBED.fit(data)
    assert [each.estimate for each in finding.recognizer.path] == [each.estimate for each in fitted.path]


def test_a_fold_s_design_is_that_of_fit_with_the_other_folds_as_its_inner_ones():
    X, y = mixed(150)
    data = ff.Dataset(X, y, groups=False)
    (train, test), *others = ff.splits(data, 5)
    inner = [(np.flatnonzero(~np.isin(train, rows)), np.flatnonzero(np.isin(train, rows))) for _, rows in others]
    by_hand = ff.System("forward", "wilks", "lda", Error(cv=inner)).fit(X.iloc[train], y[train], groups=False)
    result = ff.evaluate(ff.System("forward", "wilks", "lda"), data, repeats=1, checks=False)
    assert result.trials[0].probabilities == pytest.approx(by_hand.assess(X.iloc[test]).probabilities)


def test_sharing_changes_nothing_where_candidates_are_judged_on_a_sample(monkeypatch):
    monkeypatch.setattr(inner_folds, "MOST_ROWS_IF_COSTLY", 150)
    monkeypatch.setattr(inner_folds, "_ROWS_OF_RAREST", 10)
    data = ff.Dataset(*blobs(600, 4, apart=0.5))
    assert_same(ff.study(PROBED, data, repeats=1, checks=False).result.trials, alone(PROBED, data))


def test_nothing_in_a_fold_s_test_rows_reaches_its_design():
    X, y = mixed(150)
    data = ff.Dataset(X, y, groups=False)
    _, test = ff.splits(data, 5)[0]
    changed = X.copy()
    changed.loc[test[1:], "size"] = np.where(np.arange(len(test) - 1) % 2, np.nan, 1e6)
    first, second = (ff.evaluate(PROBED, each, y, groups=False, repeats=1, checks=False) for each in (X, changed))
    assert np.array_equal(first.trials[0].probabilities[0], second.trials[0].probabilities[0])
    assert not np.array_equal(first.trials[1].probabilities, second.trials[1].probabilities)


def test_a_repeat_takes_sixteen_searches():
    searched = []

    @attrs.frozen
    class Counted(Forward):
        def propose(self, data, criterion):
            searched.append(len(data))
            return super().propose(data, criterion)

    ff.study(ff.System(Counted(), "wilks", "lda"), *blobs(150, 4), repeats=1, checks=False)
    assert sorted(searched) == [90] * 10 + [120] * 5 + [150]
