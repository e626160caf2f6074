"""All the code that an entrant may run, so that a cached result is never reused after any of it changed."""

import functools
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from importlib.metadata import entry_points, packages_distributions, version
from pathlib import Path
from typing import Any

import attrs
import numpy as np

_INSTALLED = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_KNOWN_BY_VERSION = {"numpy", "scipy", "sklearn", "numba", "pandas", "polars", "attr", "attrs"}
_SPECIAL = ("__init__", "__call__", "__attrs_post_init__", "__wrapped__")
_PLAIN = int | float | str | bytes | np.ndarray | np.generic


class Provenance:
    """A package counts by its version and all its files. Outside packages, every global that code names is followed."""

    def __init__(self) -> None:
        self._packages: dict[str, Any] = {}

    def of(self, entrant: Any) -> list[Any]:
        return [
            self._package("fourfold"),
            *map(self._package, ("numpy", "scipy", "sklearn", "numba")),
            *self._walk(entrant, {}),
        ]

    def _walk(self, value: Any, seen: dict[int, Any]) -> Iterator[Any]:
        if isinstance(value, _PLAIN | None):
            yield value
        elif id(value) not in seen:
            seen[id(value)] = value
            if inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value):
                yield from self._code(value, seen)
            else:
                for each in _contents(value):
                    yield from self._walk(each, seen)

    def _code(self, owner: Any, seen: dict[int, Any]) -> Iterator[Any]:
        module = owner.__name__ if inspect.ismodule(owner) else getattr(owner, "__module__", None) or "builtins"
        if (package := module.partition(".")[0]) in sys.stdlib_module_names:
            return
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        if hasattr(sys.modules.get(package), "__path__") or file.startswith(_INSTALLED):
            yield self._package(package)
            if file.startswith(_INSTALLED) or package in _KNOWN_BY_VERSION or "fourfold" in self._holders(package):
                return
        if inspect.isfunction(owner):
            yield _instructions(owner.__code__)
            names = [name for name in _names(owner.__code__) if name in owner.__globals__]
            cells = [cell.cell_contents for cell in owner.__closure__ or ()]
            members = [owner.__defaults__, owner.__kwdefaults__, cells, *(owner.__globals__[name] for name in names)]
        else:
            own = getattr(owner, "__dict__", {}).items()
            members = [each for name, each in own if not name.startswith(("__", "_abc")) or name in _SPECIAL]
            members += getattr(owner, "__bases__", ())
        for each in members:
            yield from self._walk(each, seen)

    def _package(self, name: str) -> Any:
        if name not in self._packages:
            versions = [version(each) for each in self._holders(name)]
            files = [] if name in _KNOWN_BY_VERSION else _files(sys.modules[name])
            self._packages[name] = versions, [hashlib.sha256(file.read_bytes()).digest() for file in files]
        return self._packages[name]

    def _holders(self, package: str) -> list[str]:
        return sorted(set(self._distributions.get(package, ())))

    @functools.cached_property
    def _distributions(self) -> Mapping[str, list[str]]:
        """Those that hold each package. An editable plugin is known only by its entry point."""
        holders = {"fourfold": ["fourfold"], **packages_distributions()}
        for point in entry_points(group="fourfold"):
            holders.setdefault(point.module.partition(".")[0], [point.dist.name] if point.dist else [])
        return holders


def _files(module: Any) -> list[Path]:
    folders = getattr(module, "__path__", ())
    return sorted(file for folder in folders for file in Path(folder).rglob("*.py")) or [Path(module.__file__)] * (
        not folders
    )


def _contents(value: Any) -> list[Any]:
    """What an object holds, and its class."""
    if isinstance(value, Mapping):
        return [*value, *value.values()]
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, property | functools.cached_property | staticmethod | classmethod):
        return [getattr(value, name, None) for name in ("fget", "func", "__func__")]
    if attrs.has(type(value)):
        return [type(value), *(getattr(value, field.name, None) for field in attrs.fields(type(value)))]
    return [type(value), getattr(value, "__wrapped__", None), getattr(value, "__dict__", None)]


def _instructions(code: Any) -> Any:
    constants = [
        _instructions(c) if inspect.iscode(c) else sorted(map(repr, c)) if isinstance(c, frozenset) else repr(c)
        for c in code.co_consts
    ]
    return code.co_code, code.co_names, constants


def _names(code: Any) -> Iterator[str]:
    yield from code.co_names
    for constant in filter(inspect.iscode, code.co_consts):
        yield from _names(constant)
