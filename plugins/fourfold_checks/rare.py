"""Classes that the rule mostly misses: because they are rare, or because no test is fair to them."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

import fourfold as ff

_MOST_NAMED = 5


def untrained(review: ff.Review) -> Iterator[ff.Caution]:
    data = review.data
    if not (labels := data.classes[_never_in_training(review)].tolist()):
        return
    cause = "all its rows fall in one fold"
    if data.has("time"):
        cause = "its rows come late in time"
    elif data.groups is not None:
        cause = "its rows lie in one group"
    first = f"The class {ff.listing(labels)}" if len(labels) == 1 else f"Each of the classes {ff.listing(labels)}"
    yield ff.Caution(
        "untrained",
        "a class is never in training when it is tested",
        f"{first} is never in training when it is tested, because {cause}. So those rows count as wrong. The saved "
        "model has learned from them, but nothing measures how well it will find such a class.",
        tuple(labels),
        advice=f"To measure that, add rows of it from {'another group' if data.groups is not None else 'elsewhere'}.",
    )


def rare(review: ff.Review) -> Iterator[ff.Caution]:
    """A class is rare if it is under half as common as if all were equal."""
    data = review.data
    recall = review.result.recall
    if data.has("loss") or review.result.aimed_at is not None or review.result.tells_nothing:
        return
    is_missed = (data.priors < 0.5 / len(data.classes)) & (np.array(list(recall.values())) < 0.5)
    if not is_missed.any() or not (missed := data.classes[is_missed & ~_never_in_training(review)].tolist()):
        return

    def found(shares: dict[object, float]) -> str:
        return " and ".join(f'{shares[label]:.1%} of "{label}"' for label in missed[:_MOST_NAMED])

    caution = ff.Caution(
        "rare",
        "a rare class is mostly missed",
        f"The rule finds only {found(recall)}, because missing a rare class adds little to the error.",
        tuple(missed),
        premise="For balanced loss",
        figures={label: recall[label] for label in missed},
    )
    if (alike := review.decided_alike()) is not None:
        wish = f"With every class counting alike, as under {ff.option('loss', 'balanced')}"
        found_too = f"{caution.found} {wish}, the same rule finds {found(alike.recall)}."
        yield attrs.evolve(caution, found=found_too, premise="Then", result=alike)
        return
    try:
        balanced = review.tried(loss="balanced")
    except ff.FourfoldError as error:
        yield attrs.evolve(caution, refusal=str(error))
        return
    yield attrs.evolve(
        caution,
        found=f"{caution.found} With {ff.option('loss', 'balanced')} it finds {found(balanced.recall)}.",
        result=balanced,
        recognizer=review.system.fit(data, loss="balanced", jobs=review.jobs),
    )


def _never_in_training(review: ff.Review) -> ff.Mask:
    """The classes that were absent from training in every test of their rows."""
    y = review.data.y
    count = len(review.data.classes)
    tested = np.zeros(count, dtype=bool)
    learned = np.zeros(count, dtype=bool)
    for train, test in review.splits:
        in_test = np.bincount(y[test], minlength=count) > 0
        tested |= in_test
        learned |= in_test & (np.bincount(y[train], minlength=count) > 0)
    return tested & ~learned
