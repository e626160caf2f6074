"""Which column of new cases is which column of the training table."""

from collections.abc import Collection, Sequence

from fourfold.data.frames import column_labels, is_numbered
from fourfold.data.names import respelled


def training_names(
    X: object, names: Sequence[str], named: bool, numbered: bool, needed: Collection[str]
) -> tuple[str, ...] | None:
    """What the training table calls each column of X; or None if X's columns can only be matched by position.

    `names`, `named` and `numbered` are those of the training Table. Integer labels are names like any others.
    """
    labels = column_labels(X)
    if labels is None:
        return None
    if named:
        # pandas numbers the columns of a wrapped array, and those numbers name nothing in a table of other names.
        is_wrapped_array = is_numbered(X) and set(labels).isdisjoint(names)
        return None if is_wrapped_array else respelled(labels, names)
    if set(needed) <= set(labels):
        return labels
    by_number = {str(number): name for number, name in enumerate(names)}
    if numbered:
        has_numbers = any(label.removeprefix("-").isdecimal() for label in labels)
    elif is_numbered(X) and len(labels) == len(needed):
        has_numbers = False
    else:
        # The training table was an array, so labels count only if they are plainly its positions.
        has_numbers = set(labels) <= by_number.keys() or set(labels) >= by_number.keys()
    return tuple(by_number.get(label, label) for label in labels) if has_numbers else None
