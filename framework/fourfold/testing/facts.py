"""Each fact of a problem is honoured, or refused by name. The core refuses those that a part does not declare."""

import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError
from fourfold.model.decision import Decision
from fourfold.testing import tables
from fourfold.testing.subject import Breach, Subject, alike, expect


def weights(subject: Subject) -> None:
    """Let a row count as data.weights cases, as data.moments and data.mass do, or take "weights" out of `honours`."""
    X, y = tables.ordinary(120, classes=2, apart=0.3)
    if subject.slot.letter == "u":
        uneven = 1 + np.arange(120) % 3  # A rule that takes no priors feels only the weights within a class.
        _favours_a_class(subject, "weights", np.where(y, 30, 1) * uneven, np.where(y, 1, 30))
    elif subject.slot.letter != "a" and _honoured(subject, weights=1 + y):
        # The first column tells the class in the first half of the rows, and the second in the rest.
        early = np.arange(120) < 60
        X[:, :2] += 6 * y[:, None] * np.column_stack([early, ~early])
        first, second = (subject.data(X, y, weights=np.where(half, 30, 1)) for half in (early, ~early))
        if subject.slot.letter == "b":
            scorers = subject.bind(first), subject.bind(second)
            leads = [scorer.score((0,)) - scorer.score((1,)) for scorer in scorers]
            expect(leads[0] > leads[1], "A column gained nothing by telling the class of the heavier rows.")
            return
        repeated = [subject.data(X.repeat(w, axis=0), y.repeat(w)) for w in (1 + 9 * early, 10 - 9 * early)]
        if not alike(_spaces(subject, repeated[0], X), _spaces(subject, repeated[1], X)):
            expect(not alike(_spaces(subject, first, X), _spaces(subject, second, X)), "The weights changed nothing.")


def priors(subject: Subject) -> None:
    """Use data.priors, or weigh the rows by data.mass, or take "priors" out of `honours`."""
    if subject.slot.letter == "u":
        _favours_a_class(subject, "priors", [1, 30], [30, 1])


def loss(subject: Subject) -> None:
    """Decide or judge by data.loss[true, decided], or take "loss" out of `honours`."""
    dear = [[0, 1], [30, 0]]
    cheap = [[0, 30], [1, 0]]
    if subject.slot.letter == "u" and not subject.offers("probabilities"):  # Else the core applies it.
        _favours_a_class(subject, "loss", dear, cheap)
    elif subject.slot.letter == "a" and _honoured(subject, loss=dear):
        X, y = tables.ordinary(120, classes=2)
        first, second = (subject.answer(subject.data(X, y, loss=each)).reshape(3, -1) for each in (dear, cheap))
        expect(not alike(first, second), "The loss changed nothing.")
        data = subject.data(X, y, loss=dear)
        sure = 0.98 * np.eye(2)[[y, 1 - y]] + 0.01
        regret = np.diff(np.asarray(subject.losses(Decision().on_probabilities(sure), data), float), axis=0)[0]
        expect(regret[y == 1].mean() > 0.99 * regret[y == 0].mean(), "The dearer mistake lost less than the cheaper.")


def groups(subject: Subject) -> None:
    """A part's own leave-one-out must leave out the row's whole group: ignore the rows that data.hidden_from marks."""
    X, y, subjects = tables.twins(agreeing=True)
    if subject.slot.letter == "b":
        # The last two columns tell the class only to a row that can see its twin.
        shuffled = np.random.default_rng(0).permutation(y)
        versions = (X, shuffled), (X, y), (X + 6 * y[:, None], y)
        useless, found, telling = (subject.bind(subject.data(*v, groups=subjects)).score((1, 2)) for v in versions)
        expect(
            found - useless < 0.4 * (telling - useless), "It scores useless columns well if a group's rows are alike."
        )
    elif subject.slot.letter == "u":
        # A setting tuned with the twins in view makes the rule learn every row by heart, the single rows too.
        right = []
        for table in (X, y, subjects), tables.twins(agreeing=False):
            data = subject.data(*table[:2], groups=subjects)
            right.append((subject.decisions(data, X[:40]) == data.y[:40]).mean())
        expect(right[0] < max(0.97, right[1] + 0.1), "It learns noise by heart if a group's rows are alike.")


def require(subject: Subject) -> None:
    """Every step must keep the features in data.required. If you rank the features, put those first. In a
    SubsetSearch, start each set from evaluator.required, and choose among evaluator.free."""
    if subject.slot.letter != "t":
        return
    X, y = tables.ordinary(apart=2)
    X[:, 3] = np.random.default_rng(1).normal(size=len(y))  # No search would choose this column of its own accord.
    if not _honoured(subject, require=[3]):
        return
    try:
        steps = subject.steps(subject.data(X, y, require=[3]))
    except FourfoldError as error:
        expect("require" in str(error), f"It refused without naming the fact: {error}")
        return
    for step in steps:
        expect(3 in step.extractor.columns, f"Its step {step.key} leaves out a required feature.")


def _honoured(subject: Subject, **fact: object) -> bool:
    """Whether a system with this part takes the fact. If not, it must have refused it by name."""
    X, y = tables.ordinary(120, classes=2)
    try:
        subject.system.check(subject.dataset(X, y, **fact))
    except FourfoldError as error:
        if next(iter(fact)) not in str(error):
            raise Breach(f"It refused without naming the fact: {error}") from None
        return False
    return True


def _favours_a_class(subject: Subject, fact: str, second: object, first: object) -> None:
    """Facts that make the second class matter more, and less, must move the decisions that way."""
    if _honoured(subject, **{fact: second}):
        X, y = tables.ordinary(160, classes=2, apart=0.2)
        more, less = (subject.decisions(subject.data(X[:120], y[:120], **{fact: each}), X) for each in (second, first))
        expect((more != less).any(), f"The {fact} changed no decision.")
        expect(more.mean() > less.mean() - 0.1, f"A class was decided less often when the {fact} favoured it.")


def _spaces(subject: Subject, data: DataView, X: Array) -> Array:
    extractors = [step.extractor for step in subject.steps(data)]
    return np.concatenate([each.transform(X[:, list(each.columns)]).ravel() for each in extractors])


CHECKS = (weights, priors, loss, groups, require)
