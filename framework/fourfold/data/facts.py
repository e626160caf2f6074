"""The facts of a problem, as users give them and as checked arrays."""

import contextlib
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, TypedDict

import numpy as np

from fourfold.arrays import Array, Indices, Labels
from fourfold.data.dates import read_dates
from fourfold.data.frames import as_table
from fourfold.data.labels import as_column, class_position, encode_labels
from fourfold.data.prices import Price, checked_price
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, listing


class Facts(TypedDict, total=False):
    """What is known about a problem besides its table. Features are given by name, by position in X, or as a mask."""

    groups: Any
    """Each row's subject, or the name of that column. Rows of one subject never straddle a split. Left out, a
    column that looks like a subject is used; False says that the rows are independent."""
    time: Any
    """Each row's time, or the name of that column. Every split tests only on rows later than it trains on."""
    weights: Any
    """Each row's weight, or the name of that column. They weigh the fit and the error."""
    priors: Any
    """How common each class is among new cases: by label, in the order of the classes, or "equal"."""
    loss: Any
    """`loss[true][decided]`, by label or in the order of the classes, or "balanced"."""
    costs: Any
    """A number or Price for every feature: by name, or in the order of the columns."""
    require: Any
    """Features that are always kept."""
    ignore: Any
    """Columns that are not features."""
    keep: Any
    """Columns that are features although they look like an id or a subject."""
    categorical: Any
    """Columns whose numbers are codes."""
    missing: Any
    """A code that stands for a missing value in the features, or several: a number such as -999, or a word."""


def column_list(table: Table, given: Any, purpose: str) -> list[int]:
    """The positions of one column or several, given by name, by position or as a mask."""
    positions, columns = [], [] if given is None else list(given) if np.iterable(given) else [given]
    if columns and all(isinstance(column, bool | np.bool_) for column in columns):
        if len(columns) != len(table.names):
            raise FourfoldError(f"A mask of the columns {purpose} must have {len(table.names)} entries.")
        return np.flatnonzero(columns).tolist()
    for column in [given] if isinstance(given, str) else columns:
        if not isinstance(column, Integral):
            positions.append(table.position(str(column), purpose))
        elif 0 <= int(column) < len(table.names):
            positions.append(int(column))
        else:
            raise FourfoldError(f"There is no column {column} {purpose}: they run from 0 to {len(table.names) - 1}.")
    return list(dict.fromkeys(positions))


def read_groups(table: Table, given: Any) -> Indices:
    named = isinstance(given, str)
    cells = table.values[:, table.position(given, "to group by")] if named else as_column(given, len(table), "groups")
    return encode_labels(cells)[1]


def read_time(table: Table, given: Any) -> Array:
    if isinstance(given, str):
        name, values, levels = given, table.values[:, table.position(given, "to order by")], table.levels.get(given)
    else:
        column = as_table(as_column(given, len(table), "time")[:, None])
        name, values, levels = "time", column.values[:, 0], column.levels.get("x1")
    if levels is None:
        return values
    with contextlib.suppress(ValueError):
        return np.array([*map(float, levels), np.nan])[np.nan_to_num(values, nan=-1).astype(np.intp)]
    return np.append(read_dates(levels, name), np.nan)[np.nan_to_num(values, nan=-1).astype(np.intp)]


def read_weights(table: Table, given: Any) -> Array:
    if isinstance(given, str):
        position = table.position(given, "to weigh by")
        if given in table.levels:
            raise FourfoldError(f'The weights in "{given}" are text, and must be numbers.')
        given = table.values[:, position]
    weights = _numbers(as_column(given, len(table), "weights"), "The weights")
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(np.argmax(bad))
        raise FourfoldError(f"The weight at {table.place(row)} is {weights[row]:g}, and must be finite and at least 0.")
    if not weights.any():
        raise FourfoldError("The weights are all zero.")
    return weights


def read_priors(given: Any, classes: Labels) -> Array:
    if isinstance(given, str):
        if given != "equal":
            raise FourfoldError(f'The priors are "{given}". Give a number for each class, or "equal".')
        given = np.ones(len(classes))
    priors = _by_class(given, classes, "the priors")
    for label, prior in zip(classes, priors, strict=True):
        if not 0 < prior < np.inf:
            raise FourfoldError(f'The prior of "{label}" is {prior:g}, and must be above 0.')
    return np.asarray(priors / priors.sum())


def read_loss(given: Any, classes: Labels) -> Array | str:
    """The loss matrix, or "balanced". A mapping may leave out the diagonal, which is then 0."""
    if isinstance(given, str):
        if given != "balanced":
            raise FourfoldError(f'The loss is "{given}". Give "balanced", or loss[true][decided].')
        return given
    if hasattr(given, "loc"):  # A pandas frame is indexed by column first, and its rows are the true classes.
        given = given.to_dict("index")
    if isinstance(given, Mapping):
        loss: Array = np.where(np.eye(len(classes), dtype=bool), 0.0, np.nan)
        for label, row in given.items():
            true = class_position(classes, label, "the loss")
            loss[true] = _by_class(row, classes, f'the loss for "{label}"', default=loss[true])
        for true, decided in np.argwhere(np.isnan(loss)).tolist():
            raise FourfoldError(f'No loss is given for deciding "{classes[decided]}" when "{classes[true]}" is true.')
    else:
        loss = _numbers(given, "The loss")
        if loss.shape != (len(classes),) * 2:
            raise FourfoldError(
                f"The loss has shape {loss.shape}, and needs a row and a column for each of {listing(classes)}."
            )
    for true, decided in np.argwhere(~(np.isfinite(loss) & (loss >= 0))):
        raise FourfoldError(
            f'The loss of deciding "{classes[decided]}" when "{classes[true]}" is true is {loss[true, decided]:g}, '
            "and must be finite and at least 0."
        )
    if not np.ptp(loss, axis=1).any():
        raise FourfoldError("The loss is the same whatever is decided, so no rule is better than another.")
    return loss


def read_costs(given: Any, table: Table, features: Sequence[int]) -> dict[str, Price]:
    if not hasattr(given, "items"):
        if np.shape(given) != (len(table.names),):
            raise FourfoldError(f"Give the costs by name, or one for each of the {len(table.names)} columns.")
        given = dict(zip(table.names, given, strict=True))
    costs = {}
    for column, price in given.items():
        name = table.names[column_list(table, column, "to put a cost on")[0]]
        costs[name] = checked_price(name, price)
    if missing := [table.names[position] for position in features if table.names[position] not in costs]:
        raise FourfoldError(f"No cost is given for {listing(missing)}. Give one, 0 if it is free, or ignore it.")
    return costs


def _by_class(given: Any, classes: Labels, where: str, default: Array | None = None) -> Array:
    if not hasattr(given, "items"):
        values = _numbers(given, where.capitalize())
        if values.shape != (len(classes),):
            raise FourfoldError(f"In {where}, give one number for each of {listing(classes)}.")
        return values
    entries = {class_position(classes, label, where): value for label, value in given.items()}
    if default is None and (missing := [label for position, label in enumerate(classes) if position not in entries]):
        raise FourfoldError(f"Nothing is given for {listing(missing)} in {where}.")
    values = np.zeros(len(classes)) if default is None else default.copy()
    for position, value in entries.items():
        values[position] = _numbers(value, f'The entry "{classes[position]}" in {where}')
    return values


def _numbers(given: Any, what: str) -> Array:
    try:
        return np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise FourfoldError(f"{what} must be numbers, with rows of equal length if there are rows.") from None
