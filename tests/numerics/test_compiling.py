import os
import subprocess
import sys

PLUGIN = """
import attrs
import numpy as np

from fourfold.numerics.compiling import compiled


@compiled
def doubled(values):
    result = np.empty(len(values))
    for place in range(len(values)):
        result[place] = 2 * values[place]
    return result


@attrs.frozen
class Doubling:
    name = "doubling"

    def bind(self, data):
        return self

    def score(self, columns):
        return doubled(np.array(columns, dtype=float)).sum()
"""

PROGRAM = """
import fourfold as ff

ff.load_plugin("doubling.py")
print(ff.System(feature_criterion="doubling").feature_criterion.score([1, 2]))
"""


def test_a_plugin_file_with_a_compiled_loop_works_in_every_run(tmp_path):
    (tmp_path / "doubling.py").write_text(PLUGIN)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for _ in range(2):
        command = [sys.executable, "-c", PROGRAM]
        run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert run.stdout.strip() == "6.0", run.stderr


def test_a_compiled_loop_runs_where_no_cache_can_be_written(tmp_path):
    """Files stand where the folders would be made, since permissions do not stop root."""
    (tmp_path / "doubling.py").write_text(PLUGIN)
    (tmp_path / "__pycache__").touch()
    home = tmp_path / "home"
    home.touch()
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", "import doubling; print(doubling.Doubling().score([1, 2]))"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert run.stdout.strip() == "6.0", run.stderr
