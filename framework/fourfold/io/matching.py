"""Match the columns of a file with no header to those that a model was trained on."""

from collections.abc import Sequence

from fourfold.data.table import made_up_names
from fourfold.errors import FourfoldError, counted, listing
from fourfold.io.sheet import Sheet
from fourfold.options import option


def match_by_position(
    sheet: Sheet, needed: Sequence[str], all_names: Sequence[str], named: bool, label: str | None
) -> tuple[Sheet, str]:
    """The sheet under the training table's names, and a note that says how they were matched.

    The file must have all the training table's columns, with or without the class. An empty column may be a feature
    with no values, or padding, so each reading is tried, and those that fit must agree on the columns that matter.
    """
    with_class = _with_class(all_names, named, label)
    orders = [order for order in (with_class, None if label else all_names) if order is not None]
    wanted = [*needed, *([label] if label else [])]
    filled = [name for name in sheet.names if name not in sheet.empty]
    last = sheet.names.index(filled[-1])
    readings = [filled, *(sheet.names[:end] for end in range(last + 1, len(sheet.names) + 1))]
    matches = [
        dict(zip(order, columns, strict=True)) for order in orders for columns in readings if len(order) == len(columns)
    ]
    matches = [match for match in matches if label is None or match[label] not in sheet.empty]

    header = (
        f"Add a header that names {listing(wanted)}, or give {option('header', True)} if line {sheet.lines[0]} is one."
    )
    if not matches:
        place = "" if with_class else ", whose place in such a file is not known"
        raise FourfoldError(
            f"It has no header and {counted(len(sheet.names), 'column')}, but the training table had "
            f"{len(all_names):,} besides the class{place}. {header}"
        )
    if len({tuple(match[name] for name in wanted) for match in matches}) > 1:
        empty = next(number for number, name in enumerate(sheet.names, start=1) if name in sheet.empty)
        raise FourfoldError(
            f"It has no header, and column {empty} is empty, so the columns can be matched in more than one way. "
            f'Write "?" in it if its values are all missing, or else remove it. {header}'
        )
    match = matches[0]
    extra = match.keys() - all_names
    which = f"with the class as column {list(match).index(extra.pop()) + 1}" if extra else "without the class"
    return sheet.renamed(match), f"There is no header, so the columns are taken in the training table's order, {which}."


def _with_class(all_names: Sequence[str], named: bool, label: str | None) -> Sequence[str] | None:
    """The training table's columns with the class among them, if its place is known."""
    numbered = made_up_names(len(all_names) + 1)
    known = set(all_names)
    if not named:
        # The one number that the features lack is the class's.
        place = next(place for place, name in enumerate(numbered) if name not in known)
    elif label in numbered:
        place = numbered.index(label)
    else:
        return None
    if label in known:
        return None
    return (*all_names[:place], label or numbered[place], *all_names[place:])
