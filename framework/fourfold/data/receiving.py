"""From raw cases, or from the columns of a table that hold their samples, to a table of a receptor's features."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.facts import Facts, column_list
from fourfold.data.frames import as_number, as_table, frame_names
from fourfold.data.reception import Received, Reception, Receptor
from fourfold.data.recordings import CaseShape, Recordings, are_raw
from fourfold.data.roles import decide_roles
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, counted, listing
from fourfold.options import option
from fourfold.registry import registry
from fourfold.slots import RECEPTOR

MOST_CELLS = 500_000_000
"""Of cases x candidates. That is 4 GB."""


def table_of_cases(cases: Recordings, others: Table | None = None) -> Table:
    """The table of some raw cases, with any other columns that they have."""
    table = Table((), np.empty((len(cases), 0))) if others is None else others
    return attrs.evolve(table, received=Received(cases), source=None)


def as_raw_table(X: object, facts: Facts) -> object:
    """X as it is, unless it is raw cases."""
    if not are_raw(X):
        return X
    return table_of_cases(X if isinstance(X, Recordings) else Recordings(X, image=checked_image(facts.get("image"))))


def with_features(table: Table, facts: Facts) -> Table:
    """If the table has raw cases, or the facts say that some columns are samples, those give way to the candidates."""
    if table.received is None and (facts.get("signals") or facts.get("image")):
        table = _with_samples_taken(table, facts)
    receptor = facts.get("receptor")
    if (received := table.received) is None:
        if receptor is not None:
            raise FourfoldError(
                f"A receptor needs raw cases, and this is a table. Say which columns are samples, with "
                f"{option('signals')} or {option('image')}."
            )
        return table
    if received.reception is not None and receptor in (None, received.receptor):
        return table
    cases = received.cases
    receptor = _usual_receptor(cases.shape) if receptor is None else receptor
    if not RECEPTOR.holds(receptor) or isinstance(receptor, type):
        raise FourfoldError(f"{receptor!r} is not a receptor. To give one by name, write System(receptor=...).")
    reception = Reception(cases.shape, tuple(receptor.candidates(cases.shape)), cases.shape.varies)
    if len(cases) * len(reception.names) > MOST_CELLS:
        raise FourfoldError(
            f"{receptor.name} makes {len(reception.names):,} candidates of each of {len(cases):,} cases, and the limit "
            f"is {MOST_CELLS:,} in all. Give fewer cases or channels."
        )
    table = without_features(table)
    values: Array = np.zeros((len(cases), len(reception.names)))
    learning = set(reception.learning)
    if learning:
        fixed = [name not in learning for name in reception.names]
        values[:, fixed] = reception.only(set(reception.names) - learning).compute(cases)
    else:
        values = reception.compute(cases)
    return attrs.evolve(beside(table, reception.names, values), received=Received(cases, receptor, reception))


def without_features(table: Table) -> Table:
    """Just the columns that no receptor made."""
    if table.received is None or table.received.reception is None:
        return table
    kept = len(table.names) - len(table.received.reception.names)
    return attrs.evolve(table, names=table.names[:kept], values=table.values[:, :kept], received=None)


def beside(table: Table, names: Sequence[str], values: Array) -> Table:
    """The table with more columns after its own."""
    if len({*table.names, *names}) < len(table.names) + len(names):
        repeated = [name for at, name in enumerate(names) if name in table.names or name in names[:at]]
        raise FourfoldError(f"More than one feature is named {listing(repeated, most=3)}. Give each its own name.")
    values = np.hstack([table.values, values]) if table.names else values
    return attrs.evolve(table, names=(*table.names, *names), values=values, named=True, numbered=False, source=None)


def learned_on(table: Table, rows: Indices, y: Indices, seed: int) -> Table:
    """The table with the features that its receptor learns from some rows, whose classes are `y`."""
    received = table.received
    assert received is not None
    assert received.reception is not None
    names = set(received.reception.learning)
    reception = received.reception.learned(received.cases.take(rows), y, seed)
    values = table.values.copy()
    values[:, [name in names for name in table.names]] = reception.only(names).compute(received.cases)
    return attrs.evolve(table, values=values, received=attrs.evolve(received, reception=reception))


def new_cases(X: Any, reception: Reception) -> Table:
    """New cases in any form, as a table of a recognizer's features and of whatever else they have."""
    table = with_raw_cases(X, reception)
    assert table.received is not None
    values = reception.compute(table.received.cases)
    return attrs.evolve(beside(without_features(table), reception.names, values), received=None)


def with_raw_cases(X: Any, reception: Reception) -> Table:
    """New cases in any form, as a table that has `received` them."""
    shape = reception.shape
    if are_raw(X):
        table = table_of_cases(X if isinstance(X, Recordings) else Recordings(X, image=shape.image))
    elif isinstance(X, Table) and X.received is not None:
        table = X
    elif frame_names(X) is None:
        table = table_of_cases(_from_matrix(np.asarray(X), reception))
    elif shape.columns:
        table = as_table(X)
        wanted = dict(zip(shape.channels, shape.columns, strict=True))
        columns = {name: wanted[name] for name in reception.channels or shape.channels[:1]}
        if lacking := [name for own in columns.values() for name in own if name not in table.names]:
            raise FourfoldError(f"The model needs {listing(lacking, most=3)}, which the table does not have.")
        table = with_columns_as_cases(table, columns, shape.image)
    else:
        raise FourfoldError(f"The model takes raw cases of {listing(reception.channels)}, and this is a table.")
    return table


def new_case(case: Mapping[object, Any], reception: Reception) -> Table:
    """One case that has each channel's samples under its name, or each sample under the name of its column."""
    channels = [name for name in reception.shape.channels if name in case]
    cells = {str(name): cell for name, cell in case.items() if name not in channels}
    others = attrs.evolve(as_table([list(cells.values())]), source=None) if cells else None
    if others is not None:
        renamed = dict(zip(others.names, cells, strict=True))
        levels = {renamed[name]: each for name, each in others.levels.items()}
        others = Table(tuple(cells), others.values, levels)
        if not channels:
            return others
    samples = [np.ravel(case[name]) for name in channels]
    return table_of_cases(Recordings([samples], channels, image=reception.shape.image), others)


def _from_matrix(matrix: Array, reception: Reception) -> Recordings:
    """Fewer than three axes hold one case or, if there is a single channel, a case in each row."""
    shape = reception.shape
    is_one = matrix.ndim == 1 or matrix.shape == shape.image or (len(shape.channels) > 1 and not shape.columns)
    if matrix.ndim == 2 and not is_one and len(shape.channels) > 1:
        if matrix.shape[1] != len(shape.channels) * shape.length:
            return Recordings(matrix[None])
        return Recordings(matrix.reshape(len(matrix), len(shape.channels), -1))
    return Recordings(np.atleast_2d(matrix)[None] if is_one else matrix, image=shape.image)


def _usual_receptor(shape: CaseShape) -> Receptor:
    for offer in registry().offers[RECEPTOR.name]:
        if hasattr(offer.value, "suits") and (receptor := offer.value()).suits(shape):
            return receptor  # type: ignore[no-any-return]
    raise FourfoldError(f"No installed receptor is meant for these cases. Name one with {option('receptor')}.")


def checked_image(given: object) -> tuple[int, int] | None:
    if given is None:
        return None
    match given:
        case [int() as height, int() as width] if height > 1 and width > 1:
            return height, width
    raise FourfoldError(f"{option('image')} is {given!r}, and must be a height and a width in pixels.")


def _with_samples_taken(table: Table, facts: Facts) -> Table:
    signals = facts.get("signals")
    image = checked_image(facts.get("image"))
    if signals and image:
        raise FourfoldError(f"Give {option('signals')} or {option('image')}, not both.")
    if image:
        pixels = [table.names[at] for at in decide_roles(table, facts | {"require": None, "keep": None}).candidates]
        if len(pixels) != image[0] * image[1]:
            raise FourfoldError(
                f"An image of {image[0]} x {image[1]} has {image[0] * image[1]:,} pixels, and the table has "
                f"{counted(len(pixels), 'feature')}. Leave out any others with {option('ignore')}."
            )
        return with_columns_as_cases(table, {"image": pixels}, image)
    if not isinstance(signals, Mapping):
        raise FourfoldError(f"{option('signals')} gives the columns of each channel, under its name.")
    columns = {
        str(name): [table.names[at] for at in column_list(table, own, f'for the signal "{name}"')]
        for name, own in signals.items()
    }
    if len({len(own) for own in columns.values()}) > 1:
        counts = ", ".join(f'"{name}" has {len(own):,}' for name, own in columns.items())
        raise FourfoldError(f"The signals must have equally many columns, but {counts}.")
    return with_columns_as_cases(table, columns, None)


def with_columns_as_cases(table: Table, columns: Mapping[str, Sequence[str]], image: tuple[int, int] | None) -> Table:
    """Blanks at the end of every channel make a case shorter."""
    places = {name: at for at, name in enumerate(table.names)}
    taken = {name for own in columns.values() for name in own}
    if texts := [name for name in table.levels if name in taken]:
        raise FourfoldError(f'The column "{texts[0]}" holds text, and a sample must be a number.')
    samples = table.values[:, np.array([[places[name] for name in own] for own in columns.values()])]
    lengths = samples.shape[2] - np.isnan(samples[:, :, ::-1]).min(axis=1).cumprod(axis=1).sum(axis=1)
    is_full = image is not None or (lengths == samples.shape[2]).all()
    cases = Recordings(
        samples if is_full else [case[:, :length] for case, length in zip(samples, lengths, strict=True)],
        list(columns),
        axis=_axis(next(iter(columns.values()))) if is_full and image is None else None,
        image=image,
        names=[table.place(row) for row in range(len(table))],
        columns=columns.values(),
    )
    others = [name for name in table.names if name not in taken]
    values = table.values[:, [places[name] for name in others]]
    return table_of_cases(cases, attrs.evolve(table, names=tuple(others), values=values))


def _axis(names: Sequence[str]) -> Array | None:
    """The wavelengths, if the columns are named by numbers that rise or fall, and do not just count from 0 or 1."""
    numbers = np.array([as_number(name) for name in names], dtype=float)
    steps = np.diff(numbers)
    is_ordered = (steps > 0).all() or (steps < 0).all()
    return numbers if is_ordered and numbers.min() > 1 else None
