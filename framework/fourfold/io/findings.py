"""The units and limits that were found in a file's cells, over all the blocks in which it was read."""

from collections.abc import Sequence

import attrs

from fourfold.errors import counted, listing


@attrs.define
class Findings:
    """`first_limits` holds each column's first cell such as <0.1, and `limit_count` counts all such cells.

    `has_decimal_point` says that some cell, such as 2.5, has shown a point to be no thousands mark.
    """

    units: dict[str, str] = attrs.field(factory=dict)
    first_limits: dict[str, str] = attrs.field(factory=dict)
    limit_count: int = 0
    has_decimal_point: bool = False

    def add_limits(self, name: str, cells: Sequence[str]) -> None:
        self.first_limits.setdefault(name, cells[0])
        self.limit_count += len(cells)

    def notes(self, names: Sequence[str]) -> list[str]:
        """They mention the columns in the order of `names`."""
        notes = []
        if with_units := [f"{name} ({self.units[name]})" for name in names if name in self.units]:
            columns = listing(with_units, most=5)
            notes.append(f"Read the numbers of {counted(len(with_units), 'column')} without their unit: {columns}.")
        if limited := [name for name in names if name in self.first_limits]:
            notes.append(
                f'Found a limit, such as "{self.first_limits[limited[0]]}", in {counted(self.limit_count, "cell")} of '
                f"{listing(limited, most=5)}. Each is read as the limit itself."
            )
        return notes
