import os
import select
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")

STUCK_READING = """
import sys
from fourfold.cli import inputs, main

inputs.read_table = lambda *_, **__: sys.stdin.read()
main()
"""


def test_a_step_that_reports_nothing_still_shows_its_name_and_a_running_clock():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", STUCK_READING, "fit", "large.csv", "--system", "quick"]
    shown = b""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        while shown.count(b"Reading large.csv") < 3 and select.select([ours], [], [], 60)[0]:
            shown += os.read(ours, 4096)
        process.kill()
    os.close(ours)
    assert shown.count(b"Reading large.csv") >= 3
    assert b"0:00:" in shown
