"""What the user calls each group."""

from collections import defaultdict

import numpy as np

from fourfold.arrays import Indices
from fourfold.data.frames import spelled
from fourfold.data.labels import as_column, encode_labels
from fourfold.data.table import Table


def name_groups(table: Table, given: object, rows: Indices, groups: Indices) -> dict[int, str]:
    """The name of each of the `groups` of these `rows`. `given` is a column's name, or a value for each row.

    Subjects that were joined, because they share a copied row, are named together: "north + west".
    """
    if isinstance(given, str):
        values, codes = encode_labels(table.values[:, table.names.index(given)])
        levels = table.levels.get(given)
    else:
        values, codes = encode_labels(as_column(given, len(table), "groups"))
        levels = None
    subjects = [levels[int(value)] if levels else spelled(value) for value in values]
    pairs, firsts = np.unique(np.column_stack([groups, codes[rows]]), axis=0, return_index=True)
    members = defaultdict(list)
    for (group, code), row in zip(pairs.tolist(), rows[firsts].tolist(), strict=True):
        members[group].append(subjects[code] if code >= 0 else f"(missing at {table.place(row)})")
    return {group: " + ".join(names) for group, names in members.items()}
