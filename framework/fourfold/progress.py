"""How far the work has got, as one fraction that nested loops refine, and an early word if it will be long."""

import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

import attrs

from fourfold.errors import FourfoldWarning

T = TypeVar("T")

LONG = 120.0
"""Work that will take more seconds than this says so."""
SETTLED = 2.0
"""The rate is measured over this many seconds."""
_ADVICE = "Fewer folds or repeats, a set size, or a quicker search and discriminant would take less time."


class _Mark(NamedTuple):
    """A moment, and the fraction that was done by then."""

    time: float
    done: float


class _Piece(NamedTuple):
    """The piece of work in hand: when it began, how much was done before it, and its share of the whole."""

    began: float
    done: float
    share: float


@attrs.define
class _Watch:
    """The current task fills the stretch from `start`, of this `width`. The rate is measured `since` a mark."""

    show: Callable[[float], None]
    tell: Callable[[str], None]
    start: float = 0.0
    width: float = 1.0
    since: _Mark | None = None
    told: float = LONG / 4
    piece: _Piece | None = None
    warmed_up: bool = False


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watching(
    show: Callable[[float], None] = lambda fraction: None, tell: Callable[[str], None] = lambda news: None
) -> Iterator[None]:
    """Follow the work inside, unless it is followed already. `show` gets the fraction done, and `tell` any news."""
    token = _watch.set(_watch.get() or _Watch(show, tell))
    try:
        yield
    finally:
        _watch.reset(token)


@contextmanager
def _stretch(start: float, width: float) -> Iterator[None]:
    """The work inside is this part of the current task."""
    watch = _watch.get()
    if watch is None:
        yield
        return
    outer = watch.start, watch.width
    watch.start += start * watch.width
    watch.width *= width
    watch.piece = _Piece(time.monotonic(), watch.start, watch.width)
    try:
        yield
        reach(1)
    finally:
        watch.start, watch.width = outer


@contextmanager
def quietly() -> Iterator[None]:
    """Keep the work inside from moving the progress bar. Use it where a part runs a whole search as one small step.

    Example:
        >>> import fourfold as ff
        >>> data = ff.read_table("sample:iris").view
        >>> system = ff.System("forward(size=2)", "wilks")
        >>> with ff.quietly():
        ...     steps = system.extraction.propose(data, system.feature_criterion)
        >>> len(steps)
        1
    """
    token = _watch.set(None)
    try:
        yield
    finally:
        _watch.reset(token)


@contextmanager
def afterwards() -> Iterator[None]:
    """The work inside was not foreseen. The bar starts again for it."""
    with _stretch(0, 1):
        pause()
        yield


class Tasks:
    """The current work, as a number of tasks of about equal length. Progress is the share of them that has finished."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._done = 0

    @contextmanager
    def next(self, count: int = 1) -> Iterator[None]:
        """The work inside is the next task, or the next few."""
        count = min(count, self._count - self._done)
        with _stretch(self._done / self._count, count / self._count):
            yield
        self._done += count

    def rest(self) -> AbstractContextManager[None]:
        """The work inside is all that is left."""
        return self.next(self._count)


def track(items: Iterable[T], count: int) -> Iterator[T]:
    """Give each item, and what is done with it, an equal share of the current task."""
    remaining = iter(items)
    for done in range(count):
        with _stretch(done / count, 1 / count):
            yield next(remaining)


def reach(fraction: float, ahead: float = 1.0) -> None:
    """The current task has got this far, and its next piece is the share `ahead` of it."""
    if (watch := _watch.get()) is None:
        return
    now = time.monotonic()
    done = watch.start + min(fraction, 1) * watch.width
    went_back = watch.piece is not None and done < watch.piece.done - 1e-9
    watch.piece = _Piece(now, done, ahead * watch.width)
    watch.show(done)
    if watch.since is None or went_back:
        watch.since = _Mark(now, done)
    elif now - watch.since.time > SETTLED and done > watch.since.done:
        left = (now - watch.since.time) / (done - watch.since.done) * (1 - done)
        if not watch.warmed_up:  # The first stretch includes loading libraries, so the rate is measured again.
            watch.warmed_up = True
            watch.since = _Mark(now, done)
        elif left > 4 * watch.told:
            watch.told = left
            message = f"At this rate the work will take about {duration(left)}. {_ADVICE}"
            warnings.warn(message, FourfoldWarning, stacklevel=2)


@contextmanager
def minding() -> Iterator[None]:
    """Keep an eye on the watched work from another thread, in case one piece of it is slow and reports nothing."""
    watch = _watch.get()
    finished = threading.Event()

    def mind() -> None:
        while watch is not None and not finished.wait(0.5):
            _tell_if_slow(watch)

    thread = threading.Thread(target=mind, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _tell_if_slow(watch: _Watch) -> None:
    piece = watch.piece
    if piece is None or piece.share <= 0:
        return
    watch.show(piece.done)
    waited = time.monotonic() - piece.began
    left = waited / max(piece.share, 1e-12) * (1 - piece.done)
    if waited > 2 * SETTLED and left > 4 * watch.told:
        watch.told = 2 * left
        news = f"One step has taken {waited:.0f} seconds, so the work may take {duration(left)} or more."
        watch.tell(f"{news} {_ADVICE}")


def pause(news: str | None = None) -> None:
    """Something that happens only once is taking time, so the rate is measured anew."""
    if watch := _watch.get():
        watch.since = None
        watch.piece = None
        if news:
            watch.tell(news)


def duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.2g} seconds"
