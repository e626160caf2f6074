"""What `fourfold list` prints."""

from fourfold.cli.feedback import note
from fourfold.errors import printable
from fourfold.registry import SYSTEMS, registry
from fourfold.report.parts import headline
from fourfold.slots import RECEPTOR, SLOTS


def print_parts() -> None:
    offers = registry().offers
    titles = {slot.name: f"{slot.name} (-{slot.letter})" for slot in SLOTS.values()}
    titles[RECEPTOR.name] = "receptors (--receptor)"
    everything = [offer for some in offers.values() for offer in some]
    names = max(len(offer.name) for offer in everything)
    sources = max(len(offer.plugin) for offer in everything)
    for position, (slot, title) in enumerate((titles | {SYSTEMS: "named systems (--system)"}).items()):
        if position:
            print()
        print(title)
        for offer in offers[slot]:
            print(printable(f"  {offer.name:{names}}  {offer.plugin:{sources}}  {headline(offer.value)}").rstrip())
    for sentence in registry().shared_names():
        note(sentence)
