"""A designed system: the measurements that it needs, and the rule that decides from them."""

import os
import warnings
from typing import Any

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Array, Indices, Labels
from fourfold.data.dataset import partial_dataset
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError, FourfoldWarning, listing
from fourfold.model import model_file
from fourfold.model.candidate import Candidate
from fourfold.model.decision import Decision
from fourfold.model.formula import Formula
from fourfold.model.schema import InputSchema
from fourfold.plugin.capabilities import GivesProbabilities, LearnsOnline
from fourfold.plugin.contracts import DecisionRule, Extractor
from fourfold.plugin.extractors import output_names
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.pen import EXACT
from fourfold.records import record


@record("fourfold.Recognizer")
class Recognizer:
    """What `System.fit` returns. It never changes, and it does not hold the training table.

    It takes new cases by column name, as rows of the full table, or as just its `features`.

    Attributes:
        texts: The text of each slot of the system, with every setting spelled out.
        classes: The labels, sorted.
        label: The name of the class column, if the table came from a file.
        schema: How new cases are read and encoded.
        inputs: The encoded columns that the extractor reads.
        extractor: What makes the terms that the rule decides from.
        rule: What scores the classes.
        loss: `loss[true, decided]`, or None for the 0/1 loss.
        path: Every candidate that the design weighed.
        position: Where this one is in `path`.
        notes: Remarks on the design.
        digits: The digits that its formula needs.
        robust: Whether the system was robust.
        union: For a union of systems, the texts of the first three slots of each.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("forward(size=2)", "wilks", "lda").fit(ff.read_table("sample:iris"))
        >>> recognizer.features
        ['sepal width (cm)', 'petal length (cm)']
        >>> recognizer.predict([[3.5, 1.4]]).tolist()
        ['setosa']
    """

    texts: tuple[str, ...]
    classes: Labels
    label: str | None
    schema: InputSchema = attrs.field(metadata={"saved_as": "intake"})
    inputs: tuple[int, ...]
    extractor: Extractor
    rule: DecisionRule
    loss: Array | None
    path: tuple[Candidate, ...]
    position: int
    notes: tuple[str, ...]
    digits: int = EXACT
    robust: bool = False
    union: tuple[tuple[str, ...], ...] = ()
    _system: "fourfold.System | None" = attrs.field(default=None, metadata={"saved_as": None})

    def __repr__(self) -> str:
        return f"<Recognizer: {self.picked.discriminant} on {listing(self.features) or 'no feature'}>"

    def _repr_html_(self) -> str:
        return fourfold.report.notebook.recognizer_html(self)

    @property
    def system(self) -> "fourfold.System":
        """The system that was fitted. After `load`, only this needs the plugins of all its parts."""
        if self._system is not None:
            return self._system
        criterion = self.texts[3]
        products = self.union or (self.texts[:3],)
        return fourfold.System.any_of(
            *(fourfold.System(t, b, u, criterion, robust=self.robust) for t, b, u in products)
        )

    @property
    def features(self) -> list[str]:
        """The names of the measurements needed, in table order."""
        return list(self.schema.encoding.features)

    @property
    def support(self) -> list[int]:
        """Their positions in X, ascending."""
        return list(self.schema.support)

    @property
    def terms(self) -> list[str]:
        """The names of the columns that the rule decides from."""
        names = self.schema.encoding.column_names
        return output_names(self.extractor, [names[column] for column in self.inputs])

    @property
    def makes_terms(self) -> bool:
        """Whether the rule decides from anything but the measurements as they are."""
        return set(self.terms) != set(self.schema.encoding.column_names)

    @property
    def picked(self) -> Candidate:
        """The candidate of `path` that this is."""
        return self.path[self.position]

    @property
    def gives_probabilities(self) -> bool:
        """Whether `predict_proba` works."""
        return isinstance(self.rule, GivesProbabilities)

    @property
    def decision(self) -> Decision:
        """How the rule's scores become a class."""
        return Decision(self.loss)

    def predict(self, X: Any) -> Labels:
        """The class of each case.

        Args:
            X: A frame, an array or a list of rows. A Dataset's cases are its rows with a label and some weight.
        """
        return self.classes[self.decide(self.transform(X))]

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class for each case: cases x `classes`.

        Args:
            X: The cases, as for `predict`.
        """
        if not self.gives_probabilities:
            raise FourfoldError(
                f"{self.picked.discriminant} gives no probabilities. Use predict, or a discriminant that offers them."
            )
        probabilities = self.outcome(self.transform(X)).probabilities
        assert probabilities is not None
        return np.asarray(probabilities[0])

    def transform(self, X: Any) -> Array:
        """The cases in the feature space of `terms`.

        Args:
            X: The cases, as for `predict`.
        """
        encoded, notes = self.schema.encode(X)
        for note in notes:
            warnings.warn(note, FourfoldWarning, stacklevel=3)
        return self.extract(encoded)

    def extract(self, encoded: Array) -> Array:
        """The terms, for cases that are encoded already."""
        return self.extractor.transform(encoded.take(np.array(self.inputs, dtype=np.intp), axis=1))

    def outcome(self, terms: Array) -> Outcome:
        """What it decides, for cases that are in the feature space of `terms` already."""
        return self.decision.on_rule(self.rule, terms)

    def decide(self, terms: Array) -> Indices:
        """Just the decisions of `outcome`, as positions in `classes`."""
        return np.asarray(self.outcome(terms).decisions[0] if len(terms) else [], dtype=np.intp)

    def formula(self, digits: int | None = None) -> str:
        """The rule as Python, which sets `predicted` from a dict `row`; or, for a list of conditions, in words.

        Args:
            digits: The significant digits of its numbers. By default it has the fewest that decide the training rows
                as `predict` does.
        """
        if digits is not None and not (isinstance(digits, int) and 1 <= digits <= EXACT):
            raise FourfoldError(f"digits is {digits!r}, and must be a whole number from 1 to {EXACT}.")
        return self._formula.text(digits or self.digits)

    def digits_for(self, encoded: Array) -> int:
        """The fewest digits at which the formula decides some encoded cases as `predict` does."""
        return self._formula.fewest_digits(encoded)

    def update(self, X: Any, y: Any = None, weights: Any = None) -> "Recognizer":
        """A recognizer whose rule has learned from these cases too. The measurements and terms stay as they are.

        Args:
            X: The new cases, or a Dataset of them.
            y: Their classes, unless X is a Dataset.
            weights: Their weights, in the unit of the training rows' weights.
        """
        if not isinstance(self.rule, LearnsOnline):
            raise FourfoldError(f"{self.picked.discriminant} does not learn online. Fit again, with all the rows.")
        if isinstance(X, DataView):
            y = X.classes[X.y]
            weights = None if X.weights is None else X.weights * X.row_facts.weight_unit
        terms = self.transform(X)
        batch = partial_dataset(terms, y, weights=weights, groups=False)
        rule = self.rule.update(batch.with_columns(terms[batch.rows]))
        return attrs.evolve(self, rule=rule, digits=EXACT)  # type: ignore[misc]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, whole or not at all.

        Args:
            path: Where to write it. `load` opens it again.
        """
        model_file.write(self, path)

    @property
    def _formula(self) -> Formula:
        return Formula(self.schema, self.inputs, self.extractor, self.rule, self.decision, self.classes, self.picked)


def load(path: str | os.PathLike[str]) -> Recognizer:
    """Open a model file. No code in it is run.

    Args:
        path: A file from `Recognizer.save` or `fourfold fit`.

    Example:
        >>> import fourfold as ff
        >>> ff.System("all", None, "lda").fit(ff.read_table("sample:iris")).save("iris.fourfold")
        >>> ff.load("iris.fourfold").classes.tolist()
        ['setosa', 'versicolor', 'virginica']
    """
    loaded = model_file.read(path)
    if not isinstance(loaded, Recognizer):
        raise FourfoldError(f'"{path}" is damaged: it holds no recognizer.')
    return loaded
