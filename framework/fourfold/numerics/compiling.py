"""The decorator for compiled loops. It loads numba, so import the module that uses it only when it is needed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from numba import njit
from numba.core import event

from fourfold import progress
from fourfold.records import SCRIPT

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile a function with numba on first use. Division by zero gives inf or NaN, as in NumPy.

    The machine code is kept on disk for later runs, if the function is in a module that they can import. One in a
    single plugin file, or typed at a prompt, is compiled afresh in each run. So is any function when neither its own
    folder, the home folder nor `NUMBA_CACHE_DIR` can be written to.

    Args:
        function: A function of numbers and arrays, in the part of Python that numba compiles.

    Example:
        >>> from fourfold.numerics.compiling import compiled
        >>> @compiled
        ... def triangle(count):
        ...     total = 0
        ...     for number in range(count + 1):
        ...         total += number
        ...     return total
        >>> triangle(4)
        10
    """
    # Without the interpreter's lock, a long loop does not freeze the progress bar.
    compiler = partial(njit, error_model="numpy", fastmath={"contract"}, nogil=True)
    if _can_be_cached(function):
        try:
            return cast(Function, compiler(cache=True)(function))
        except RuntimeError:  # numba found no folder that it may write to.
            _announcer.advice = "To do it only once, set NUMBA_CACHE_DIR to a folder that can be written to."
    return cast(Function, compiler(cache=False)(function))


def _can_be_cached(function: Callable[..., object]) -> bool:
    """numba's cache needs a source file, and imports the function's module by name. A plugin file has no such name."""
    return Path(function.__code__.co_filename).is_file() and not str(function.__module__).startswith(SCRIPT)


class _Announcer(event.Listener):
    advice = "Installed plugins do it only once."

    def on_start(self, event: object) -> None:
        progress.pause(f"Compiling the inner loops. This takes some seconds. {self.advice}")

    def on_end(self, event: object) -> None:
        progress.pause()


_announcer = _Announcer()
event.register("numba:compile", _announcer)  # type: ignore[no-untyped-call]
progress.pause()
