import os

import pytest
from sklearn.naive_bayes import GaussianNB

import fourfold as ff
from fourfold.comparison import run
from fourfold.workers import WorkerDiedError
from tests.tables import blobs

SOUND = {"lda": ff.System("all", None, "lda")}


class Dying(GaussianNB):
    def fit(self, X, y):
        os._exit(1)


def compared(systems, jobs):
    return ff.compare(systems, {"t": blobs()}, cv=2, repeats=1, jobs=jobs, checks=False)


def errors(comparison):
    return {name: result.error for name, result in comparison.results["t"].items()}


def test_a_system_that_kills_its_worker_fails_alone():
    comparison = compared({"dying": Dying()} | SOUND, jobs=2)
    assert list(comparison.failures["t"]) == ["dying"]
    assert comparison.failures["t"]["dying"].startswith("A worker process died")
    assert errors(comparison) == errors(compared(SOUND, jobs=1))


def test_work_that_was_lost_by_chance_is_run_again(monkeypatch):
    deaths = [WorkerDiedError()]

    def dying_once(function, tasks, jobs):
        yield function(*tasks[0])
        if deaths:
            raise deaths.pop()
        yield from (function(*task) for task in tasks[1:])

    monkeypatch.setattr(run, "run_isolated", dying_once)
    with pytest.warns(ff.FourfoldWarning, match="A worker died") as caught:
        comparison = compared(SOUND, jobs=2)
    assert len(caught) == 1
    assert errors(comparison) == errors(compared(SOUND, jobs=1))
