"""What goes to a worker with a task, and what comes back with its result."""

import faulthandler
import os
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from typing import Generic, TypeAlias, TypeVar

from fourfold import progress
from fourfold.errors import FourfoldError
from fourfold.options import Spelling, current_spelling, spelled_by

T = TypeVar("T")
Task: TypeAlias = tuple[object, ...]
Warned: TypeAlias = list[tuple[str, type[Warning]]]

_in_a_worker: ContextVar[bool] = ContextVar("in_a_worker", default=False)


class WorkerDiedError(FourfoldError):
    """A worker process ended in the middle of its work. Which task it was on is not known."""


def in_a_worker() -> bool:
    return _in_a_worker.get()


# These two are plain classes, because Dask looks inside a tuple or an attrs class for tasks.
class Receipt(Generic[T]):
    """A task's `result`, its `cost`, and what it `warned` of, which has yet to meet the caller's filters."""

    def __init__(self, result: T, cost: progress.Cost, warned: Warned) -> None:
        self.result = result
        self.cost = cost
        self.warned = warned


class Errand(Generic[T]):
    """A function, with what a worker must know of the process that sent it."""

    def __init__(self, function: Callable[..., T], sender: int, spelling: Spelling) -> None:
        self._function = function
        self._sender = sender
        self._spelling = spelling

    @classmethod
    def of(cls, function: Callable[..., T]) -> "Errand[T]":
        return cls(function, os.getpid(), current_spelling())

    def run(self, *task: object) -> Receipt[T]:
        if os.getpid() != self._sender and "PYTHONFAULTHANDLER" not in os.environ:
            faulthandler.disable()  # joblib turns it on, and each worker that crashed would print its stack.
        token = _in_a_worker.set(True)
        try:
            with warnings.catch_warnings(record=True) as caught, spelled_by(self._spelling):
                result, cost = progress.costed(lambda: self._function(*task))
        finally:
            _in_a_worker.reset(token)
        return Receipt(result, cost, list(dict.fromkeys((str(each.message), each.category) for each in caught)))
