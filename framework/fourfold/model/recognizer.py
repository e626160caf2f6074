"""A designed system: the measurements that it needs, and the rule that decides from them."""

import os
import warnings
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Array, Indices, Labels
from fourfold.data.dataset import partial_dataset
from fourfold.data.view import DataView
from fourfold.errors import FourfoldError, FourfoldWarning, listing
from fourfold.form.form import Form
from fourfold.model import blend_rule, model_file  # noqa: F401  A saved blend needs its record declared.
from fourfold.model.assessing import answers_with_notes, assessment_of, next_step
from fourfold.model.assessment import Assessment, NextStep
from fourfold.model.batch import Batch
from fourfold.model.calibration import Calibration, Recalibration
from fourfold.model.curvature import odds_intervals
from fourfold.model.decision import Decision, gives_probabilities
from fourfold.model.deferred import Deferred, settled
from fourfold.model.effects import Effect, find_effects
from fourfold.model.exporting import changes_in_single, exported, flash_of
from fourfold.model.forming import form_of
from fourfold.model.formula import fewest_digits, formula_of
from fourfold.model.one_case import as_mapping, features_of_one
from fourfold.model.profile import Profile
from fourfold.model.provenance import Provenance
from fourfold.model.reasons import Reason, find_reasons
from fourfold.model.schema import InputSchema
from fourfold.model.shortcut import Shortcut
from fourfold.model.stages import Stage, Verdicts, stopped_early
from fourfold.model.thresholds import Abstention, OperatingPoint
from fourfold.plugin.candidate import Candidate
from fourfold.plugin.capabilities import LearnsOnline, StopsEarly
from fourfold.plugin.contracts import DecisionRule, Extractor
from fourfold.plugin.extractors import output_names
from fourfold.plugin.outcome import Outcome
from fourfold.plugin.pen import EXACT
from fourfold.records import record


@record("fourfold.Recognizer")
class Recognizer:
    """What `System.fit` returns. It never changes, and it does not hold the training table.

    Its `profile` and `digits` are worked out when they are first needed. Until then it keeps a copy of the chosen
    features in memory. A saved or pickled recognizer has the results, and never that copy.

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
        robust: Whether the system was robust.
        union: For a union of systems, the texts of the first three slots of each.
        calibration: What turns the rule's probabilities into calibrated ones, if anything does.
        operating_point: The threshold for a target of sensitivity or specificity, if one was asked for.
        abstention: The confidence below which it makes no call, if that was asked for.
        sensor_columns: The columns that it needs of each sensor that was declared.
        staged: Whether it was designed to measure in stages. Its `extractor` and `rule` are then those of the last.
        stages: Each `Stage`, if it is staged or its rule stops by itself once it is sure.
        class_weights: Where there is a loss and the priors are the classes' shares, the weight of each class so far.
        balanced: Whether the loss follows from the priors.
        provenance: Its `version`, `seed`, `table_hash` and `measured` error. An older model has none.
        batch: If that error holds only for the known levels of some column, that `column` and its `levels`.
        covariance: That of the coefficients of a logistic or additive rule, from which its effects get intervals.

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
    _digits: int | Deferred[int] = attrs.field(default=EXACT, metadata={"save": settled})
    robust: bool = False
    union: tuple[tuple[str, ...], ...] = ()
    calibration: Calibration | Recalibration | None = None
    operating_point: OperatingPoint | None = None
    abstention: Abstention | None = None
    _profile: Profile | Deferred[Profile] | None = attrs.field(default=None, metadata={"save": settled})
    provenance: Provenance | None = None
    sensor_columns: dict[str, tuple[str, ...]] = attrs.field(factory=dict)
    staged: bool = False
    stages: tuple[Stage, ...] = ()
    class_weights: Array | None = None
    balanced: bool = False
    batch: Batch | None = None
    covariance: Array | None = None
    _system: "fourfold.System | None" = attrs.field(default=None, metadata={"saved_as": None})

    def __attrs_post_init__(self) -> None:
        if self.schema.label != self.label:
            object.__setattr__(self, "schema", attrs.evolve(self.schema, label=self.label))  # type: ignore[misc]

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
        receptor = None if self.schema.reception is None else self.schema.reception.text
        return fourfold.System.any_of(
            *(fourfold.System(t, b, u, criterion, robust=self.robust, receptor=receptor) for t, b, u in products)
        )

    @property
    def digits(self) -> int:
        """The digits that its formula needs."""
        return settled(self._digits)

    @property
    def profile(self) -> Profile | None:
        """A summary of the chosen features in training. An older model has none."""
        return None if self._profile is None else settled(self._profile)

    @property
    def features(self) -> list[str]:
        """The names of the columns needed, in table order."""
        return list(self.schema.encoding.features)

    @property
    def sensors(self) -> list[str]:
        """The names of the sensors needed. A column that belongs to no sensor counts as one."""
        return list(self.picked.features)

    @property
    def channels(self) -> list[str]:
        """If it takes raw cases, the channels that its features read."""
        return [] if self.schema.reception is None else list(self.schema.reception.channels)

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
    def class_of_interest(self) -> int | None:
        """The position in `classes` of the positive class if one was named, or else of the second of two."""
        if self.provenance is not None and self.provenance.positive is not None:
            return self.provenance.positive
        return 1 if len(self.classes) == 2 else None

    @property
    def decision(self) -> Decision:
        """How the rule's scores become a class."""
        return Decision(self.loss, self.calibration, self.operating_point, self.abstention)

    def predict(self, X: Any) -> Labels:
        """The class of each case, or None where a recognizer that may abstain does.

        It warns of cases that are empty or unusual, and still gives its best guess for them. `assess` marks them.
        In stages, it fills a missing value that a case's stages need, where `assess` and `next` ask for it.

        Args:
            X: A frame, an array, a list of rows or one case. Of a Dataset, the rows with a label and some weight.
        """
        return self._answers(X, self._labels)

    def _labels(self, encoded: Array) -> Labels:
        if self.abstention is None and not self.staged:
            return self.classes[self.decide(self.extract(encoded))]
        verdicts = self.verdicts(encoded)
        labels: Labels = self.classes[verdicts.outcome.decisions[0]]
        if verdicts.calls is not None:
            labels = labels.astype(object)
            labels[~verdicts.calls] = None
        return labels

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class for each case: cases x `classes`.

        Args:
            X: The cases, as for `predict`.
        """
        return self._answers(X, self._probabilities)

    def _probabilities(self, encoded: Array) -> Array:
        probabilities = self.verdicts(encoded).outcome.probabilities
        if probabilities is None:
            raise FourfoldError(
                f"{self.picked.discriminant} gives no probabilities. Use predict, or a discriminant that offers them."
            )
        return np.asarray(probabilities[0])

    def assess(self, X: Any, final: bool = False) -> Assessment:
        """The class and the probabilities of each case, with a status that says whether to trust them. It never warns.

        In stages, a missing value or an absent column has not been measured yet. A case that needs it gets no class,
        and the Assessment says what to `measure`.

        Args:
            X: The cases, as for `predict`.
            final: Whether nothing more can be measured, so that every case is decided with its missing values filled.
        """
        return assessment_of(self, X, asks=self.staged and not final)

    def next(self, row: Any, unavailable: Iterable[str] = ()) -> NextStep:
        """From what is known of one case, either what to `measure` next or the class that is `predicted`.

        A recognizer with no stages asks for all its features at once.

        Args:
            row: A dict or a pandas Series. What it lacks, or holds as None or NaN, has not been measured.
            unavailable: Features or sensors that cannot be measured. They are filled in as missing values.
        """
        return next_step(self, row, unavailable)

    def why(self, X: Any) -> list[list[Reason]]:
        """For each case, up to three of its values that speak most for its class, each with its `feature` and `weight`.

        Args:
            X: The cases, as for `predict`.
        """
        reading = self.schema.read(self.schema.completed(X)[0] if self.staged else X)
        return find_reasons(reading, self.schema.encoding, self.profile, lambda rows: self.verdicts(rows).outcome)

    def effects(self) -> list[Effect]:
        """How each feature moves `predict_proba` while the others are typical, strongest first.

        In stages they are those of the last, since a typical case may stop before most features are measured.
        """
        if self.profile is None:
            raise FourfoldError("This model was saved by an early version, and lacks its features' ranges. Fit again.")
        return find_effects(
            self.schema.encoding,
            self.profile,
            self.classes,
            self.class_of_interest,
            self.unstaged()._probabilities,
            partial(odds_intervals, self),
        )

    def unstaged(self) -> "Recognizer":
        """The recognizer that gives every case to its last stage. One that was not fitted in stages is the same."""
        return attrs.evolve(self, staged=False, stages=()) if self.staged else self  # type: ignore[misc]

    def transform(self, X: Any) -> Array:
        """The cases in the feature space of `terms`.

        Args:
            X: The cases, as for `predict`.
        """
        return self._answers(X, self.extract)

    def _answers(self, X: Any, answer: Callable[[Array], Labels]) -> Labels:
        case = as_mapping(X) if self.schema.reception is None else features_of_one(X, self.schema.reception)
        names_a_batch = case is not None and self.batch is not None and self.batch.column in case
        if case is not None and not names_a_batch and (encoded := self._shortcut.encoded(case)) is not None:
            return answer(encoded)
        answers, notes = answers_with_notes(self, X, answer)
        for note in notes:
            warnings.warn(note, FourfoldWarning, stacklevel=3)
        return answers

    def verdicts(self, encoded: Array) -> Verdicts:
        """What it decides, and at which stage, for cases that are encoded already."""
        terms = self.extract(encoded)
        outcome = self.outcome(terms)
        last = Verdicts(outcome, self.decision.calls(outcome))
        if self.staged:
            return stopped_early(self.stages, encoded, last, self.decision)
        if self.stages and isinstance(self.rule, StopsEarly):
            return attrs.evolve(last, stops=self.rule.used(terms) - 1)
        return last

    def extract(self, encoded: Array) -> Array:
        """The terms, for cases that are encoded already."""
        return self.extractor.transform(encoded.take(np.array(self.inputs, dtype=np.intp), axis=1))

    def outcome(self, terms: Array) -> Outcome:
        """What its `rule` decides, for cases that are in the feature space of `terms` already."""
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
        return formula_of(self, digits or self.digits)

    def export(self, to: str, *, precision: str | None = None, name: str | None = None) -> str | bytes:
        """The whole recognizer as a program that decides as `assess` does, and needs nothing from Fourfold.

        Args:
            to: "c", "h" for its header, "sql", "python", "html", "onnx" for bytes, or a language that a plugin adds.
            precision: For C, "double" or "single". Left out, it is "double".
            name: For C, what every symbol starts with.
        """
        return exported(self, to, precision=precision, name=name)

    @property
    def flash(self) -> int:
        """The most bytes of code and constants that its C takes on a Cortex-M4F, in single precision."""
        return flash_of(self)

    def changes_in_single_precision(self, X: Any = None) -> tuple[int, int]:
        """How many cases get another decision in single precision, and how many were tried.

        Args:
            X: The cases. Left out, they are made up.
        """
        return changes_in_single(self, X)

    def form(self) -> Form:
        """The whole recognizer as arithmetic, which is what the writer of a language is given."""
        return form_of(self)

    def digits_for(self, encoded: Array) -> int:
        """The fewest digits at which the formula decides some encoded cases as `predict` does."""
        return fewest_digits(self, encoded)

    def recalibrated(self, X: Any, y: Any = None, *, groups: Any = None, weights: Any = None) -> "Recognizer":
        """The same rule, with a slope and an intercept that fit its probabilities to another cohort.

        Its measured error is then that of cross-validation on this cohort. A threshold keeps deciding the same cases.

        Args:
            X: The cohort's cases, or a Dataset of them.
            y: Their classes, unless X is a Dataset.
            groups: Each case's subject, as for `score`.
            weights: Each case's weight, as for `score`.
        """
        return fourfold.score(self, X, y, groups=groups, weights=weights).recalibrated().recognizer

    def update(self, X: Any, y: Any = None, weights: Any = None) -> "Recognizer":
        """A recognizer whose rule has learned from these cases too. The measurements and terms stay as they are.

        So do its calibration and any threshold, which only held-out rows could set anew. It warns of a threshold.

        Args:
            X: The new cases, or a Dataset of them.
            y: Their classes, unless X is a Dataset.
            weights: Their weights, in the unit of the training rows' weights.
        """
        if not isinstance(self.rule, LearnsOnline):
            raise FourfoldError(f"{self.picked.discriminant} does not learn online. Fit again, with all the rows.")
        if len(self.stages) > 1 and self.staged:
            raise FourfoldError("A recognizer in stages does not learn online. Fit again, with all the rows.")
        if isinstance(X, DataView):
            y = X.classes[X.y]
            weights = None if X.weights is None else X.weights * X.row_facts.weight_unit
        terms = self.transform(X)
        batch = partial_dataset(terms, y, weights=weights, groups=False)
        rule = self.rule.update(batch.with_columns(terms[batch.rows]))
        if self.operating_point is not None or self.abstention is not None:
            warnings.warn(
                "The threshold was set for the rule before this update, and may no longer meet its target. "
                "Check it on other rows with fourfold.score, or fit again.",
                FourfoldWarning,
                stacklevel=2,
            )
        # The error that was measured is that of the earlier rule.
        provenance = self.provenance and attrs.evolve(self.provenance, measured=None)  # type: ignore[misc]
        updated = attrs.evolve(self, rule=rule, digits=EXACT, provenance=provenance)  # type: ignore[misc]
        return updated._with_shares_after(batch)

    def _with_shares_after(self, batch: DataView) -> "Recognizer":
        """A balanced loss, and the priors that a calibration falls back on, follow the classes' shares."""
        if self.class_weights is None:
            return self
        facts = batch.row_facts
        added = np.bincount(facts.positions_in(self.classes), batch.weights, len(self.classes))
        class_weights = self.class_weights + added * facts.weight_unit
        shares = class_weights / class_weights.sum()
        loss = (1 - np.eye(len(shares))) / shares[:, None] if self.balanced else self.loss
        calibration = self.calibration and attrs.evolve(self.calibration, centre=np.log(shares))  # type: ignore[misc]
        return attrs.evolve(self, class_weights=class_weights, loss=loss, calibration=calibration)  # type: ignore[misc]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, whole or not at all.

        Args:
            path: Where to write it. `load` opens it again.
        """
        model_file.write(self, path)

    @cached_property
    def _shortcut(self) -> Shortcut:
        return Shortcut.of(self.schema, self.profile)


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
