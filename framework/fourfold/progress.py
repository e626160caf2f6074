"""How far the work has got, as one fraction that nested loops refine, and a word if it will be long."""

import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias, TypeVar

import attrs

from fourfold import pace
from fourfold.errors import FourfoldWarning
from fourfold.pace import Clock, Moment, Pace

T = TypeVar("T")
Advice: TypeAlias = Callable[[Mapping[str, float]], str]
"""From the seconds that each part has taken to what would make the work quicker."""

LONG = 120.0
"""Work that will take more seconds than this says so."""


class Status(NamedTuple):
    """The fraction `done` of the current `stage`, and the seconds `left` of it once they can be estimated.

    The main work is the stage None.
    """

    done: float
    left: float | None
    stage: str | None


class Cost(NamedTuple):
    """The `seconds` that a task took in another process, if they could be measured, and those of its `parts`."""

    seconds: float | None
    parts: dict[str, float]


def slow_part(parts: Mapping[str, float]) -> str:
    """A sentence on the part that has taken more time than all the others together, if there is one."""
    for part, seconds in parts.items():
        if seconds > sum(parts.values()) / 2:
            return f"Most of the time goes to {part}."
    return ""


@attrs.define
class _Watch:
    """The current task fills the stretch from `start`, of this `width`.

    `speedup` gives how many times as fast as one core the rest will go. `told` is the last estimate that was given.
    `parts` has the seconds of each part, and `in_hand` the one that is running, with the moment since when.
    """

    show: Callable[[Status], None]
    tell: Callable[[str], None]
    clock: Clock
    pace: Pace
    start: float = 0.0
    width: float = 1.0
    stage: str | None = None
    told: float = LONG / 4
    advice: Advice = slow_part
    speedup: Callable[[], float] = lambda: 1.0
    parts: defaultdict[str, float] = attrs.Factory(lambda: defaultdict(float))
    in_hand: tuple[str, Moment] | None = None

    def turn_to(self, part: str | None) -> None:
        """Charge the time so far to the part in hand, and go on with another."""
        now = Moment.now(self.clock)
        if self.in_hand is not None:
            name, since = self.in_hand
            self.parts[name] += now.since(since) or 0.0
        self.in_hand = None if part is None else (part, now)

    @property
    def part(self) -> str | None:
        return None if self.in_hand is None else self.in_hand[0]


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watching(
    show: Callable[[Status], None] = lambda status: None,
    tell: Callable[[str], None] = lambda news: None,
    clock: Clock = time.monotonic,
) -> Iterator[None]:
    """Follow the work inside, unless it is followed already. `show` gets its status, and `tell` any news."""
    token = _watch.set(_watch.get() or _Watch(show, tell, clock, Pace(clock)))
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
def afterwards(stage: str) -> Iterator[None]:
    """The work inside was not foreseen. The bar and the estimate start again for it, under the name of this stage."""
    if (watch := _watch.get()) is None:
        yield
        return
    if watch.width < 1:  # It is a step of some larger work, whose bar goes on.
        with _stretch(0, 1):
            yield
        return
    outer = watch.stage, watch.pace
    watch.stage = stage
    watch.told = LONG / 4
    watch.pace = Pace(watch.clock)
    watch.show(Status(0.0, None, stage))
    try:
        yield
    finally:
        watch.stage, watch.pace = outer


class Tasks:
    """The current work, as a number of tasks of about equal length. Progress is the share of them that has finished."""

    def __init__(self, count: int) -> None:
        self._count = max(count, 1)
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


def each(items: Sequence[T]) -> Iterator[T]:
    return track(items, len(items))


def reach(fraction: float) -> None:
    """The current task has finished this fraction of its work."""
    if (watch := _watch.get()) is None:
        return
    done = watch.start + min(fraction, 1) * watch.width
    watch.pace.reach(done)
    watch.turn_to(watch.part)  # Piece by piece, so that compiling spoils only one of a long step.
    if (left := watch.pace.left()) is not None:
        left /= watch.speedup()
    watch.show(Status(done, left, watch.stage))
    if left is not None and left > 4 * watch.told:
        watch.told = left
        work = "the work" if watch.stage is None else watch.stage.lower()
        message = f"At this rate {work} will take about {duration(left)} more. {watch.advice(watch.parts)}"
        warnings.warn(message.strip(), FourfoldWarning, stacklevel=2)


def rough_seconds_left() -> float | None:
    """What one core would need for the rest of the watched work, as soon as anything can be said."""
    watch = _watch.get()
    return None if watch is None else watch.pace.rough_left()


def expect_speedup(speedup: Callable[[], float]) -> None:
    """The rest of the work will go this many times as fast as on one core."""
    if watch := _watch.get():
        watch.speedup = speedup


def advise(advice: Advice) -> None:
    """If the work turns out to be long, this says why."""
    if watch := _watch.get():
        watch.advice = advice


@contextmanager
def spent_on(part: str) -> Iterator[None]:
    """The time inside is that of this part, in the words that advice would use for it."""
    if (watch := _watch.get()) is None:
        yield
        return
    outer = watch.part
    watch.turn_to(part)
    try:
        yield
    finally:
        watch.turn_to(outer)


def costed(work: Callable[[], T]) -> tuple[T, Cost]:
    """Do a task for a watcher in another process, and measure it."""
    watch = _Watch(lambda status: None, lambda news: None, time.monotonic, Pace(time.monotonic), told=float("inf"))
    token = _watch.set(watch)
    began = Moment.now()
    try:
        return work(), Cost(Moment.now().since(began), dict(watch.parts))
    finally:
        _watch.reset(token)


def finished_elsewhere(cost: Cost) -> None:
    """Another process has done the current task. Its own time counts, and not the wait for it."""
    if watch := _watch.get():
        watch.pace.add(watch.start + watch.width, cost.seconds)
        for part, seconds in cost.parts.items():
            watch.parts[part] += seconds


def pause(news: str | None = None) -> None:
    """Something that happens only once is taking time, so the piece in hand says nothing of the rate."""
    pace.interrupt()
    if news and (watch := _watch.get()):
        watch.tell(news)


def duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
