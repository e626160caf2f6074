"""The threads of the numerical libraries."""

import sys
from contextlib import AbstractContextManager
from functools import cache
from typing import Any


def one_thread() -> AbstractContextManager[object]:
    """Keep BLAS to one thread: it is faster on small matrices, and rounds the same however many jobs run."""
    limit: AbstractContextManager[object] = _thread_pools("scipy.linalg" in sys.modules).limit(limits=1)
    return limit


@cache
def _thread_pools(with_scipy: bool) -> Any:
    """Finding the pools takes milliseconds, so it is done again only when SciPy has brought its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
