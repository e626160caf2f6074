"""What a program needs to know of a C export: the comment at its head, its enums and its functions."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fourfold.export import Details, Form, Label, quoted

_COMMENT = """\
/* A recognizer that was exported by Fourfold. Its rule is {rule}.
 *
 * {predict}(x) returns the position of the class, or -1 for no call and for a case with no usable value:
{classes}
 *
 * x holds these features, with NAN for a missing value. Give text as the position of its level,
 * and a level that is not listed as -1. Names are quoted as in JSON.
{features}
 *
{facts}
 */"""

_DECLARATIONS = """\
#ifndef {P}RECOGNIZER_H
#define {P}RECOGNIZER_H

#ifdef __cplusplus
extern "C" {{
#endif

{enums}

typedef struct {{
    int predicted; /* As {predict} returns it. */
    int status; /* The worst that applies. Do not trust a case that is unusual. */
{probabilities}}} {p}answer;

int {predict}(const {real} *x);

/* It returns the class too. */
int {p}assess(const {real} *x, {p}answer *answer);
{next}
/* The number of wrong results on some made-up cases, which is 0 on a device that works the rule out rightly.{buffer} */
int {p}self_test({self_test});

#ifdef __cplusplus
}}
#endif

#endif
"""

_NEXT = """
/* The feature to measure next, or -1 once the case can be decided. Give NAN for each that has not been measured.
 * `unavailable` may be NULL. If not, it has an entry for each feature, which is 1 if that cannot be measured. */
int {p}next(const {real} *x, const unsigned char *unavailable);
"""

_SIGNS = {
    "<=|≤": "at most",
    ">=|≥": "at least",
    "<": "under",
    ">": "over",
    r"\+": "plus",
    r"^-(?=\d)|-$": "minus",
}
"""Often only a sign tells two labels apart, as in "<=50K" and ">50K"."""


class _Member(NamedTuple):
    name: str
    value: int
    remark: str = ""


def header(details: Details, prefix: str, predict: str, real: str, facts: Iterable[str]) -> str:
    form = details.form
    names = {"p": prefix, "P": prefix.upper(), "predict": predict, "real": real}
    declarations = _DECLARATIONS.format(
        enums="\n\n".join(_enums(form, prefix)),
        probabilities=f"    {real} probabilities[{prefix.upper()}CLASSES];\n" * details.gives_probabilities,
        next=_NEXT.format(**names) * has_stages(details),
        self_test=f"{real} *x" if form.channels else "void",
        buffer="\n * It overwrites x, which must have room for one case." * bool(form.channels),
        **names,
    )
    return f"{_comment(form, predict, facts)}\n{declarations}"


def has_stages(details: Details) -> bool:
    """A raw case is recorded whole."""
    return len(details.stages) > 1 and not details.form.channels


def _comment(form: Form, predict: str, facts: Iterable[str]) -> str:
    features = []
    for position, feature in enumerate(form.plain_inputs):
        features.append(f" *   x[{position}]  {quoted(feature.name)}")
        features += [f" *           {at}  {quoted(level)}" for at, level in enumerate(feature.levels or ())]
        codes = [
            text for text, number in feature.spellings.items() if number != number and text.lower() not in ("", "nan")
        ]
        features += [f" *         NAN  {quoted(code)}" for code in codes]
    for channel, places in _channels(form).items():
        features.append(f" *   x[{places[0]}] to x[{places[-1]}]  the samples of {quoted(channel)}, none missing")
    return _COMMENT.format(
        rule=quoted(form.rule),
        predict=predict,
        classes="\n".join(f" *   {position}  {quoted(label)}" for position, label in enumerate(form.classes)),
        features="\n".join(features) or " *   (none)",
        facts="\n".join(f" * {fact}" for fact in facts),
    )


def _channels(form: Form) -> dict[str, range]:
    """The places of each one's samples."""
    places = {}
    start = len(form.plain_inputs)
    for channel, count in form.channels.items():
        places[channel] = range(start, start + count)
        start += count
    return places


def _enums(form: Form, prefix: str) -> Iterable[str]:
    taken: set[str] = set()

    def enum(tag: str, members: Iterable[_Member]) -> str:
        lines = [
            f"    {prefix.upper()}{each.name} = {each.value}" + (f" /* {each.remark} */" if each.remark else "")
            for each in members
        ]
        return f"enum {tag and f'{prefix}{tag} '}{{\n" + ",\n".join(lines) + "\n};"

    def named(kind: str, labels: Sequence[Label]) -> list[_Member]:
        """Labels that share a word all get their position too, so that none can be taken for another."""
        words = [_word(label) or str(position) for position, label in enumerate(labels)]
        counts = Counter(words)
        members = []
        for position, (label, word) in enumerate(zip(labels, words, strict=True)):
            name = f"{kind}_{word}"
            while name in taken or counts[name.removeprefix(f"{kind}_")] > (name == f"{kind}_{word}"):
                name += f"_{position}"
            taken.add(name)
            members.append(_Member(name, position, "" if name == f"{kind}_{label}".upper() else quoted(label)))
        return members

    classes = named("CLASS", form.classes)
    yield enum("class", [_Member("NO_CLASS", -1), *classes, _Member("CLASSES", len(classes))])
    features = named("FEATURE", [each.name for each in form.plain_inputs])
    channels = zip(named("CHANNEL", list(form.channels)), _channels(form).values(), strict=True)
    starts = [each._replace(value=places[0]) for each, places in channels]
    yield enum("input", [*features, *starts, _Member("INPUTS", len(form.inputs))])
    if form.channels:
        yield enum("", [_Member("SAMPLES", max(form.channels.values()))])
    for member, feature in zip(features, form.plain_inputs, strict=True):
        if feature.levels:
            yield enum("", named(member.name.replace("FEATURE", "LEVEL", 1), feature.levels))
    yield enum("status", [_Member(status.upper(), position) for position, status in enumerate(form.STATUSES)])


def _word(label: Label) -> str:
    text = "".join(each for each in unicodedata.normalize("NFKD", str(label)) if not unicodedata.combining(each))
    for sign, word in _SIGNS.items():
        text = re.sub(sign, f" {word} ", text)
    return "_".join(re.findall(r"[A-Za-z0-9]+", text)).upper()[:40].rstrip("_")
