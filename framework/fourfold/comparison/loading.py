"""Telling whether some work had to import or compile code, which would spoil its timing."""

import sys
from collections.abc import Callable
from contextlib import ExitStack

import attrs

from fourfold.evaluation.trial import Trial

_LONGEST_REPEATED = 60.0
"""In seconds. Loading is a small part of a longer trial, and repeating it would cost much."""


def timed_warm(run: Callable[[], Trial]) -> Trial:
    """A trial, timed by a second run if the first had to load code. That happens a few times in a process."""
    modules = len(sys.modules)
    compilations: list[float] = []
    with ExitStack() as stack:
        if event := sys.modules.get("numba.core.event"):
            stack.enter_context(event.install_timer("numba:compiler_lock", compilations.append))
        trial = run()
    if (compilations or len(sys.modules) > modules) and trial.seconds < _LONGEST_REPEATED:
        return attrs.evolve(trial, seconds=run().seconds)  # type: ignore[misc]
    return trial
