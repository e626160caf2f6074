"""Finished trials on disk, each under a digest of everything that it depends on."""

import contextlib
import hashlib
import io
import os
import pickle
import sys
import sysconfig
import warnings
from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import entry_points, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

import attrs

from fourfold.comparison.estimator import Estimator
from fourfold.data.dataset import Dataset
from fourfold.design.system import System
from fourfold.errors import FourfoldError, FourfoldWarning
from fourfold.evaluation.fold_result import FoldResult
from fourfold.io.writing import try_writing_in
from fourfold.model import model_file

_FOLDERS_OF_PACKAGES = {"site-packages", "dist-packages"}
_LIBRARIES = {"numpy", "scipy", "sklearn", "numba"}
"""Any entrant may call these. They are large, so they are known by their versions alone."""


class Cache:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder).expanduser()
        self._packages: dict[str, str] = {}
        self._has_warned = False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            try_writing_in(self._folder)
        except OSError as error:
            raise FourfoldError(f'Cannot use "{folder}" as the cache: {error.strerror}.') from None

    def get(self, key: str) -> FoldResult | None:
        """A trial, unless it is missing or damaged."""
        with contextlib.suppress(FourfoldError):
            return found if isinstance(found := model_file.read(self._folder / f"{key}.trial"), FoldResult) else None
        return None

    def put(self, key: str, trial: FoldResult) -> None:
        """Keep a trial if that is possible. The comparison does not depend on it, so a failure is only a warning."""
        with contextlib.suppress(FourfoldError, OSError):  # The folder may be deleted in the middle of a write.
            self._write(key, trial)
            return
        try:
            self._write(key, trial)
        except (FourfoldError, OSError) as error:
            if not self._has_warned:
                warnings.warn(f"Some finished folds are not kept in the cache. {error}", FourfoldWarning, stacklevel=2)
            self._has_warned = True

    def _write(self, key: str, trial: FoldResult) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        model_file.write(trial, self._folder / f"{key}.trial")

    def data_key(self, data: Dataset) -> str:
        problem = attrs.asdict(data.problem, recurse=False, filter=attrs.filters.exclude("facts", "notes"))
        return digest(problem, data.seed)

    def entrant_key(self, entrant: System | Estimator) -> str | None:
        """From its settings and its code. None unless all that code is Fourfold's or that of an installed package.

        The user's own code may depend on anything, such as a global or another file, so no key could be trusted.
        """
        pickler = _PackageRecorder(io.BytesIO())
        try:
            pickler.dump(entrant)
        except Exception:  # It holds something that has no name to import, such as a lambda.
            return None
        if not all(map(_is_installed, pickler.packages - self._bundled)):
            return None
        packages = sorted(pickler.packages | self._bundled | _LIBRARIES)
        settings = attrs.astuple(entrant, recurse=False)  # Its fields, without what it has worked out since.
        return digest(settings, [self._package_key(name) for name in packages])

    def _package_key(self, name: str) -> str:
        if name not in self._packages:
            versions = sorted({version(each) for each in self._distributions.get(name, ())})
            files = [] if name in _LIBRARIES else _source_files(name)
            self._packages[name] = digest(sys.version, versions, [file.read_bytes() for file in files])
        return self._packages[name]

    @cached_property
    def _distributions(self) -> Mapping[str, list[str]]:
        return packages_distributions()

    @cached_property
    def _bundled(self) -> set[str]:
        """The packages of Fourfold itself, which may be run from a checkout."""
        points = [point for point in entry_points(group="fourfold") if point.dist and point.dist.name == "fourfold"]
        return {"fourfold", *(point.module.partition(".")[0] for point in points)}


class _PackageRecorder(pickle.Pickler):
    """Pickling visits everything that a value holds. This notes the package of each class, function and instance."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.packages: set[str] = set()

    def persistent_id(self, value: object) -> None:
        if isinstance(module := getattr(value, "__module__", None), str):
            self.packages.add(module.partition(".")[0])


def _is_installed(package: str) -> bool:
    if package == "__main__" or (spec := getattr(sys.modules.get(package), "__spec__", None)) is None:
        return False
    if spec.origin in ("built-in", "frozen"):
        return True
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    standard = sysconfig.get_path("stdlib")
    return all(_FOLDERS_OF_PACKAGES.intersection(place.parts) or place.is_relative_to(standard) for place in places)


def _source_files(package: str) -> list[Path]:
    spec = find_spec(package)
    assert spec is not None
    if spec.submodule_search_locations:
        return sorted(file for place in spec.submodule_search_locations for file in Path(place).rglob("*.py"))
    return [Path(str(spec.origin))] if spec.has_location else []


def digest(*values: object) -> str:
    import joblib

    try:
        return str(joblib.hash(values, "sha1"))
    except Exception:  # It holds something that only cloudpickle can write, such as a lambda.
        return hashlib.sha1(_pickled(values)).hexdigest()


def _pickled(value: object) -> bytes:
    from joblib.externals.loky.backend.reduction import dumps

    return bytes(dumps(value))
