"""A part's tags and optional methods are found by name, so a misspelled one would silently do nothing."""

from collections.abc import Collection
from difflib import SequenceMatcher

import attrs

from fourfold.errors import FourfoldError
from fourfold.plugin import capabilities as can
from fourfold.plugin.tags import Tags
from fourfold.testing import tables
from fourfold.testing.subject import Breach, Subject, expect


def _members(*protocols: type) -> set[str]:
    return {name for protocol in protocols for name in vars(protocol) if not name.startswith("_")}


_TAGS = set(attrs.fields_dict(Tags))
_JUDGE_VALUES = {"pick", "calibrate", "has_target"}
_OF_JUDGE = _JUDGE_VALUES | {"choose", "verdict", "limit_on_loss"}
_OF_PART = _members(can.ChecksTable, can.SuitsSomeTables, can.DiscriminantExtras)
_OF_SCORER = _members(can.ScorerExtras)
_OF_EXTRACTOR = _members(can.ExtractorExtras, can.HasFormula)
_OF_RULE = _members(
    can.GivesProbabilities,
    can.GivesEstimates,
    can.HasFormula,
    can.HasSentences,
    can.HasImportances,
    can.StopsEarly,
    can.LearnsOnline,
    can.RuleExtras,
)
_VALUES = _TAGS | _JUDGE_VALUES | {"empty", "notes", "importances"}
"""The names that are not those of methods, and so may be fields."""


def declaration(subject: Subject) -> None:
    """Make the class with @attrs.frozen and a docstring. Declare `name`, `offers`, `needs` and `honours` as ClassVar,
    the last three as sets of words."""
    part = subject.given
    settings = _fields_of(part)
    expect(not settings & {"name", "offers", "needs", "honours"}, "A declaration is one of its settings.")
    expect(part.name.isidentifier(), "Its name is not one word.")
    expect(type(part).__doc__, "It has no docstring for `fourfold explain` to show.")
    expect(_is_frozen(part), "It is not frozen.")
    try:
        Tags.of(part)
    except FourfoldError as error:
        raise Breach(str(error)) from None


def spelling(subject: Subject) -> None:
    """Fourfold finds tags and optional methods by their exact names, which fourfold.Tags and fourfold.capabilities
    list. Correct the name or, if it means something else, start it with an underscore."""
    _refuse_near_misses("It", subject.given, _TAGS | _OF_JUDGE | _OF_PART)
    data = subject.data(*tables.ordinary())
    match subject.slot.name:
        case "extraction":
            for step in subject.steps(data):
                _refuse_near_misses("Its extractor", step.extractor, _OF_EXTRACTOR)
        case "feature_criterion":
            _refuse_near_misses("Its scorer", subject.bind(data), _OF_SCORER)
        case "discriminant":
            _refuse_near_misses("Its rule", subject.fit(data), _OF_RULE)


def _refuse_near_misses(owner: str, value: object, known: Collection[str]) -> None:
    present = {name for name in dir(value) if not name.startswith("_")}
    fields = _fields_of(value)
    for wanted in sorted(set(known) - present):
        # A setting called `trials` is no attempt at the method `trial`.
        suspects = present if wanted in _VALUES else present - fields
        for name in sorted(suspects.difference(known)):
            expect(not _is_near(name, wanted), f'{owner} has `{name}`, which is never used. Did you mean "{wanted}"?')


def _fields_of(value: object) -> set[str]:
    cls: type = type(value)
    return set(attrs.fields_dict(cls)) if attrs.has(cls) else set()


def _is_near(name: str, wanted: str) -> bool:
    """Whether letters are swapped, or few differ. Words such as `nodes` and `notes` are far enough apart."""
    name = name.casefold()
    return sorted(name) == sorted(wanted) or SequenceMatcher(None, name, wanted).ratio() >= 0.85


def _is_frozen(part: object) -> bool:
    try:
        delattr(part, "no_such_attribute")
    except AttributeError as error:
        return isinstance(error, attrs.exceptions.FrozenInstanceError)
    return False
