"""The systems that take part in a comparison, under their names."""

import itertools
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from fourfold.comparison.estimator import Estimator
from fourfold.data.dataset import Dataset
from fourfold.design.system import Filling, System, alternatives_in
from fourfold.errors import FourfoldError, FourfoldWarning, listing
from fourfold.plugin.text import text_of
from fourfold.registry import SYSTEMS, registry
from fourfold.slots import SLOTS

ALL = "all"
"""In place of a system, it stands for every named one."""
# What `compare` sets beside the default when it is given no system.
USUAL_SYSTEMS = ("fourfold.default", "fisher.stepwise_lda", "bayes.lewis", "matching.whitney")
USUAL_ON_NARROW_TABLES = ("bayes.marill_green",)
USUAL_CRITERIA = ("fisher.wilks", "divergence.bhattacharyya", "entropy.mrmr", "matching.fris", "fourfold.wrapper")

BASELINE = "baseline"
EVERYTHING = "all features"
REFERENCES = (EVERYTHING, BASELINE)
"""They are shown beside the systems, and do not compete."""

_MOST_FEATURES_IF_NARROW = 100


def grid(
    extraction: Filling = None,
    feature_criterion: Filling = None,
    discriminant: Filling = None,
    discriminant_criterion: Filling = None,
) -> dict[str, System]:
    """A system for each combination of the parts listed, named by the parts that vary, for `compare`.

    A combination whose parts do not fit together is left out, with a warning.

    Args:
        extraction: An extraction rule, or a list of them. A slot that is left out has its default.
        feature_criterion: A feature criterion, or a list of them.
        discriminant: A discriminant, or a list of them.
        discriminant_criterion: A discriminant criterion, or a list of them.

    Example:
        >>> import fourfold as ff
        >>> list(ff.grid(discriminant=["lda", "qda"]))
        ['lda', 'qda']
    """
    given = (extraction, feature_criterion, discriminant, discriminant_criterion)
    listed = [each if isinstance(each, list | tuple) and each else [each or None] for each in given]
    options = [[alternatives_in(part, slot) for part in parts] for slot, parts in zip(SLOTS, listed, strict=True)]
    named = [len(parts) > 1 for parts in options]
    named = named if any(named) else [bool(each) for each in given]
    systems = {}
    misfits = []
    for parts in itertools.product(*options):
        slots = parts if any(given[:3]) else (None, None, None, parts[3])
        name = ", ".join(text_of(part) for part, shown in zip(parts, named, strict=True) if shown) or "default"
        try:
            systems[name] = System(*slots)
        except FourfoldError as error:
            misfits.append((name, error))
    for name, reason in misfits:
        if not systems:
            raise reason
        warnings.warn(f'Left "{name}" out of the grid: {reason}', FourfoldWarning, stacklevel=2)
    return systems


@attrs.frozen
class Entrants:
    """The systems by name. The `optional` ones came from "all", so a table that they cannot take is no failure.
    Each of those has the most features that it suits.

    `series` has, for each system that was asked for several sizes, its name at each size.
    """

    named: dict[str, System | Estimator]
    optional: dict[str, float]
    series: dict[str, dict[int, str]]

    @property
    def references(self) -> dict[str, str]:
        """What each reference row is, in words."""
        system = self.named[EVERYTHING]
        assert isinstance(system, System)
        names = dict.fromkeys(pipeline.discriminant.name for pipeline in system.pipelines)
        rule = system.texts()[2] if len(names) == 1 else f"the best of {listing(names, len(names))}"
        return {EVERYTHING: f"{rule} on all the features", BASELINE: "the best rule that measures nothing"}

    def too_slow_for(self, data: Dataset) -> dict[str, str]:
        """The optional systems for which a table is too wide, each with the reason."""
        return {
            name: f"Too slow beyond {most} features. To run one anyway, give it by its name."
            for name, most in self.optional.items()
            if len(data.features) > most
        }


def entrants(given: Any, sizes: Sequence[int] | None, tables: Iterable[Dataset]) -> Entrants:
    """What `compare` was given, at each size, and then the reference on all the features."""
    if given is None:
        given = grid(feature_criterion=USUAL_CRITERIA) if sizes else _usual(tables)
    if not isinstance(given, Mapping):
        listed = given if isinstance(given, list | tuple) else [given]
        given = {_name_of(each): each for each in listed}
        if len(given) < len(listed):
            raise FourfoldError("Two of the systems are alike. Give them as a dict, each with its own name.")
    chosen = {str(name): _entrant(str(name), each) for name, each in given.items() if not _means_all(each)}
    installed, widths = _installed(chosen) if any(map(_means_all, given.values())) else ({}, {})
    found = Entrants({}, {}, {})
    for name, entrant in (chosen | installed).items():
        versions = {name: entrant}
        if sizes and isinstance(entrant, System) and entrant.takes_a_size:
            versions = {at_size(name, size): entrant.sized(size) for size in sizes}
            found.series[name] = {size: at_size(name, size) for size in sorted(sizes)}
        found.named.update(versions)
        if name in installed:
            found.optional.update(dict.fromkeys(versions, widths[name]))
    if BASELINE in found.named or EVERYTHING in found.named:
        raise FourfoldError(f'"{BASELINE}" and "{EVERYTHING}" are in every comparison. Give your system another name.')
    found.named[EVERYTHING] = _reference_for(list(found.named.values()))
    return found


def _reference_for(systems: Sequence[System | Estimator]) -> System:
    """The discriminant that the systems share, on all the features. So only the selection sets them apart from it."""
    own = [system for system in systems if isinstance(system, System)]
    if len(own) == len(systems) and len({system.texts()[2] for system in own}) == 1:
        return own[0].with_all_features()
    return on_all_features()


def _means_all(given: object) -> bool:
    return isinstance(given, str) and given == ALL


def _installed(chosen: Mapping[str, System | Estimator]) -> tuple[dict[str, System], dict[str, float]]:
    """Every named system that is not chosen already, and the most features that each suits.

    A name that two systems share gets its plugin's in front.
    """
    offers = registry().offers[SYSTEMS]
    taken = [*chosen, BASELINE, *(offer.name for offer in offers)]
    systems = {}
    widths = {}
    for offer in offers:
        try:
            system = System.named(offer.full_name)
        except FourfoldError as error:
            warnings.warn(f'Left "{offer.name}" out: {error}', FourfoldWarning, stacklevel=4)
            continue
        if system not in chosen.values():
            name = offer.name if taken.count(offer.name) == 1 else offer.full_name
            systems[name] = system
            widths[name] = offer.value.most_features or math.inf
    return systems, widths


def on_all_features() -> System:
    """The reference for systems that share no discriminant."""
    return System().with_all_features()


def at_size(name: object, size: int) -> str:
    return f"{name} at {size}"


def _usual(tables: Iterable[Dataset]) -> dict[str, System]:
    """Some of the usual systems are too slow for a wide table."""
    names = list(USUAL_SYSTEMS)
    if all(len(data.features) <= min(_MOST_FEATURES_IF_NARROW, len(data)) for data in tables):
        names += USUAL_ON_NARROW_TABLES
    return {name.partition(".")[2]: System.named(name) for name in names}


def _entrant(name: str, given: object) -> System | Estimator:
    if isinstance(given, str):
        return System.named(given)
    if isinstance(given, System):
        return given
    if all(hasattr(given, method) for method in ("fit", "predict", "get_params")):
        return Estimator(given)
    raise FourfoldError(f'"{name}" is {given!r}. Give a System, the name of one, or a scikit-learn classifier.')


def _name_of(given: object) -> str:
    """A system is named by how it differs from the default, and a union by its members."""
    if not isinstance(given, System):
        return given if isinstance(given, str) else " ".join(repr(given).split())
    default = System()
    same_pipelines = given.members() == default.members()
    # A system that is given one part takes the others from here.
    unfilled = [text_of(alternatives_in(None, slot)) for slot in SLOTS]
    if same_pipelines:
        changes = []
    elif len(given.members()) > 1:
        changes = [" or ".join(f"({', '.join(member)})" for member in given.members())]
    else:
        changes = [text for text, usual in zip(given.texts()[:3], unfilled[:3], strict=True) if text != usual]
    if given.texts()[3] != (default.texts() if same_pipelines else unfilled)[3]:
        changes.append(given.texts()[3])
    if not changes and not same_pipelines and given.robust:
        return "quick"
    if given.robust != same_pipelines:
        changes.append("robust" if given.robust else "not robust")
    if changes:
        return ", ".join(changes)
    return "default" if same_pipelines else ", ".join(given.texts()[:3])
