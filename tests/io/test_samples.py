import numpy as np
import pytest
from sklearn import datasets

from fourfold.io.samples import SAMPLES, read_sample


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_what_scikit_learn_loads(name):
    expected = getattr(datasets, f"load_{name}")()
    table, labels = read_sample(f"sample:{name}")
    assert list(table.names) == list(expected.feature_names)
    assert np.array_equal(table.values, expected.data)
    assert labels.tolist() == [str(expected.target_names[each]) for each in expected.target]
