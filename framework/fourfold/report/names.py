"""The names of methods in words. A part supplies its own as its `title`, and otherwise goes by its text."""

import re
from collections.abc import Sequence

from fourfold.errors import FourfoldError
from fourfold.plugin.text import inner_parts, one_part, text_of
from fourfold.registry import registry


def title_of(part: object) -> str:
    """In a title, the name of a setting in braces stands for the title of the part that it holds."""
    title = getattr(part, "title", None)
    if not isinstance(title, str):
        return text_of(part)
    for inner in inner_parts(part):  # type: ignore[arg-type]
        title = title.replace(f"{{{inner.setting}}}", "the classifier" if inner.part is None else title_of(inner.part))
    return title


def in_words(slot: str, text: str) -> str:
    """The title of the part that a text names. A blend is named by its members, the largest share first."""
    if members := blended(text):
        return f"a blend of {joined([f'{in_words(slot, member)} ({share:.0%})' for share, member in members])}"
    try:
        has_title = hasattr(registry().find(slot, text.partition("(")[0]).value, "title")
        return title_of(one_part(text, slot)) if has_title else text
    except FourfoldError:  # A saved model may name a part whose plugin is not at hand.
        return text


def short_name(discriminant: str) -> str:
    """A word or two, for a cell of a table."""
    if blended(discriminant):
        return "blend"
    return re.sub(r"^an? | analysis$", "", in_words("discriminant", discriminant).partition("(")[0])


def joined(phrases: list[str]) -> str:
    """As in: a, b and c."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def blended(text: str) -> list[tuple[float, str]]:
    """The share and the text of each member, from a text such as blend(0.4 * lda, 0.6 * kda(laplace))."""
    if not text.startswith("blend("):
        return []
    _, *pieces = re.split(r"(?:^|, )(\d[\d.e-]*) \* ", text[len("blend(") : -1])
    return sorted(zip(map(float, pieces[::2]), pieces[1::2], strict=True), reverse=True)


def short_list(names: Sequence[str], room: int) -> str:
    """As many names as fit, and a count of the rest. If not even one fits, it is cut short."""
    if len(whole := ", ".join(names)) <= room:
        return whole
    for shown in range(min(len(names) - 1, room), 0, -1):
        if len(text := f"{', '.join(names[:shown])} and {len(names) - shown:,} more") <= room:
            return text
    rest = f" +{len(names) - 1:,}" if len(names) > 1 else ""
    return f"{names[0][: max(room - len(rest) - 3, 1)]}...{rest}" if len(names[0] + rest) > room else names[0] + rest
