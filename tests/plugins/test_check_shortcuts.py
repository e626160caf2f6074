"""Each shortcut in the checks of a table finds what the plain search does."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import fourfold as ff
from fourfold_checks import copies
from fourfold_checks.neighbourhoods import NEIGHBOURS, Neighbourhoods

SHAPES = {
    "fine": lambda X: X,
    "whole numbers": np.round,
    "tenths": lambda X: X.round(1),
    "sorted": lambda X: X[X[:, 0].argsort()],
    "coarse first": lambda X: np.column_stack([X[:, :3] > 0, X[:, 3:]]),
    "two values": lambda X: (X > 0).astype(float),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rows", [25, 900, 45_001])
def test_the_neighbours_of_a_sample_are_the_nearest_other_points(rows, shape):
    generator = np.random.default_rng(rows)
    points = SHAPES[shape](generator.normal(size=(rows, 5)))
    y = generator.integers(3, size=rows)
    near = Neighbourhoods.of_a_sample(points, y)
    distances = cdist(points[near.centres], points)
    distances[np.arange(len(distances)), near.centres] = np.inf
    if rows > 40_000:  # Of the other classes, every third row is looked at.
        distances[(y[near.centres, None] != y) & (np.arange(rows) % 3 > 0)] = np.inf
    count = min(NEIGHBOURS, rows - 1)
    assert near.distances == pytest.approx(np.sort(distances, axis=1)[:, :count])
    assert np.take_along_axis(distances, near.neighbours, 1) == pytest.approx(near.distances)
    assert {len(set(own)) for own in near.neighbours.tolist()} == {count}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("rows", "columns", "repeats"), [(200, 5, 0), (200, 6, 3), (1500, 8, 150), (400, 30, 400)])
def test_the_first_columns_find_no_other_copies_than_all_do(rows, columns, repeats, shape, monkeypatch):
    generator = np.random.default_rng(rows)
    taken = np.append(np.arange(rows), generator.choice(rows, repeats))
    X = SHAPES[shape](generator.normal(size=(rows, columns)))[taken]
    survey = ff.Dataset(X, taken % 3, groups=False).survey

    def originals():
        guess = copies(survey)
        return guess and guess.originals.tolist()

    found = originals()
    monkeypatch.setitem(copies.__globals__, "_FIRST_COLUMNS", columns)
    assert found == originals()
    if shape in ("fine", "coarse first") and repeats:
        assert found == taken.tolist()


def test_a_copy_beyond_the_range_of_most_rows_is_still_a_copy():
    X = np.random.default_rng(0).normal(size=(3000, 4))
    X[[1, 2]] = [[9, 8, 7, 6], [19, 18, 17, 16]]
    taken = np.append(np.arange(3000), [1, 2, *range(100, 200)])
    originals = copies(ff.Dataset(X[taken], taken % 2, groups=False).survey).originals
    # The row at the very end of every column may be that of a saturated unit.
    assert originals[3000:].tolist() == [1, 3001, *range(100, 200)]
