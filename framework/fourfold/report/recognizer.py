"""A recognizer in words."""

from fourfold.errors import counted
from fourfold.model.recognizer import Recognizer
from fourfold.plugin.capabilities import HasNotes
from fourfold.report.parts import headline_of

UNPROVEN = "These measurements are the best that the search found. They are not proven the best."

_MOST_TERMS = 20


def how_it_decides(recognizer: Recognizer) -> list[str]:
    """Sentences on its terms, its rule and its search."""
    picked = recognizer.picked
    sentences = []
    if recognizer.makes_terms:
        terms = recognizer.terms
        shown = terms if len(terms) <= _MOST_TERMS else [*terms[:_MOST_TERMS], "..."]
        maker = picked.extraction.partition("(")[0]
        sentences.append(
            f"The rule decides from {counted(len(terms), 'term')} that {maker} makes of them: {', '.join(shown)}."
        )
    if words := headline_of("discriminant", picked.discriminant):
        sentences.append(f"The rule is {picked.discriminant}: {words[0].lower()}{words[1:]}.")
    else:
        sentences.append(f"The rule is {picked.discriminant}.")
    if picked.proven:
        sentences.append("The search proved that no other set of this kind scores better on these rows.")
    elif picked.proven is not None:
        sentences.append(UNPROVEN)
    if isinstance(recognizer.rule, HasNotes):
        sentences += recognizer.rule.notes
    return list(dict.fromkeys([*sentences, *recognizer.notes]))
