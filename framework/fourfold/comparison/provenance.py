"""The source files and versions behind an entrant, so that a cached result is not reused after one of them changed."""

import ast
import functools
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from importlib.metadata import entry_points, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, MethodType, ModuleType

import attrs
import numpy as np

_INSTALLED = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_ALWAYS_USED = ("fourfold", "numpy", "scipy", "sklearn", "numba")
_KNOWN_BY_VERSION = {"numpy", "scipy", "sklearn", "numba", "pandas", "polars", "attr", "attrs"}
_PLAIN = int | float | str | bytes | np.ndarray | np.generic | None


class NoSourceError(Exception):
    """Some code has no source file to hash, as in a notebook."""


class Provenance:
    """An installed package counts by its version and its files.

    The user's own modules count by their files, those that they import, and the globals that their functions name.
    A script may have set those from its arguments.
    """

    def __init__(self) -> None:
        self._digests: dict[str, object] = {}

    def of(self, entrant: object) -> list[object]:
        """Values that change when the entrant's code does. It raises NoSourceError if that cannot be known."""
        return [*map(self._digest, _ALWAYS_USED), *self._walk(entrant, {})]

    def _walk(self, value: object, seen: dict[object, object]) -> Iterator[object]:
        """`seen` holds the objects met so far, by their ids, and the packages, by their names."""
        if isinstance(value, _PLAIN):
            yield value
            return
        if id(value) in seen:
            return
        seen[id(value)] = value
        if isinstance(value, ModuleType):
            yield from self._package(value.__name__.partition(".")[0], seen)
            return
        if isinstance(value, type | FunctionType):
            package = _module_of(value).partition(".")[0]
            yield from self._package(package, seen)
            # A library's own classes are as its files say, but its functions may wrap the user's.
            if isinstance(value, type) and self._is_library(package):
                return
        for each in _contents(value):
            yield from self._walk(each, seen)

    def _package(self, name: str, seen: dict[object, object]) -> Iterator[object]:
        if name in seen or name in sys.stdlib_module_names:
            return
        seen[name] = name
        yield self._digest(name)
        if self._is_library(name):
            return
        for module, file in _sources(name).items():
            tree = ast.parse(file.read_bytes())
            for imported in _imports(tree):
                if imported in sys.modules or find_spec(imported):
                    yield from self._package(imported, seen)
            namespace = vars(sys.modules[module]) if module in sys.modules else {}
            for used in sorted(_names_in_functions(tree) & namespace.keys()):
                yield from self._walk(namespace[used], seen)

    def _is_library(self, name: str) -> bool:
        if name in sys.stdlib_module_names or name in _KNOWN_BY_VERSION or "fourfold" in self._holders(name):
            return True
        return name != "__main__" and any(str(place).startswith(_INSTALLED) for place in _places(name))

    def _digest(self, name: str) -> object:
        if name not in self._digests:
            versions = [version(each) for each in self._holders(name)]
            files = [] if name in _KNOWN_BY_VERSION else list(_sources(name).values())
            if not versions and not files:
                raise NoSourceError(name)
            self._digests[name] = versions, [hashlib.sha256(file.read_bytes()).digest() for file in files]
        return self._digests[name]

    def _holders(self, package: str) -> list[str]:
        return sorted(set(self._distributions.get(package, ())))

    @functools.cached_property
    def _distributions(self) -> Mapping[str, list[str]]:
        """Those that hold each package. An editable plugin is known only by its entry point."""
        holders = {"fourfold": ["fourfold"], **packages_distributions()}
        for point in entry_points(group="fourfold"):
            holders.setdefault(point.module.partition(".")[0], [point.dist.name] if point.dist else [])
        return holders


def _module_of(code: type | FunctionType) -> str:
    """The name of the module that defines a class or a function.

    Under `python -m cProfile`, a script's classes claim to be of `__main__`, which is the profiler's module.
    """
    if code.__module__ != "__main__":
        return code.__module__ or "builtins"
    namespace = vars(sys.modules["__main__"])
    members = vars(code).values() if isinstance(code, type) else [inspect.unwrap(code)]
    written_there = any(isinstance(each, FunctionType) and each.__globals__ is namespace for each in members)
    if not written_there and code.__qualname__.partition(".")[0] not in namespace:
        raise NoSourceError(code.__qualname__)
    return "__main__"


def _places(name: str) -> list[Path]:
    """The folders of a package, or the file of a module."""
    if name in sys.modules:
        namespace = vars(sys.modules[name])
        places = namespace.get("__path__") or [namespace.get("__file__")]
    elif spec := find_spec(name):
        places = spec.submodule_search_locations or [spec.origin]
    else:
        places = []
    return [Path(place) for place in places if place]


def _sources(name: str) -> dict[str, Path]:
    """The source file of each module in a package."""
    sources = {}
    for place in _places(name):
        if place.is_dir():
            for file in sorted(place.rglob("*.py")):
                module = ".".join([name, *file.relative_to(place).with_suffix("").parts])
                sources[module.removesuffix(".__init__")] = file
        elif place.is_file() and place.suffix in (".py", ""):
            sources[name] = place
    return sources


def _imports(tree: ast.Module) -> Iterator[str]:
    """The top-level packages that a file imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _names_in_functions(tree: ast.Module) -> set[str]:
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]
    return {node.id for function in functions for node in ast.walk(function) if isinstance(node, ast.Name)}


def _contents(value: object) -> list[object]:
    """What an object holds, and its class."""
    match value:
        case Mapping():
            return [*value, *value.values()]
        case list() | tuple():
            return list(value)
        case set() | frozenset():
            return sorted(value, key=repr)
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case FunctionType():
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            return [value.__qualname__, value.__defaults__, value.__kwdefaults__, closure]
        case MethodType():
            return [value.__func__, value.__self__]
        case type():
            members = [each for name, each in vars(value).items() if not name.startswith(("__", "_abc"))]
            return [*members, *value.__bases__]
    if attrs.has(kind := type(value)):
        return [kind, *(getattr(value, field.name, None) for field in attrs.fields(kind))]
    return [type(value), getattr(value, "__dict__", None)]
