"""Cut a log, which has a row for each sample, into windows."""

import zlib
from collections.abc import Sequence
from numbers import Integral
from typing import Any, cast

import attrs
import numpy as np

from fourfold.arrays import Indices, Labels
from fourfold.data.facts import Facts
from fourfold.data.frames import spelled
from fourfold.data.labels import encode_labels
from fourfold.data.missing import MissingCodes
from fourfold.data.receiving import table_of_cases
from fourfold.data.recordings import FEWEST_SAMPLES, MOST_SAMPLES, Recordings, Windowing, check_total
from fourfold.data.roles import decide_roles, names_a_subject
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, counted, listing
from fourfold.options import option

STRETCH = "stretch of the log"
"""The column that keeps windows together when they have no subject."""

_FEWEST_STRETCHES = 10


@attrs.frozen(eq=False)
class Windows:
    """A `table` of raw cases, the row of the log at which each `starts`, and `ids` that say where each lies."""

    table: Table
    starts: Indices
    ids: dict[str, list[str]]
    notes: list[str]


def windowing_of(window: int | None, step: int | None, recording: str | None) -> Windowing | None:
    """What the user asked for, checked."""
    if window is None:
        if step is not None or recording is not None:
            raise FourfoldError(f"{option('recording' if step is None else 'step')} needs {option('window')}.")
        return None
    if not isinstance(window, Integral) or not FEWEST_SAMPLES <= window <= MOST_SAMPLES:
        raise FourfoldError(f"{option('window', window)} must be from {FEWEST_SAMPLES} to {MOST_SAMPLES:,} samples.")
    if step is not None and (not isinstance(step, Integral) or step < 1):
        raise FourfoldError(f"{option('step', step)} must be a whole number of samples, from 1 up.")
    return Windowing(int(window), int(step or window), () if recording is None else (recording,))


def training_windows(
    log: Table, labels: Labels, windowing: Windowing, given: dict[str, Any]
) -> tuple[Table, Labels, list[str], dict[str, Any]]:
    """The windows, their classes, notes, and the facts that hold for windows.

    Windows that overlap lie in one stretch, and a stretch in one group. So no split of any kind can part them.
    """
    for fact in ("signals", "image"):
        if given.get(fact):
            raise FourfoldError(f"Give {option('window')} or {option(fact)}, not both.")
    for fact in ("groups", "time", "weights"):
        if not isinstance(given.get(fact), str | bool | None):
            raise FourfoldError(f"For a log, {option(fact)} must name a column.")
    for name in windowing.breaks:
        log.position(name, "to tell the recordings by")
    roles = decide_roles(log, cast(Facts, given | {"require": None}))
    spare = [log.names[at] for at in roles.candidates if log.names[at] not in windowing.breaks]
    notes = []
    group = given.get("groups")
    subjects = [name for name in log.names if names_a_subject(name) and name not in (given.get("keep") or ())]
    subjects = [name for name in subjects if name not in (given.get("ignore") or ())]
    if group is None and subjects and len(np.unique(log.values[:, log.names.index(subjects[0])])) > 1:
        group = subjects[0]
        notes.append(f'"{group}" is taken for the subject, and no subject is split between folds.')
    if group:
        log.position(group, "to group by")
        windowing = Windowing(windowing.window, windowing.step, tuple(dict.fromkeys([*windowing.breaks, group])))
    edges = _edges(log, windowing, labels)
    unfit = {*log.levels, *log.dates, *subjects, *windowing.breaks}
    kept = given.get("keep") or ()
    channels = [name for name in spare if name not in unfit and (name in kept or not _is_steady(log, name, edges))]
    if not channels:
        raise FourfoldError("The log has no column of numbers that could be a channel.")
    notes.append(f"The channels are {listing(channels)}.")
    values = np.where(np.isin(log.values, MissingCodes.of(given.get("missing")).numbers), np.nan, log.values)
    is_channel = np.isin(log.names, channels)
    log = attrs.evolve(log, values=np.where(is_channel, values, log.values))
    columns = [name for name in (group, given.get("time"), given.get("weights")) if name]
    windows = cut(log, channels, windowing, labels, columns, stretches=not group, in_pieces=not group)
    if not group:
        notes.append("Each stretch of the log stays whole in every fold, since its windows are alike.")
    facts = {fact: value for fact, value in given.items() if fact not in ("ignore", "keep", "categorical", "words")}
    return windows.table, labels[windows.starts], [*notes, *windows.notes], facts | {"groups": group or STRETCH}


def cut(
    log: Table,
    channels: Sequence[str],
    windowing: Windowing,
    labels: Labels | None,
    columns: Sequence[str],
    stretches: bool,
    in_pieces: bool = False,
) -> Windows:
    """Each window has the `columns` of its first row, and the name of its stretch if `stretches` are wanted.

    If `in_pieces`, a class with too few stretches to fill the folds has them cut into more, which share no sample.
    """
    window = windowing.window
    lines = np.arange(len(log)) if log.lines is None else log.lines
    edges = _edges(log, windowing, labels)
    spans = np.column_stack([edges[:-1], edges[1:]])
    if labels is not None:
        spans = spans[encode_labels(labels)[1][spans[:, 0]] >= 0]
    is_short = spans[:, 1] - spans[:, 0] < window
    places = [f"lines {lines[first]} to {lines[end - 1]}" for first, end in spans[is_short][:3]]
    if is_short.all():
        raise FourfoldError(f"Every recording is too short for a window of {window:,} samples: {', '.join(places)}.")
    notes = []
    if places:
        how_many = counted(int(is_short.sum()), "recording that is", "recordings that are")
        notes.append(f"Left out {how_many} too short for a window of {window:,} samples, as at {', '.join(places)}.")
    spans = spans[~is_short]
    if in_pieces and labels is not None:
        spans = _in_pieces(spans, labels[spans[:, 0]], window)
    counts = (spans[:, 1] - spans[:, 0] - window) // windowing.step + 1
    check_total(int(counts.sum()) * window * len(channels))
    starts = np.concatenate([np.arange(first, end - window + 1, windowing.step) for first, end in spans])
    samples = log.values[:, [log.names.index(name) for name in channels]]
    samples = np.lib.stride_tricks.sliding_window_view(samples, window, axis=0)[starts]
    if (blank := np.argwhere(~np.isfinite(samples))[:1]).size:
        case, channel, sample = blank[0]
        raise FourfoldError(f'"{channels[channel]}" has no sample at {log.place(starts[case] + sample)}. Fill it in.')
    firsts, lasts = lines[starts].tolist(), lines[starts + window - 1].tolist()
    names = [f"lines {first} to {last}" for first, last in zip(firsts, lasts, strict=True)]
    cases = Recordings(samples, channels, names=names, windowing=windowing)

    own = tuple(dict.fromkeys(columns))
    values = log.cells(starts, [log.names.index(name) for name in own])
    levels = {name: log.levels[name] for name in own if name in log.levels}
    if stretches:
        own, values = (*own, STRETCH), np.column_stack([values, np.repeat(np.arange(len(spans)), counts)])
        # Numbers that are taken from the samples tell the stretches of two logs apart.
        marks = [f"{zlib.crc32(samples[at].tobytes()):08x}" for at in counts.cumsum() - counts]
        width = len(str(lines.max()))
        levels[STRETCH] = tuple(
            f"line {lines[at]:0{width}} ({mark})" for at, mark in zip(spans[:, 0], marks, strict=True)
        )
    others = Table(own, values, levels, log.dates.intersection(own), lines=lines[starts])
    ids = {name: _spelled(log, name, starts) for name in windowing.breaks if name in log.names}
    ids |= {"first_line": list(map(str, firsts)), "last_line": list(map(str, lasts))}
    return Windows(table_of_cases(cases, others), starts, ids, notes)


def _edges(log: Table, windowing: Windowing, labels: Labels | None) -> Indices:
    """The first row of each stretch of one recording, subject and class, and then the number of rows."""
    keys = [log.values[:, log.names.index(name)] for name in windowing.breaks if name in log.names]
    changes = np.zeros(max(len(log) - 1, 0), dtype=bool)
    for key in keys if labels is None else [*keys, labels]:
        changes |= np.diff(encode_labels(key)[1]) != 0
    return np.concatenate([[0], np.flatnonzero(changes) + 1, [len(log)]])


def _is_steady(log: Table, name: str, edges: Indices) -> bool:
    """Whether a column never falls within a stretch. It is then a clock, a counter or a name, and no signal."""
    steps = np.delete(np.diff(log.values[:, log.names.index(name)]), edges[1:-1] - 1)
    return len(steps) > 0 and not (steps < 0).any()


def _in_pieces(spans: Indices, classes: Labels, window: int) -> Indices:
    _, members, counts = np.unique(classes, return_inverse=True, return_counts=True)
    pieces = []
    for (first, end), count in zip(spans, counts[members], strict=True):
        whole = (end - first) // window
        wanted = 1 if 2 * count >= _FEWEST_STRETCHES else min(-(-_FEWEST_STRETCHES // count), whole)
        starts = first + window * (np.arange(wanted) * whole // wanted)
        pieces.append(np.column_stack([starts, [*starts[1:], end]]))
    return np.concatenate(pieces)


def _spelled(log: Table, name: str, rows: Indices) -> list[str]:
    levels = log.levels.get(name)
    cells = log.values[rows, log.names.index(name)]
    return ["" if np.isnan(cell) else levels[int(cell)] if levels else spelled(cell) for cell in cells]
