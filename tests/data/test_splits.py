import numpy as np
import pytest
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

import fourfold as ff
from fourfold.data.splits import splits
from tests.spies import Watching
from tests.tables import blobs, subjects


def listed(pairs):
    return [(train.tolist(), test.tolist()) for train, test in pairs]


@pytest.mark.parametrize("seed", range(4))
def test_a_number_of_folds_gives_scikit_learns_splits(seed):
    X, y = blobs(103, seed=seed)
    expected = StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y)
    assert listed(splits(ff.Dataset(X, y).seeded(seed), 5)) == listed(expected)


def test_with_groups_it_gives_those_of_the_grouped_twin():
    X, y, groups = subjects()
    expected = StratifiedGroupKFold(5, shuffle=True, random_state=3).split(X, y, groups)
    assert listed(splits(ff.Dataset(X, y, groups=groups).seeded(3), 5)) == listed(expected)


def test_a_class_of_three_rows_is_spread_over_five_folds():
    y = np.array([0] * 20 + [1] * 3)
    tests = [test for _, test in splits(ff.Dataset(blobs(23)[0], y), 5)]
    assert sorted(y[test].sum() for test in tests) == [0, 0, 1, 1, 1]


def seen_at_every_depth(cv, **facts):
    """The rows that trained and those that were decided, in the outer folds, a's folds and the wrapper's."""
    X, y, _ = subjects(people=12, repeats=3, columns=2)
    spy = Watching()
    system = ff.System("forward", "wrapper", spy, f"error(cv={cv!r})")
    ff.evaluate(
        system,
        np.column_stack([np.arange(len(y)), X]),
        y,
        cv=cv,
        repeats=1,
        require=0,
        checks=False,
        **({"groups": False} | facts),
    )
    assert len({len(trained) for trained, _ in spy.seen}) >= 3
    return spy.seen


@pytest.mark.parametrize("cv", [3, "loo"])
def test_no_group_straddles_a_split_at_any_depth(cv):
    groups = np.arange(36) // (3 if cv == 3 else 6)
    for trained, decided in seen_at_every_depth(cv, groups=groups):
        assert not set(groups[trained]) & set(groups[decided])


def test_every_split_at_any_depth_tests_only_later_rows():
    time = np.random.default_rng(0).permutation(36)
    for trained, decided in seen_at_every_depth(2, time=time):
        assert time[trained].max() < time[decided].min()


@pytest.mark.parametrize("fact", ["groups", "time"])
def test_a_splitter_that_breaks_a_fact_is_refused_by_name(fact):
    X, y, groups = subjects()
    with pytest.raises(ff.FourfoldError, match=f"the {fact} cannot be honoured"):
        ff.evaluate(ff.System.named("quick"), X, y, cv=KFold(3, shuffle=True, random_state=0), **{fact: groups})
