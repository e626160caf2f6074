"""Writes docs/parts.md from the parts' docstrings: `python -m tests.reference_page`."""

import itertools
import re
from pathlib import Path

import fourfold as ff
from fourfold.registry import SYSTEMS, registry
from fourfold.report.parts import description, fit_with_others, setting_rows
from fourfold.slots import KINDS

PATH = Path(__file__).parents[1] / "docs" / "parts.md"
OPENING = """# The parts

This page is made from the docstrings by `python -m tests.reference_page`. Each entry ends with the part's settings and
their defaults. `fourfold explain NAME` shows the whole entry, with the range of each number.

There are n rows and s classes. Class i has nᵢ rows, prior qᵢ, mean mᵢ and covariance Sᵢ. W and T are the within-class
and total scatter, S = W/(n − s), and d = mᵢ − mⱼ. `L[i][j]` is the loss of deciding j when i is true.

Where a part has the setting `scale`, `scale=False` keeps the columns' own units. Otherwise each feature, number or
text, has a variance of 1, unless the entry says something else."""

INTRODUCTIONS = {
    "extraction": """\
`size` asks for exactly that many features, and `max_size` for any number up to it. With a `target`, a search proposes
one set: the smallest that it finds with that score, or else the best. [Sensors](sensors.md) explains
`exact_for_sensors`.

A [projection](projections.md) still needs every measurement, and its size counts components. The leading ones are kept,
unless a `search` picks among them by the feature criterion.

Each honours weights.""",
    "feature_criterion": """\
`pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies
between, as −c·ln(mean of exp(−value/c)). Here c is 1, unless the entry says otherwise.

Each honours weights.""",
    "discriminant": "Each honours weights, priors and a loss, unless it is said to refuse them.",
    "discriminant_criterion": """\
`cv` is a number of folds, "loo", "train" or a scikit-learn splitter, and `pick` is "cheapest" or "best".
[The 4-tuple](four-tuple.md) explains both. [Probabilities and thresholds](decisions.md) explains `calibrate`.

Each honours a loss, unless it is said to refuse one.""",
}

# What the opening and the introductions say once, and the entries therefore leave out.
SAID_ONCE = [
    r"`scale=False` keeps the columns' own units\.( Otherwise each feature, number or text, has a variance of 1\.|$)",
    r"A projection still needs every measurement\.",
    r"`size` and `max_size` count \w+\. The leading ones are kept, unless a `search` picks among them by the feature "
    r"criterion\.",
    r'`pairs` joins the pairs of classes: "mean" weighs them by their priors, "worst" takes the least, and "soft" lies '
    r"between, as −ln\(mean of exp\(−value\)\)\.",
]
INTRODUCED_SETTINGS = "pairs", "cv", "pick"
USUAL_TAGS = "Needs nothing", "Honours"
PLAIN_VALUES = re.compile(r"|True or False|a (whole )?number[^,]*|a part for the slot \w+")


def bundled(slot):
    return [offer for offer in registry().offers[slot] if offer.source == "fourfold"]


def escaped(words):
    """Plain text as Markdown, in which L[i][j] would be a link. Code spans are left as they are."""
    return re.sub(r"`[^`]*`|([*<|]|(?<=\])\[)", lambda found: f"\\{found[1]}" if found[1] else found[0], words)


def own_description(part):
    words = description(part)
    for sentence in SAID_ONCE:
        words = re.sub(r"[ \n]?" + sentence.replace(" ", r"\s"), "", words)
    return escaped(re.sub(r"(?<=\S)\n(?=\n)|\n +", "\n", words).strip())


def setting(name, default, takes):
    is_known = name in INTRODUCED_SETTINGS or PLAIN_VALUES.fullmatch(takes)
    return f"`{name}={default}`" + ("" if is_known else f" ({takes})")


def entry(offer, slot):
    settings = ", ".join(itertools.starmap(setting, setting_rows(offer.value)))
    tags = [sentence for sentence in fit_with_others(offer.value, slot) if not sentence.startswith(USUAL_TAGS)]
    return [f"### {offer.name}", own_description(offer.value), settings and f"Settings: {settings}.", " ".join(tags)]


def by_plugin(offers):
    groups = itertools.groupby(offers, lambda offer: offer.plugin)
    rows = [f"| `{plugin}` | {', '.join(f'`{offer.name}`' for offer in own)} |" for plugin, own in groups]
    return "\n".join(["| plugin | parts |", "|---|---|", *rows])


def text():
    blocks = [OPENING]
    for slot in KINDS.values():
        offers = bundled(slot.name)
        blocks += [f"## The {slot.title} (`-{slot.letter or '-' + slot.name}`)", by_plugin(offers)]
        blocks.append(INTRODUCTIONS.get(slot.name))
        for offer in offers:
            blocks += entry(offer, slot.name)
    blocks.append("## Named systems")
    for offer in bundled(SYSTEMS):
        blocks += [f"### {offer.name}", offer.value.about, f"`{ff.System.named(offer.name)}`"]
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    PATH.write_text(text())
