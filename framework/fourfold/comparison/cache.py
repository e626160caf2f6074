"""Finished trials on disk, each under a digest of everything that it depends on."""

import contextlib
import hashlib
import os
import warnings
from pathlib import Path

import attrs

from fourfold.comparison.provenance import NoSourceError, Provenance
from fourfold.data.dataset import Dataset
from fourfold.design.system import System
from fourfold.errors import FourfoldError, FourfoldWarning
from fourfold.evaluation.trial import Trial
from fourfold.io.writing import try_writing_in
from fourfold.model import model_file


class Cache:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder).expanduser()
        self._provenance = Provenance()
        self._has_warned = False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            try_writing_in(self._folder)
        except OSError as error:
            raise FourfoldError(f'Cannot use "{folder}" as the cache: {error.strerror}.') from None

    def get(self, key: str) -> Trial | None:
        """A trial, unless it is missing or damaged."""
        with contextlib.suppress(FourfoldError):
            return found if isinstance(found := model_file.read(self._folder / f"{key}.trial"), Trial) else None
        return None

    def put(self, key: str, trial: Trial) -> None:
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

    def _write(self, key: str, trial: Trial) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        model_file.write(trial, self._folder / f"{key}.trial")

    def data_key(self, data: Dataset) -> str:
        problem = attrs.asdict(data.problem, recurse=False, filter=attrs.filters.exclude("facts", "notes"))
        return digest(problem, data.seed)

    def entrant_key(self, entrant: object) -> str | None:
        """From its settings, and the source and version of all its code. None if some of that has no source file."""
        try:
            code = self._provenance.of(entrant)
        except NoSourceError:
            return None
        if isinstance(entrant, System):
            return digest(entrant.members(full=True), entrant.texts(full=True), entrant.robust, code)
        return digest(entrant, code)


def digest(*values: object) -> str:
    import joblib

    try:
        return str(joblib.hash(values, "sha1"))
    except Exception:  # It holds something that only cloudpickle can write, such as a lambda.
        return hashlib.sha1(_pickled(values)).hexdigest()


def _pickled(value: object) -> bytes:
    from joblib.externals.loky.backend.reduction import dumps

    return bytes(dumps(value))
