"""Writing a file whole or not at all, and never over one that should be kept."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from fourfold.errors import FourfoldError
from fourfold.io.kinds import OTHER, Kind, kind_of

_MOST_LINKS = 40


@contextmanager
def replacing(path: str | os.PathLike[str], kind: Kind = OTHER) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, with its permissions, only once it is complete.

    A pipe, a device or an open descriptor such as /dev/stdout cannot be replaced, and is written as it is.
    """
    target = Path(path).expanduser()
    with _reporting_failure(path):
        _check_target(target, kind)
        if (descriptor := _descriptor(target)) is not None:
            # Opening it anew by its name would empty a file that the shell is appending to.
            if sys.stdout is not None:
                sys.stdout.flush()
            with os.fdopen(os.dup(descriptor), "wb") as file:
                yield file
        elif is_stream(target):
            with target.open("wb") as file:
                yield file
        else:
            with _drafted(target.resolve()) as file:
                yield file


def check_writable(path: str | os.PathLike[str], kind: Kind = OTHER) -> None:
    """Raise now what `replacing` would raise once the work is done."""
    target = Path(path).expanduser()
    with _reporting_failure(path):
        _check_target(target, kind)
        if (descriptor := _descriptor(target)) is not None:
            os.fstat(descriptor)
        elif not is_stream(target):
            folder = target.resolve().parent
            if not folder.is_dir():
                raise OSError("its folder does not exist")
            try:
                try_writing_in(folder)
            except OSError as error:
                raise OSError(f"its folder cannot be written to ({error.strerror})") from None


def try_writing_in(folder: Path) -> None:
    """Raise an OSError if the folder takes no new file. Its permissions do not tell of a full or read-only disk."""
    draft = _draft_in(folder)
    draft.touch(exist_ok=False)
    try:
        draft.write_bytes(b"\n")
    finally:
        draft.unlink(missing_ok=True)


def is_stream(target: Path) -> bool:
    """Whether writing to it replaces nothing."""
    return _descriptor(target) is not None or (target.exists() and not target.is_file())


def _check_target(target: Path, kind: Kind) -> None:
    if _descriptor(target) is not None:
        return
    try:
        status = target.stat()
    except FileNotFoundError:
        return
    if stat.S_ISDIR(status.st_mode):
        raise OSError("it is a folder. Name a file")
    # The system lets an administrator write to anything, so the mode is read too.
    if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError("it is read-only. Give another name, or make it writable")
    if stat.S_ISREG(status.st_mode) and status.st_size:
        found = kind_of(target)
        advice = "Give another name, or delete it first"
        if found is None and kind.strict:
            raise OSError(f"it exists, and is not {kind.name}. {advice}")
        if found is not None and found != kind:
            raise OSError(f"it would replace {found.name} with {kind.name}. {advice}")


def _descriptor(target: Path) -> int | None:
    """The open file of this process that a name such as /dev/stdout or /dev/fd/3 leads to."""
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if target.name.isdecimal() and os.path.realpath(target.parent) == descriptors:
            return int(target.name)
        if not target.is_symlink():
            break
        target = target.parent / target.readlink()
    return None


@contextmanager
def _drafted(target: Path) -> Iterator[BinaryIO]:
    draft = _draft_in(target.parent)
    replaces = target.exists()
    try:
        # The draft of a private file is private from the start.
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if replaces else 0o666)) as file:
            if replaces:
                _copy_permissions(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(old: Path, new: Path) -> None:
    """The owner, the group, the mode and any access list, as far as the user and the file system allow."""
    if sys.platform != "win32":
        status = old.stat()
        with suppress(OSError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(OSError):
        shutil.copystat(old, new)


def _draft_in(folder: Path) -> Path:
    return folder / f".fourfold-{secrets.token_hex(6)}.tmp"


@contextmanager
def _reporting_failure(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FourfoldError(f'Cannot write "{path}": {error.strerror or error}.') from None
