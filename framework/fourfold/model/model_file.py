"""The model file: a zip of model.json, .npy arrays and a checksum. docs/model-format.md describes it."""

import hashlib
import io
import json
import os
import zipfile
from pathlib import Path

from fourfold.errors import FourfoldError
from fourfold.io import kinds
from fourfold.io.writing import replacing
from fourfold.model.codec import decode, encode
from fourfold.options import as_keyword, current_spelling, option
from fourfold.records import declared
from fourfold.registry import registry

FORMAT = 1
LARGEST = 2 << 30
"""The most bytes that a model may unpack to."""
LARGEST_JSON = 256 << 20

_MODEL = "model.json"
_CHECKSUM = "sha256"


def write(model: object, path: str | os.PathLike[str]) -> None:
    members: dict[str, bytes] = {}
    tree = {"format": FORMAT, "model": encode(model, members)}
    members = {_MODEL: json.dumps(tree, allow_nan=False).encode(), **members}
    _check_size({name: len(content) for name, content in members.items()}, f'Cannot write "{path}". The model')
    packed = io.BytesIO()  # A zip is written by going back over it, which a pipe or a log does not allow.
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in (members | {_CHECKSUM: _checksum(members)}).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # With no date, so files repeat.
    with replacing(path, kinds.MODEL) as file:
        file.write(packed.getbuffer())


def read(path: str | os.PathLike[str]) -> object:
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise FourfoldError(f'Cannot read "{path}": {error.strerror}.') from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_size({info.filename: info.file_size for info in archive.infolist()}, f'"{path}"')
            return _model({name: archive.read(name) for name in set(archive.namelist())}, path)
    except FourfoldError:
        raise
    except Exception as error:  # Damage can surface as almost anything, in zipfile, zlib, json or NumPy.
        raise FourfoldError(f'"{path}" is damaged, or is not a Fourfold model: {error}') from None


def _model(members: dict[str, bytes], path: str | os.PathLike[str]) -> object:
    if _MODEL not in members:
        raise ValueError(f"it has no {_MODEL}.")
    named: set[str] = set()

    def note_record(entry: dict[str, object]) -> dict[str, object]:
        if "record" in entry and "fields" in entry:
            named.add(str(entry["record"]))
        return entry

    tree = json.loads(members[_MODEL], object_hook=note_record)
    if tree["format"] > FORMAT:
        raise FourfoldError(
            f'"{path}" has format {tree["format"]}, newer than this Fourfold reads ({FORMAT}). Upgrade Fourfold.'
        )
    faults = registry().faults  # Loading the plugins declares their records.
    if unknown := named - declared.keys():
        raise FourfoldError(" ".join([f'"{path}" needs {_undeclared(min(unknown))}', *faults]))
    if members.pop(_CHECKSUM, b"") != _checksum(members):
        raise ValueError("it was changed after it was saved.")
    return decode(tree["model"], members)


def _undeclared(name: str) -> str:
    """What a message says of a record that nothing has declared."""
    package = name.partition(".")[0]
    loader = "load_plugin" if current_spelling() is as_keyword else option("plugin")
    advice = f"Define it first, or give its file with {loader}." if package == "script" else f"Install {package}."
    return f"{name}, which no installed plugin declares. {advice}"


def _checksum(members: dict[str, bytes]) -> bytes:
    digests = (name.encode() + hashlib.sha256(members[name]).digest() for name in sorted(members))
    return hashlib.sha256(b"".join(digests)).hexdigest().encode()


def _check_size(sizes: dict[str, int], subject: str) -> None:
    for what, size, limit in (("", sum(sizes.values()), LARGEST), (" of JSON", sizes.get(_MODEL, 0), LARGEST_JSON)):
        if size > limit:
            raise FourfoldError(f"{subject} unpacks to {size >> 20:,} MiB{what}, and the limit is {limit >> 20:,} MiB.")
