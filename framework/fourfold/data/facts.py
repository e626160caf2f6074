"""The facts of a problem, as users give them and as checked arrays."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Literal, TypeAlias, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike

from fourfold.arrays import Array, Indices, Labels
from fourfold.data.dates import read_dates
from fourfold.data.foreign import Foreign, entries_of, is_pandas
from fourfold.data.frames import as_table, by_level
from fourfold.data.labels import as_column, class_position, encode_labels
from fourfold.data.names import is_pattern, matching, no_match, on_one_line
from fourfold.data.prices import Price, checked_price
from fourfold.data.reception import Receptor
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, listing, suggestion

Columns: TypeAlias = str | int | Iterable[str | int] | None
"""One column or several: by name, by a pattern such as "gyro_*", by position in X, or as a mask."""

ByClass: TypeAlias = Mapping[Foreign, float] | ArrayLike
"""A number for each class: by label, or in the order of the sorted classes."""


class Facts(TypedDict, total=False):
    """What is known about a problem besides its table. Each fact is a keyword of `Dataset`, `read_table` and `fit`.

    Columns are given by name, by a pattern with * or ?, by position in X, or as a mask.

    Attributes:
        groups: Each row's subject, or the name of that column. The rows of one subject always land in the same fold.
            If it is left out, a column that looks like a subject is used. False says that the rows are independent.
        time: Each row's time, or the name of that column. Every split tests only on rows later than it trains on.
        weights: Each row's weight, or the name of that column. They apply to the fit and to the error.
        priors: How common each class is among new cases: by label, in the order of the classes, or "equal".
        loss: The cost of each decision, `loss[true][decided]`: by label, in the order of the classes, or "balanced".
        sensors: The columns of each sensor, under its name. A sensor is chosen, counted and priced as one feature. A
            column of two sensors needs both.
        costs: A number or a `Price` for every column or sensor: by name, or in the order of the columns.
        require: Columns or sensors that are always kept.
        ignore: Columns or sensors that are not features.
        keep: Columns that are features although they look like an id or a subject.
        categorical: Columns whose numbers are codes for categories.
        missing: A code that stands for a missing value in the features, or several: a number such as -999, or a word.
        use_blanks: Whether a blank in a column of numbers is evidence of the class. Say so only if new cases will be
            blank for the same reasons.
        words: For each of some numeric columns, the number that each word in it stands for.
        positive: The class to detect. Results then give its sensitivity and specificity.
        sensitivity: The share of the positive class to find. A threshold for it is chosen inside the folds.
        specificity: The share of the other class to clear, likewise.
        abstain: The highest error to allow among the decided cases. Where the rule is too unsure, it makes no call.
        staged: Whether to measure in stages, so that a case stops as soon as its class is clear.
        flash: The most bytes that the model's single-precision C may take on a Cortex-M4F: a number, or text such as
            "16K". The limit holds inside the folds too.
        signals: For each channel, under its name, the columns that hold its samples in order.
        image: The height and width of the image whose pixels the features are, row by row.
        receptor: The part that makes features of raw cases. `System` also takes one by name.
        most_channels: The most channels of raw cases to use. They are chosen inside the folds. `sensors`, `costs`,
            `require` and `ignore` take the names of channels too.

    Example:
        >>> import fourfold as ff
        >>> facts = ff.Facts(ignore=["sepal width (cm)"], priors="equal")
        >>> ff.read_table("sample:iris", **facts)
        <Dataset: 150 rows, 3 features, 3 classes>
    """

    groups: str | Literal[False] | ArrayLike | None
    time: str | ArrayLike | None
    weights: str | ArrayLike | None
    priors: Literal["equal"] | ByClass | None
    loss: Literal["balanced"] | Mapping[Foreign, ByClass] | ArrayLike | None
    sensors: Mapping[str, Columns] | None
    costs: Mapping[Foreign, float | Price] | Sequence[float | Price] | ArrayLike | None
    require: Columns
    ignore: Columns
    keep: Columns
    categorical: Columns
    missing: str | float | Iterable[str | float] | None
    use_blanks: bool | None
    words: Mapping[str, Mapping[str, float]] | None
    positive: object
    sensitivity: float | None
    specificity: float | None
    abstain: float | None
    staged: bool | None
    flash: int | str | None
    signals: Mapping[str, Columns] | None
    image: tuple[int, int] | None
    receptor: Receptor | None
    most_channels: int | None


def check_fact_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in Facts.__annotations__:
            raise FourfoldError(f'There is no fact called "{name}". {suggestion(name, Facts.__annotations__)}')


def with_names_on_one_line(facts: Facts) -> Facts:
    """The facts, with each column that they name spelled as the table spells it."""
    given: dict[str, object] = dict(facts)
    for fact, value in facts.items():
        if fact in ("groups", "time", "weights") and isinstance(value, str):
            given[fact] = on_one_line(value)
        elif fact in ("require", "ignore", "keep", "categorical"):
            given[fact] = _on_one_line(value)
        elif fact in ("costs", "words") and (entries := entries_of(value)) is not None:
            given[fact] = {_on_one_line(column): entry for column, entry in entries}
        elif fact == "sensors" and isinstance(value, Mapping):
            given[fact] = {sensor: _on_one_line(columns) for sensor, columns in value.items()}
    return cast(Facts, given)


def _on_one_line(columns: object) -> object:
    if isinstance(columns, str):
        return on_one_line(columns)
    if np.iterable(columns):
        return tuple(on_one_line(column) if isinstance(column, str) else column for column in columns)
    return columns


def refuse_missing(table: Table, rows: Indices, fact: str) -> None:
    """Refuse a table in which these rows lack a fact, if there are any."""
    if len(rows):
        raise FourfoldError(f"The {fact} is missing at {table.place(rows[0])}. Fill it in or remove the row.")


def column_list(table: Table, given: object, purpose: str) -> list[int]:
    """The positions of one column or several, given by name, by pattern, by position or as a mask."""
    if given is None:
        return []
    columns = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
    if columns and all(isinstance(column, bool | np.bool_) for column in columns):
        if len(columns) != len(table.names):
            raise FourfoldError(f"A mask of the columns {purpose} must have {len(table.names)} entries.")
        return [position for position, chosen in enumerate(columns) if chosen]
    return list(dict.fromkeys(position for column in columns for position in _positions(table, column, purpose)))


def _positions(table: Table, column: object, purpose: str) -> list[int]:
    if isinstance(column, str) and is_pattern(column, table.names):
        if not (matches := set(matching(column, table.names))):
            raise no_match(column, table.names, purpose)
        return [position for position, name in enumerate(table.names) if name in matches]
    if not isinstance(column, Integral):
        return [table.position(str(column), purpose)]
    if not 0 <= int(column) < len(table.names):
        raise FourfoldError(f"There is no column {column} {purpose}: they run from 0 to {len(table.names) - 1}.")
    return [int(column)]


def read_groups(table: Table, given: object) -> Indices:
    if isinstance(given, str):
        return encode_labels(table.values[:, table.position(given, "to group by")])[1]
    return encode_labels(as_column(given, len(table), "groups"))[1]


def read_time(table: Table, given: object) -> Array:
    if isinstance(given, str):
        return _times(table, table.position(given, "to order by"), given)
    return _times(as_table(as_column(given, len(table), "time")[:, None]), 0, "time")


def _times(table: Table, position: int, name: str) -> Array:
    """A column of numbers, or of text that spells numbers or dates."""
    values = table.values[:, position]
    levels = table.levels.get(table.names[position])
    if levels is None:
        return values
    with contextlib.suppress(ValueError):
        return by_level(values, [float(level) for level in levels])
    return by_level(values, read_dates(levels, name))


def read_weights(table: Table, given: object) -> Array:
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


def read_priors(given: object, classes: Labels) -> Array:
    if isinstance(given, str):
        if given != "equal":
            raise FourfoldError(f'The priors are "{given}". Give a number for each class, or "equal".')
        given = np.ones(len(classes))
    priors = _by_class(given, classes, "the priors")
    for label, prior in zip(classes, priors, strict=True):
        if not 0 < prior < np.inf:
            raise FourfoldError(f'The prior of "{label}" is {prior:g}, and must be above 0.')
    return np.asarray(priors / priors.sum())


def read_loss(given: object, classes: Labels) -> Array | str | None:
    """The loss matrix, or "balanced". A mapping may leave out the diagonal, which is then 0."""
    if given is None:
        return None
    if isinstance(given, str):
        if given != "balanced":
            raise FourfoldError(f'The loss is "{given}". Give "balanced", or loss[true][decided].')
        return given
    if is_pandas(given):  # A pandas frame is indexed by column first, and its rows are the true classes.
        given = given.to_dict("index")
    if isinstance(given, Mapping):
        loss: Array = np.where(np.eye(len(classes), dtype=bool), 0.0, np.nan)
        for label, row in given.items():
            true = class_position(classes, label, "the loss")
            loss[true] = _by_class(row, classes, f'the loss for "{label}"', default=loss[true])
        if np.isnan(loss).any():
            true, decided = np.argwhere(np.isnan(loss))[0]
            raise FourfoldError(f'No loss is given for deciding "{classes[decided]}" when "{classes[true]}" is true.')
    else:
        loss = _numbers(given, "The loss")
        if loss.shape != (len(classes),) * 2:
            raise FourfoldError(
                f"The loss has shape {loss.shape}, and needs a row and a column for each of {listing(classes)}."
            )
    invalid = ~(np.isfinite(loss) & (loss >= 0))
    if invalid.any():
        true, decided = np.argwhere(invalid)[0]
        raise FourfoldError(
            f'The loss of deciding "{classes[decided]}" when "{classes[true]}" is true is {loss[true, decided]:g}, '
            "and must be finite and at least 0."
        )
    if not np.ptp(loss, axis=1).any():
        raise FourfoldError("The loss is the same whatever is decided, so no rule is better than another.")
    return loss


def read_costs(
    given: object, table: Table, features: Sequence[int], sensors: Mapping[str, Sequence[str]]
) -> dict[str, Price] | None:
    """The price of each column or sensor that has one. A column needs none if all its `sensors` have theirs."""
    if given is None:
        return None
    entries = entries_of(given)
    if entries is None:
        prices = np.asarray(given, dtype=object)
        if prices.shape != (len(table.names),):
            raise FourfoldError(f"Give the costs by name, or one for each of the {len(table.names)} columns.")
        entries = zip(table.names, prices, strict=True)
    costs = {}
    for column, price in entries:
        if isinstance(column, str) and column in sensors:
            costs[column] = checked_price(column, price)
            continue
        if sensors and isinstance(column, str) and column not in table.names and not is_pattern(column, table.names):
            known = [*sensors, *table.names]
            raise FourfoldError(
                f'There is no sensor or column "{column}" to put a cost on. {suggestion(column, known)}'
            )
        for position in column_list(table, column, "to put a cost on"):
            costs[table.names[position]] = checked_price(table.names[position], price)
    unpriced = {table.names[position] for position in features} - costs.keys()
    held = {column for columns in sensors.values() for column in columns}
    missing = [name for name, columns in sensors.items() if name not in costs and unpriced.intersection(columns)]
    missing += [name for name in table.names if name in unpriced and name not in held]
    if missing:
        raise FourfoldError(f"No cost is given for {listing(missing)}. Give one, 0 if it is free, or ignore it.")
    return costs


def _by_class(given: object, classes: Labels, where: str, default: Array | None = None) -> Array:
    labelled = entries_of(given)
    if labelled is None:
        values = _numbers(given, where.capitalize())
        if values.shape != (len(classes),):
            raise FourfoldError(f"In {where}, give one number for each of {listing(classes)}.")
        return values
    entries = {class_position(classes, label, where): value for label, value in labelled}
    if default is None and (missing := [label for position, label in enumerate(classes) if position not in entries]):
        raise FourfoldError(f"Nothing is given for {listing(missing)} in {where}.")
    values = np.zeros(len(classes)) if default is None else default.copy()
    for position, value in entries.items():
        values[position] = _numbers(value, f'The entry "{classes[position]}" in {where}')
    return values


def _numbers(given: object, what: str) -> Array:
    try:
        return np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise FourfoldError(f"{what} must be numbers, with rows of equal length if there are rows.") from None
