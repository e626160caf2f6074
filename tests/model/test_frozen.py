import gc
import pickle
import weakref

import numpy as np
import pytest

import fourfold as ff


def table(rows):
    y = np.arange(rows) % 2
    return np.random.default_rng(0).normal(size=(rows, 3)) + 2 * y[:, None], y


@pytest.mark.parametrize("system", [ff.System(), ff.System("karhunen_loeve", None, "qda")], ids=["default", "axes"])
def test_a_recognizer_lets_the_training_table_go(system):
    data = ff.Dataset(*table(5000))
    watched = [weakref.ref(each) for each in (data, data.view, data.view.X, data.problem.table.values)]
    recognizer = system.fit(data)
    del data
    gc.collect()
    assert [each() is None for each in watched] == [True] * 4
    assert len(pickle.dumps(recognizer)) < 5000 * 8  # Less than one column.


def test_using_a_recognizer_does_not_change_it(tmp_path):
    X, y = table(60)
    recognizer = ff.System().fit(X, y)
    before = dict(vars(recognizer))
    recognizer.save(tmp_path / "before")

    recognizer.formula()
    recognizer.predict(X)
    copy = pickle.loads(pickle.dumps(recognizer))
    recognizer.save(tmp_path / "after")

    assert vars(recognizer).keys() == vars(copy).keys() == before.keys()
    assert all(vars(recognizer)[name] is value for name, value in before.items())
    assert (tmp_path / "after").read_bytes() == (tmp_path / "before").read_bytes()
    assert copy.formula() == recognizer.formula()
