"""What this machine has room for: how many workers, and how many threads in each."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

_SHARE_OF_FREE_MEMORY = 0.7
_REUSED_BYTES = 1 << 23
_MEMBERSHIP = Path("/proc/self/cgroup")
_CONTROL_GROUPS = Path("/sys/fs/cgroup")


def room_for_workers() -> int:
    """One for each usable core, if the free memory gives each of them as much as this process has ever needed."""
    return max(1, min(usable_cores(), int(_SHARE_OF_FREE_MEMORY * free_memory() / peak_memory())))


def usable_cores() -> int:
    """joblib counts the cores that the affinity mask, a container's quota and LOKY_MAX_CPU_COUNT allow."""
    from joblib import cpu_count

    return int(cpu_count())


def free_memory() -> int:
    """In bytes, within the limit of a container or a batch job."""
    import psutil

    return min([int(psutil.virtual_memory().available), *_left_in_control_groups()])


def peak_memory() -> int:
    """The most bytes that this process has held."""
    if sys.platform == "win32":
        import psutil

        return int(psutil.Process().memory_info().peak_wset)
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def _left_in_control_groups() -> Iterator[int]:
    """What Linux still allows to each group that this process is in, in version 2 or version 1 of the files."""
    try:
        lines = _MEMBERSHIP.read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, path = line.split(":", 2)
        if not controllers:
            root, limit, used = _CONTROL_GROUPS, "memory.max", "anon"
        elif "memory" in controllers.split(","):
            root, limit, used = _CONTROL_GROUPS / "memory", "memory.limit_in_bytes", "total_rss"
        else:
            continue
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError, KeyError):  # A group with no limit has no file, or the word "max".
                usage = dict(map(str.split, (root / group / "memory.stat").read_text().splitlines()))
                yield int((root / group / limit).read_text()) - int(usage[used])


def one_thread() -> AbstractContextManager[object]:
    """Keep BLAS to one thread: it is faster on small matrices, and rounds the same however many jobs run."""
    _keep_freed_memory()
    limit: AbstractContextManager[object] = _thread_pools("scipy.linalg" in sys.modules).limit(limits=1)
    return limit


@cache
def _keep_freed_memory() -> None:
    """Once a block this large has been freed, glibc reuses smaller ones. Fetching each afresh would slow every fit."""
    np.empty(_REUSED_BYTES, dtype=np.uint8)


@cache
def _thread_pools(with_scipy: bool) -> Any:
    """Finding the pools takes milliseconds, so it is done again only when SciPy has brought its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
