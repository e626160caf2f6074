"""Conformance checks for a part of any slot: `check_part` in a script, and `parametrize_with_checks` for pytest."""

import warnings
from collections.abc import Collection, Iterable
from functools import partial
from typing import TYPE_CHECKING

from fourfold.errors import FourfoldError, FourfoldWarning, suggestion
from fourfold.slots import RECEPTOR
from fourfold.testing import basics, declarations, facts, fast_paths, receptors
from fourfold.testing.subject import Breach, Check, Subject
from fourfold.workers import one_thread

if TYPE_CHECKING:
    import pytest

__all__ = ["CHECKS", "ConformanceError", "check_part", "parametrize_with_checks"]

_IN_ORDER = (
    declarations.declaration,
    basics.shapes,
    declarations.spelling,
    *basics.CHECKS,
    *fast_paths.CHECKS,
    *facts.CHECKS,
    # These fit a whole system, and so meet every fault that the others can name more exactly.
    basics.saving,
    basics.formula,
)
CHECKS: dict[str, Check] = {check.__name__: check for check in _IN_ORDER}
"""Every check of the four slots by its name, in the order in which they run."""

_RECEPTOR_CHECKS: dict[str, Check] = {check.__name__: check for check in receptors.CHECKS}


class ConformanceError(AssertionError):
    """A part broke its contract. The message says how, and what to change.

    Example:
        >>> from fourfold.testing import ConformanceError, check_part
        >>> try:
        ...     check_part("knn(scale=False)")
        ... except ConformanceError as failure:
        ...     print(str(failure).split(".")[0])
        knn(scale=False) fails the check units
    """


def check_part(part: object, skip: Collection[str] = ()) -> None:
    """Check that a part keeps the contract of its slot. It raises ConformanceError at the first check that fails.

    Args:
        part: A part, its class or its text form.
        skip: The names of checks to leave out, such as "units". `CHECKS` has them all.

    Example:
        >>> from fourfold.testing import check_part
        >>> check_part("minimum_distance")
    """
    for subject in Subject.all_of(part):
        for check in _checks(subject, skip):
            _run(check, subject)


def parametrize_with_checks(parts: Iterable[object], skip: Collection[str] = ()) -> "pytest.MarkDecorator":
    """A pytest decorator that gives the test a `check` to call, for each check of each part.

    Once a part has failed a check, its later checks are skipped, so that one fault is one failure.

    Args:
        parts: Parts, their classes or their text forms.
        skip: The names of checks to leave out, such as "units". `CHECKS` has them all.

    Example:
        >>> from fourfold.testing import parametrize_with_checks
        >>> @parametrize_with_checks(["minimum_distance"])
        ... def test_it_keeps_the_contract(check):
        ...     check()
    """
    import pytest

    def run_or_skip(check: Check, subject: Subject, failed: list[Check]) -> None:
        if failed and check not in failed:
            pytest.skip(f"{subject.text} must first pass the check {failed[0].__name__}.")
        try:
            _run(check, subject)
        except ConformanceError:
            failed.append(check)
            raise

    cases = []
    for part in parts:
        failed: list[Check] = []
        for subject in Subject.all_of(part):
            for check in _checks(subject, skip):
                name = f"{subject.slot.letter or subject.slot.name}-{subject.text}-{check.__name__}"
                cases.append(pytest.param(partial(run_or_skip, check, subject, failed), id=name))
    return pytest.mark.parametrize("check", cases)


def _checks(subject: Subject, skip: Collection[str]) -> list[Check]:
    known = CHECKS | _RECEPTOR_CHECKS
    if unknown := sorted(set(skip) - known.keys()):
        raise FourfoldError(f'There is no check called "{unknown[0]}". {suggestion(unknown[0], known)}')
    checks = _RECEPTOR_CHECKS if subject.slot is RECEPTOR else CHECKS
    return [check for name, check in checks.items() if name not in skip]


def _run(check: Check, subject: Subject) -> None:
    try:
        with one_thread(), warnings.catch_warnings(action="ignore", category=FourfoldWarning):
            check(subject)
    except Exception as error:
        found = str(error) if isinstance(error, Breach) else f"It raised {type(error).__name__}: {error}"
        advice = " ".join((check.__doc__ or "").split())
        message = f"{subject.text} fails the check {check.__name__}. {found}\n{advice}"
        raise ConformanceError(message) from (None if isinstance(error, Breach) else error)
