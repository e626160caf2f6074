import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.export import runners
from tests.programs import lacking


@pytest.fixture(scope="session")
def compiler():
    return shutil.which("cc") or lacking("A C compiler")


@pytest.fixture(scope="session")
def arm_compiler():
    return shutil.which("arm-none-eabi-gcc") or lacking("A C compiler for Arm")


@pytest.fixture(scope="session")
def avr_compiler():
    return shutil.which("avr-gcc") or lacking("A C compiler for AVR")


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or lacking("Chromium")


@pytest.fixture(scope="session")
def postgresql():
    """Connects to a server of the tests' own, which listens only on a socket in a temporary folder."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs = Path(initdb or lacking("PostgreSQL")).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        run = functools.partial(subprocess.run, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        run([programs / "initdb", "-D", "data", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"])
        options = f"-k {folder} -p 5432 -c listen_addresses='' -c fsync=off -c jit=off"
        run([programs / "pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start"])
        try:
            yield functools.partial(psycopg.connect, host=folder, port=5432, user="tests", dbname="postgres")
        finally:
            run([programs / "pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop"])


@pytest.fixture(params=["c", "python", "onnx", "sqlite", "duckdb", "postgresql"])
def run(request, tmp_path):
    """Exports a recognizer, and runs that on a frame. A test that asks for it is repeated for each place to run."""
    if request.param == "c":
        runner = functools.partial(runners.in_c, compiler=request.getfixturevalue("compiler"), folder=tmp_path)
    elif request.param == "postgresql":
        runner = functools.partial(runners.in_postgresql, connect=request.getfixturevalue("postgresql"))
    else:
        runner = getattr(runners, f"in_{request.param}")
    language = request.param if request.param in ("c", "python", "onnx") else "sql"
    return lambda recognizer, frame: runner(recognizer.export(language), frame)
