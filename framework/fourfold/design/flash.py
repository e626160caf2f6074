"""Keeping a design within a limit on flash. A candidate is fitted and sized only once the criterion wants it."""

import bisect
from collections.abc import Sequence

from fourfold.design.blend import Blend
from fourfold.design.candidates import chosen_among
from fourfold.design.found import Design
from fourfold.design.recognizers import recognizer_of, with_profile
from fourfold.errors import FourfoldError
from fourfold.options import option
from fourfold.plugin.candidate import Candidate
from fourfold.workers import one_thread

_NARROW = 8
_BATCH = 128
"""A study may find afterwards that a text feature is a batch. So many bytes are kept for its test of a new batch."""


def within_flash(found: Design) -> Design:
    if (picked := chosen_that_fits(found, found.candidates)) is None:
        least = min(_size(found, family[0]) for family in _families(found.candidates).values())
        raise FourfoldError(
            f"No model fits in {found.folds.target.flash:,} bytes of flash: the smallest needs {least:,}. "
            f"Give {option('flash')} a little more than that, since the size varies with the training rows."
        )
    return found.ending_in(picked, with_stages=True)


def chosen_that_fits(found: Design, among: Sequence[Candidate]) -> Candidate | None:
    """The criterion's choice among some candidates, without those that are too large for any limit on flash."""
    limit = found.folds.target.flash
    left = list(among)
    while left:
        picked = chosen_among(left, found.plan.criterion, found.training.view)
        if limit is None:
            return picked
        members = _members(picked, left)
        dropped = [each for member in members for each in _too_large(found, member, limit)]
        if not dropped and _size(found, picked) <= limit:
            return picked
        left = [each for each in left if each not in (dropped or members[:1])]
    return None


def _members(picked: Candidate, among: Sequence[Candidate]) -> list[Candidate]:
    """Those of a blend, from the least weight up, or else the candidate itself."""
    if not isinstance(blend := picked.part, Blend):
        return [picked]
    alike = [each for each in among if (each.search, each.key) == (picked.search, picked.key)]
    members = [each for each in alike if each.part in blend.members]
    return sorted(members, key=lambda each: blend.weights[blend.members.index(each.part)])


def _too_large(found: Design, like: Candidate, limit: int) -> list[Candidate]:
    """None if this candidate fits. If not, those of its search and discriminant from the narrowest that does not."""
    family = _families(found.candidates)[like.search, like.discriminant]

    def is_too_large(candidate: Candidate) -> bool:
        """Sizing takes long for a wide one, so one of half its width is tried first."""
        halves = [each for each in family if _NARROW <= each.width <= candidate.width / 2]
        return any(map(is_too_large, halves[-1:])) or _size(found, candidate) > limit

    if not is_too_large(like):
        return []
    return family[bisect.bisect_left(family, True, hi=family.index(like), key=is_too_large) :]


def _families(candidates: Sequence[Candidate]) -> dict[tuple[int, str], list[Candidate]]:
    families: dict[tuple[int, str], list[Candidate]] = {}
    for each in sorted(candidates, key=lambda each: each.width):
        families.setdefault((each.search, each.discriminant), []).append(each)
    return families


def _size(found: Design, candidate: Candidate) -> int:
    if candidate.identity not in found.flash_sizes:
        with one_thread():
            own = found.ending_in(candidate, with_stages=True)
            recognizer = with_profile(recognizer_of(own, ()), own)
            has_text = any(each is not None for each in recognizer.schema.encoding.categories)
            found.flash_sizes[candidate.identity] = recognizer.flash + _BATCH * has_text
    return found.flash_sizes[candidate.identity]
