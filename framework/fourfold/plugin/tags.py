"""What a part declares about itself in class attributes. They are read and validated here, and nowhere else."""

import contextlib
from collections.abc import Collection
from difflib import get_close_matches
from types import SimpleNamespace

import attrs

from fourfold.errors import FourfoldError, suggestion

ABILITIES = frozenset(
    {"monotone", "additive", "comparable_sizes", "probabilities", "estimates", "missing_values", "early_stops"}
)
"""The words that the framework knows for `offers` and `needs`. Plugins may agree on others."""
FACTS = frozenset({"costs", "groups", "time", "weights", "priors", "loss"})
"""The facts of a problem that a part may need."""
HONOURABLE = frozenset({"weights", "priors", "loss"})
"""The facts that a part must honour or be refused. The core honours the others."""

_WORD_TAGS = ("offers", "needs", "honours")


@attrs.frozen
class Tags:
    """What a part declares, with the defaults filled in.

    Attributes:
        offers: What other parts may rely on, such as "monotone". Probabilities also serve as "estimates". A
            discriminant that offers "missing_values" learns from `data.with_missing()`, and its rule is given NaN.
            One that offers "early_stops" has a rule that is `StopsEarly`, and is priced by what its cases use.
            A feature criterion offers "comparable_sizes" unless it is `one_size_only`.
        needs: The offers of other parts, and the facts, that it cannot do without.
        honours: The facts that it takes into account. With probabilities, the core applies the "loss" for it.
        uses_criterion: Whether an extraction rule asks the feature criterion.
        one_size_only: Whether a feature criterion can rank only sets that have the same number of features.
        decisions_only: Whether a discriminant criterion needs only the predicted class, and not probabilities.
        ranks_rows: Whether a discriminant criterion compares rows with one another, and so needs a whole fold at once.
        probe: Whether an extraction rule is costly, and runs only if its discriminant does well on all the features.
        opaque: Whether a discriminant's rule is too large for a person to read. It then loses ties to one that is not.
        dense: Whether a discriminant is slow and weak on hundreds of rare levels. It is then not tried on those, if its
            search has a discriminant that is not dense.

    Example:
        >>> import fourfold as ff
        >>> sorted(ff.Tags.of(ff.System(discriminant="lda").discriminant).honours)
        ['loss', 'priors', 'weights']
    """

    offers: frozenset[str]
    needs: frozenset[str]
    honours: frozenset[str]
    uses_criterion: bool
    one_size_only: bool
    decisions_only: bool
    ranks_rows: bool
    probe: bool
    opaque: bool
    dense: bool

    @classmethod
    def of(cls, part: object) -> "Tags":
        """The tags of a part. A tag that is misspelled or of the wrong type is refused.

        Args:
            part: Any part.
        """
        offers = _words(part, "offers", ABILITIES)
        honours = _words(part, "honours", HONOURABLE, closed=True)
        if "probabilities" in offers:
            offers |= {"estimates"}
            honours |= {"loss"}
        one_size_only = bool(getattr(part, "one_size_only", False))
        if hasattr(part, "bind") and not one_size_only:
            offers |= {"comparable_sizes"}
        return cls(
            offers=offers,
            needs=_words(part, "needs", ABILITIES | FACTS),
            honours=honours,
            uses_criterion=bool(getattr(part, "uses_criterion", True)),
            one_size_only=one_size_only,
            decisions_only=bool(getattr(part, "decisions_only", False)),
            ranks_rows=bool(getattr(part, "ranks_rows", False)),
            probe=bool(getattr(part, "probe", False)),
            opaque=bool(getattr(part, "opaque", False)),
            dense=bool(getattr(part, "dense", False)),
        )

    @classmethod
    def by_default(cls, kind: type) -> "Tags":
        """The tags that a class of parts has with its default settings, even if some setting has no default.

        Args:
            kind: The class.
        """
        declared = {tag: getattr(kind, tag, ()) for tag in _WORD_TAGS}
        constant = {tag: words for tag, words in declared.items() if not isinstance(words, property)}
        if len(constant) < len(declared):
            with contextlib.suppress(TypeError, ValueError):
                return cls.of(kind())
            constant |= _with_default_settings(kind, declared.keys() - constant.keys())
        implying = {name: getattr(kind, name) for name in ("bind", "one_size_only") if hasattr(kind, name)}
        return cls.of(SimpleNamespace(name=getattr(kind, "name", kind.__name__), **constant, **implying))


def _with_default_settings(kind: type, tags: Collection[str]) -> dict[str, Collection[str]]:
    """Those of some properties that can be worked out from the settings that have a default."""
    fields = attrs.fields(kind) if attrs.has(kind) else ()
    defaults = SimpleNamespace(**{field.name: field.default for field in fields if field.default is not attrs.NOTHING})
    found = {}
    for tag in tags:
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            found[tag] = getattr(kind, tag).fget(defaults)
    return found


def _words(part: object, tag: str, known: frozenset[str], closed: bool = False) -> frozenset[str]:
    """One tag's words. Unless the vocabulary is `closed`, only a near miss of a known word is refused."""
    declared = getattr(part, tag, ())
    if type(declared) in (set, frozenset, tuple) and known.issuperset(declared):
        return frozenset(declared)
    name = getattr(part, "name", type(part).__name__)
    if isinstance(declared, str) or not isinstance(declared, Collection):
        raise FourfoldError(f'In {name}, `{tag}` is {declared!r}. Make it a set of words, such as {{"{min(known)}"}}.')
    words = frozenset(declared)
    for word in sorted(words - known):
        if closed or get_close_matches(word, known, cutoff=0.7):
            raise FourfoldError(f'In {name}, `{tag}` has the unknown word "{word}". {suggestion(word, sorted(known))}')
    return words
