"""Running independent pieces of work on one core, on several or on a cluster, with the same results."""

from fourfold.workers.errands import WorkerDiedError
from fourfold.workers.machine import one_thread
from fourfold.workers.running import check_jobs, only_if_worthwhile, run_all, run_isolated, spread_over

__all__ = [
    "WorkerDiedError",
    "check_jobs",
    "one_thread",
    "only_if_worthwhile",
    "run_all",
    "run_isolated",
    "spread_over",
]
