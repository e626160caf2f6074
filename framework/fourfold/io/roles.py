"""The roles that a file itself gives to its columns."""

from collections.abc import Collection, Mapping

import attrs
import numpy as np

from fourfold.errors import FourfoldError, listing
from fourfold.options import option


@attrs.frozen
class FileRoles:
    """`classes` are the columns marked as a class, and `aside` those marked as no feature. Options overrule them.

    With `has_unnamed_weights`, the file says that one of its columns holds weights, but its reader cannot tell which.
    """

    classes: tuple[str, ...] = ()
    weights: str | None = None
    aside: tuple[str, ...] = ()
    has_unnamed_weights: bool = False

    def label(self, taken: Collection[str]) -> str | None:
        """The class column, unless it is `taken` for something else."""
        free = [name for name in self.classes if name not in taken]
        if len(free) > 1:
            raise FourfoldError(f"The file marks {listing(free)} as classes. Pick one with {option('label')}.")
        return free[0] if free else None

    def added_to(self, facts: Mapping[str, object], taken: Collection[str]) -> tuple[dict[str, object], list[str]]:
        """The user's facts with the file's roles for the columns that are not `taken`, and notes on those roles."""
        facts = dict(facts)
        notes = []
        marked = [*self.classes, *self.aside]
        if self.weights is not None and self.weights not in taken:
            if facts.get("weights") is None:
                facts["weights"] = self.weights
                notes.append(f'The rows are weighted by "{self.weights}", as the file says.')
            else:
                marked.append(self.weights)
        if self.has_unnamed_weights and facts.get("weights") is None:
            notes.append(
                "The file weights its cases by one of its columns, which is read here as any other. "
                f"Name it with {option('weights')} to apply it, or with {option('ignore')} to leave it out."
            )
        if aside := [name for name in dict.fromkeys(marked) if name not in taken]:
            facts = ignoring(facts, aside)
            notes.append(
                f"The file does not count {listing(aside)} among its features. To use one, give {option('keep')}."
            )
        return facts, notes


def ignoring(facts: Mapping[str, object], names: Collection[str]) -> dict[str, object]:
    """The facts with some more columns to ignore."""
    return {**facts, "ignore": [*_listed(facts.get("ignore")), *names]}


def _listed(columns: object) -> list[object]:
    """Columns as a list that can be extended, which a mask cannot."""
    if not isinstance(columns, list):
        return []
    if all(isinstance(column, bool | np.bool_) for column in columns):
        return [position for position, chosen in enumerate(columns) if chosen]
    return columns
