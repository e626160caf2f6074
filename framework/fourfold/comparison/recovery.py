"""How well a system's choices match the features that are known to be relevant."""

from collections.abc import Iterable
from typing import TypeAlias

import attrs
import numpy as np

from fourfold.data.dataset import Dataset
from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.result import Result

Relevant: TypeAlias = tuple[tuple[str, ...], ...]
"""For each relevant feature, the columns of which any one will do."""


@attrs.frozen
class Recovery:
    """The precision and the recall of each split. One that chose nothing has no precision."""

    precisions: tuple[float, ...] = ()
    recalls: tuple[float, ...] = ()

    @classmethod
    def of(cls, result: Result, relevant: Relevant) -> "Recovery":
        """A second copy of a relevant feature adds nothing, so it counts against the precision, as noise does."""
        if not relevant or not result.counted:
            return cls()
        precisions = []
        recalls = []
        for trial in result.trials:
            chosen = {column for name in trial.features for column in result.sensors.columns.get(name, (name,))}
            found = sum(not chosen.isdisjoint(copies) for copies in relevant)
            recalls.append(found / len(relevant))
            if chosen:
                precisions.append(found / len(chosen))
        return cls(tuple(precisions), tuple(recalls))

    @property
    def precision(self) -> float | None:
        return float(np.mean(self.precisions)) if self.precisions else None

    @property
    def recall(self) -> float | None:
        return float(np.mean(self.recalls)) if self.recalls else None


def checked_relevant(given: str | Iterable[str | Iterable[str]], data: Dataset) -> Relevant:
    """From the names of columns, where a list of names stands for copies of one feature."""
    entries = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    relevant = tuple(
        tuple(map(str, each)) if isinstance(each, Iterable) and not isinstance(each, str) else (str(each),)
        for each in entries
    )
    if not relevant or not all(relevant):
        raise FourfoldError("A list of relevant features is empty. Name at least one column in it.")
    names = [name for copies in relevant for name in copies]
    columns = data.problem.table.names
    if unknown := [name for name in names if name not in columns]:
        raise FourfoldError(f'There is no column "{unknown[0]}" to be relevant. {suggestion(unknown[0], columns)}')
    if len(set(names)) < len(names):
        raise FourfoldError("A column is named twice among the relevant features. Name each once.")
    return relevant
