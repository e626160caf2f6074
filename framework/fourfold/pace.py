"""How fast the work goes, measured on the pieces of it that have finished."""

import sys
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple, TypeAlias

Clock: TypeAlias = Callable[[], float]

_LEAST_SECONDS = 2.0
_LEAST_SHARE = 0.05
"""An estimate rests on so many seconds of finished work, which are at least this share of the whole."""
_PATIENT_SECONDS = 20.0
_STEADY = 1.5
"""A smaller share will do after so many seconds, if the rates of their two halves are within this factor."""
_DWARFS_IMPORTS = 20.0
"""In a piece of more seconds than this, the time of imports makes no difference."""

_ALL = 1 - 1e-9

_interruptions = 0


def interrupt() -> None:
    """Something that happens only once, such as compiling, is taking time. The piece in hand will not be measured."""
    global _interruptions
    _interruptions += 1


class Moment(NamedTuple):
    """A time, with the number of modules that had been imported and of interruptions that had occurred by then."""

    time: float
    modules: int
    interruptions: int

    @classmethod
    def now(cls, clock: Clock = monotonic) -> "Moment":
        return cls(clock(), len(sys.modules), _interruptions)

    def since(self, earlier: "Moment") -> float | None:
        """The seconds of work in between, or None if some of them went to importing or compiling."""
        seconds = self.time - earlier.time
        imported = self.modules > earlier.modules and seconds < _DWARFS_IMPORTS
        return None if imported or self.interruptions != earlier.interruptions else seconds


class _Total(NamedTuple):
    """So many seconds of one core did this share of the work."""

    seconds: float
    share: float


class Pace:
    """The seconds that one core needs for the rest of the work, from those that its finished pieces took."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last = Moment.now(clock)
        self._done = 0.0
        self._total = _Total(0.0, 0.0)
        self._earlier = [self._total]
        self._guess: float | None = None

    def start_anew(self) -> None:
        """The work so far is unlike the rest. It serves only as a guess, until some of the rest has finished."""
        self._guess = self.rough_left()
        self._total = _Total(0.0, 0.0)
        self._earlier = [self._total]

    def reach(self, done: float) -> None:
        """This process has finished the work up to this fraction."""
        if done < _ALL <= self._done:  # The work has begun again, as when a second check repeats the design.
            self.start_anew()
            self._done = done
            self._last = Moment.now(self._clock)
        elif done > self._done:
            self.add(done, Moment.now(self._clock).since(self._last))

    def add(self, done: float, seconds: float | None) -> None:
        """The work up to this fraction has finished, and its last piece took so long, if that is known."""
        if done <= self._done:
            return
        if seconds is not None:
            self._total = _Total(self._total.seconds + seconds, self._total.share + done - self._done)
            if self._total.seconds >= self._earlier[-1].seconds * 1.1 + 1:
                self._earlier.append(self._total)
        self._done = done
        self._last = Moment.now(self._clock)

    def rough_left(self) -> float | None:
        """A guess that is good enough to start workers on, and not to be told to anyone."""
        seconds, share = self._total
        enough = _LEAST_SECONDS / 2 if share >= _LEAST_SHARE else 2 * _LEAST_SECONDS
        return self._left() if seconds >= enough else self._guess

    def left(self) -> float | None:
        """The estimate, or None while too little has finished."""
        seconds, share = self._total
        if seconds >= _LEAST_SECONDS and share >= _LEAST_SHARE:
            return self._left()
        return self._left() if seconds >= _PATIENT_SECONDS and self._is_steady() else None

    def _left(self) -> float:
        return self._total.seconds / self._total.share * max(1 - self._done, 0)

    def _is_steady(self) -> bool:
        seconds, share = self._total
        first = min(self._earlier, key=lambda total: abs(total.seconds - seconds / 2))
        if not seconds / 4 <= first.seconds <= 3 * seconds / 4:
            return False
        ratio = (share - first.share) / (seconds - first.seconds) / (first.share / first.seconds)
        return 1 / _STEADY <= ratio <= _STEADY
