"""A comparison's tables and figures, as the files that a paper includes."""

import io
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from fourfold.comparison.results import ComparisonResults
from fourfold.errors import FourfoldError
from fourfold.io.writing import check_writable, replacing, try_writing_in
from fourfold.report.paper_table import DATA_SETS, figures_of, layouts
from fourfold.report.typesetting import to_latex, to_markdown

_WIDTH = 5.6
"""In inches. Shrunk to the text of an `article`, the lettering is then of 8 points."""


def save_paper(comparison: ComparisonResults, folder: str | os.PathLike[str]) -> list[Path]:
    place = prepared_folder(folder)
    files = {place / name: content for name, content in (*_tables(comparison), *_figures(comparison))}
    for path in files:  # One file that is refused must not leave a mixture of old and new.
        check_writable(path)
    for path, content in files.items():
        with replacing(path) as file:
            file.write(content)
    return list(files)


def prepared_folder(folder: str | os.PathLike[str]) -> Path:
    place = Path(folder).expanduser()
    try:
        place.mkdir(parents=True, exist_ok=True)
        try_writing_in(place)
    except OSError as error:
        raise FourfoldError(f'Cannot use "{folder}" as a folder: {error.strerror}.') from None
    return place


def _tables(comparison: ComparisonResults) -> Iterator[tuple[str, bytes]]:
    """Each size has files of its own, which a float can hold."""
    tables = {DATA_SETS: layouts(comparison, DATA_SETS)}
    for ending, part in _endings(comparison).items():
        tables |= {f"{name}{ending}": layouts(part, name) for name in figures_of(part)}
    for stem, table in tables.items():
        yield f"{stem}.tex", to_latex(table).encode()
        yield f"{stem}.md", to_markdown(table).encode(errors="backslashreplace")


def _figures(comparison: ComparisonResults) -> Iterator[tuple[str, bytes]]:
    from fourfold.report import plots  # matplotlib is slow to import.
    from fourfold.report.plots.comparison import errors_height
    from fourfold.report.plots.ranks import TESTS, diagram_size

    stems = _stems(comparison.tables)
    for ending, part in _endings(comparison).items():
        if part.ranking is not None and len(part.ranking.mean_ranks) > 1:
            for test in TESTS:
                draw = partial(plots.critical_difference, part, test)
                yield from _drawn(f"ranks-{test}{ending}", diagram_size(part.ranking), draw)
        for table, stem in stems.items():
            size = (_WIDTH, errors_height(part.standings[table]))
            yield from _drawn(f"systems-{stem}{ending}", size, partial(plots.errors, part, table))
    if comparison.series:
        size = (_WIDTH, max(3.2, 1.2 + 0.22 * len(comparison.series)))
        for table, stem in stems.items():
            yield from _drawn(f"sizes-{stem}", size, partial(plots.errors_by_size, comparison, table))


def _endings(comparison: ComparisonResults) -> dict[str, ComparisonResults]:
    """What ends the names of the files of each size."""
    parts = comparison.by_size
    return {f"-at-{size}" if len(parts) > 1 else "": part for size, part in parts.items()}


def _drawn(stem: str, size: tuple[float, float], draw: Callable[..., object]) -> list[tuple[str, bytes]]:
    """The PDF embeds TrueType fonts, since many publishers refuse matplotlib's usual Type 3."""
    import matplotlib
    from matplotlib.figure import Figure

    files = []
    with matplotlib.rc_context({"pdf.fonttype": 42, "font.size": 9.5, "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        figure = Figure(size, layout="constrained")
        draw(figure.subplots())
        for ending, metadata in (("pdf", {"CreationDate": None}), ("png", None)):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=ending, dpi=200, bbox_inches="tight", metadata=metadata)
            files.append((f"{stem}.{ending}", buffer.getvalue()))
    return files


def _stems(tables: Iterable[str]) -> dict[str, str]:
    """For each table, a piece of a file's name that is its own, and that LaTeX and every file system take."""
    stems: dict[str, str] = {}
    for table in tables:
        plain = re.sub(r"[^a-z0-9]+", "-", table.lower())[:60].strip("-") or "table"
        stem = plain
        number = 1
        while stem in stems.values():
            number += 1
            stem = f"{plain}-{number}"
        stems[table] = stem
    return stems
