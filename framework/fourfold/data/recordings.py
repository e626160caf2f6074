"""Raw cases: signals, spectra or images, before a receptor has made features of them."""

from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.errors import FourfoldError, counted, listing
from fourfold.records import record

FEWEST_SAMPLES = 4
MOST_SAMPLES = 100_000
MOST_CHANNELS = 256
MOST_IN_ALL = 500_000_000


@record("fourfold.Windowing")
class Windowing:
    """How a log is cut: a `window` of samples starts every `step`, and crosses no change in the columns `breaks`."""

    window: int
    step: int
    breaks: tuple[str, ...] = ()


@record("fourfold.CaseShape")
class CaseShape:
    """What every raw case of a problem is like. A receptor makes its candidates from this alone.

    Attributes:
        channels: The name of each channel. An image has one.
        length: The samples of each channel. For an image it is the number of pixels, row by row.
        varies: Whether the cases differ in length. Each is then stretched to `length`, which is their median.
        rate: The samples in a second, if that is known.
        axis: For a spectrum, the wavelength of each sample.
        image: The height and width, if the cases are images.
        columns: If the samples came from a table, the columns of each channel.
        windowing: If the cases were cut from a log, how.
    """

    channels: tuple[str, ...]
    length: int
    varies: bool = False
    rate: float | None = None
    axis: Array | None = None
    image: tuple[int, int] | None = None
    columns: tuple[tuple[str, ...], ...] = ()
    windowing: Windowing | None = None


@attrs.frozen(eq=False, init=False, repr=False)
class Recordings:
    """Raw cases, to be given in place of a table. A 3-D array serves as well, if it needs none of these settings.

    Args:
        cases: An array of cases x channels x samples, or a list of arrays of channels x samples that may differ in
            length. With `image`, each case is an array of that height and width, in which more ink is a higher number.
        channels: The name of each channel.
        rate: The samples in a second.
        axis: For spectra, the wavelength of each sample.
        image: The height and width, if the cases are images.
        names: Where each case is, for messages: its file or its line.
        columns: If the samples came from a table, the columns of each channel.
        windowing: If the cases were cut from a log, how.

    Attributes:
        shape: What they are like.
        named: Whether the channels were given names.

    Example:
        >>> import numpy as np
        >>> import fourfold as ff
        >>> ff.Recordings(np.zeros((10, 2, 64)), channels=["x", "y"], rate=50)
        <Recordings: 10 cases of 2 channels and 64 samples>
    """

    cases: Array | tuple[Array, ...]
    shape: CaseShape
    named: bool
    names: tuple[str, ...] | None

    def __init__(
        self,
        cases: Any,
        channels: Sequence[str] | None = None,
        *,
        rate: float | None = None,
        axis: Sequence[float] | Array | None = None,
        image: tuple[int, int] | None = None,
        names: Sequence[str] | None = None,
        columns: Iterable[Sequence[str]] = (),
        windowing: Windowing | None = None,
    ) -> None:
        called = None if names is None else tuple(names)
        arrays = _as_arrays(cases, image, called)
        count, length = arrays.shape[1:] if isinstance(arrays, np.ndarray) else (len(arrays[0]), 0)
        length = length or int(np.median([each.shape[1] for each in arrays]))
        if count > MOST_CHANNELS or length > MOST_SAMPLES:
            raise FourfoldError(
                f"A case has {counted(count, 'channel')} of {counted(length, 'sample')}, and the limits are "
                f"{MOST_CHANNELS} and {MOST_SAMPLES:,}. The axes of an array are cases, channels and samples."
            )
        made_up = ["image" if image else "signal"] if count == 1 else [f"channel {at + 1}" for at in range(count)]
        own = tuple(map(str, made_up if channels is None else channels))
        if len(set(own)) != count or len(own) != count:
            raise FourfoldError(f"The cases have {counted(count, 'channel')}. Give each a name of its own.")
        if axis is not None and np.shape(axis) != (length,):
            raise FourfoldError(f"The axis must have a number for each of the {length:,} samples.")
        shape = CaseShape(
            channels=own,
            length=length,
            varies=isinstance(arrays, tuple),
            rate=None if rate is None else float(rate),
            axis=None if axis is None else np.asarray(axis, dtype=float),
            image=None if image is None else (int(image[0]), int(image[1])),
            columns=tuple(map(tuple, columns)),
            windowing=windowing,
        )
        self.__attrs_init__(arrays, shape, channels is not None, called)

    def __len__(self) -> int:
        return len(self.cases)

    def __repr__(self) -> str:
        shape = self.shape
        size = f"{counted(len(shape.channels), 'channel')} and {'about ' * shape.varies}{shape.length:,} samples"
        if shape.image is not None:
            size = "{} x {} pixels".format(*shape.image)
        return f"<Recordings: {counted(len(self), 'case')} of {size}>"

    @property
    def lengths(self) -> Indices:
        """The samples of each case."""
        if isinstance(self.cases, np.ndarray):
            return np.full(len(self), self.shape.length)
        return np.array([each.shape[1] for each in self.cases], dtype=np.intp)

    def take(self, rows: Indices) -> "Recordings":
        """Some of the cases.

        Args:
            rows: Their positions.
        """
        positions = np.arange(len(self))[rows].tolist()
        cases = self.cases[rows] if isinstance(self.cases, np.ndarray) else tuple(self.cases[at] for at in positions)
        taken = object.__new__(Recordings)
        taken.__attrs_init__(cases, self.shape, self.named, self.names and tuple(self.names[at] for at in positions))
        return taken

    def samples(self, length: int | None = None) -> Array:
        """Cases x channels x samples. A case of another length is stretched, with straight lines between its samples.

        Args:
            length: That of the result. By default it is the shape's.
        """
        length = length or self.shape.length
        if isinstance(self.cases, np.ndarray) and length == self.shape.length:
            return self.cases
        stretched = np.empty((len(self), len(self.shape.channels), length))
        for case, own in zip(stretched, self.cases, strict=True):
            places = np.linspace(0, own.shape[1] - 1, length)
            before = np.minimum(places.astype(np.intp), own.shape[1] - 2)
            case[:] = own[:, before] + (places - before) * (own[:, before + 1] - own[:, before])
        return stretched

    def place(self, case: int) -> str:
        """Where a case is, for a message.

        Args:
            case: Its position.
        """
        return _place(self.names, case)


def check_total(samples: int) -> None:
    """Refuse raw cases that would take more than 4 GB."""
    if samples > MOST_IN_ALL:
        raise FourfoldError(f"The cases have {samples:,} samples or more in all, and the limit is {MOST_IN_ALL:,}.")


def are_raw(X: object) -> bool:
    """Whether X is Recordings, a 3-D array, or a list of 2-D arrays."""
    if isinstance(X, list | tuple):
        return bool(X) and isinstance(X[0], np.ndarray) and X[0].ndim == 2
    return isinstance(X, Recordings) or (isinstance(X, np.ndarray) and X.ndim == 3)


def _place(names: Sequence[str] | None, case: int) -> str:
    return f"case {case}, counting from 0" if names is None else names[case]


def _as_arrays(cases: Any, image: tuple[int, int] | None, names: Sequence[str] | None) -> Array | tuple[Array, ...]:
    """One array if the cases are of one length, and otherwise one for each. Their samples are checked."""
    try:
        if isinstance(cases, np.ndarray) or len({np.shape(each) for each in cases}) == 1:
            whole = np.ascontiguousarray(cases, dtype=float)
            arrays: Array | tuple[Array, ...] = whole[:, None] if whole.ndim == 2 else whole
        else:
            arrays = tuple(np.atleast_2d(np.asarray(each, dtype=float)) for each in cases)
    except (TypeError, ValueError):
        raise FourfoldError("Raw cases must hold only numbers, and a case's channels must be equally long.") from None
    if not len(arrays) or arrays[0].ndim != 2:
        raise FourfoldError("Raw cases are one or more arrays of channels x samples.")
    if image is not None:
        if not isinstance(arrays, np.ndarray) or arrays.shape[1:] not in (tuple(image), (1, image[0] * image[1])):
            sizes = listing(dict.fromkeys(" x ".join(map(str, each.shape)) for each in arrays), most=3)
            raise FourfoldError(f"The images are to be {image[0]} x {image[1]} pixels, and the cases are {sizes}.")
        arrays = arrays.reshape(len(arrays), 1, -1)
    if isinstance(arrays, np.ndarray) and arrays.shape[2] >= FEWEST_SAMPLES and np.abs(arrays).max() < 1e70:
        return arrays
    for case, own in enumerate(arrays):
        if own.ndim != 2 or len(own) != len(arrays[0]):
            fault = f"has {counted(len(own), 'channel')}, where the first case has {len(arrays[0])}"
        elif own.shape[1] < FEWEST_SAMPLES:
            fault = f"is too short: it has {counted(own.shape[1], 'sample')}, and needs at least {FEWEST_SAMPLES}"
        elif not np.abs(own).max() < 1e70:
            fault = "has a sample that is missing or infinite. Fill it in, or leave the case out"
        else:
            continue
        raise FourfoldError(f"The recording at {_place(names, case)} {fault}.")
    return arrays
