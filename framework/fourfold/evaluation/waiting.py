"""What would shorten a long run."""

from collections.abc import Iterator, Mapping

import attrs

from fourfold import progress
from fourfold.data.dataset import Dataset
from fourfold.errors import listing
from fourfold.evaluation.validation import Validation
from fourfold.options import option

_MANY_ROWS = 10_000
_MANY_COLUMNS = 100
_MANY_SPLITS = 5
_NAMED_COLUMNS = 3


@attrs.frozen
class Workload:
    """A table, how systems are tested on it, and the `size` that they were asked for."""

    data: Dataset
    validation: Validation
    size: int | None = None

    def advice(self, parts: Mapping[str, float]) -> str:
        """Only the causes that hold. `parts` has the seconds that each has taken so far."""
        sentences = [*self._text_columns(), progress.slow_part(parts), *self._size(), *self._splits()]
        return " ".join(filter(None, sentences))

    def _text_columns(self) -> Iterator[str]:
        space = self.data.space
        widths = {
            name: len(block)
            for name, block in zip(self.data.features, space.blocks, strict=True)
            if len(block) > 1 and space.indicators[list(block)].all()
        }
        made = sum(widths.values())
        if made < max(_MANY_COLUMNS, len(space.indicators) / 2):
            return
        widest = sorted(widths, key=lambda name: -widths[name])[:_NAMED_COLUMNS]
        yield (
            f"The levels of the text columns make {made:,} columns, with most from {listing(widest)}. "
            f"Merge rare levels, or leave such a column out with {option('ignore', widest[0])}."
        )

    def _size(self) -> Iterator[str]:
        if (rows := len(self.data)) >= _MANY_ROWS:
            yield f"The table has {rows:,} rows, and a sample of them would take less time."
        if (features := len(self.data.features)) >= _MANY_COLUMNS and self.size is None:
            yield f"There are {features:,} features to choose from, and {option('size')} would end the search sooner."

    def _splits(self) -> Iterator[str]:
        cv = self.validation.cv
        if self.validation.test is not None:
            return
        if isinstance(cv, str) and cv == "loo":
            yield f"The design is repeated for each case that is left out. Try {option('cv', _MANY_SPLITS)}."
        elif isinstance(cv, int) and cv > _MANY_SPLITS:
            yield f"The design is repeated in each of {cv} folds. Try {option('cv', _MANY_SPLITS)}."
        if (repeats := self.validation.repeats_on(self.data)) > 1:
            yield f"The folds are repeated {repeats} times. Try {option('repeats', 1)}."
