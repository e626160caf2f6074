"""Finished trials on disk, each under a digest of everything that it depends on."""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import Any

import attrs

from fourfold.data.dataset import Dataset
from fourfold.errors import FourfoldError
from fourfold.evaluation.comparison.provenance import Provenance
from fourfold.evaluation.trial import Trial
from fourfold.model import model_file
from fourfold.selection.system import System


class Cache:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder, self._provenance = Path(folder).expanduser(), Provenance()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FourfoldError(f'Cannot use "{folder}" as the cache: {error.strerror}.') from None

    def get(self, key: str) -> Trial | None:
        """A trial, unless it is missing or damaged."""
        with contextlib.suppress(FourfoldError):
            return found if isinstance(found := model_file.read(self._folder / f"{key}.trial"), Trial) else None
        return None

    def put(self, key: str, trial: Trial) -> None:
        model_file.write(trial, self._folder / f"{key}.trial")

    def data_key(self, data: Dataset) -> str:
        problem = {field.name: getattr(data.problem, field.name) for field in attrs.fields(type(data.problem))}
        return digest({name: value for name, value in problem.items() if name not in ("facts", "notes")}, data.seed)

    def entrant_key(self, entrant: Any) -> str:
        """Its settings, the source and version of all that it is made of, and those of the framework."""
        return digest(
            (entrant.members(full=True), entrant.texts(full=True), entrant.robust)
            if isinstance(entrant, System)
            else entrant,
            self._provenance.of(entrant),
        )


def digest(*values: Any) -> str:
    import joblib

    try:
        return str(joblib.hash(values, "sha1"))
    except Exception:  # It holds something that only cloudpickle can write, such as a lambda.
        return hashlib.sha1(_pickled(values)).hexdigest()


def _pickled(value: Any) -> bytes:
    from joblib.externals.loky.backend.reduction import dumps

    return bytes(dumps(value))
