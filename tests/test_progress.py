import threading

import pytest

import fourfold as ff
from fourfold import progress


def test_nested_loops_refine_one_fraction():
    shown = []
    with progress.watching(shown.append):
        for _ in progress.track(range(2), 2):
            tasks = progress.Tasks(2)
            with tasks.next():
                pass
            with tasks.rest():
                progress.reach(0.5)
    assert sorted(set(shown)) == [0.25, 0.375, 0.5, 0.75, 0.875, 1]


def test_long_work_says_how_long_and_what_would_be_quicker(monkeypatch):
    clock = iter(range(0, 100, 3))
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    with progress.watching():
        progress.reach(0)
        progress.reach(1e-4)
        with pytest.warns(ff.FourfoldWarning, match="about 8 hours. Fewer folds"):
            progress.reach(2e-4)


@pytest.mark.filterwarnings("error")
def test_a_slow_start_is_not_taken_for_the_rate(monkeypatch):
    clock = iter(range(0, 100, 3))
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    shown = []
    with progress.watching(shown.append):
        for done in (0, 1e-4, 0.5):
            progress.reach(done)
    assert shown == [0, 1e-4, 0.5]


def test_one_slow_step_gives_a_lower_bound(monkeypatch):
    monkeypatch.setattr(progress, "SETTLED", 0)
    told = threading.Event()
    with (
        progress.watching(tell=lambda news: "or more" in news and told.set()),
        progress.minding(),
        progress.Tasks(10_000).next(),
    ):
        assert told.wait(30)
