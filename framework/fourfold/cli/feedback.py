"""Notes and the progress bar on standard error, and the flags that the notes name."""

import os
import shlex
import sys
import threading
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
    """Follow the work inside. The bar gives the time that is left once that can be estimated."""
    from fourfold import progress

    with _bar(title, wanted=True) as update:

        def show(status: progress.Status) -> None:
            left = "" if status.left is None else f"about {progress.duration(status.left)} left"
            update(status.stage or title, status.done, left)

        with progress.watching(show, note):
            yield


@contextmanager
def plain_bar(title: str, wanted: bool = True) -> Iterator[Callable[[float], None]]:
    """A function that shows the fraction done. Until it is called, the bar shows only that the work goes on."""
    with _bar(title, wanted) as update:
        yield lambda fraction: update(title, fraction, "")


@contextmanager
def _bar(title: str, wanted: bool) -> Iterator[Callable[[str, float, str], None]]:
    """Threads of its own start it and keep its clock going, so that a step which reports nothing is not silent."""
    if not wanted or sys.stderr is None or not sys.stderr.isatty():
        yield lambda title, fraction, left: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn

    bar = Progress(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[left]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task(printable(title), total=None, left="")
    starter = threading.Timer(_PATIENCE, bar.start)
    starter.daemon = True

    def update(title: str, fraction: float, left: str) -> None:
        # At 100% rich would stop the clock, and another stage may follow.
        bar.update(task, description=printable(title), total=1, completed=min(fraction, 0.99), left=left)

    starter.start()
    try:
        yield update
    finally:
        starter.cancel()
        starter.join()
        if bar.live.is_started:
            bar.stop()


_FLAGS = {"label": "class", "groups": "group", "sensors": "sensor", "signals": "signal"}


def as_flag(keyword: str, value: object) -> str:
    """`groups=False` is --no-group, and `ignore="age"` is --ignore age. A list repeats the flag."""
    if isinstance(value, list):
        return " ".join(as_flag(keyword, each) for each in value)
    name = _FLAGS.get(keyword, keyword).replace("_", "-")
    if value is None or value is True:
        return f"--{name}"
    if value is False:
        return f"--no-{name}"
    return f"--{name} {shlex.quote(str(value))}"
