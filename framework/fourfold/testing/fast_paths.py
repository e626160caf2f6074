"""Each optional fast path gives the answer of the plain path, on singular data too."""

import itertools
from collections.abc import Iterator

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.numerics.probabilities import softmax
from fourfold.plugin.capabilities import (
    DiscriminantExtras,
    ExtractorExtras,
    GivesProbabilities,
    ScorerExtras,
    Trial,
    has,
)
from fourfold.plugin.contracts import DecisionRule
from fourfold.plugin.extractors import extracted
from fourfold.testing import tables
from fourfold.testing.subject import Subject, alike, expect, outcome_on

_LOOSE = 1e-4
"""A floor of 1e-10 leaves about six digits on singular data."""


def batch_scores(subject: Subject) -> None:
    """`additions` and `removals` must give what `score` gives for each changed set, or return None."""
    for trait, data in _tables(subject, "b"):
        scorer = subject.bind(data)
        plain = subject.bind(data)
        for method, columns, candidates in _changes(data):
            able = has(scorer, getattr(ScorerExtras, method))
            if not able or (found := getattr(scorer, method)(columns, candidates)) is None:
                continue
            expected = [plain.score(sorted({*columns} ^ {each})) for each in candidates.tolist()]
            expect(alike(found, expected, _LOOSE), f"On {trait}, {method} of {columns} gave {found}, not {expected}.")


def quadratic_form(subject: Subject) -> None:
    """The score must rise with the value of what `quadratic` returns, on every subset, or it must return None."""
    for trait, data in _tables(subject, "b"):
        scorer = subject.bind(data)
        form = scorer.quadratic() if has(scorer, ScorerExtras.quadratic) else None
        if form is not None:
            sets = [each for size in (1, 2, 3) for each in itertools.combinations(range(len(data.column_names)), size)]
            scores = np.array([scorer.score(each) for each in sorted(sets, key=form.value)])
            expect(alike(scores, np.sort(scores), _LOOSE), f"On {trait}, the form ranks the subsets differently.")


def prefixes(subject: Subject) -> None:
    """The scores on each number of leading columns must be those of a rule fitted to just those, or `prefixes` must
    return None. An extractor `leads` another only if its outputs are the other's first."""
    for trait, data in _tables(subject, "u"):
        if has(subject.part, DiscriminantExtras.prefixes) and (scores := subject.part.prefixes(data)) is not None:
            widths = [1, 2, len(data.column_names)]
            for width, found in zip(widths, scores(data.X, widths), strict=True):
                expected = _scores(subject.fit(data.select(range(width))), data.X[:, :width])
                expect(_agree(subject, found, expected), f"On {trait}, the first {width} columns score differently.")
    for trait, data in _tables(subject, "t"):
        spaces = [(step.extractor, extracted(data, step.extractor).X) for step in subject.steps(data)]
        for (first, head), (second, whole) in itertools.product(spaces, repeat=2):
            if has(first, ExtractorExtras.leads) and first.leads(second):
                expect(alike(head, whole[:, : head.shape[1]]), f"On {trait}, an extractor wrongly says that it leads.")


def trial(subject: Subject) -> None:
    """`trial(...).changes` must decide as a rule fitted to each changed set does, or mark that candidate inexact.
    Its `subset` must do so too, or return None."""
    part = subject.part
    if not has(part, DiscriminantExtras.trial):
        return
    for trait, data in _tables(subject, "u"):
        train = data.training(np.arange(len(data) // 4, len(data)))
        X = data.X[: len(data) // 4]
        for soft in {False, subject.offers("probabilities")}:
            tried = part.trial(train, X, soft)
            able = tried is None or has(tried, Trial.changes) or has(tried, Trial.subset)
            expect(able, "Its trial has neither `changes` nor `subset`.")
            if has(tried, Trial.changes):
                _check_trial(subject, tried, train, X, soft, trait)
            if has(tried, Trial.subset):
                _check_subsets(subject, tried, train, X, soft, trait)


def _check_subsets(subject: Subject, tried: Trial, train: DataView, X: Array, soft: bool, trait: str) -> None:
    for columns in ([1], [2, 0], [0, 1, 3], list(range(len(train.column_names)))):
        if (answer := tried.subset(np.array(columns, dtype=np.intp))) is not None:
            expected = _scores(subject.fit(train.select(columns)), X[:, columns])
            same = _agree(subject, np.asarray(answer), expected) if soft else _is_best(answer, expected)
            expect(same, f"On {trait}, its subset decides differently on the columns {columns}.")


def _check_trial(subject: Subject, tried: Trial, train: DataView, X: Array, soft: bool, trait: str) -> None:
    for method, columns, candidates in _changes(train):
        change = np.array(columns, dtype=np.intp), candidates, method == "additions"
        found, exact = tried.changes(*change)
        if not soft and has(tried, Trial.totals):
            payoffs = np.random.default_rng(0).random((len(train.classes), len(X)))
            totals, _ = tried.totals(payoffs)(*change)
            summed = payoffs[found[exact].astype(np.intp), np.arange(len(X))].sum(axis=1)
            expect(alike(totals[exact], summed), f"On {trait}, its totals are not those of its decisions.")
        for each, answer in zip(candidates[exact].tolist(), found[exact], strict=True):
            changed = sorted({*columns} ^ {each})
            expected = _scores(subject.fit(train.select(changed)), X[:, changed])
            same = _agree(subject, answer, expected) if soft else _is_best(answer, expected)
            expect(same, f"On {trait}, it decides differently on the columns {changed}.")


def leave_one_out(subject: Subject) -> None:
    """`leave_one_out` must give each row the scores of the rule fitted to all the other rows, or return None."""
    if not has(subject.part, DiscriminantExtras.leave_one_out):
        return
    for trait, data in _tables(subject, "u"):
        if (found := subject.part.leave_one_out(data)) is not None:
            others = [data.training(np.delete(np.arange(len(data)), row)) for row in range(len(data))]
            expected = np.array([_scores(subject.fit(rest), data.X[[row]])[0] for row, rest in enumerate(others)])
            expect(_agree(subject, found, expected), f"On {trait}, it differs from refitting.")


def decisions_only(subject: Subject) -> None:
    """With `decisions_only`, a row's loss must follow from its own decision, and from no probabilities. Remove that
    attribute, or make it so."""
    if subject.slot.letter == "a" and subject.tags.decisions_only:
        data = subject.data(*tables.ordinary())
        whole = outcome_on(data)
        bare = attrs.evolve(whole, probabilities=None, estimates=None)
        expect(alike(subject.losses(whole, data), subject.losses(bare, data)), "Probabilities change it.")
        always = np.arange(len(data.classes))[:, None].repeat(len(data), axis=1)
        table = np.asarray(subject.losses(attrs.evolve(bare, decisions=always), data))
        found = table[bare.decisions, np.arange(len(data))]
        expect(alike(found, subject.losses(bare, data)), "A row's loss depends on the decisions on other rows.")


def _tables(subject: Subject, letter: str) -> Iterator[tuple[str, DataView]]:
    if subject.slot.letter != letter:
        return
    X, y = tables.ordinary()
    plain = {"a plain table": (X, y), "two classes": tables.ordinary(classes=2)}
    yield from ((trait, subject.data(*table)) for trait, table in (plain | tables.awkward()).items())
    if "weights" in subject.tags.honours:
        yield "weighted rows", subject.data(X, y, weights=1 + np.arange(len(y)) % 4)
    if "priors" in subject.tags.honours:
        yield "given priors", subject.data(X, y, priors=[1, 2, 6])


def _changes(data: DataView) -> Iterator[tuple[str, tuple[int, ...], np.ndarray]]:
    for columns in ((), (2,), (2, 0), (3, 0, 1), (1,)):
        yield "additions", columns, np.setdiff1d(np.arange(len(data.column_names)), columns).astype(np.intp)
        if len(columns) > 1:
            yield "removals", columns, np.array(sorted(columns), dtype=np.intp)
    yield "removals", tuple(range(len(data.column_names))), np.arange(len(data.column_names))


def _scores(rule: DecisionRule, X: Array) -> Array:
    """A rule's scores as a fast path must give them: log probabilities, if it has probabilities."""
    if isinstance(rule, GivesProbabilities):
        return np.asarray(np.log(rule.probabilities(X) + 1e-300))
    return np.asarray(rule.scores(X))


def _agree(subject: Subject, found: Array, expected: Array) -> bool:
    if np.shape(found) != np.shape(expected) or not _is_best(found.argmax(axis=1), expected):
        return False
    return not subject.offers("probabilities") or alike(softmax(found), softmax(expected), _LOOSE)


def _is_best(decisions: np.ndarray, scores: Array) -> bool:
    """Whether each decision has the highest score, ties aside."""
    return alike(scores[np.arange(len(scores)), decisions], scores.max(axis=1))


CHECKS = (batch_scores, quadratic_form, prefixes, trial, leave_one_out, decisions_only)
