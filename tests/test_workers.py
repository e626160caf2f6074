import os
import subprocess
import sys
import threading
import warnings

import psutil
import pytest

import fourfold as ff
from fourfold import progress
from fourfold.workers import machine, only_if_worthwhile, run_all, running

ONE_BUSY_WORKER = """
import time
from fourfold.workers import run_all

for _ in run_all(time.sleep, [(0,), (600,)], jobs=2):
    print("started", flush=True)
"""


def test_a_workers_warning_reaches_the_caller_once():
    with pytest.warns(ff.FourfoldWarning) as caught:
        list(run_all(warnings.warn, [("slow", ff.FourfoldWarning)] * 4, jobs=2))
    assert [str(each.message) for each in caught] == ["slow"]


def test_a_worker_that_dies_gives_a_plain_error_and_the_next_run_works(capfd):
    with pytest.raises(ff.FourfoldError, match=r"A worker process died: .* try jobs=1\."):
        list(run_all(os.abort, [()] * 2, jobs=2))
    assert "Fatal Python error" not in capfd.readouterr().err
    assert list(run_all(abs, [(-1,), (-2,)], jobs=2)) == [1, 2]


def test_workers_end_when_their_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", ONE_BUSY_WORKER], stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "started\n"
        processes = psutil.Process(parent.pid).children()
        parent.kill()
        try:
            parent.communicate(timeout=30)  # The workers share the pipe, so it closes only when they have all ended.
        except subprocess.TimeoutExpired:
            for process in processes:
                process.kill()
            raise
    assert len(processes) >= 2


@pytest.fixture
def working_for(monkeypatch):
    """A command's way with workers, on two cores. Its result does a tenth of the work in so many seconds."""
    monkeypatch.setattr(machine, "room_for_workers", lambda: 2)
    now = [0.0]
    tasks = progress.Tasks(10)

    def work(seconds):
        with tasks.next():
            now[0] += seconds
        return tasks.rest()

    with progress.watching(clock=lambda: now[0]), only_if_worthwhile():
        yield work


def test_short_work_stays_in_this_process_with_the_very_objects(working_for):
    things = [[], []]
    with working_for(0.3):
        returned = list(run_all(lambda thing: thing, [(thing,) for thing in things], jobs=-1))
    assert list(map(id, returned)) == list(map(id, things))


def test_long_work_goes_to_workers_that_are_kept_and_start_none(working_for):
    def processes():
        return {os.getpid(), *run_all(os.getpid, [()] * 2, jobs=2)}

    with working_for(5):
        found = [each for _ in range(3) for each in run_all(processes, [()] * 3, jobs=-1)]
    assert {len(each) for each in found} == {1}
    assert len(set.union(*found)) <= 2
    assert {os.getpid()} not in found


def test_workers_join_in_the_middle_of_a_call(monkeypatch, working_for):
    estimates = iter([None, 100.0])
    monkeypatch.setattr(progress, "rough_seconds_left", lambda: next(estimates))
    found = list(run_all(lambda number: (number, os.getpid()), [(0,), (1,), (2,)], jobs=-1))
    assert [(number, process == os.getpid()) for number, process in found] == [(0, True), (1, False), (2, False)]


def test_what_cannot_be_sent_to_workers_that_nobody_asked_for_runs_here(working_for):
    with working_for(5):
        assert list(run_all(lambda lock: lock.locked(), [(threading.Lock(),)] * 2, jobs=-1)) == [False, False]


def test_the_death_of_a_worker_that_nobody_asked_for_loses_nothing(monkeypatch, working_for):
    def dying(function, tasks, jobs):
        yield running.Receipt(function(*tasks[0]), progress.Cost(None, {}), [])
        raise running.WorkerDiedError

    monkeypatch.setattr(running, "in_processes", dying)
    with working_for(5), pytest.warns(ff.FourfoldWarning, match="goes on with one core"):
        assert list(run_all(abs, [(-1,), (-2,), (-3,)], jobs=-1)) == [1, 2, 3]


@pytest.mark.parametrize(("cores", "free", "workers"), [(4, 100, 4), (16, 5, 3), (16, 1, 1)])
def test_workers_are_limited_by_the_cores_and_by_the_memory(monkeypatch, cores, free, workers):
    monkeypatch.setattr(machine, "usable_cores", lambda: cores)
    monkeypatch.setattr(machine, "free_memory", lambda: free * 10**9)
    monkeypatch.setattr(machine, "peak_memory", lambda: 10**9)
    assert machine.room_for_workers() == workers


def test_the_memory_limit_of_an_enclosing_control_group_counts(monkeypatch, tmp_path):
    (tmp_path / "job" / "step").mkdir(parents=True)
    for group, limit in (("job", "5000"), ("job/step", "max")):
        (tmp_path / group / "memory.max").write_text(limit)
        (tmp_path / group / "memory.stat").write_text("anon 1000\nfile 3000\n")
    (tmp_path / "membership").write_text("0::/job/step\n")
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_CONTROL_GROUPS", tmp_path)
    assert machine.free_memory() == 4000


def test_a_study_on_a_cluster_has_the_same_result():
    distributed = pytest.importorskip("distributed")
    system = ff.System.named("quick")
    data = ff.read_table("sample:iris")
    alone = ff.study(system, data, repeats=2)
    options = {"processes": False, "n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        spread = ff.study(system, data, repeats=2, scheduler=cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count >= 2 * (10 + 5)
    assert spread.recognizer.features == alone.recognizer.features
    assert (spread.result.error, spread.result.log_loss) == (alone.result.error, alone.result.log_loss)
