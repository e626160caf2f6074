"""Headings, sentences and tables, and their forms in HTML and Markdown. In each, users' text stays text."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import attrs

from fourfold.errors import printable

WIDTH = 100
"""The columns of a terminal, for a table that can leave something out."""


@attrs.frozen
class Heading:
    words: str


@attrs.frozen
class Names:
    """A list of short items. Several may share a line, unless they are to be kept `apart`."""

    items: Sequence[str]
    apart: bool = False


@attrs.frozen
class TextTable:
    """A table of text. The first `labels` columns are names, and the rest are figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


Block: TypeAlias = Heading | Names | TextTable | str
"""A string is a paragraph."""


def to_html(blocks: Iterable[Block]) -> str:
    def tag(name: str, text: str, extra: str = "") -> str:
        # A notebook would read text between dollar signs as mathematics.
        return f"<{name}{extra}>{html.escape(printable(text)).replace('$', '<span>$</span>')}</{name}>"

    def row(name: str, cells: Sequence[str], labels: int) -> str:
        sides = (f' style="text-align: {"left" if at < labels else "right"}"' for at in range(len(cells)))
        return f"<tr>{''.join(tag(name, cell, side) for cell, side in zip(cells, sides, strict=True))}</tr>"

    pieces = []
    for block in blocks:
        match block:
            case Heading(words):
                pieces.append(tag("h3", words))
            case Names(items, apart=True):
                lines = (tag("div", item, ' style="white-space: pre-wrap"') for item in items)
                pieces.append(f"<div>{''.join(lines)}</div>")
            case Names(items):
                pieces.append(f"<ul>{''.join(tag('li', item) for item in items)}</ul>")
            case TextTable(header, rows, labels):
                body = "".join(row("td", cells, labels) for cells in rows)
                pieces.append(f"<table><thead>{row('th', header, labels)}</thead><tbody>{body}</tbody></table>")
            case str():
                pieces.append(tag("p", block))
    return "\n".join(pieces)


def markdown_text(words: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", printable(words))


def to_markdown(blocks: Iterable[Block]) -> str:
    text = markdown_text

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    pieces = []
    for block in blocks:
        match block:
            case Heading(words):
                pieces.append(f"### {text(words)}")
            case Names(items):
                pieces.append("\n".join(f"- {text(item)}" for item in items))
            case TextTable(header, rows, labels):
                rule = row("---" if at < labels else "---:" for at in range(len(header)))
                pieces.append("\n".join([row(map(text, header)), rule, *(row(map(text, cells)) for cells in rows)]))
            case str():
                pieces.append(text(block))
    return "\n\n".join(pieces) + "\n"
