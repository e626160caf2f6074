"""The extraction rule that expands the table into Φ-terms, and runs any search over them."""

import math
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from fourfold import (
    All,
    DataView,
    ExtractionRule,
    FeatureCriterion,
    FourfoldError,
    Scorer,
    Sized,
    Step,
    Subset,
    Tags,
    capabilities,
    quietly,
    settings,
    suggestion,
)
from fourfold_phi.terms import Term, Terms, count_terms, every_term

_MOST_TERMS = 1_000_000


def _are_terms(given: object) -> bool:
    terms = given if isinstance(given, tuple) else [()]
    return all(isinstance(term, tuple) and term and {*map(type, term)} <= {int, str} for term in terms)


@attrs.frozen
class PhiTerms:
    """Choose among products of the features: x₁, x₁², x₂, x₁x₂, x₂², x₃, ... up to `degree`.

    `search` runs over the terms, so its size counts terms, and a feature in no kept term is not measured. `features`
    may be a search over the measurements, which then runs `search` on the terms of each set that it tries.
    `without` leaves out terms, each given as its factors' names or positions. Polynomial terms are of standardised
    columns, unless scale is False. Legendre and Fourier terms are of columns whose range is mapped to [−1, 1], which
    is half a period. It refuses a Φ-space that would need more memory than `gigabytes`.
    """

    name: ClassVar[str] = "phi_terms"
    honours: ClassVar[set[str]] = {"weights"}
    degree: int = settings.whole(2, most=100)
    basis: str = settings.one_of("polynomial", "legendre", "fourier")
    search: ExtractionRule = settings.part("extraction", "search.forward")
    features: ExtractionRule = settings.part("extraction", "fourfold.all")
    scale: bool = settings.flag(True)
    without: tuple[tuple[int | str, ...], ...] = settings.setting(
        (), "a list of terms, such as [(0, 2), ('age', 'age')]", _are_terms
    )
    gigabytes: float = settings.number(4, least=0, above=True)

    def __attrs_post_init__(self) -> None:
        if isinstance(self.features, PhiTerms) or isinstance(self.search, PhiTerms):
            raise FourfoldError("phi_terms cannot search within phi_terms. Raise the degree instead.")
        for term in self.without:
            if len(term) > self.degree:
                raise FourfoldError(f"In phi_terms, `without` has {term}, which is no term of degree {self.degree}.")
        if "monotone" in Tags.of(self.features).needs and self.search != All():
            raise FourfoldError(f"In phi_terms, features={self.features.name} needs search=all to keep b monotone.")

    @property
    def uses_criterion(self) -> bool:
        return self.features != All() or Tags.of(self.search).uses_criterion

    @property
    def needs(self) -> set[str]:
        """A set of measurements scores as its best set of terms does, which may be of any size."""
        sized = isinstance(self.search, Sized) and self.search.size is not None
        return set() if sized or All() in (self.features, self.search) else {"comparable_sizes"}

    def check(self, data: DataView) -> None:
        """Let the rules inside check their own settings: `features` on the table, and `search` on its terms."""
        if isinstance(self.features, capabilities.ChecksTable):
            self.features.check(data)
        if isinstance(self.search, capabilities.ChecksTable):
            self._check_memory(data)
            self.search.check(_expanded(data, self._terms(data)))

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        self._check_memory(data)
        terms = self._terms(data)
        space = _TermSpace(data, terms, self.search, criterion)
        if self.features == All():
            return [space.lifted(step, range(terms.width)) for step in self.search.propose(space.data, criterion)]
        proposed = self.features.propose(data, space)
        pairs = [(outer, space.best(outer.extractor.columns)) for outer in proposed]
        exact = self.search == All()
        return [
            attrs.evolve(outer, extractor=inner.extractor, proven=outer.proven if exact or inner.proven else None)
            for outer, inner in pairs
        ]

    def _check_memory(self, data: DataView) -> None:
        count = count_terms(len(data.column_names), self.degree, self.basis)
        # The terms and a working copy, and the class scatter or the centred rows.
        scatter = count * (len(data.classes) + 2) if count < len(data) else 0
        cells = count * (2 * len(data) + max(len(data), scatter))
        if count > _MOST_TERMS or 8 * cells > self.gigabytes * 1e9:
            gigabytes = (8 * cells + 10**9 - 1) // 10**9
            raise FourfoldError(
                f"Degree {self.degree} on {len(data.column_names):,} columns makes {_large(count)} terms, which for "
                f"{len(data):,} rows need about {_large(gigabytes)} GB. The limits are {_MOST_TERMS:,} terms and "
                f"gigabytes={self.gigabytes:g}. Lower the degree, or choose some features first."
            )

    def _terms(self, data: DataView) -> Terms:
        width = len(data.column_names)
        low = data.X.min(axis=0)
        high = data.X.max(axis=0)
        centre = data.centre
        spread = data.spread
        if not self.scale:
            centre = np.zeros(width)
            spread = np.ones(width)
        elif self.basis != "polynomial":
            centre = (low + high) / 2
            spread = np.where(data.moments.scale > 0, (high - low) / 2, 1)
        terms = every_term(width, self.degree, self.basis)
        # Any function of a column with two values is linear in it, and two indicators of one feature are never both 1.
        binary = ((low == data.X) | (high == data.X)).all(axis=0) & (self.scale | (low == 0))
        owners = data.space.by_variable.owners.tolist()
        unwanted = self._unwanted(data)
        if binary.any() or unwanted:
            terms = [
                term
                for term in terms
                if all(number == 1 or not binary[column] for column, number in term)
                and len({owners[column] for column, _ in term}) == len(term)
                and self._factors(term, owners) not in unwanted
            ]
        if not terms:
            raise FourfoldError("In phi_terms, `without` leaves no term.")
        return Terms(tuple(range(width)), centre, spread, self.basis, tuple(terms))

    def _factors(self, term: Term, owners: Sequence[int]) -> tuple[int, ...]:
        orders = [(owners[column], (number + 1) // 2 if self.basis == "fourier" else number) for column, number in term]
        return tuple(sorted(feature for feature, order in orders for _ in range(order)))

    def _unwanted(self, data: DataView) -> set[tuple[int, ...]]:
        columns = data.source.names
        unwanted = set()
        for term in self.without:
            names = [columns[each] if isinstance(each, int) and 0 <= each < len(columns) else each for each in term]
            for name in names:
                if name not in columns and name not in data.variables:
                    raise FourfoldError(
                        f"In phi_terms, `without` names no column: {name!r}. {suggestion(str(name), columns)}"
                    )
            if set(names) <= set(data.variables):
                unwanted.add(tuple(sorted(data.variables.index(name) for name in names)))
        return unwanted


class _TermSpace:
    """The table of all the terms. To a search over the measurements it is a criterion, and its own scorer."""

    name = "phi_terms"

    def __init__(self, data: DataView, terms: Terms, search: ExtractionRule, criterion: FeatureCriterion) -> None:
        self._terms = terms
        self._search = search
        self._criterion = criterion
        self.offers = Tags.of(criterion).offers & {"monotone"} if search == All() else frozenset()
        self.data = _expanded(data, terms)
        self._scorer: Scorer | None = None

    def lifted(self, step: Step, positions: Sequence[int]) -> Step:
        """A step among some of the terms, as one on the measurements."""
        if not isinstance(step.extractor, Subset):
            raise FourfoldError(f"phi_terms needs a search that chooses terms, and {self._search.name} mixes them.")
        return attrs.evolve(step, extractor=self._terms.only([positions[each] for each in step.extractor.columns]))

    def best(self, columns: Sequence[int]) -> Step:
        """The best that the search finds among the terms of some columns."""
        within = set(columns)
        positions = [at for at, term in enumerate(self._terms.terms) if all(column in within for column, _ in term)]
        size = self._search.size if isinstance(self._search, Sized) else None
        enough = len(positions) > (size or 0)
        with quietly():
            steps = list(self._search.propose(self.data.select(positions), self._criterion)) if enough else []
        scored = [step for step in steps if step.score is not None and not math.isnan(step.score)]
        if scored:
            return self.lifted(max(scored, key=lambda step: step.score or 0.0), positions)
        self._scorer = self._scorer or self._criterion.bind(self.data)
        return Step(None, self._terms.only(positions), self._scorer.score(positions) if positions else -math.inf)

    def bind(self, data: DataView) -> "_TermSpace":
        return self

    def score(self, columns: Sequence[int]) -> float:
        return float(self.best(columns).score or 0.0)

    def chance(self, width: int) -> float:
        """The linear terms of a useless text feature alone could gain this much."""
        self._scorer = self._scorer or self._criterion.bind(self.data)
        if capabilities.has(self._scorer, capabilities.ScorerExtras.chance):
            return float(self._scorer.chance(width))
        return 0.0


def _large(number: int) -> str:
    return f"{number:,}" if number < 10**15 else f"10^{math.log10(number):.0f}"


def _expanded(data: DataView, terms: Terms) -> DataView:
    """The same rows, with a column for each term."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = terms.transform(data.X)
    if not max(values.max(), -values.min()) < 1e150:
        raise FourfoldError("Some Φ-terms are too large to square. Lower the degree, or leave scale True.")
    required = {((column, 1),) for column in data.space.columns_of(data.required)}
    positions = [position for position, term in enumerate(terms.terms) if term in required] if required else []

    def price(chosen: Sequence[int]) -> float:
        return data.space.price_of([column for each in chosen for column, _ in terms.terms[each]])

    return data.with_columns(values, required=positions, price=price if data.has("costs") else None)
