"""Tasks in worker processes on this machine. The processes are kept from one call to the next."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from fourfold.options import option
from fourfold.workers.errands import Errand, Receipt, Task, WorkerDiedError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")


def in_processes(function: Callable[..., T], tasks: Sequence[Task], jobs: int) -> Generator[Receipt[T], None, None]:
    from joblib import Parallel, delayed, parallel_config

    # joblib replaces a worker whose memory has grown, which loses nothing, and warns from a thread of its own.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
    workers_end, _ = _lifeline()
    errand = Errand.of(function)
    receipts = None
    try:
        with _reporting_deaths():
            with (
                parallel_config("loky", inner_max_num_threads=1, initializer=_end_with_parent, initargs=(workers_end,)),
                _children_deaf_to_interrupts(),
            ):
                receipts = Parallel(jobs, return_as="generator")(delayed(errand.run)(*task) for task in tasks)
            for receipt in receipts:  # noqa: UP028 (`yield from` would close it outside the filter below.)
                yield receipt
    finally:
        if receipts is not None:
            with warnings.catch_warnings(action="ignore"):  # After an interruption, that tasks were cancelled.
                receipts.close()


@cache
def _lifeline() -> "tuple[Connection, Connection]":
    """A pipe that carries nothing. Only this process holds the writing end, which closes however the process ends."""
    from multiprocessing import Pipe

    return Pipe(duplex=False)


def _end_with_parent(lifeline: "Connection") -> None:
    """Runs as a worker starts. A parent that is killed has no chance to stop its workers, so they watch it."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _reporting_deaths() -> Iterator[None]:
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    try:
        yield
    except TerminatedWorkerError as error:
        raise WorkerDiedError(
            "A worker process died: it ran out of memory, crashed or was killed. "
            f"Fewer jobs need less memory, so try {option('jobs', 1)}."
        ) from error


@contextmanager
def _children_deaf_to_interrupts() -> Iterator[None]:
    """Processes that start now never hear Ctrl-C, and so print nothing. This one hears it once they have started.

    They inherit a blocked signal. They would inherit an ignored one too, but this process would then lose it.
    """
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or handler is None or sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    for tracker in (resource_tracker, loky_tracker):  # Each unblocks the signal as it starts.
        tracker.ensure_running()
    heard = []
    signal.signal(signal.SIGINT, lambda number, frame: heard.append(number))  # Another thread may take it.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        signal.signal(signal.SIGINT, handler)
        if heard:
            signal.raise_signal(signal.SIGINT)
