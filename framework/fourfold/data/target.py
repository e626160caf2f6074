"""What the user asks of the decision: a positive class, an operating point, a limit on its error, or stages."""

import re
from numbers import Real
from typing import Literal, TypeAlias

import attrs
import numpy as np

from fourfold.arrays import Indices, Labels
from fourfold.data.facts import Facts
from fourfold.data.labels import class_position
from fourfold.errors import FourfoldError, counted, listing
from fourfold.options import option

Measure: TypeAlias = Literal["sensitivity", "specificity"]


@attrs.frozen
class Target:
    """`positive` is the position of a class. If there is a `measure`, a threshold must make it reach `rate`.

    `abstain` is the highest error that is allowed among the cases that are decided. If it is `staged`, a case is
    measured only until its class is clear. With `use_blanks`, it may rest on which numbers are missing. Its C
    must fit in so many bytes of `flash`.
    """

    positive: int | None = None
    measure: Measure | None = None
    rate: float = 0.0
    abstain: float | None = None
    staged: bool = False
    use_blanks: bool = False
    flash: int | None = None

    @property
    def shapes_the_decision(self) -> bool:
        return self.measure is not None or self.abstain is not None


def read_target(facts: Facts, classes: Labels, y: Indices) -> Target:
    """`y` holds the classes of the rows in use."""
    staged, use_blanks = (_switch(name, facts.get(name)) for name in ("staged", "use_blanks"))
    flash = _bytes(facts.get("flash"))
    return attrs.evolve(_with_threshold(facts, classes, y), staged=staged, use_blanks=use_blanks, flash=flash)


def _bytes(given: object) -> int | None:
    if given is None:
        return None
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KM])i?)?B?", str(given).strip(), re.IGNORECASE)
    if found is None or float(found[1]) == 0:
        raise FourfoldError(f"{option('flash')} is {given!r}, and must be a number of bytes, such as 16384, 16K or 1M.")
    return int(float(found[1]) * {"": 1, "K": 1024, "M": 1024**2}[(found[2] or "").upper()])


def _switch(name: str, value: object) -> bool:
    if value is not None and not isinstance(value, bool | np.bool_):
        raise FourfoldError(f"{option(name)} is {value!r}, and must be true or false.")
    return bool(value)


def _with_threshold(facts: Facts, classes: Labels, y: Indices) -> Target:
    given = facts.get("positive")
    positive = None if given is None else class_position(classes, given, option("positive"))
    wishes = {name: facts.get(name) for name in ("sensitivity", "specificity", "abstain")}
    asked = {name: check_share(name, value) for name, value in wishes.items() if value is not None}
    if len(asked) > 1:
        first, second = map(option, list(asked)[:2])
        raise FourfoldError(f"Give {first} or {second}, not both: one threshold cannot be set to meet two targets.")
    if not asked:
        return Target(positive)
    ((name, share),) = asked.items()
    if name == "abstain":
        _check_enough_rows(name, share, 1 - share, len(y), "row")
        return Target(positive, abstain=share)

    if len(classes) != 2:
        raise FourfoldError(
            f"{option(name)} sets a threshold between two classes, and there are {len(classes)}: {listing(classes)}. "
            f"Merge them into two, or weigh the mistakes with {option('loss')}."
        )
    if positive is None:
        raise FourfoldError(
            f"{option(name)} needs to know the class to detect. Give {option('positive', str(classes[1]))}, say."
        )
    if facts.get("loss") is not None:
        raise FourfoldError(f"Give {option(name)} or {option('loss')}, not both: each sets the threshold.")
    measure: Measure = "sensitivity" if name == "sensitivity" else "specificity"
    label = positive if measure == "sensitivity" else 1 - positive
    _check_enough_rows(name, share, share, int(np.count_nonzero(y == label)), f'"{classes[label]}" row')
    return Target(positive, measure, share)


def check_share(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < 1:
        raise FourfoldError(
            f"{option(name)} is {value!r}, and must be a share above 0 and below 1, such as 0.05 or 0.95."
        )
    return float(value)


def _check_enough_rows(name: str, share: float, right: float, rows: int, noun: str) -> None:
    """A threshold that gets all of n rows right can be expected to get n of every n + 1 new ones right, and no more."""
    needed = int(np.ceil(round(right / (1 - right), 6)))
    if rows < needed:
        raise FourfoldError(
            f"{option(name, share)} cannot be reached with {counted(rows, noun)}: a threshold for it needs at least "
            f"{needed:,}. Ask for less, or add rows."
        )
