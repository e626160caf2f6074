"""A file of new cases as the blocks that a model decides."""

from collections.abc import Callable, Iterator, Sequence

import attrs
import numpy as np

from fourfold.cli.raw_inputs import Wanted, read_raw
from fourfold.data.names import as_in_header, respelled
from fourfold.data.table import Table
from fourfold.io.cases import Block, read_cases
from fourfold.io.layout import Layout
from fourfold.io.opening import read_blocks
from fourfold.io.quantities import QuantitiesFound
from fourfold.io.samples import is_sample
from fourfold.model.assessing import rows_at_once
from fourfold.model.recognizer import Recognizer


@attrs.frozen(eq=False)
class NewCases:
    """Some cases, their id columns, and the notes on the file as far as it has been read."""

    cases: Table
    ids: dict[str, Sequence[object]]
    notes: list[str]


def new_cases(source: str, recognizer: Recognizer, layout: Layout, show: Callable[[float], None]) -> Iterator[NewCases]:
    """The first block settles which columns are ids. `show` gets the fraction done."""
    if recognizer.schema.reception is not None:
        raw = read_raw(source, layout, Wanted.by(recognizer))
        yield NewCases(raw.table, raw.ids, raw.notes)
        return
    rows = rows_at_once(recognizer)
    if is_sample(source):
        yield _read(source, recognizer, layout, None)
        return
    found = QuantitiesFound()
    ids = None
    expected = [as_in_header(name) for name in recognizer.schema.names]
    before = 0.0
    for sheet, share in read_blocks(source, layout, expected, rows):
        read = _read(source, recognizer, layout, Block(sheet, found, ids))
        ids = list(read.ids)
        for start in range(0, len(sheet), rows):  # A sheet may be longer than was asked for.
            stop = min(start + rows, len(sheet))
            some_ids = {name: cells[start:stop] for name, cells in read.ids.items()}
            yield NewCases(read.cases.take(np.arange(start, stop)), some_ids, read.notes)
            show(before + (share - before) * stop / len(sheet))
        before = share


def _read(source: str, recognizer: Recognizer, layout: Layout, block: Block | None) -> NewCases:
    schema = recognizer.schema
    needed = recognizer.features
    if recognizer.staged and block is not None and block.sheet.named:
        # A column that nobody has measured yet may be left out.
        present = set(respelled(block.sheet.names, schema.known))
        needed = [name for name in needed if name in present] or needed
    notes: list[str] = []
    cases, _, ids = read_cases(
        source,
        layout,
        needed=needed,
        text=[name for name in schema.text if name in needed],
        all_names=schema.names,
        named=schema.named,
        trained_label=schema.label,
        batch=recognizer.batch.column if recognizer.batch else None,
        missing=schema.missing.words,
        words=schema.words,
        levels=schema.levels,
        on_note=notes.append,
        block=block,
    )
    return NewCases(cases, dict(ids), notes)
