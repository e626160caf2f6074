import gc
import pickle
import weakref

import numpy as np
import pytest

import fourfold as ff
from fourfold.model.schema import InputSchema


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


@pytest.mark.parametrize("u", ["lda", "logistic", "additive"])
def test_deferred_work_gives_the_same_model_though_the_table_has_changed_since(u, tmp_path, monkeypatch):
    X, y = table(300)
    X[::9, 1] = np.nan
    groups = np.arange(300) // 4
    system = ff.System("all", None, u)
    deferring = system.fit(X, y, groups=groups)
    monkeypatch.setattr("fourfold.design.recognizers._MOST_KEPT", 0)
    system.fit(X, y, groups=groups).save(tmp_path / "at once")

    X[:] = y[:] = groups[:] = 0
    deferring.save(tmp_path / "deferred")
    assert (tmp_path / "deferred").read_bytes() == (tmp_path / "at once").read_bytes()


def test_the_chosen_features_are_let_go_once_the_deferred_work_is_done(monkeypatch):
    watched = []
    read_rows = InputSchema.read_rows

    def watching(*arguments):
        reading = read_rows(*arguments)
        watched.extend([weakref.ref(reading.cells), weakref.ref(reading.encoded)])
        return reading

    monkeypatch.setattr(InputSchema, "read_rows", watching)
    recognizer = ff.System("all", None, "lda").fit(*table(300))
    pickle.dumps(recognizer)
    gc.collect()
    assert [each() is None for each in watched] == [True, True]
