"""Writes docs/parts.md from the parts' docstrings: `python -m tests.reference_page`."""

import re
from pathlib import Path

import fourfold as ff
from fourfold.registry import SYSTEMS, registry
from fourfold.report.parts import description, fit_with_others, setting_rows
from fourfold.slots import KINDS

PATH = Path(__file__).parents[1] / "docs" / "parts.md"
OPENING = """# The parts

`fourfold explain NAME` shows the same text. This page is made from the docstrings by `python -m tests.reference_page`.

There are n rows and s classes. Class i has nᵢ rows, prior qᵢ, mean mᵢ and covariance Sᵢ. W and T are the within-class
and total scatter, S = W/(n − s), and d = mᵢ − mⱼ. `L[i][j]` is the loss of deciding j when i is true.

`size` asks an extraction rule for exactly that many features, and `max_size` for any number up to it. A sequential
search with a `target` proposes one set: the smallest that it finds with that score, or else the best.
[The 4-tuple](four-tuple.md) explains `cv` and `pick`."""


def bundled(slot):
    return [offer for offer in registry().offers[slot] if offer.source == "fourfold"]


def escaped(words):
    """Plain text as Markdown, in which L[i][j] would be a link. Code spans are left as they are."""
    return re.sub(r"`[^`]*`|([*<|]|(?<=\])\[)", lambda found: f"\\{found[1]}" if found[1] else found[0], words)


def text():
    blocks = [OPENING]
    for slot in KINDS.values():
        blocks += [
            f"## The {slot.title} (`-{slot.letter or '-' + slot.name}`)",
            " ".join(f"`{offer.name}`" for offer in bundled(slot.name)),
        ]
        for offer in bundled(slot.name):
            blocks += [f"### {offer.name}", escaped(description(offer.value))]
            if rows := setting_rows(offer.value):
                lines = [f"| `{name}` | `{default}` | {takes} |" for name, default, takes in rows]
                blocks.append("\n".join(["| setting | default | takes |", "|---|---|---|", *lines]))
            blocks.append(" ".join([f"Plugin `{offer.plugin}`.", *fit_with_others(offer.value, slot.name)]))
    blocks.append("## Named systems")
    for offer in bundled(SYSTEMS):
        blocks += [f"### {offer.name}", offer.value.about, f"`{ff.System.named(offer.name)}`"]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PATH.write_text(text())
