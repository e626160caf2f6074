"""New raw cases from a file or a folder, read as those of training were."""

import re
from collections.abc import Sequence

import attrs

from fourfold.arrays import Labels
from fourfold.data.receiving import table_of_cases, with_columns_as_cases
from fourfold.data.reception import Reception
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, listing
from fourfold.io.cases import Block, read_cases
from fourfold.io.label_file import classes_of
from fourfold.io.layout import Layout
from fourfold.io.opening import read_source
from fourfold.io.quantities import QuantitiesFound
from fourfold.io.raw_cases import RawCases
from fourfold.io.samples import is_sample
from fourfold.io.windows import STRETCH, cut
from fourfold.model.recognizer import Recognizer


@attrs.frozen(eq=False)
class Wanted:
    """What to read beside the samples of a `reception`.

    The columns in `needed` must be there, and those in `optional` are read if they are. Those in `text` are text.
    `names` are the columns of the training table, and `missing` its words for a missing value.
    """

    reception: Reception
    names: Sequence[str]
    needed: Sequence[str]
    optional: Sequence[str]
    text: Sequence[str]
    missing: tuple[str, ...]

    @classmethod
    def by(cls, recognizer: Recognizer, optional: Sequence[str] = (), text: Sequence[str] = ()) -> "Wanted":
        schema = recognizer.schema
        assert schema.reception is not None
        needed = [name for name in schema.encoding.features if name not in schema.reception.names]
        return cls(schema.reception, schema.names, needed, optional, [*schema.text, *text], schema.missing.words)


@attrs.frozen(eq=False)
class RawInput:
    """A table of raw cases, their labels if they were asked for, their id columns, and notes on the file."""

    table: Table
    labels: Labels | None
    ids: dict[str, Sequence[object]]
    notes: list[str]


def read_raw(source: str, layout: Layout, wanted: Wanted, label: str | None = None) -> RawInput:
    shape = wanted.reception.shape
    windowing = shape.windowing
    channels = wanted.reception.channels or shape.channels[:1]
    every = [name for own in shape.columns for name in own] or list(shape.channels)
    found = None if is_sample(source) else read_source(source, layout, expected=every, new_cases=True)
    if isinstance(found, RawCases):
        if wanted.needed:
            raise FourfoldError(f'"{source}" lacks {listing(wanted.needed)}, which the model needs.')
        labels = classes_of(found, source, layout) if label else None
        return RawInput(table_of_cases(found.as_images(shape.image)), labels, dict(found.ids), list(found.notes))
    if windowing is None and not shape.columns:
        raise FourfoldError(f'"{source}" is a table, and the model takes raw cases, in the form of its training cases.')

    columns = {name: own for name, own in zip(shape.channels, shape.columns, strict=False) if name in channels}
    samples = [name for own in columns.values() for name in own] or list(channels)
    present = () if found is None else found.names
    breaks = () if windowing is None else windowing.breaks
    if found is not None and found.named:
        for name in channels:
            if lacking := [column for column in columns.get(name, [name]) if column not in present]:
                where = f": it has no column {listing(lacking, most=3)}" if columns else ""
                raise FourfoldError(f'"{source}" lacks the channel "{name}", which the model needs{where}.')
    others = list(dict.fromkeys([*wanted.needed, *(name for name in wanted.optional if name in present)]))
    known = list(dict.fromkeys([*every, *breaks, *wanted.names]))
    is_numbered = all(re.fullmatch(r"x\d+", name) for name in every) and found is not None and not found.named
    if is_numbered:
        known = sorted((name for name in known if re.fullmatch(r"x\d+", name)), key=lambda name: int(name[1:]))
    notes: list[str] = []
    needed = list(dict.fromkeys([*samples, *others, *(name for name in breaks if name in present)]))
    table, labels, ids = read_cases(
        source,
        layout,
        needed=needed,
        text=[name for name in needed if name in (*wanted.text, *breaks)],
        all_names=known,
        named=not is_numbered,
        label=label,
        missing=wanted.missing,
        on_note=notes.append,
        block=None if found is None else Block(found, QuantitiesFound(), ids=None if windowing is None else ()),
    )
    if windowing is None:
        return RawInput(with_columns_as_cases(table, columns, shape.image), labels, dict(ids), notes)
    if absent := [name for name in breaks if name not in present]:
        notes.append(f"The log has no column {listing(absent)}, so that is taken to be the same throughout.")
    windows = cut(table, channels, windowing, labels, others, stretches=STRETCH in wanted.optional)
    labels = None if labels is None else labels[windows.starts]
    return RawInput(windows.table, labels, dict(windows.ids), [*notes, *windows.notes])
