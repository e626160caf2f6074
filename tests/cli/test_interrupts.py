"""Ctrl-C is made to land in each kind of place where Python would lose it or garble it."""

import signal
import subprocess
import sys

import pytest

PROGRAM = """
import ctypes, os, signal, time
from fourfold.cli.interrupts import run_until_interrupted

def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)

def in_a_finaliser():
    type("Litter", (), {{"__del__": ctrl_c}})()

def in_a_callback_from_c():
    ctypes.CFUNCTYPE(None)(ctrl_c)()

def in_code_that_catches_everything():
    try:
        ctrl_c()
    except BaseException:
        pass

def in_code_that_raises_something_else():
    try:
        ctrl_c()
    except BaseException as error:
        raise RuntimeError from error

def in_exec():
    exec("ctrl_c()")

def in_an_import():
    import slow

def while_workers_start():
    from fourfold.workers.processes import _children_deaf_to_interrupts

    with _children_deaf_to_interrupts():
        os.kill(os.getpid(), signal.SIGINT)

def work():
    try:
        {place}()
        for _ in range(3000):
            time.sleep(0.01)
        print("went on")
    finally:
        time.sleep(0.1)
        print("tidied")

run_until_interrupted(work)
"""


@pytest.mark.parametrize(
    "place",
    [
        "in_a_finaliser",
        "in_a_callback_from_c",
        "in_code_that_catches_everything",
        "in_code_that_raises_something_else",
        "in_exec",
        "in_an_import",
        "while_workers_start",
    ],
)
def test_ctrl_c_ends_the_work_quietly_and_lets_it_tidy_up(tmp_path, place):
    (tmp_path / "program.py").write_text(PROGRAM.format(place=place))
    (tmp_path / "slow.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\nprint('imported')")
    done = subprocess.run(
        [sys.executable, "-m", "program"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    expected = ["imported", "tidied"] if place == "in_an_import" else ["tidied"]
    assert (done.returncode, done.stdout.split(), done.stderr) == (130, expected, "")
