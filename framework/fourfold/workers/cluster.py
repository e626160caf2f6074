"""Tasks on the workers of a Dask scheduler."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from fourfold import progress
from fourfold.errors import FourfoldError
from fourfold.workers.errands import Errand, Receipt, Task, WorkerDiedError

T = TypeVar("T")


class Cluster:
    """One connection, which serves every call until it is closed."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise FourfoldError("A scheduler needs Dask: pip install 'dask[distributed]'") from None
        try:
            self._client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError) as error:
            raise FourfoldError(f'Cannot reach a Dask scheduler at "{address}": {error}') from None

    def close(self) -> None:
        self._client.close()

    def cores(self) -> int:
        return int(sum(self._client.nthreads().values()))

    def run(self, function: Callable[..., T], tasks: Sequence[Task]) -> Generator[Receipt[T], None, None]:
        """An argument that many tasks share is sent once."""
        from distributed import KilledWorker

        client = self._client
        if not self.cores():
            progress.pause("Waiting for a worker to join the scheduler.")
        errand = Errand.of(function)
        shared = {id(each): each for task in tasks for each in task}
        try:
            sent = {key: client.submit(_Sealed.open, _Sealed(each), pure=False) for key, each in shared.items()}
            futures = [client.submit(errand.run, *(sent[id(each)] for each in task), pure=False) for task in tasks]
            for future in futures:
                yield future.result()
        except KilledWorker as error:
            raise WorkerDiedError(
                "A worker of the cluster died: it ran out of memory, crashed or was killed."
            ) from error
        except FourfoldError:
            raise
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
