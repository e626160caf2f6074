import numpy as np
import pytest

from fourfold.numerics import stratified_sample


def labels(seed):
    """From two to twelve classes, whose sizes span five orders. Some numbers have no row."""
    generator = np.random.default_rng(seed)
    counts = (10 ** generator.uniform(-0.3, 4.5, generator.integers(2, 13))).astype(int)
    counts[generator.integers(len(counts))] += 3000
    return generator.permutation(np.repeat(np.arange(len(counts)), counts)), int(generator.integers(200, 3000))


@pytest.mark.parametrize("seed", range(20))
def test_two_samples_in_a_row_keep_the_rare_classes_and_the_shares(seed):
    y, size = labels(seed)
    counts = np.bincount(y)
    first, outer = stratified_sample(y, size, seed)
    second, inner = stratified_sample(y[first], size // 2, seed)
    rows = first[second]
    assert (len(first), len(rows)) == (size, size // 2)
    assert (np.diff(rows) > 0).all()
    assert (np.bincount(y[rows]) >= np.minimum(counts, size // 8 // np.count_nonzero(counts))).all()
    np.testing.assert_allclose(np.bincount(y[rows], outer[second] * inner), counts)


def test_without_a_rare_class_every_row_stands_for_as_many():
    rows, weights = stratified_sample(np.repeat([0, 1, 2], [5000, 3000, 2000]), 1000, seed=0)
    assert (len(rows), set(weights)) == (1000, {10})


def test_a_small_table_is_kept_whole():
    rows, weights = stratified_sample(np.array([1, 0, 0, 0]), 4, seed=0)
    assert (rows.tolist(), weights.tolist()) == ([0, 1, 2, 3], [1, 1, 1, 1])


@pytest.mark.parametrize(
    ("size", "least", "expected"), [(100, 0, [89, 10, 1]), (100, 1000, [48, 47, 5]), (2, None, [1, 1, 1])]
)
def test_the_floor_gives_way_to_the_size_but_no_class_is_lost(size, least, expected):
    y = np.repeat([0, 1, 2], [8900, 1000, 5])
    assert np.bincount(y[stratified_sample(y, size, 0, least)[0]]).tolist() == expected


def test_the_rows_of_a_class_are_equally_likely():
    y = np.repeat([0, 1], [40, 2])
    times = np.bincount(np.concatenate([stratified_sample(y, 12, seed, least=2)[0] for seed in range(1000)]))
    np.testing.assert_allclose(times, np.repeat([250, 1000], [40, 2]), atol=55)
