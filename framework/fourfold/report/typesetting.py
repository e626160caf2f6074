"""A paper's table as Markdown, or as LaTeX that is turned and split until it fits the page of an `article`."""

import itertools
from collections.abc import Iterable, Sequence

import attrs

from fourfold.report.document import markdown_text
from fourfold.report.latex_text import CHARACTER_MACRO, latex_text, width_of, wrapped

# The page in the ems and lines of \small, at any of the class's three sizes. The title, notes and caption need the rest.
_PAGE_WIDTH = 35.0
_PAGE_LINES = 30
_GAP = 0.9
_WIDEST_NAME = 15.0
_BOLD_WIDENING = 1.15


@attrs.frozen
class Number:
    """Digits and signs. It is `marked` if a test found it worse than the best."""

    text: str
    bold: bool = False
    marked: bool = False


Entry = Number | str
Rows = Sequence[Sequence[Entry]]


@attrs.frozen
class Layout:
    """The first of the `rows` is the header, and the first entry of each row is its name.

    A rule is drawn above the row `summary_from` or, in a table that is turned, above the column `references_from`.
    """

    title: str
    rows: Rows
    notes: Sequence[str] = ()
    summary_from: int | None = None
    references_from: int | None = None


def to_markdown(layouts: Iterable[Layout]) -> str:
    pieces = []
    for layout in layouts:
        header, *body = ([_markdown_entry(entry) for entry in row] for row in layout.rows)
        header[0] = markdown_text(layout.title)
        rule = ["---", *["---:"] * (len(header) - 1)]
        pieces.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body)))
        if layout.notes:
            pieces.append(markdown_text(" ".join(layout.notes)))
    return "\n\n".join(pieces) + "\n"


def to_latex(layouts: Iterable[Layout]) -> str:
    """Panels that need the package booktabs. They may stand in a float, or in the text, where pages break between them."""
    panels = []
    for layout in layouts:
        upright = _tabulars(layout.rows, layout.summary_from)
        turned = _tabulars(list(zip(*layout.rows, strict=True)), layout.references_from)
        tabulars = min(upright, turned, key=len)
        for number, tabular in enumerate(tabulars, start=1):
            title = layout.title if len(tabulars) == 1 else f"{layout.title}, part {number} of {len(tabulars)}"
            panels.append(_panel(title, tabular, layout.notes if number == len(tabulars) else ()))
    text = "\\bigskip\n".join(panels)
    return f"{CHARACTER_MACRO}\n{text}" if r"\fourfoldchar" in text else text


def _markdown_entry(entry: Entry) -> str:
    if isinstance(entry, str):
        return markdown_text(entry)
    return (f"**{entry.text}**" if entry.bold else entry.text) + "†" * entry.marked


def _panel(title: str, tabular: str, notes: Sequence[str]) -> str:
    lines = [
        rf"\par\noindent\begin{{minipage}}{{\linewidth}}\centering\small\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
        latex_text(title[:1].upper() + title[1:]) + r"\par\smallskip",
        tabular,
    ]
    if notes:
        lines.append(rf"\par\smallskip\footnotesize\raggedright {latex_text(' '.join(notes))}")
    return "\n".join([*lines, r"\end{minipage}\par", ""])


@attrs.frozen
class _Box:
    source: str
    width: float
    lines: int = 1


def _tabulars(rows: Rows, rule_above: int | None) -> list[str]:
    """Each repeats the header and the names of its rows."""
    columns = [_column(entries, is_first=at == 0) for at, entries in enumerate(zip(*rows, strict=True))]
    widths = [_GAP + max(box.width for box in column) for column in columns]
    tabulars = []
    for across in _runs(widths, _PAGE_WIDTH):
        boxes = list(zip(*(columns[at] for at in (0, *across)), strict=True))
        lines = [" & ".join(box.source for box in row) + r" \\" for row in boxes]
        for down in _runs([max(box.lines for box in row) for row in boxes], _PAGE_LINES):
            body = [rf"\midrule {lines[at]}" if at in (down[0], rule_above) else lines[at] for at in down]
            start = rf"\begin{{tabular}}{{l{'r' * len(across)}}}"
            tabulars.append("\n".join([start, rf"\toprule {lines[0]}", *body, r"\bottomrule", r"\end{tabular}"]))
    return tabulars


def _runs(sizes: Sequence[float], room: float) -> list[list[int]]:
    """The positions after the first, in the fewest runs that each fit beside the first, and of about equal size."""

    def filled(most: float) -> list[list[int]]:
        runs: list[list[int]] = [[]]
        for at in range(1, len(sizes)):
            if runs[-1] and sum(sizes[each] for each in (0, *runs[-1], at)) > most:
                runs.append([])
            runs[-1].append(at)
        return runs

    fewest = len(filled(room))
    tighter = (filled(room - less) for less in range(int(room)))
    return list(itertools.takewhile(lambda runs: len(runs) == fewest, tighter))[-1]


def _column(entries: Sequence[Entry], is_first: bool) -> list[_Box]:
    """Text is wrapped, but to no less than the numbers need, and to more if it would take many lines."""
    numbers = [_number(entry).width for entry in entries if isinstance(entry, Number)]
    longest = max(width_of(entry) for entry in entries if isinstance(entry, str))
    most = min(max(*numbers, 7.5 if numbers else 12.0, longest / 4), _WIDEST_NAME)
    return [_number(entry) if isinstance(entry, Number) else _text(entry, most, is_first) for entry in entries]


def _number(number: Number) -> _Box:
    formula = number.text.replace(",", "{,}").replace(" ± ", r"\,{\pm}\,")
    source = rf"$\mathbf{{{formula}}}$" if number.bold else f"${formula}$"
    width = width_of(number.text.replace(" ", "").replace("-", "+"))
    return _Box(source + r"\rlap{$^\dagger$}" * number.marked, width * (_BOLD_WIDENING if number.bold else 1))


def _text(words: str, most: float, is_left: bool) -> _Box:
    lines = wrapped(words, most)
    source = r" \\ ".join(map(latex_text, lines))
    if len(lines) > 1:
        source = rf"\begin{{tabular}}{{@{{}}{'l' if is_left else 'r'}@{{}}}}{source}\end{{tabular}}"
    return _Box(source, max(map(width_of, lines)), len(lines))
