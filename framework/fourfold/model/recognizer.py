"""A designed system: the measurements that it needs, and the rule that decides from them."""

import os
import warnings
from typing import Any
from weakref import WeakKeyDictionary

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Array, Indices, Labels
from fourfold.data.dataset import partial_dataset
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError, FourfoldWarning, listing
from fourfold.model import model_file
from fourfold.model.assessment import Assessment, Doubts
from fourfold.model.calibration import Calibration
from fourfold.model.candidate import Candidate
from fourfold.model.decision import Decision, gives_probabilities
from fourfold.model.formula import Formula
from fourfold.model.one_case import as_mapping
from fourfold.model.profile import Profile
from fourfold.model.provenance import Provenance
from fourfold.model.reasons import Reason, find_reasons
from fourfold.model.schema import InputSchema
from fourfold.model.shortcut import Shortcut
from fourfold.model.thresholds import Abstention, OperatingPoint
from fourfold.plugin.capabilities import LearnsOnline
from fourfold.plugin.contracts import DecisionRule, Extractor
from fourfold.plugin.extractors import output_names
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.pen import EXACT
from fourfold.records import record


@record("fourfold.Recognizer")
class Recognizer:
    """What `System.fit` returns. It never changes, and it does not hold the training table.

    It takes new cases by column name, as rows of the full table, or as just its `features`. One case may also be a dict
    or a pandas Series, and its answer is then an array of one.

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
        calibration: What turns the rule's probabilities into calibrated ones, if anything does.
        operating_point: The threshold for a target of sensitivity or specificity, if one was asked for.
        abstention: The confidence below which it makes no call, if that was asked for.
        profile: A summary of the chosen features in training. An older model has none.
        sensor_columns: The columns that it needs of each sensor that was declared.
        provenance: Its `version`, `seed`, `table_hash` and `measured` error. An older model has none.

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
    calibration: Calibration | None = None
    operating_point: OperatingPoint | None = None
    abstention: Abstention | None = None
    profile: Profile | None = None
    provenance: Provenance | None = None
    sensor_columns: dict[str, tuple[str, ...]] = attrs.field(factory=dict)
    _system: "fourfold.System | None" = attrs.field(default=None, metadata={"saved_as": None})

    def __repr__(self) -> str:
        return f"<Recognizer: {self.picked.discriminant} on {listing(self.sensors) or 'no feature'}>"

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
        """The names of the columns needed, in table order."""
        return list(self.schema.encoding.features)

    @property
    def sensors(self) -> list[str]:
        """The names of the sensors needed. A column that belongs to no sensor counts as one."""
        return list(self.picked.features)

    @property
    def support(self) -> list[int]:
        """The positions of `features` in X, ascending."""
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
        return gives_probabilities(self.rule)

    @property
    def decision(self) -> Decision:
        """How the rule's scores become a class."""
        return Decision(self.loss, self.calibration, self.operating_point, self.abstention)

    def predict(self, X: Any) -> Labels:
        """The class of each case, or None where a recognizer that may abstain does.

        It warns of cases that are empty or unusual, and still gives its best guess for them. `assess` marks them.

        Args:
            X: A frame, an array, a list of rows or one case. Of a Dataset, the rows with a label and some weight.
        """
        terms = self.transform(X)
        if self.abstention is None:
            return self.classes[self.decide(terms)]
        outcome = self.outcome(terms)
        labels: Labels = self.classes[outcome.decisions[0]].astype(object)
        labels[np.logical_not(self.decision.calls(outcome))] = None  # type: ignore[arg-type]
        return labels

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class for each case: cases x `classes`.

        Args:
            X: The cases, as for `predict`.
        """
        probabilities = self.outcome(self.transform(X)).probabilities
        if probabilities is None:
            raise FourfoldError(
                f"{self.picked.discriminant} gives no probabilities. Use predict, or a discriminant that offers them."
            )
        return np.asarray(probabilities[0])

    def assess(self, X: Any) -> Assessment:
        """The class and the probabilities of each case, with a status that says whether to trust them. It never warns.

        Args:
            X: The cases, as for `predict`.
        """
        reading = self.schema.read(X)
        outcome = self.outcome(self.extract(reading.encoded))
        doubts = Doubts.of(reading, self.profile, self.decision.calls(outcome))
        predicted = self.classes[outcome.decisions[0]].astype(object)
        predicted[doubts.empty | doubts.unsure] = None
        probabilities = outcome.probabilities
        if probabilities is not None:
            probabilities = np.where(doubts.empty[:, None], np.nan, probabilities[0])
        notes = fourfold.report.doubts.doubt_notes(self, reading, doubts, guesses=False)
        return Assessment(predicted, probabilities, doubts.status, doubts.unusual, (*reading.notes, *notes))

    def why(self, X: Any) -> list[list[Reason]]:
        """For each case, up to three of its values that speak most for its class, each with its `feature` and `weight`.

        Args:
            X: The cases, as for `predict`.
        """
        reading = self.schema.read(X)
        return find_reasons(
            reading, self.schema.encoding, self.profile, lambda encoded: self.outcome(self.extract(encoded))
        )

    def transform(self, X: Any) -> Array:
        """The cases in the feature space of `terms`.

        Args:
            X: The cases, as for `predict`.
        """
        case = as_mapping(X)
        encoded = None if case is None else _shortcut(self).encoded(case)
        if encoded is None:
            reading = self.schema.read(X)
            encoded = reading.encoded
            doubts = Doubts.of(reading, self.profile, None)
            for note in (*reading.notes, *fourfold.report.doubts.doubt_notes(self, reading, doubts, guesses=True)):
                warnings.warn(note, FourfoldWarning, stacklevel=3)
        return self.extract(encoded)

    def extract(self, encoded: Array) -> Array:
        """The terms, for cases that are encoded already."""
        return self.extractor.transform(encoded.take(np.array(self.inputs, dtype=np.intp), axis=1))

    def outcome(self, terms: Array) -> Outcome:
        """What it decides, for cases that are in the feature space of `terms` already."""
        if not len(terms):
            soft = np.empty((1, 0, len(self.classes))) if self.gives_probabilities else None
            return Outcome(np.empty((1, 0), dtype=np.intp), soft, scores=np.empty((1, 0, len(self.classes))))
        return self.decision.on_rule(self.rule, terms)

    def decide(self, terms: Array) -> Indices:
        """Just the decisions of `outcome`, as positions in `classes`."""
        return self.decision.classes(self.rule, terms) if len(terms) else np.empty(0, dtype=np.intp)

    def formula(self, digits: int | None = None) -> str:
        """The rule as Python, which sets `predicted` from a dict `row`; or, for a list of conditions, in words.

        Args:
            digits: The significant digits of its numbers. By default it has the fewest that decide the training rows
                as `predict` does.
        """
        if digits is not None and not (isinstance(digits, int) and 1 <= digits <= EXACT):
            raise FourfoldError(f"digits is {digits!r}, and must be a whole number from 1 to {EXACT}.")
        return self._formula.text(digits or self.digits)

    def export(self, to: str) -> str | bytes:
        """The whole recognizer as a program that decides as `predict` does, and needs nothing from Fourfold.

        Args:
            to: "c", "sql" or "python" for text, "onnx" for bytes, or a language that a plugin adds.
        """
        return fourfold.export.languages.exported(self, to)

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
        # The error that was measured is that of the earlier rule.
        provenance = self.provenance and attrs.evolve(self.provenance, measured=None)  # type: ignore[misc]
        return attrs.evolve(self, rule=rule, digits=EXACT, provenance=provenance)  # type: ignore[misc]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, whole or not at all.

        Args:
            path: Where to write it. `load` opens it again.
        """
        model_file.write(self, path)

    @property
    def _formula(self) -> Formula:
        return Formula(self.schema, self.inputs, self.extractor, self.rule, self.decision, self.classes, self.picked)


_shortcuts: WeakKeyDictionary[Recognizer, Shortcut] = WeakKeyDictionary()


def _shortcut(recognizer: Recognizer) -> Shortcut:
    """It is kept outside the recognizer, which never changes."""
    if (known := _shortcuts.get(recognizer)) is None:
        known = _shortcuts[recognizer] = Shortcut.of(recognizer.schema, recognizer.profile)
    return known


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
