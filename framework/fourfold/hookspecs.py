"""The 4-tuple (t, b; u, a) as hooks.

A recognition system answers two questions, and each answer has a rule and a criterion that judges it:

    What is measured?    t proposes feature spaces,    b ranks them.
    How is it decided?   u decides the class,          a judges the candidates.

A plugin is a module that implements some of these hooks with `@fourfold.hookimpl`, and is named under the
entry-point group `fourfold`. The hooks return classes; `fourfold.plugin.contracts` says what the instances do.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pluggy

hookspec = pluggy.HookspecMarker("fourfold")
hookimpl = pluggy.HookimplMarker("fourfold")


class Recipe(NamedTuple):
    """A named system: its four parts in text form, and a sentence on what it is and where it comes from.

    `robust` is that of `System`.
    """

    extraction: str | None = None
    feature_criterion: str | None = None
    discriminant: str | None = None
    discriminant_criterion: str | None = None
    about: str = ""
    robust: bool | None = None


@hookspec
def fourfold_extraction_rules() -> Iterable[type]:  # type: ignore[empty-body]
    """t: parts that `propose(data, criterion)` feature spaces of each size."""


@hookspec
def fourfold_feature_criteria() -> Iterable[type]:  # type: ignore[empty-body]
    """b: parts that `bind(data)`, and then `score(columns)` for t. Higher is better."""


@hookspec
def fourfold_discriminants() -> Iterable[type]:  # type: ignore[empty-body]
    """u: parts that `fit(data)` a rule, which `scores(X)` each class. The highest wins."""


@hookspec
def fourfold_discriminant_criteria() -> Iterable[type]:  # type: ignore[empty-body]
    """a: parts that give the `losses(outcome, test)` of candidates, and so pick the size and the settings."""


@hookspec
def fourfold_systems() -> Mapping[str, Recipe]:  # type: ignore[empty-body]
    """Whole systems by name, for `System.named`. A plain tuple (t, b, u, a) serves as a Recipe."""
