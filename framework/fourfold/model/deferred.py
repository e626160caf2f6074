"""Parts of a recognizer that are worked out when they are first needed."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Deferred(Generic[T]):
    """Some work that is done once. What the work refers to is then let go, and a pickle holds only its result."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work

    def result(self) -> T:
        value = self._work()
        self._work = lambda: value
        return value

    def __reduce__(self) -> tuple[Callable[[T], T], tuple[T]]:
        return settled, (self.result(),)


def settled(value: T | Deferred[T]) -> T:
    """A value, worked out now if it was deferred."""
    return value.result() if isinstance(value, Deferred) else value
