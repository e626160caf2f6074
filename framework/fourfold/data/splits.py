"""Resampling: which rows train and which test."""

import copy
import warnings
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from fourfold.arrays import Array, Indices
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError, counted
from fourfold.options import option

Split: TypeAlias = tuple[Indices, Indices]

_MANY_GROUPS = 1000


@runtime_checkable
class Splitter(Protocol):
    """A scikit-learn splitter. Text has a `split` too, so rule that out first."""

    def split(self, X: Array, y: Indices, groups: Indices | None, /) -> Iterable[Split]: ...


@runtime_checkable
class _PredefinedSplit(Protocol):
    test_fold: Indices

    def split(self) -> Iterable[Split]: ...


@runtime_checkable
class _Shuffling(Protocol):
    random_state: object


Resampling: TypeAlias = int | str | Splitter | Iterable[tuple[ArrayLike, ArrayLike]]
"""A number of folds, "loo", "train", a scikit-learn splitter, or a list or generator of (train, test) positions."""

_Checked: TypeAlias = int | str | Splitter | list[Split]


def check_resampling(cv: object) -> _Checked:
    if isinstance(cv, Integral) and int(cv) >= 2:
        return int(cv)
    if isinstance(cv, _PredefinedSplit):  # Its positions are those of the whole table, even inside a fold.
        cv = list(cv.split())
    if isinstance(cv, str):
        if cv in ("loo", "train"):
            return cv
    elif isinstance(cv, Splitter):
        return cv
    elif isinstance(cv, Iterable):
        return _listed(cv)
    raise FourfoldError(
        f'cv is {cv!r}. Give a number of folds from 2 up, "loo", "train", a scikit-learn splitter, '
        "or pairs of (train, test) positions."
    )


def _listed(given: Iterable[object]) -> list[Split]:
    """A generator can be read only once, so everything else works from this list."""
    pairs = []
    for pair in given:
        sides = list(pair) if isinstance(pair, list | tuple | np.ndarray) else []
        if len(sides) != 2:
            raise FourfoldError("Each split of cv must be a pair: the positions to train on, and those to test on.")
        pairs.append((_positions(sides[0]), _positions(sides[1])))
    if not pairs:
        raise FourfoldError("cv has no splits. A generator is used up by its first use: to reuse it, make it a list.")
    return pairs


def splits(data: DataView, cv: Resampling, repeats: int = 1) -> list[Split]:
    """Split rows for cross-validation. No group is on both sides of a split, and with `time` none tests on the past.

    Args:
        data: The rows. Their `seed` decides the shuffling.
        cv: A number of stratified folds, "loo" to leave out one row or group at a time, "train" to test on the
            training rows, a scikit-learn splitter, or a list or generator of (train, test) positions.
        repeats: How many times to shuffle and split. It applies to a number of folds, in data without `time`.

    Returns:
        The positions in `data` of the training rows and of the test rows, for each split.

    Example:
        >>> import fourfold as ff
        >>> [(len(train), len(test)) for train, test in ff.splits(ff.read_table("sample:iris"), 3)]
        [(100, 50), (100, 50), (100, 50)]
    """
    checked = check_resampling(cv)
    if isinstance(checked, str) and checked == "train":
        everything = np.arange(len(data))
        return [(everything, everything)]
    pairs = _without_copies(_splits(data, checked, repeats), data.row_facts.originals)
    if not all(len(train) for train, _ in pairs):
        raise FourfoldError("The groups are copies of one another, so none can be tested as new. Leave them out.")
    return pairs


def splits_by_fold(folds: Indices, originals: Indices | None) -> list[Split]:
    """The splits that test on one fold after another, given each row's fold and the row that it is a copy of."""
    return [(train, test) for train, test in _without_copies(_each_fold(folds), originals) if len(train)]


def _each_fold(folds: Indices) -> list[Split]:
    tests = (folds == fold for fold in np.flatnonzero(np.bincount(folds)))
    return [((~test).nonzero()[0], test.nonzero()[0]) for test in tests if not test.all()]


def _without_copies(pairs: list[Split], originals: Indices | None) -> list[Split]:
    if originals is None:
        return pairs
    return [(train[~np.isin(originals[train], originals[test])], test) for train, test in pairs]


def _splits(data: DataView, cv: _Checked, repeats: int) -> list[Split]:
    if not isinstance(cv, int | str):
        if given := [_checked(data, np.sort(train), np.sort(test)) for train, test in _given(data, cv)]:
            return given
        raise FourfoldError("No split of cv has rows both to train on and to test on. Use a number of folds.")
    if data.time is not None:
        return _in_time(data, np.unique(data.time, return_inverse=True)[1], cv)
    together = data.row_facts.lots if data.groups is None else data.groups
    units = np.arange(len(data)) if together is None else np.unique(together, return_inverse=True)[1]
    count = int(units.max()) + 1
    if count < 2:
        raise FourfoldError("Every row is in one group, so none is left to test on. Use more groups, or none.")
    if cv == "loo":
        assignments: list[Indices] = [units]
    else:
        random = np.random.RandomState(data.seed)
        assignments = [_assign_folds(data, units, min(int(cv), count), random) for _ in range(repeats)]
    return [split for folds in assignments for split in _each_fold(folds)]


def inner_splits(data: DataView, cv: Resampling) -> list[Split]:
    """The splits within a design. A fold too small to split again, or rows whose every split tests on copies of the
    rest, are judged on themselves: that can spoil the choice of size, but never the error."""
    try:
        return splits(data, cv)
    except FourfoldError:
        small_fold = not data.row_facts.whole and isinstance(cv, int | str)
        if not small_fold and (data.row_facts.has_subjects or data.has("time") or not data.has("groups")):
            raise
        return splits(data, "train")


def _positions(given: object) -> Indices:
    rows = np.array(given)  # A copy, since a generator may yield one array again and again.
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "biu"):
        raise FourfoldError("Each side of a split of cv must be a list of row positions, or a mask.")
    return np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)


def _assign_folds(data: DataView, units: Indices, folds: int, random: "np.random.RandomState") -> Indices:
    """The fold of each row."""
    count = int(units.max()) + 1
    if count == len(data):
        return _stratified(data.y, folds, random)
    if data.groups is None:  # The units are lots, and each is a sample of every class.
        return np.asarray(random.permutation(count)[units] % folds)
    if count > _MANY_GROUPS or not data.row_facts.has_subjects or np.bincount(data.y).max() < folds:
        # Copies, or so many groups, even out by themselves, and scikit-learn would take a Python step for each.
        labels = np.empty(count, dtype=np.intp)
        labels[units] = data.y
        return _stratified(labels, folds, random)[units]
    from sklearn.model_selection import StratifiedGroupKFold

    assigned = np.empty(len(data), dtype=np.intp)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # About classes smaller than the folds.
        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=random)
        for fold, (_, test) in enumerate(splitter.split(data.y, data.y, units)):
            assigned[test] = fold
    return assigned


def _stratified(y: Indices, folds: int, random: "np.random.RandomState") -> Indices:
    """Assign each class's rows to the folds in turn, and shuffle within the class.

    These are the folds of scikit-learn's StratifiedKFold. That class refuses when every class is smaller than the
    number of folds, as happens in nested folds, and takes longer to import than most designs take to run.
    """
    members = [rows for label in range(y.max() + 1) if len(rows := (y == label).nonzero()[0])]
    assigned = np.empty(len(y), dtype=np.intp)
    start = 0
    for rows in sorted(members, key=lambda rows: int(rows[0])):
        sizes = np.bincount(np.arange(start, start + len(rows)) % folds, minlength=folds)
        class_folds = np.repeat(np.arange(folds), sizes)
        random.shuffle(class_folds)
        assigned[rows] = class_folds
        start += len(rows)
    return assigned


def _in_time(data: DataView, moments: Indices, cv: int | str) -> list[Split]:
    """Cut time into cv + 1 stretches, and test each but the first on what came before it."""
    stretches = moments
    if isinstance(cv, int):
        sizes = np.bincount(moments, data.row_facts.case_counts)
        stretches = ((np.cumsum(sizes) - sizes / 2) * (cv + 1) // sizes.sum()).astype(np.intp)[moments]
    made: list[Split] = []
    for stretch in np.unique(stretches)[1:]:
        train = stretches < stretch
        test = stretches == stretch
        if data.groups is not None:
            train &= ~np.isin(data.groups, data.groups[test])
        if train.any():
            made.append((np.flatnonzero(train), np.flatnonzero(test)))
    if not made and data.groups is not None and moments.any():
        raise FourfoldError(
            "The groups and the time cannot both be honoured: every group that appears early appears later too. "
            "Leave out the time to test on new subjects, "
            f"or give {option('groups', False)} to test on their later rows."
        )
    if not made:
        raise FourfoldError(f"All {counted(len(data), 'row')} have one time, so there is no later row to test on.")
    return made


def _given(data: DataView, cv: Splitter | list[Split]) -> Iterator[Split]:
    """A splitter's splits, or a list of them, whose positions are those of the table as it was given."""
    if not isinstance(cv, list):
        cv = copy.deepcopy(cv)
        if isinstance(cv, _Shuffling) and cv.random_state is None:
            cv.random_state = data.seed
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The groups parameter is ignored")
                yield from list(cv.split(np.empty((len(data), 1)), data.y, data.groups))
        except (ValueError, IndexError) as error:
            raise FourfoldError(f"{cv!r} cannot split {counted(len(data), 'row')}: {error}") from None
        return
    for pair in cv:
        _check_range(pair, data.row_facts.table_rows)
        train, test = (_places(np.asarray(rows), data.rows) for rows in pair)
        if len(train) and len(test):  # Inside a fold, the split that made the fold has nothing to test.
            yield train, test


def _places(wanted: Indices, rows: Indices) -> Indices:
    """Where some rows of the table are among `rows`: as often as they are wanted, and with all their pieces."""
    times = np.bincount(wanted, minlength=rows.max() + 1)
    return np.repeat(np.arange(len(rows)), times[rows])


def _check_range(split: Split, rows: int) -> None:
    for side in split:
        if (outside := (side < 0) | (side >= rows)).any():
            raise FourfoldError(f"A split of cv names row {side[outside][0]}, but they run from 0 to {rows - 1}.")


def _checked(data: DataView, train: Indices, test: Indices) -> Split:
    _check_range((train, test), len(data))
    if not len(train) or not len(test):
        raise FourfoldError("A split of cv has no rows to train on, or none to test on.")
    if np.isin(test, train).any():
        raise FourfoldError('A split of cv tests on rows that it trains on. To mean that, use cv="train".')
    if data.groups is not None and not data.row_facts.has_subjects:
        train = train[~np.isin(data.groups[train], data.groups[test])]  # The copies of test rows must not train.
    if data.groups is not None and (not len(train) or np.isin(data.groups[test], data.groups[train]).any()):
        raise FourfoldError(
            "A split of cv puts rows of one group on both sides, so the groups cannot be honoured. "
            f"Use a number of folds or a grouped splitter, or give {option('groups', False)}."
        )
    if data.time is not None and data.time[train].max() >= data.time[test].min():
        raise FourfoldError(
            "A split of cv tests on rows that are no later than those it trains on, so the time cannot be honoured. "
            "Use a number of folds."
        )
    return train, test
