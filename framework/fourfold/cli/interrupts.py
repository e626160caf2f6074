"""Ending a command on Ctrl-C or SIGTERM, wherever the signal finds it.

Python raises KeyboardInterrupt at whatever line is running. In a finaliser or a callback from C, it is printed and
dropped, and the work goes on. In an import or in the compiler's bindings, it leaves an object half made.
"""

import _thread
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType

_FRAGILE = ("llvmlite.", "importlib._bootstrap")
"""Code in these modules, and all that it calls, is left to finish. That takes a moment."""
_SECONDS_BETWEEN_TRIES = 0.02


class _Interrupted(KeyboardInterrupt):
    """Once a plain KeyboardInterrupt has passed through `exec`, Python ignores the exit code that it is given."""


class _Interruption:
    """Once it is `asked` for, it is tried again and again until the work is `over`."""

    def __init__(self) -> None:
        self.asked = False
        self.over = False
        self._raised = False

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        """A second Ctrl-C waits for nothing."""
        insists = self.asked and number == signal.SIGINT
        if not self.asked:
            self.asked = True
            sys.unraisablehook = lambda unraisable: None
            _thread.start_new_thread(self._repeat, ())  # `threading` takes locks that the interrupted line may hold.
        cleaning_up = self._raised and sys.exc_info()[0] is not None
        if not self.over and (insists or not (cleaning_up or _is_fragile(frame))):
            self._raised = True
            raise _Interrupted

    def _repeat(self) -> None:
        while not self.over:
            _thread.interrupt_main(signal.SIGTERM)
            time.sleep(_SECONDS_BETWEEN_TRIES)


def run_until_interrupted(work: Callable[[], None]) -> None:
    """After an interruption the exit code is 130, even if a library has turned it into some other error."""
    interruption = _Interruption()
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        signal.signal(signal.SIGTERM, interruption.on_signal)
        if before[signal.SIGINT] != signal.SIG_IGN:  # A shell has a job in the background ignore it.
            signal.signal(signal.SIGINT, interruption.on_signal)
        work()
    finally:
        interruption.over = True
        if interruption.asked:
            sys.exit(130)
        for number, handler in before.items():
            signal.signal(number, handler)


def _is_fragile(frame: FrameType | None) -> bool:
    while frame is not None:
        if str(frame.f_globals.get("__name__")).startswith(_FRAGILE):
            return True
        frame = frame.f_back
    return False
