"""What a part can reach from its view, and which seed it is given."""

import inspect
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np
import pytest

import fourfold as ff

ROWS = 60
Y = np.arange(ROWS) % 2
X = np.random.default_rng(0).normal(size=(ROWS, 2)) + Y[:, None]
VIEWS = []


@attrs.frozen
class Recording:
    """Linear discriminant analysis that keeps each view that it is given."""

    name: ClassVar[str] = "recording"

    def fit(self, data):
        VIEWS.append(data)
        return ff.System(discriminant="lda").discriminant.fit(data)


@pytest.fixture
def system():
    VIEWS.clear()
    return ff.System("forward", "wilks", Recording())


def reachable_arrays(start):
    """Every array that attributes (private ones too), properties and containers lead to."""
    seen, waiting = {}, [start]
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, np.ndarray):
            waiting.append(value.base)
        elif isinstance(value, Mapping):
            waiting.extend(value.values())
        elif isinstance(value, list | tuple):
            waiting.extend(value)
        elif inspect.ismethod(value):
            waiting.append(value.__self__)
        elif type(value).__module__.startswith("fourfold.data"):
            waiting.extend(getattr(value, name) for name in attribute_names(value))
    return [value for value in seen.values() if isinstance(value, np.ndarray)]


def attribute_names(value):
    properties = inspect.getmembers(type(value), lambda member: isinstance(member, property | cached_property))
    fields = attrs.fields_dict(type(value)) if attrs.has(type(value)) else vars(value)
    return [*fields, *dict(properties)]


def leaks(view, held_out):
    """The arrays that hold a held-out row's value, or have an entry for more rows than the view has."""
    arrays = reachable_arrays(view) + reachable_arrays(view.source.table())
    own = ROWS - len(held_out)
    return [array for array in arrays if max(array.shape, default=0) > own or np.isin(X[held_out, 1], array).any()]


@pytest.mark.parametrize("incomplete", [False, True])
def test_no_attribute_of_a_view_leads_to_a_held_out_row_or_label(system, incomplete):
    table = X.copy()
    if incomplete:
        table[0, 0] = np.nan  # Not in the column that is searched for, since a median may be some row's value.
    ff.evaluate(system, table, Y, cv=3, repeats=1, jobs=1)
    folds = [view for view in VIEWS if len(view) < ROWS]
    assert {len(view) for view in folds} >= {40, 32}  # Two thirds of the rows, and four fifths of those.
    for view in folds:
        assert leaks(view, np.setdiff1d(np.arange(ROWS), view.rows)) == []


def test_the_search_for_leaks_finds_a_route_to_the_whole_table():
    data = ff.Dataset(X, Y)
    view = data.take(np.arange(40))
    view.whole = data
    assert leaks(view, np.arange(40, ROWS))


@pytest.mark.parametrize(
    "run",
    [
        lambda system, data, **seed: system.fit(data, **seed),
        lambda system, data, **seed: ff.evaluate(system, data, cv=2, repeats=1, jobs=1, **seed),
        lambda system, data, **seed: ff.study(system, data, cv=2, repeats=1, jobs=1, **seed),
    ],
    ids=["fit", "evaluate", "study"],
)
def test_the_seed_of_a_dataset_is_used(system, run):
    def views(data, **seed):
        VIEWS.clear()
        run(system, data, **seed)
        return [(view.seed, view.rows.tolist()) for view in VIEWS]

    data = ff.Dataset(X, Y)
    seeded = views(data.seeded(7))
    assert {seed for seed, _ in seeded} == {7}
    assert seeded == views(data, seed=7)
    assert [rows for _, rows in seeded] != [rows for _, rows in views(data)]
