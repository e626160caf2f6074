"""Every public name is in the Python reference, with a docstring that gives its parameters. Its examples work."""

import doctest
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import fourfold as ff

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"
MODULES = ["settings", "plugin.capabilities", "numerics", "testing", "sklearn", "report.plots"]


def is_code(value):
    """Whether it is a class or a function of ours. Constants and type aliases have no docstring at run time."""
    return (inspect.isclass(value) or inspect.isfunction(value)) and value.__module__.startswith("fourfold.")


def names_in(module):
    if hasattr(module, "__all__"):
        return module.__all__
    own = [name for name, value in vars(module).items() if is_code(value) and value.__module__ == module.__name__]
    return [name for name in own if not name.startswith("_")]


def listed():
    """The paths that the reference pages show."""
    pages = [page.read_text() for page in sorted(REFERENCE.glob("*.md"))]
    return [path for page in pages for path in re.findall(r"^::: (\S+)$", page, re.MULTILINE)]


def documented():
    """The classes and functions that the reference shows, by their paths."""
    found = {}
    for path in listed():
        value = pkgutil.resolve_name(path)
        if inspect.ismodule(value):
            found |= {f"{path}.{name}": getattr(value, name) for name in names_in(value)}
        else:
            found[path] = value
    return {path: value for path, value in found.items() if is_code(value)}


def undescribed(value):
    """The parameters of a class or a function that its docstring, or that of a base class, does not describe."""
    owners = value.__mro__ if inspect.isclass(value) else [value]
    text = "\n".join(owner.__doc__ or "" for owner in owners)
    if inspect.isclass(value) and (issubclass(value, BaseException | dict) or getattr(value, "_is_protocol", False)):
        names = getattr(value, "__annotations__", {})
    else:
        names = inspect.signature(value).parameters
    described = re.findall(r"^\s+\*{0,2}(\w+)(?: \(.*\))?:\s", text, re.MULTILINE)
    private = [name.removeprefix("_") for name in getattr(value, "__annotations__", {}) if name.startswith("_")]
    return [name for name in names if name not in ("self", *described, *private)]


DOCUMENTED = documented()


def test_every_public_name_is_on_a_page():
    names = [name for name in ff.__all__ if not inspect.ismodule(getattr(ff, name))]
    assert {f"fourfold.{name}" for name in [*names, *MODULES]} - set(listed()) == set()


def test_the_capabilities_can_be_the_first_name_that_a_program_uses():
    subprocess.run([sys.executable, "-c", "from fourfold import capabilities"], check=True)


@pytest.mark.parametrize("path", DOCUMENTED)
def test_a_public_name_describes_each_parameter(path):
    assert DOCUMENTED[path].__doc__
    assert undescribed(DOCUMENTED[path]) == []


def test_a_parameter_that_is_only_mentioned_is_not_described():
    def scale(values, factor):
        """Multiply by the factor.

        Args:
            values: Some numbers.
        """

    assert undescribed(scale) == ["factor"]


@pytest.mark.filterwarnings("ignore::fourfold.FourfoldWarning")
@pytest.mark.parametrize("path", [path for path, value in DOCUMENTED.items() if ">>>" in inspect.getsource(value)])
def test_the_examples_of_a_public_name_work(path, tmp_path, monkeypatch, own_registry):
    monkeypatch.chdir(tmp_path)
    value = DOCUMENTED[path]
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    # An example starts with no names, as it would for a reader who pastes it.
    for example in doctest.DocTestFinder().find(value, path, globs={}):
        runner.run(example)
    assert runner.failures == 0
