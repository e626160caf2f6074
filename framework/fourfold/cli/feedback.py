"""Notes and the progress bar, on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TextIO

from fourfold.errors import FourfoldWarning, printable

_PATIENCE = 0.7
"""Work that ends within this many seconds shows no bar."""


@cache
def note(words: str, kind: str = "Note") -> None:
    """Say something once. The work goes on if nobody is listening."""
    if sys.stderr is None:
        return
    try:
        print(f"{kind}: {printable(words)}", file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send the rest of a stream that has failed nowhere, or Python would try it again as it exits."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


def show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    note(str(message), "Note" if issubclass(category, FourfoldWarning) else category.__name__)


@contextmanager
def progress_bar(title: str) -> Iterator[None]:
    from fourfold import progress

    with plain_bar(title) as show, progress.watching(show, note), progress.minding():
        yield


@contextmanager
def plain_bar(title: str, wanted: bool = True) -> Iterator[Callable[[float], None]]:
    """A function that shows the fraction done, if standard error is a terminal."""
    if not wanted or sys.stderr is None or not sys.stderr.isatty():
        yield lambda fraction: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    began = time.monotonic()
    task = bar.add_task(title, total=1)
    shown = 0.0

    def show(fraction: float) -> None:
        nonlocal shown
        if (now := time.monotonic()) > max(shown + 0.05, began + _PATIENCE):
            shown = now
            bar.start()
            bar.update(task, completed=fraction)

    try:
        yield show
    finally:
        if shown:
            bar.stop()
