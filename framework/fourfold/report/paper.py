"""A comparison's tables and figures, as the files that a paper includes."""

import io
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from fourfold.errors import FourfoldError
from fourfold.evaluation.comparison.comparison import Comparison
from fourfold.io.writing import check_writable, replacing, try_writing_in
from fourfold.report.paper_table import figures_of, paper_table


def save_paper(comparison: Comparison, folder: str | os.PathLike[str]) -> list[Path]:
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


def _tables(comparison: Comparison) -> Iterator[tuple[str, bytes]]:
    for name in figures_of(comparison):
        table = paper_table(comparison, name)
        yield f"{name}.tex", table.to_latex().encode(errors="backslashreplace")
        yield f"{name}.md", table.to_markdown().encode(errors="backslashreplace")


def _figures(comparison: Comparison) -> Iterator[tuple[str, bytes]]:
    from fourfold.report import plots  # matplotlib is slow to import.
    from fourfold.report.plots.ranks import TESTS, diagram_size

    if comparison.ranking is not None:
        for test in TESTS:
            draw = partial(plots.critical_difference, comparison, test)
            yield from _drawn(f"ranks-{test}", diagram_size(comparison.ranking), draw)
    for table, stem in _stems(comparison.tables).items():
        height = 1 + 0.25 * len(comparison.results[table])
        yield from _drawn(f"systems-{stem}", (6.5, height), partial(plots.errors, comparison, table))
        if comparison.series:
            height = max(3.4, 1.2 + 0.22 * len(comparison.series))
            yield from _drawn(f"sizes-{stem}", (6.5, height), partial(plots.errors_by_size, comparison, table))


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
