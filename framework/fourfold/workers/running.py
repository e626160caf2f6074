"""The choice of where tasks run: in this process, in workers on this machine, or on a cluster."""

import math
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from numbers import Integral
from typing import TypeVar

from fourfold import progress
from fourfold.errors import FourfoldError, FourfoldWarning
from fourfold.options import option
from fourfold.workers import machine
from fourfold.workers.cluster import Cluster
from fourfold.workers.errands import Receipt, Task, Warned, WorkerDiedError, in_a_worker
from fourfold.workers.processes import in_processes

T = TypeVar("T")

_WORTH_SAVING = 6.0
"""Workers are started to save more seconds than this. They take two or three to start, and the guess is rough."""
_USUAL_SPEEDUP = 3
"""Until tasks have been shared out, an estimate counts on no more cores than this."""


class _Reserve:
    """Workers that are started only once the work has proved long. `started` is their number."""

    def __init__(self) -> None:
        self.started = 0
        self.failed = False

    @cached_property
    def room(self) -> int:
        return machine.room_for_workers()

    def workers_for(self, tasks: int) -> int:
        """How many workers are to share so many tasks. With 1, the next task runs in this process."""
        if self.failed or tasks < 2:
            return 1
        if not self.started:
            left = progress.rough_seconds_left() or 0.0
            if left <= _WORTH_SAVING or left * (1 - 1 / min(self.room, tasks)) <= _WORTH_SAVING:
                return 1
        self.started = max(self.started, min(self.room, tasks))
        return self.started

    def speedup(self) -> float:
        if self.failed or not (self.started or (progress.rough_seconds_left() or 0.0) > 2 * _WORTH_SAVING):
            return 1
        return min(self.room, _USUAL_SPEEDUP)


_reserve: ContextVar[_Reserve | None] = ContextVar("reserve", default=None)
_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def check_jobs(jobs: int | None) -> int:
    if jobs is not None and (not isinstance(jobs, Integral) or jobs == 0):
        raise FourfoldError(f"jobs is {jobs!r}. Give a number of cores, or {option('jobs', -1)} for all of them.")
    return 1 if jobs is None else int(jobs)


@contextmanager
def only_if_worthwhile() -> Iterator[None]:
    """Inside, several jobs mean as many as pay: none for short work, and no more than the memory holds."""
    token = _reserve.set(_Reserve())
    try:
        yield
    finally:
        _reserve.reset(token)


@contextmanager
def spread_over(jobs: int, scheduler: str | None) -> Iterator[None]:
    """The watched work inside will use so many jobs or, if there is its address, the workers of a Dask scheduler."""
    if not scheduler or in_a_worker():
        if jobs != 1:
            reserve = _reserve.get()
            progress.expect_speedup(reserve.speedup if reserve else cache(lambda: min(_count(jobs), _USUAL_SPEEDUP)))
        yield
        return
    with closing(Cluster(scheduler)) as cluster:
        cores = max(cluster.cores(), 1)
        progress.expect_speedup(lambda: min(cores, _USUAL_SPEEDUP))
        token = _cluster.set(cluster)
        try:
            yield
        finally:
            _cluster.reset(token)


def run_all(function: Callable[..., T], tasks: Sequence[Task], jobs: int) -> Iterator[T]:
    """`function(*task)` for each task, in order. A task that runs in this process gets the very objects."""
    return _here(function, tasks) if len(tasks) <= 1 else run_isolated(function, tasks, jobs)


def run_isolated(function: Callable[..., T], tasks: Sequence[Task], jobs: int) -> Iterator[T]:
    """The same, but workers that were asked for take even a single task, so that a crash does not end this process."""
    if not tasks or in_a_worker():
        return _here(function, tasks)
    if cluster := _cluster.get():
        results = _results(cluster.run(function, tasks), len(tasks), cluster.cores())
    elif jobs == 1:
        return _here(function, tasks)
    elif reserve := _reserve.get():
        results = _as_needed(function, tasks, reserve)
    else:
        results = _results(in_processes(function, tasks, jobs), len(tasks), _count(jobs))
    return _tracked(results, len(tasks))


def _here(function: Callable[..., T], tasks: Sequence[Task]) -> Iterator[T]:
    return progress.track((function(*task) for task in tasks), len(tasks))


def _tracked(results: Generator[T, None, None], count: int) -> Iterator[T]:
    with closing(results):
        yield from progress.track(results, count)
        next(results, None)  # joblib tidies up when it is asked for one more.


def _as_needed(function: Callable[..., T], tasks: Sequence[Task], reserve: _Reserve) -> Generator[T, None, None]:
    """Nobody asked for these workers, so whatever they fail at is done here. A task's own error then comes again."""
    done = 0
    while done < len(tasks):
        rest = tasks[done:]
        if (workers := reserve.workers_for(len(rest))) == 1:
            yield function(*tasks[done])
            done += 1
            continue
        try:
            with closing(_results(in_processes(function, rest, workers), len(rest), workers)) as results:
                for result in results:
                    yield result
                    done += 1
        except Exception as error:
            reserve.failed = True
            progress.expect_speedup(reserve.speedup)
            if isinstance(error, WorkerDiedError):
                message = "A worker died, perhaps for lack of memory. The work goes on with one core."
                warnings.warn(message, FourfoldWarning, stacklevel=2)


def _results(receipts: Generator[Receipt[T], None, None], count: int, workers: int) -> Generator[T, None, None]:
    """The results, with their costs counted and each of their warnings given once."""
    rounds = math.ceil(count / max(workers, 1))
    progress.expect_speedup(lambda: count / rounds)
    said: Warned = []
    with closing(receipts):
        for receipt in receipts:
            progress.finished_elsewhere(receipt.cost)
            for warning in receipt.warned:
                if warning not in said:
                    warnings.warn(*warning, stacklevel=2)
                    said.append(warning)
            yield receipt.result


def _count(jobs: int) -> int:
    """As in joblib, -1 is all the cores, and -2 all but one."""
    return jobs if jobs > 0 else max(machine.usable_cores() + 1 + jobs, 1)
