"""Whether four parts fit one another and the facts of the problem. A mismatch is refused before any work."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias, TypeVar

import attrs

from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.options import option
from fourfold.plugin.contracts import Part
from fourfold.plugin.tags import FACTS, Tags
from fourfold.plugin.text import inner_parts, text_of
from fourfold.registry import registry
from fourfold.slots import SLOTS

Team: TypeAlias = Mapping[str, Part]
"""One part for each slot."""

P = TypeVar("P", bound=Part)

_PHRASES = {
    "monotone": "is monotone",
    "comparable_sizes": "can compare sets of different sizes",
    "probabilities": "gives probabilities",
    "estimates": "estimates the class probabilities",
}


def completed(part: P, team: Team) -> P:
    """A part with the team's own parts in those of its settings that ask for them."""
    handed = {inner.setting: team[inner.slot] for inner in inner_parts(part) if inner.part is None}
    return attrs.evolve(part, **handed) if handed else part  # type: ignore[misc]


def check_needs(parts: Team) -> None:
    """Refuse parts of which one needs something that none of the others offers."""
    for team in _teams(parts):
        tags = [Tags.of(part) for part in team.values()]
        offered = FACTS.union(*(each.offers for each in tags))
        for part, own in zip(team.values(), tags, strict=True):
            if unmet := own.needs - offered:
                raise _unmet_need(part, min(unmet), team)


def check_facts(parts: Team, data: DataView) -> None:
    """Refuse a fact that some part cannot honour, or the lack of one that it needs."""
    for team in _teams(parts):
        for slot, part in team.items():
            _check_facts_of(part, slot, data)


def honours(parts: Team, fact: str) -> bool:
    """Whether the parts could be given a fact."""
    members = (member for team in _teams(parts) for member in team.items())
    return all(fact not in SLOTS[slot].facts or fact in Tags.of(part).honours for slot, part in members)


def _check_facts_of(part: Part, slot: str, data: DataView) -> None:
    tags = Tags.of(part)
    if lacking := sorted(fact for fact in tags.needs & FACTS if not data.has(fact)):
        raise FourfoldError(f"{part.name} needs {lacking[0]}, and none are given. Give {option(lacking[0])}.")
    if ignored := [fact for fact in SLOTS[slot].facts if data.has(fact) and fact not in tags.honours]:
        fact = ignored[0]
        able = _installed(slot, part, lambda other: fact in other.honours)
        raise FourfoldError(
            f"The {SLOTS[slot].title} {text_of(part)} cannot honour the {fact}. "
            f"Leave out the {fact}, or use one that can: {able}."
        )


def _unmet_need(part: Part, need: str, team: Team) -> FourfoldError:
    for slot, other in team.items():
        if other is not part and (fitting := _installed(slot, other, lambda tags: need in tags.offers)):
            return FourfoldError(
                f"{_as_needy(part, need)} needs a {SLOTS[slot].title} that {_PHRASES.get(need, f'offers {need}')}, "
                f"and {other.name} is not one. These would fit: {fitting}."
            )
    return FourfoldError(f'{part.name} needs a part that offers "{need}", and none is installed.')


def _as_needy(part: Part, need: str) -> str:
    """A part's name, with its settings if the need comes from them."""
    return part.name if need in Tags.by_default(type(part)).needs else text_of(part)


def _teams(parts: Team) -> Iterator[Team]:
    """The parts that work together, and again with those that one of them holds in place of the system's."""
    team = dict(parts)
    if not Tags.of(parts["extraction"]).uses_criterion:
        del team["feature_criterion"]
    yield team
    for part in team.values():
        yield from _nested_teams(part, team)


def _nested_teams(part: Part, team: Team) -> Iterator[Team]:
    held = [(inner.slot, inner.part) for inner in inner_parts(part) if inner.part is not None]
    for slot, inner in held:
        inner_team = {**team, **dict(held), slot: inner}
        yield inner_team
        yield from _nested_teams(inner, inner_team)


def _installed(slot: str, refused: Part, suits: Callable[[Tags], bool]) -> str:
    """The other installed parts of a slot that suit, with their default settings."""
    others = [offer for offer in registry().offers[slot] if offer.value is not type(refused)]
    return ", ".join(offer.name for offer in others if suits(Tags.by_default(offer.value)))
