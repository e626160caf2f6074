"""A paper's table as Markdown, or as LaTeX that is turned and split until it fits the page of an `article`."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import attrs

from fourfold.report.document import markdown_text
from fourfold.report.latex_text import CHARACTER_MACRO, latex_text, width_of, words_of, wrapped

# The page in the ems and lines of \small, at any of the class's three sizes. The rest is for the notes and caption.
_PAGE_WIDTH = 35.0
_PAGE_LINES = 30
_AROUND_PANEL = 4
_GAP = 0.9
_WIDEST_NAME = 15.0
_BOLD = 1.12
_SCRIPT = 0.85

_NEXT_FLOAT = r"""% Inside a table, which cannot run over a page, go on in another.
\def\fourfoldfloat{table}\expandafter\ifx\csname @currenvir\endcsname\fourfoldfloat\end{table}\begin{table}[tp]\fi
"""


@attrs.frozen
class Number:
    """Digits and signs. It is `marked` if a test found it worse than the best."""

    text: str
    bold: bool = False
    marked: bool = False


Entry = Number | str
Rows = Sequence[Sequence[Entry]]


@attrs.frozen
class PrintedTable:
    """The first of the `rows` is the header, and the first entry of each row is its name.

    A rule is drawn above the row `summary_from` or, if the table is turned, above what was column `references_from`.
    """

    title: str
    rows: Rows
    notes: Sequence[str] = ()
    summary_from: int | None = None
    references_from: int | None = None


@attrs.frozen
class _Box:
    source: str
    width: float
    lines: int = 1


def to_markdown(layouts: Iterable[PrintedTable]) -> str:
    pieces = []
    for layout in layouts:
        header, *body = ([_markdown_entry(entry) for entry in row] for row in layout.rows)
        header[0] = markdown_text(layout.title)
        rule = ["---", *["---:"] * (len(header) - 1)]
        pieces.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body)))
        if layout.notes:
            pieces.append(markdown_text(" ".join(layout.notes)))
    return "\n\n".join(pieces) + "\n"


def to_latex(layouts: Iterable[PrintedTable]) -> str:
    """Panels that need the package booktabs. Each fits a page, and pages break between them, even in a `table`."""
    return "".join(map(_panels, layouts))


def _markdown_entry(entry: Entry) -> str:
    if isinstance(entry, str):
        return markdown_text(entry)
    return (f"**{entry.text}**" if entry.bold else entry.text) + "†" * entry.marked


def _panels(layout: PrintedTable) -> str:
    """The plainest arrangement that needs no splitting or, failing that, the shortest."""
    tabulars = min(_arrangements(layout), key=lambda boxes: 0 if len(boxes) == 1 else _height(boxes))
    text = ""
    top = 0
    for at, tabular in enumerate(tabulars):
        if at > top and _height(tabulars[top : at + 1]) > _PAGE_LINES + _AROUND_PANEL:
            text += _NEXT_FLOAT
            top = at
        title = layout.title if len(tabulars) == 1 else f"{layout.title}, part {at + 1} of {len(tabulars)}"
        text += _panel(title, tabular.source, layout.notes if at + 1 == len(tabulars) else ())
    return f"{CHARACTER_MACRO}\n{text}" if r"\fourfoldchar" in text else text


def _height(tabulars: Sequence[_Box]) -> int:
    return sum(tabular.lines + _AROUND_PANEL for tabular in tabulars)


def _panel(title: str, tabular: str, notes: Sequence[str]) -> str:
    lines = [
        r"\par\medskip\noindent\begin{minipage}{\linewidth}"
        rf"\centering\small\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
        latex_text(title[:1].upper() + title[1:]) + r"\par\smallskip",
        tabular,
    ]
    if notes:
        lines.append(rf"\par\smallskip\footnotesize\raggedright {latex_text(' '.join(notes))}")
    return "\n".join([*lines, r"\end{minipage}\par\medskip", ""])


def _arrangements(layout: PrintedTable) -> Iterator[list[_Box]]:
    """The plainest comes first."""
    for is_narrow in (False, True):
        yield _tabulars(layout.rows, layout.summary_from, is_narrow)
        yield _tabulars(list(zip(*layout.rows, strict=True)), layout.references_from, is_narrow)


def _tabulars(rows: Rows, rule_above: int | None, is_narrow: bool) -> list[_Box]:
    """Each repeats the header and the names of its rows."""
    columns = [_column(entries, at == 0, is_narrow) for at, entries in enumerate(zip(*rows, strict=True))]
    widths = [_GAP + max(box.width for box in column) for column in columns]
    tabulars = []
    for across in _runs(widths, _PAGE_WIDTH):
        boxes = list(zip(*(columns[at] for at in (0, *across)), strict=True))
        lines = [" & ".join(box.source for box in row) + r" \\" for row in boxes]
        heights = [max(box.lines for box in row) for row in boxes]
        for down in _runs(heights, _PAGE_LINES):
            body = [rf"\midrule {lines[at]}" if at in (down[0], rule_above) else lines[at] for at in down]
            start = rf"\begin{{tabular}}{{l{'r' * len(across)}}}"
            source = "\n".join([start, rf"\toprule {lines[0]}", *body, r"\bottomrule", r"\end{tabular}"])
            width = sum(widths[at] for at in (0, *across))
            tabulars.append(_Box(source, width, sum(heights[at] for at in (0, *down))))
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


def _column(entries: Sequence[Entry], is_first: bool, is_narrow: bool) -> list[_Box]:
    """Text is wrapped, but to no less than its words and the numbers need, and to more if it would take many lines."""
    numbers = {entry: _number(entry, is_narrow) for entry in entries if isinstance(entry, Number)}
    texts = [entry for entry in entries if isinstance(entry, str)]
    usual = (0.0 if is_narrow else 7.0) if numbers else (8.0 if is_narrow else 12.0)
    needs = [box.width for box in numbers.values()] + [width_of(text) / 4 for text in texts]
    needs += [width_of(word.rstrip()) for text in texts for word in words_of(text)]
    most = min(max(usual, *needs), _WIDEST_NAME)
    return [
        numbers[entry] if isinstance(entry, Number) else _text(entry, most, "l" if is_first else "r", at == 0)
        for at, entry in enumerate(entries)
    ]


def _number(number: Number, is_narrow: bool) -> _Box:
    """In a narrow column, the deviation goes below."""
    value, sign, deviation = number.text.partition(" ± ")
    mark = r"\rlap{$^\dagger$}" * number.marked
    if is_narrow and deviation:
        above = _number(attrs.evolve(number, text=value), is_narrow)
        below = rf"$\scriptstyle\pm{deviation}$"
        return _Box(_stacked([above.source, below], "r", "t"), max(above.width, _SCRIPT * width_of(f"+{deviation}")), 2)
    formula = number.text.replace(",", "{,}").replace(" ± ", r"\,{\pm}\,")
    width = width_of(f"{value}{' +' if sign else ''}{deviation}".replace("-", "+"))
    if number.bold:
        return _Box(rf"$\mathbf{{{formula}}}${mark}", _BOLD * width)
    return _Box(f"${formula}${mark}", width)


def _text(words: str, most: float, side: str, is_header: bool) -> _Box:
    lines = wrapped(words, most)
    source = _stacked(list(map(latex_text, lines)), side, "b" if is_header else "t")
    return _Box(source, max(map(width_of, lines)), len(lines))


def _stacked(lines: Sequence[str], side: str, baseline: str) -> str:
    body = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[{baseline}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}" if len(lines) > 1 else body
