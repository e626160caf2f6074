"""Several candidates on one set of features, made into one: the weighted mean of their probabilities."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold.data.view import DataView
from fourfold.design.folds import judged
from fourfold.design.loss_sums import LossSums
from fourfold.model.blend_rule import BlendRule
from fourfold.model.decision import Decision
from fourfold.numerics.probabilities import logarithms
from fourfold.plugin.candidate import Candidate, Selection
from fourfold.plugin.contracts import Discriminant, DiscriminantCriterion
from fourfold.plugin.fits import fitted_once
from fourfold.plugin.tags import Tags


def blended(selection: Selection, criterion: DiscriminantCriterion, data: DataView) -> Candidate:
    """The candidate that a selection of several amounts to. Its estimate is the loss of the mixed scores."""
    members = selection.members
    first = members[0]
    assert first.held_out is not None
    held_out = first.held_out
    mixed = np.tensordot(selection.weights, [each.held_out.probabilities for each in members if each.held_out], axes=1)
    outcome = Decision.for_problem(data).on_probabilities(mixed[None]).priced([first.price])
    tested = data.take(held_out.rows)
    (estimate,) = LossSums.of(judged(criterion, outcome, tested), held_out.mass, tested.groups).estimates()
    shares = (f"{weight:.2g} * {each.discriminant}" for weight, each in zip(selection.weights, members, strict=True))
    return attrs.evolve(  # type: ignore[misc]
        first,
        discriminant=f"blend({', '.join(shares)})",
        estimate=estimate.loss,
        standard_error=estimate.standard_error,
        held_out=attrs.evolve(held_out, by_fold=[logarithms(mixed)], **estimate._asdict()),
        origin=(first.search, first.step, Blend(tuple(each.part for each in members), selection.weights)),
    )


@attrs.frozen
class Blend:
    """The discriminant that fits some others to the same columns, and mixes their probabilities.

    Attributes:
        name: What it is called in messages.
        opaque: Its rule is too large for a person to read.
        members: Discriminants that give probabilities. One that takes no missing values gets them filled in.
        weights: One for each member. They add up to 1.

    Example:
        >>> import fourfold as ff
        >>> view = ff.read_table("sample:iris").view
        >>> members = tuple(ff.System(discriminant=name).discriminant for name in ("lda", "qda"))
        >>> ff.Blend(members, (0.7, 0.3)).fit(view).probabilities(view.X[:1]).round(2)
        array([[1., 0., 0.]])
    """

    name: ClassVar[str] = "blend"
    opaque: ClassVar[bool] = True
    members: tuple[Discriminant, ...]
    weights: tuple[float, ...]

    @property
    def offers(self) -> set[str]:
        """Probabilities, and missing values if any member takes them."""
        return {"probabilities", "missing_values"} if any(self._take_missing) else {"probabilities"}

    @property
    def honours(self) -> frozenset[str]:
        """The facts that every member honours."""
        return frozenset.intersection(*(Tags.of(member).honours for member in self.members))

    def fit(self, data: DataView) -> BlendRule:
        """Fit each member, unless `fitted_once` has its rule already.

        Args:
            data: The rows to learn from.
        """
        columns = range(len(data.column_names))
        rules = tuple(fitted_once(member, data, columns) for member in self.members)
        missing = np.isnan(data.with_missing())
        fills = data.X[missing.argmax(axis=0), columns]  # X shows what stands in for a missing value.
        incomplete = np.asarray(missing.any(axis=0))
        return BlendRule(rules, self.weights, self._take_missing, incomplete, np.where(incomplete, fills, data.centre))

    @property
    def _take_missing(self) -> tuple[bool, ...]:
        return tuple("missing_values" in Tags.of(member).offers for member in self.members)
