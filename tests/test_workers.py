import os
import subprocess
import sys
import warnings

import psutil
import pytest

import fourfold as ff
from fourfold.workers import run_all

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
