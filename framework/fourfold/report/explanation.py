"""Parts, named systems and models, explained in plain text."""

import textwrap

from fourfold.design.system import System
from fourfold.errors import FourfoldError, counted, listing, printable, suggestion
from fourfold.model.recognizer import Recognizer
from fourfold.options import option
from fourfold.plugin.capabilities import RuleExtras, has
from fourfold.plugin.contracts import Part
from fourfold.plugin.text import parts_of
from fourfold.registry import SYSTEMS, Offer, registry
from fourfold.report.effects import effects_in_full
from fourfold.report.parts import description, fit_with_others, setting_rows
from fourfold.report.raw import what_it_takes
from fourfold.report.recognizer import how_it_decides, stages_in_words, where_it_came_from
from fourfold.slots import KINDS, SLOTS


def explain_name(text: str) -> str:
    """Everything of that name, in any slot. Settings that the text gives are shown in place of the defaults."""
    name = text.partition("(")[0].strip()
    sections = []
    for slot, offers in registry().offers.items():
        for offer in (offer for offer in offers if name in (offer.name, offer.full_name)):
            if slot == SYSTEMS:
                sections.append(_system(offer))
            else:
                parts = parts_of(text.replace(name, offer.full_name, 1), slot) if "(" in text else [None]
                sections.append(_part(offer, slot, parts[0]))
    if not sections:
        names = [offer.name for offers in registry().offers.values() for offer in offers]
        raise FourfoldError(f'There is no part, named system or model file called "{name}". {suggestion(name, names)}')
    return "\n\n\n".join(sections)


def explain_model(recognizer: Recognizer) -> str:
    """The formula, under comments that say what it is, so that the whole can be run."""
    picked = recognizer.picked
    ranked = "" if picked.score is None else f", with {picked.feature_criterion}"
    lines = [
        f"Decides among {listing(recognizer.classes)}.",
        f"Needs {counted(len(recognizer.sensors), 'measurement')}: {', '.join(recognizer.sensors)}.",
        *(f"Of {name}, it reads {', '.join(columns)}." for name, columns in recognizer.sensor_columns.items()),
        f"They were proposed by {picked.extraction}{ranked}.",
        *what_it_takes(recognizer),
        *how_it_decides(recognizer),
        *stages_in_words(recognizer),
        *where_it_came_from(recognizer),
        *effects_in_full(recognizer),
    ]
    if has(recognizer.rule, RuleExtras.effects):
        lines += recognizer.rule.effects(recognizer.terms, [str(label) for label in recognizer.classes])
    if recognizer.union:
        lines.append(f"It was picked from a union of {len(recognizer.union)} systems:")
        lines += [f"  {', '.join(member)}" for member in recognizer.union]
    try:
        formula = recognizer.formula()
    except FourfoldError as error:
        formula = f"# {printable(str(error))}"
    return "".join(f"# {printable(line)}\n" for line in lines) + "\n" + formula


def _part(offer: Offer, slot: str, part: Part | None) -> str:
    title = f"{offer.name}: {KINDS[slot].title} ({option(slot)}), from the plugin {offer.plugin} of {offer.source}"
    rows = [(f"{name}={value}", takes) for name, value, takes in setting_rows(offer.value, part)]
    width = max((len(setting) for setting, _ in rows), default=0)
    table = "Settings:" + "".join(f"\n  {setting:{width}}  {takes}".rstrip() for setting, takes in rows)
    fit = " ".join(fit_with_others(offer.value, slot, part))
    blocks = [title, textwrap.indent(description(offer.value), "  "), table if rows else "No settings.", fit]
    return "\n\n".join(filter(None, blocks))


def _system(offer: Offer) -> str:
    system = System.named(offer.full_name)
    title = f"{offer.name}: named system ({option('system')}), from the plugin {offer.plugin} of {offer.source}"
    members = []
    for member in system.members():
        texts = zip(SLOTS.values(), (*member, system.texts()[3]), strict=True)
        members.append("\n".join(f"  {option(slot.name, text)}" for slot, text in texts))
    return "\n\n".join([title, f"  {offer.value.about}", "\n\n  or\n\n".join(members)])
