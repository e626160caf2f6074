import json
import site
import subprocess
import venv
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "fourfold-robust"


@pytest.fixture
def python(tmp_path):
    """Runs a module in a fresh environment that borrows this one's packages, so that nothing is downloaded."""
    venv.create(tmp_path / "env")
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(
        "".join(f"import site; site.addsitedir({p!r})\n" for p in site.getsitepackages())
    )

    def run(*arguments):
        ran = subprocess.run(
            [tmp_path / "env/bin/python", "-m", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    return run


def test_new_plugins_of_every_slot_install_pass_their_tests_and_work_together(command, python):
    names = {"t": "my-search", "feature_criterion": "my_score", "u": "my_rule", "a": "my_judge"}
    for slot, name in names.items():
        assert command("new-plugin", name, "--slot", slot).code == 0
    folders = [*(f"./{name}" for name in names.values()), EXAMPLE]
    python("pip", "install", "--no-index", "--no-deps", "--no-build-isolation", *folders)
    assert " passed" in python("pytest", "-q", "-p", "no:cacheprovider", "-c", "my_rule/pyproject.toml", *folders)
    listed = python("fourfold", "list")
    assert all(f"  {name.replace('-', '_')} " in listed for name in names.values())
    fit = ["fourfold", "fit", "sample:iris", "--repeats", "1", "--json"]
    assert "my_judge" in python(*fit, "--system", "quick", "-a", "my_judge")
    parts = ["-t", "my_search", "-b", "my_score", "-u", "my_rule"]
    assert json.loads(python(*fit, *parts, "--jobs", "2", "--out", "m"))["error"] < 0.1
    assert python("fourfold", "predict", "m", "sample:iris").startswith("predicted,status\nsetosa,ok\n")
    assert "Install fourfold_my_rule" in command("predict", "m", "sample:iris").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("2fast", "cannot name a part"),
        ("lambda", "another meaning"),
        ("lda", "is taken"),
        ("full", "not empty"),
        ("x --slot z", "no slot"),
    ],
)
def test_a_bad_name_or_slot_is_refused_and_nothing_is_lost(command, tmp_path, arguments, message):
    (tmp_path / "full").mkdir()
    (tmp_path / "full/README.md").write_text("mine")
    code, _, err = command("new-plugin", *arguments.split())
    assert (code, message in err) == (2, True)
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]
