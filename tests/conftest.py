import compileall
import functools
import json
import os
import signal
import sys
import warnings
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

import fourfold as ff
from fourfold.comparison import cache, entrants
from fourfold.io.samples import SAMPLES
from fourfold.registry import registry

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
THREAD_LIMITS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
Ran = namedtuple("Ran", "code out err")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_configure(config):
    """Prepare for the processes that a parallel run starts: its workers, and the commands that tests run."""
    if not config.getoption("numprocesses", None):
        return
    # The workers already fill the cores, and idle threads of BLAS and OpenMP would spin on them.
    for name in THREAD_LIMITS:
        os.environ.setdefault(name, "1")
    # Where Python is told to write no bytecode, each process would otherwise compile the sources afresh.
    for folder in ("framework", "plugins"):
        compileall.compile_dir(ROOT / folder, quiet=2)


def shared_folder():
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("FOURFOLD_REQUIRE_SHARED") else pytest.skip)("../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables beside the project. Tests that need it skip without it."""
    return shared_folder()


@pytest.fixture(scope="session")
def reference():
    """Values that were published, or computed by other programs."""
    return json.loads((ROOT / "tests" / "reference.json").read_text())


@pytest.fixture(scope="session")
def made_up():
    """The folder of made-up files. Each has one trait that has crashed or misled a program."""
    return ROOT / "tests" / "cases"


@pytest.fixture(scope="session")
def real():
    """Reads one of scikit-learn's samples or of the shared tables, by name. Only the latter need ../shared."""

    @functools.cache
    def read(name):
        if name in SAMPLES:
            return ff.read_table(f"sample:{name}")
        (file,) = (shared_folder() / "data").glob(f"{name}.csv*")
        return ff.read_table(file)

    return read


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `fourfold` in this process, in an empty folder, and returns its exit code, output and notes."""
    from fourfold.cli import feedback, main

    def run(*arguments):
        feedback.note.cache_clear()
        monkeypatch.setattr(sys, "argv", ["fourfold", *map(str, arguments)])
        with warnings.catch_warnings(action="always", category=ff.FourfoldWarning), pytest.raises(SystemExit) as end:
            main()
        return Ran(end.value.code, *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # Whether workers start would depend on the speed of the machine.
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return run


@pytest.fixture
def own_registry():
    """Lets a test add plugins and parts that no other test will see."""
    registry.cache_clear()
    yield
    registry.cache_clear()


@pytest.fixture(scope="session", autouse=True)
def installed_packages_listed_once():
    """Every cached comparison lists the installed packages, which is slow. The list changes only with `sys.path`."""
    list_them = cache.packages_distributions
    listed = functools.cache(lambda path: list_them())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "packages_distributions", lambda: listed(tuple(sys.path)))
        yield


@pytest.fixture(autouse=True)
def quick_on_all_features(request, monkeypatch):
    """Every comparison rates the default's rules on all the features. Tests that are not about that use quick's."""
    if "default_on_all_features" not in request.keywords:
        monkeypatch.setattr(entrants, "on_all_features", lambda: ff.System.named("quick").with_all_features())
