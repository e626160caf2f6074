"""The 4-tuple (t, b; u, a)."""

from typing import Any, Unpack

import attrs

from fourfold import progress
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.facts import Facts
from fourfold.design.algorithm import Plan, design
from fourfold.design.recognizer import Recognizer
from fourfold.errors import FourfoldError
from fourfold.parts.contracts import SLOTS
from fourfold.parts.matching import check_facts, check_needs, completed
from fourfold.parts.own import DEFAULT
from fourfold.parts.registry import SYSTEMS, registry
from fourfold.parts.text import one_part, parts_of, settings_of, text_of
from fourfold.workers import check_jobs


def filling(given: Any, slot: str) -> Any:
    """What a slot holds when it is given this: a part, or a tuple of alternatives."""
    given = getattr(DEFAULT, slot) if given is None else given
    if slot == "discriminant_criterion":
        return one_part(given, slot)
    parts = parts_of(given, slot)
    return parts if len(parts) > 1 else parts[0]


def _slot() -> Any:
    return attrs.field(
        default=None, converter=attrs.Converter(lambda given, field: filling(given, field.name), takes_field=True)
    )


@attrs.frozen(init=False, repr=False)
class System:
    """An extraction rule t, a feature criterion b, a discriminant u and a discriminant criterion a.

    Each is a part or its text form, and one that is left out is the default system's. t, b and u may also be lists
    of alternatives, among which a picks.

    A `robust` system reads gross values, such as a typing error or the code -999, as missing. Left out, it is true
    exactly when none of t, b and u is given, so that named parts take the table as it is.
    """

    extraction: Any = _slot()
    feature_criterion: Any = _slot()
    discriminant: Any = _slot()
    discriminant_criterion: Any = _slot()
    robust: bool = attrs.field(default=False, kw_only=True)

    def __init__(
        self,
        extraction: Any = None,
        feature_criterion: Any = None,
        discriminant: Any = None,
        discriminant_criterion: Any = None,
        *,
        robust: bool | None = None,
    ) -> None:
        if robust is None:
            robust = extraction is None and feature_criterion is None and discriminant is None
        if robust not in (True, False):
            raise FourfoldError(f"robust is {robust!r}, and must be true or false.")
        self.__attrs_init__(extraction, feature_criterion, discriminant, discriminant_criterion, robust=bool(robust))
        for parts in self.plan.teams():
            check_needs(parts)

    def __repr__(self) -> str:
        slots = ", ".join(map(repr, self.texts()))
        return f"System({slots}, robust=True)" if self.robust else f"System({slots})"

    @classmethod
    def named(cls, name: str) -> "System":
        """One of the systems that `fourfold list` shows."""
        recipe = registry().find(SYSTEMS, name).value
        return cls(*recipe[:4], robust=recipe.robust)

    def fit(self, X: Any, y: Any = None, *, seed: int = 0, jobs: int | None = 1, **facts: Unpack[Facts]) -> Recognizer:
        """Design a recognizer from a Dataset, or from X and y. `evaluate` says how often it will be wrong."""
        data = as_dataset(X, y, facts).seeded(seed)
        self.check(data)
        with progress.watching():
            return design(self.plan, data, check_jobs(jobs))

    def check(self, data: Dataset) -> None:
        """Refuse a fact that some part cannot honour, or the lack of one that it needs."""
        for parts in self.plan.teams():
            check_facts(parts, data)

    def alternatives(self, slot: str) -> tuple[Any, ...]:
        held = getattr(self, slot)
        return held if isinstance(held, tuple) else (held,)

    def texts(self, full: bool = False) -> tuple[str, ...]:
        """The text form of each slot. `full` spells out every plugin and setting."""
        return tuple(text_of(self.alternatives(slot), full) for slot in SLOTS)

    def replace(self, **slots: Any) -> "System":
        """The same system with other parts in some slots. It stays as robust as it was, unless `robust` is given."""
        return attrs.evolve(self, **slots)

    def sized(self, size: int) -> "System":
        """The same system, with t asked for exactly this many features."""
        return self.replace(extraction=[_sized(part, size) for part in self.alternatives("extraction")])

    @property
    def takes_a_size(self) -> bool:
        try:
            return bool(self.sized(1))
        except FourfoldError:
            return False

    @property
    def plan(self) -> Plan:
        """The alternatives, each with the parts that it asks the system for."""
        own = {slot: self.alternatives(slot)[0] for slot in SLOTS}
        t, b, u, a = (tuple(completed(part, own) for part in self.alternatives(slot)) for slot in SLOTS)
        searches = [(rule, each) for rule in t for each in (b if getattr(rule, "uses_criterion", True) else b[:1])]
        return Plan(self, tuple(searches), u, a[0])


def _sized(part: Any, size: int) -> Any:
    fields = {field.name: field for field in settings_of(type(part))}
    if "size" in fields:
        return attrs.evolve(part, **({"max_size": None} if "max_size" in fields else {}), size=size)
    for name, field in reversed(fields.items()):
        if field.metadata.get("slot") == "extraction" and getattr(part, name).name != "all":
            return attrs.evolve(part, **{name: _sized(getattr(part, name), size)})
    raise FourfoldError(f"{part.name} takes no size. Leave the size out, or use a search such as forward.")
