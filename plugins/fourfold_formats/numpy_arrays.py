"""NumPy's .npy and .npz files. Nothing in them is ever unpickled."""

import io
import zipfile
from typing import Any

import numpy as np

from fourfold import FourfoldError, Recordings
from fourfold.io import RawCases, TableFile

_MOST_BYTES = 4 * 10**9


def read(file: TableFile) -> RawCases:
    """An .npz file holds the cases as X, and may hold their classes as y, the names of the channels, and the rate."""
    try:
        arrays = _arrays(file)
    except (ValueError, zipfile.BadZipFile) as error:
        if "allow_pickle" in str(error) or "Python objects" in str(error):
            raise FourfoldError(
                "It holds Python objects, which only pickle can read, and that could run any code. "
                "Save the cases as numbers, and the classes as numbers or with astype(str)."
            ) from None
        raise FourfoldError(f"It is damaged or cut short: {error}") from None
    wide = [array for array in arrays.values() if array.ndim > 1]
    cases = arrays.get("x", wide[0] if len(wide) == 1 else None)
    if cases is None or cases.ndim not in (2, 3) or cases.dtype.kind not in "biuf":
        raise FourfoldError("It must hold one array of numbers, X, whose axes are cases, channels and samples.")
    labels = next((arrays[name] for name in ("y", "labels", "arr_1") if name in arrays), None)
    channels = arrays["channels"].astype(str).tolist() if "channels" in arrays else None
    recordings = Recordings(cases, channels, rate=arrays["rate"].item() if "rate" in arrays else None)
    notes = ("The array has two axes, so each row is taken for the samples of one channel.",) * (cases.ndim == 2)
    if labels is not None and labels.dtype.kind == "S":
        labels = np.char.decode(labels)
    return RawCases(recordings, None if labels is None else labels.ravel(), notes=notes)


def _arrays(file: TableFile) -> dict[str, Any]:
    if file.is_plain:
        loaded = np.load(file.path, mmap_mode="r", allow_pickle=False)
    else:
        loaded = np.load(io.BytesIO(file.content()), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        _check_size(8 * loaded.size)
        return {"x": np.array(loaded)}
    with loaded:
        _check_size(sum(entry.file_size for entry in loaded.zip.infolist()))
        return {name.lower(): np.asarray(loaded[name]) for name in loaded.files}


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise FourfoldError(f"Its arrays would take {size / 1e9:.1f} GB, and the limit is {_MOST_BYTES / 1e9:g} GB.")
