"""Running independent pieces of work on one core or several, with the same results."""

import faulthandler
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

from fourfold import progress
from fourfold.errors import FourfoldError
from fourfold.options import Spelling, current_spelling, option, spelled_by

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
_Warned = list[tuple[str, type[Warning]]]


class WorkerDiedError(FourfoldError):
    """A worker process ended in the middle of its work. Which task it was on is not known."""


def check_jobs(jobs: int | None) -> int:
    if jobs is not None and (not isinstance(jobs, Integral) or jobs == 0):
        raise FourfoldError(f"jobs is {jobs!r}. Give a number of cores, or {option('jobs', -1)} for all of them.")
    return 1 if jobs is None else int(jobs)


def run_all(function: Callable[..., T], tasks: Sequence[tuple[object, ...]], jobs: int) -> Iterator[T]:
    """`function(*task)` for each task, in order."""
    if jobs == 1 or len(tasks) <= 1:
        return progress.track((function(*task) for task in tasks), len(tasks))
    return run_in_workers(function, tasks, jobs)


def run_in_workers(function: Callable[..., T], tasks: Sequence[tuple[object, ...]], jobs: int) -> Iterator[T]:
    """The same in other processes, even for a single task, so that a crash does not end this one."""
    from joblib import Parallel, delayed, parallel_config

    progress.pause()
    workers_end, _ = _lifeline()
    with (
        parallel_config("loky", inner_max_num_threads=1, initializer=_end_with_parent, initargs=(workers_end,)),
        _children_ignoring_interrupts(),
        _reporting_deaths(),
    ):
        results = Parallel(jobs, return_as="generator")(
            delayed(_with_warnings)(os.getpid(), current_spelling(), function, *task) for task in tasks
        )
    return _drained(results, len(tasks))


def run_on_cluster(function: Callable[..., T], tasks: Sequence[tuple[object, ...]], address: str) -> Iterator[T]:
    """The same on the workers of a Dask scheduler. An argument that many tasks share is sent once."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise FourfoldError("A scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise FourfoldError(f'Cannot reach a Dask scheduler at "{address}": {error}') from None
    with client:
        progress.pause(None if client.nthreads() else "Waiting for a worker to join the scheduler.")
        shared = {id(each): each for task in tasks for each in task}
        sent = {key: client.submit(_Sealed.open, _Sealed(each), pure=False) for key, each in shared.items()}
        futures = [client.submit(function, *(sent[id(each)] for each in task), pure=False) for task in tasks]
        try:
            yield from progress.track((future.result() for future in futures), len(futures))
        except KilledWorker as error:
            raise WorkerDiedError(
                "A worker of the cluster died: it ran out of memory, crashed or was killed."
            ) from error
        except Exception as error:
            raise FourfoldError(
                f"The cluster could not run the work ({type(error).__name__}: {error}). "
                "Its workers need this Fourfold, and every module that the parts import."
            ) from error


class _Sealed:
    """Keeps Dask from looking inside a tuple or an attrs class for tasks."""

    def __init__(self, value: object) -> None:
        self._value = value

    def open(self) -> object:
        return self._value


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
def _children_ignoring_interrupts() -> Iterator[None]:
    """Processes that start now never hear Ctrl-C, and so print nothing. This one hears it, and stops them."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _with_warnings(parent: int, spelling: Spelling, function: Callable[..., T], *task: object) -> tuple[T, _Warned]:
    """A worker's warnings go back with its result, to meet the caller's filters."""
    if os.getpid() != parent and "PYTHONFAULTHANDLER" not in os.environ:
        faulthandler.disable()  # joblib turns it on, and each worker that crashed would print its stack.
    with warnings.catch_warnings(record=True) as caught, spelled_by(spelling):
        result = function(*task)
    return result, list(dict.fromkeys((str(each.message), each.category) for each in caught))


def _drained(results: Generator[tuple[T, _Warned], None, None], count: int) -> Iterator[T]:
    said: _Warned = []
    try:
        with _reporting_deaths():
            for result, warned in progress.track(results, count):
                for warning in (each for each in warned if each not in said):
                    warnings.warn(*warning, stacklevel=2)
                    said.append(warning)
                yield result
            next(results, None)  # joblib tidies up when it is asked for one more.
    finally:
        with warnings.catch_warnings(action="ignore"):  # After an interruption, that tasks were cancelled.
            results.close()


def one_thread() -> AbstractContextManager[object]:
    """Keep BLAS to one thread: it is faster on small matrices, and rounds the same however many jobs run."""
    limit: AbstractContextManager[object] = _thread_pools("scipy.linalg" in sys.modules).limit(limits=1)
    return limit


@cache
def _thread_pools(with_scipy: bool) -> Any:
    """Finding the pools takes milliseconds, so it is done again only when SciPy has brought its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
