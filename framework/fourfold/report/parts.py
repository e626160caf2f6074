"""What a part says of itself: for `fourfold list`, `fourfold explain` and the reference in the docs."""

import inspect
import re
from typing import Any

import attrs

from fourfold.hookspecs import Recipe
from fourfold.plugin.tags import Tags
from fourfold.plugin.text import default_of, settings_of, value_text
from fourfold.registry import registry
from fourfold.slots import SLOTS


def description(offered: Any) -> str:
    """What a Recipe is about, or a class's own docstring without the sections that are for the Python reference."""
    if isinstance(offered, Recipe):
        return offered.about
    docstring = inspect.cleandoc(vars(offered).get("__doc__") or "")
    return re.split(r"\n\n(?:Args|Attributes|Examples?):\n", docstring)[0]


def headline(offered: Any) -> str:
    """The words that open a description, before the colon that leads to its formula."""
    return " ".join(description(offered).partition("\n\n")[0].split()).partition(": ")[0].removesuffix(".")


def headline_of(slot: str, text: str) -> str:
    """The headline of the part that a text names, or nothing if its plugin is not at hand."""
    name = text.partition("(")[0]
    return next(
        (headline(offer.value) for offer in registry().offers[slot] if name in (offer.name, offer.full_name)), ""
    )


def setting_rows(cls: type, part: Any = None) -> list[tuple[str, str, str]]:
    """Each setting's name, its value in the part or else its default, and what it takes."""
    rows = []
    for field in settings_of(cls):
        value = default_of(field) if part is None else getattr(part, field.name)
        text = "(required)" if value is attrs.NOTHING else value_text(value)
        rows.append((str(field.alias), text, field.metadata.get("takes", "")))
    return rows


def fit_with_others(cls: type, slot: str, part: Any = None) -> list[str]:
    """Sentences on what a part needs, offers, honours and refuses. A receptor stands outside the 4-tuple."""
    if slot not in SLOTS:
        return []
    tags = Tags.by_default(cls) if part is None else Tags.of(part)
    facts = SLOTS[slot].facts
    implied = {"comparable_sizes", "estimates"} if "probabilities" in tags.offers else {"comparable_sizes"}
    lists = {
        "Needs": sorted(tags.needs) or ["nothing of the other parts"],
        "Offers": sorted(tags.offers - implied),
        "Does not offer": ["comparable_sizes"] if tags.one_size_only else [],
        "Honours": [fact for fact in facts if fact in tags.honours],
        "Refuses": [fact for fact in facts if fact not in tags.honours],
    }
    return [f"{verb} {', '.join(words)}." for verb, words in lists.items() if words]
