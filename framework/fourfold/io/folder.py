"""A folder of WAV files or pictures, with a subfolder for each class."""

import struct
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fourfold.arrays import Array
from fourfold.data.recordings import MOST_SAMPLES, Recordings, check_total
from fourfold.errors import FourfoldError, counted, listing
from fourfold.io.raw_cases import RawCases

_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".pgm", ".pbm", ".ppm", ".webp")


def read_folder(folder: Path) -> RawCases:
    """The cases have classes if every file is in a subfolder. Hidden files are passed over."""
    found = sorted(path.relative_to(folder) for path in folder.glob("*/**/*") if path.is_file())
    found += sorted(path.relative_to(folder) for path in folder.iterdir() if path.is_file())
    found = [path for path in found if not any(part.startswith(".") for part in path.parts)]
    sounds = [path.as_posix() for path in found if path.suffix.lower() == ".wav"]
    pictures = [path.as_posix() for path in found if path.suffix.lower() in _PICTURES]
    if sounds and pictures:
        raise FourfoldError(f'It holds both sounds and pictures, such as "{sounds[0]}" and "{pictures[0]}".')
    if not (files := sounds or pictures):
        raise FourfoldError("It is a folder with no WAV files or pictures. Name a file in it.")
    loose = [file for file in files if "/" not in file]
    if loose and len(loose) < len(files):
        raise FourfoldError(f'"{loose[0]}" is in no subfolder, and so has no class. Move it.')
    notes = []
    if others := sorted({path.as_posix() for path in found}.difference(files)):
        notes.append(f"Skipped {counted(len(others), 'file')} of another kind: {listing(others, most=3)}.")

    arrays, kinds, total = [], [], 0
    for file in files:
        try:
            samples, kind = (_sound if sounds else _picture)(folder / file)
        except (OSError, ValueError, EOFError, SyntaxError, struct.error, UnboundLocalError, Warning) as error:
            raise FourfoldError(f'"{file}" cannot be used: {str(error).rstrip(".")}.') from None
        check_total(total := total + samples.size)
        arrays.append(samples)
        kinds.append(kind)
    _require_alike(files, kinds, "{:,} samples a second" if sounds else "{} x {} pixels")
    names = [f'"{file}"' for file in files]
    if sounds:
        cases = Recordings(arrays, rate=kinds[0][0], names=names)
    else:
        cases = Recordings(arrays, image=(kinds[0][0], kinds[0][1]), names=names)
    labels = None if loose else np.array([file.split("/")[0] for file in files])
    return RawCases(cases, labels, {"file": files}, tuple(notes))


def _require_alike(files: Sequence[str], kinds: Sequence[tuple[int, ...]], words: str) -> None:
    usual = Counter(kinds).most_common(1)[0][0]
    for file, kind in zip(files, kinds, strict=True):
        if kind != usual:
            like = files[kinds.index(usual)]
            raise FourfoldError(
                f'"{file}" has {words.format(*kind)}, and "{like}" has {words.format(*usual)}. Make them all alike.'
            )


def _sound(path: Path) -> tuple[Array, tuple[int, ...]]:
    """Channels x samples from -1 to 1, and the rate."""
    from scipy.io import wavfile

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wavfile.WavFileWarning)
        warnings.filterwarnings("error", "Reached EOF", wavfile.WavFileWarning)
        rate, stored = wavfile.read(path)
    if len(stored) > MOST_SAMPLES:
        raise ValueError(f"it has {len(stored):,} samples, and the limit is {MOST_SAMPLES:,}")
    samples = np.atleast_2d(stored.T).astype(float)
    if stored.dtype.kind in "iu":
        samples = samples / 2.0 ** (8 * stored.itemsize - 1) - (stored.dtype.kind == "u")
    return samples, (rate,)


def _picture(path: Path) -> tuple[Array, tuple[int, ...]]:
    """Grey levels from 0 for black to 1 for white, and the height and width. What is transparent is white."""
    from PIL import Image, ImageOps

    try:
        opened = Image.open(path)
    except Image.DecompressionBombError as error:
        raise ValueError(error) from None
    with opened:
        if opened.width * opened.height > MOST_SAMPLES:
            raise ValueError(f"it has {opened.width * opened.height:,} pixels, and the limit is {MOST_SAMPLES:,}")
        picture = ImageOps.exif_transpose(opened)
        if picture.mode.startswith(("I", "F")):
            levels = np.asarray(picture, dtype=float) / (1 if picture.mode == "F" else 65535)
        else:
            flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
            levels = np.asarray(flat.convert("L"), dtype=float) / 255
    return levels, levels.shape
