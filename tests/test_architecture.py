"""The import contracts can fail, and no layer knows the words of another."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from fourfold.registry import registry

ROOT = Path(__file__).resolve().parents[1]
FRAMEWORK = ROOT / "framework" / "fourfold"
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]

BREACHES = {
    "Imports in the framework point one way": {"fourfold/data/one.py": "import fourfold.model.two"},
    "The framework imports no plugin": {"fourfold/model/one.py": "import fourfold_risk.two"},
    "Plugins never import one another": {"fourfold_fisher/one.py": "import fourfold_risk.two"},
    "Plugins use only the public names": {"fourfold_fisher/one.py": "import fourfold.model.two"},
    "No import cycles": {
        "fourfold/model/one.py": "import fourfold.model.two",
        "fourfold/model/two.py": "import fourfold.model.one",
    },
}


def broken_contracts(folder, sources):
    """Lint empty packages that are laid out like the project's, with some files added."""
    pytest.importorskip("importlinter")
    files = {f"fourfold/{file.relative_to(FRAMEWORK)}": "" for file in FRAMEWORK.rglob("*.py")}
    files |= {f"{package}/__init__.py": "" for package in SETTINGS["root_packages"]}
    files |= {"fourfold/model/two.py": "", "fourfold_risk/two.py": ""} | sources
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    program = "from importlinter.cli import lint_imports_command; lint_imports_command()"
    command = [sys.executable, "-c", program, "--no-cache", ROOT / "pyproject.toml"]
    environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONUTF8": "1"}
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
    verdicts = dict(re.findall(r"^(.+) (KEPT|BROKEN)", ran.stdout, re.MULTILINE))
    assert verdicts.keys() == BREACHES.keys(), ran.stdout + ran.stderr
    return [name for name, verdict in verdicts.items() if verdict == "BROKEN"]


@pytest.mark.parametrize("contract", BREACHES)
def test_each_contract_fails_on_an_import_that_breaks_it(contract, tmp_path):
    assert broken_contracts(tmp_path, BREACHES[contract]) == [contract]


def test_a_plugin_may_import_the_public_names(tmp_path):
    assert broken_contracts(tmp_path, {"fourfold_fisher/one.py": "import fourfold, fourfold.numerics"}) == []


def test_the_contracts_cover_every_bundled_plugin():
    plugins = {file.parent.name for file in (ROOT / "plugins").glob("*/__init__.py")}
    for contract in SETTINGS["contracts"]:
        if contract["type"] != "layers":
            listed = {name for value in contract.values() if isinstance(value, list) for name in value}
            assert plugins <= listed, contract["name"]


def reaches_by_attribute(source):
    """The lines that use `fourfold.something` outside a repr. No import shows that, so the contracts cannot see it."""
    tree = ast.parse(source)
    reprs = [node for node in ast.walk(tree) if getattr(node, "name", None) in ("__repr__", "_repr_html_")]
    allowed = {node for function in reprs for node in ast.walk(function)}
    attributes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute) and node not in allowed]
    reached = [node for node in attributes if getattr(node.value, "id", None) == "fourfold"]
    # Errors lie below every layer. A recognizer can rebuild the System that designed it,
    # and has itself rated when it is recalibrated.
    return [node.lineno for node in reached if node.attr not in ("FourfoldError", "System", "score")]


def test_only_a_repr_reaches_a_higher_layer_without_an_import():
    method = "def {}(self):\n    return fourfold.report.notebook.result_line(self)"
    assert reaches_by_attribute(method.format("summary")) == [2]
    assert reaches_by_attribute(method.format("__repr__")) == []
    files = set(FRAMEWORK.rglob("*.py")) - set((FRAMEWORK / "cli").rglob("*.py"))
    assert [f"{file}:{line}" for file in files for line in reaches_by_attribute(file.read_bytes())] == []


def mentions(pattern, files):
    """Where some text in the code matches. Docstrings are for people, and may name anything."""
    found = []
    for file in files:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
            if is_text and (match := re.search(pattern, node.value)):
                found.append(f"{file.relative_to(ROOT)}:{node.lineno}: {match[0]}")
    return found


def test_only_the_command_line_names_a_flag():
    flag = r"(?<![\w-])--[a-z][a-z-]+"
    commands = set((FRAMEWORK / "cli").rglob("*.py"))
    assert mentions(flag, commands)
    assert mentions(flag, {*FRAMEWORK.rglob("*.py"), *(ROOT / "plugins").rglob("*.py")} - commands) == []


def test_only_the_usual_entrants_of_a_comparison_name_a_plugin():
    offers = [offer for slot in registry().offers.values() for offer in slot if offer.plugin != "fourfold"]
    names = {offer.full_name for offer in offers} | set(SETTINGS["root_packages"]) - {"fourfold"}
    names -= set(registry().by_hook)  # A plugin may be called after its hook.
    plugin = rf"\b({'|'.join(map(re.escape, names))})\b"
    entrants = FRAMEWORK / "comparison" / "entrants.py"
    assert mentions(plugin, [entrants])
    assert mentions(plugin, set(FRAMEWORK.rglob("*.py")) - {entrants}) == []
