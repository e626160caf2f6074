"""A designed system: the measurements that it needs, and the rule that decides from them."""

import os
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Labels
from fourfold.data.dataset import Dataset
from fourfold.design import model_file
from fourfold.design.formula import EXACT, fewest_digits, formula_of
from fourfold.design.intake import Intake
from fourfold.design.path import Candidate
from fourfold.document import Heading, Names, to_html
from fourfold.errors import FourfoldError, FourfoldWarning, counted, listing
from fourfold.parts.contracts import DecisionRule, Extractor
from fourfold.parts.describing import headline_of
from fourfold.parts.extractors import output_names
from fourfold.parts.outcome import Outcome
from fourfold.records import record

if TYPE_CHECKING:
    from fourfold.design.system import System


@record
class Recognizer:
    """What `System.fit` returns. It takes cases by column name, as the full table, or as just its `features`.

    `inputs` are the encoded columns that the extractor reads. `loss` is None for the 0/1 loss. `label` is the name of
    the class column, if the table came from a file. `notes` are remarks on the design. `digits` are those that its
    formula needs; they are worked out from the training rows when it is first printed or saved. `robust` is the
    system's.
    """

    texts: tuple[str, ...]
    classes: Labels
    label: str | None
    intake: Intake
    inputs: tuple[int, ...]
    extractor: Extractor
    rule: DecisionRule
    loss: Array | None
    path: tuple[Candidate, ...]
    position: int
    notes: tuple[str, ...]
    digits: int = EXACT
    robust: bool = False

    @classmethod
    def of(
        cls,
        system: "System",
        data: Dataset,
        extractor: Extractor,
        rule: DecisionRule,
        path: tuple[Candidate, ...],
        position: int,
        notes: tuple[str, ...],
    ) -> "Recognizer":
        table, features = data.problem.table, data.features_of(extractor.columns)
        support = tuple(data.positions[feature] for feature in features)
        intake = Intake.of(data, support)
        places = {column: place for place, column in enumerate(data.columns_of(features))}
        inputs = tuple(places[column] for column in extractor.columns)
        loss = data.loss if data.has("loss") else None
        made = cls(
            system.texts(True),
            data.classes,
            data.label,
            intake,
            inputs,
            extractor,
            rule,
            loss,
            path,
            position,
            notes,
            robust=system.robust,
        )
        vars(made).update(system=system, _training=(table, data.rows))
        return made

    def __getstate__(self) -> dict[str, Any]:
        """A copy holds no training rows."""
        self._settle_digits()
        return vars(self)

    def __repr__(self) -> str:
        return f"<Recognizer: {self.picked.discriminant} on {listing(self.features) or 'no feature'}>"

    def _repr_html_(self) -> str:
        needs = Heading(f"A recognizer that needs {counted(len(self.features), 'measurement')}")
        return to_html(
            [needs, Names(self.features[:100]), f"It decides among {listing(self.classes)}.", *self.how_it_decides()]
        )

    @cached_property
    def system(self) -> "System":
        """The system that was fitted. After `load`, only this needs the plugins of t, b and a."""
        from fourfold.design.system import System

        return System(*self.texts, robust=self.robust)

    @property
    def features(self) -> list[str]:
        """The names of the measurements needed, in table order."""
        return list(self.intake.encoding.features)

    @property
    def support(self) -> list[int]:
        """Their positions in X, ascending."""
        return list(self.intake.support)

    @property
    def terms(self) -> list[str]:
        """The names of the columns that the rule decides from."""
        names = self.intake.encoding.column_names
        return output_names(self.extractor, [names[column] for column in self.inputs])

    @property
    def makes_terms(self) -> bool:
        """Whether the rule decides from anything but the measurements as they are."""
        return set(self.terms) != set(self.intake.encoding.column_names)

    @property
    def picked(self) -> Candidate:
        """The candidate of `path` that this is."""
        return self.path[self.position]

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.rule, "probabilities")

    def how_it_decides(self) -> list[str]:
        """Sentences on its terms, its rule and its search."""
        picked, sentences = self.picked, []
        if self.makes_terms:
            terms, maker = self.terms, picked.extraction.partition("(")[0]
            shown = ", ".join(terms[:20]) + ", ..." * (len(terms) > 20)
            sentences.append(
                f"The rule decides from {counted(len(terms), 'term')} that {maker} makes of them: {shown}."
            )
        words = headline_of("discriminant", picked.discriminant)
        sentences.append(f"The rule is {picked.discriminant}{words and f': {words[0].lower()}{words[1:]}'}.")
        if picked.proven:
            sentences.append("The search proved that no other set of this kind scores better on these rows.")
        return [*sentences, *getattr(self.rule, "notes", ()), *self.notes]

    def predict(self, X: Any) -> Labels:
        """The class of each case. A Dataset's cases are its `rows`: those with a label and some weight."""
        return self.classes[self.decide(self.transform(X))]

    def predict_proba(self, X: Any) -> Array:
        """Cases x `classes`."""
        if not hasattr(self.rule, "probabilities"):
            raise FourfoldError(f"{self.picked.discriminant} gives no probabilities. Use predict, or gaussian as u.")
        return np.asarray(self.rule.probabilities(self.transform(X)))

    def transform(self, X: Any) -> Array:
        """The cases in the feature space of `terms`."""
        encoded, notes = self.intake.encode(X)
        for note in notes:
            warnings.warn(note, FourfoldWarning, stacklevel=3)
        return self.extract(encoded)

    def extract(self, encoded: Array) -> Array:
        return self.extractor.transform(encoded.take(np.array(self.inputs, dtype=np.intp), axis=1))

    def decide(self, Z: Array) -> Indices:
        """Positions in `classes`, for cases that are in the feature space already."""
        return np.asarray(Outcome.of_rule(self.rule, Z, self.loss).decisions[0] if len(Z) else [], dtype=np.intp)

    def formula(self, digits: int | None = None) -> str:
        """The rule as Python, which sets `predicted` from a dict `row`; or, for a list of rules, in words.

        Unless `digits` is given, it has the fewest that decide every training row as `predict` does.
        """
        if digits is not None and not (isinstance(digits, int) and 1 <= digits <= EXACT):
            raise FourfoldError(f"digits is {digits!r}, and must be a whole number from 1 to {EXACT}.")
        self._settle_digits()
        return formula_of(self, digits or self.digits)

    def update(self, X: Any, y: Any = None, weights: Any = None) -> "Recognizer":
        """The recognizer whose rule has learned from these cases too. The measurements and terms stay as they are."""
        if not hasattr(self.rule, "update"):
            raise FourfoldError(f"{self.picked.discriminant} does not learn online. Use phi, or fit again.")
        if isinstance(X, Dataset):
            y, weights = X.labels, None if X.weights is None else X.weights * X.weight_unit
        batch = Dataset.cut_from_a_table(Z := self.transform(X), y, weights=weights)
        rule = self.rule.update(batch.with_columns(Z[batch.rows]))
        return attrs.evolve(self, rule=rule, digits=EXACT)  # type: ignore[misc]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, whole or not at all."""
        self._settle_digits()
        model_file.write(self, path)

    def _settle_digits(self) -> None:
        if training := vars(self).pop("_training", None):
            table, rows = training
            vars(self)["digits"] = fewest_digits(self, self.intake.encoding.apply(table, rows, self.support)[0])


def load(path: str | os.PathLike[str]) -> Recognizer:
    """Open a model file. No code in it is run."""
    if not isinstance(loaded := model_file.read(path), Recognizer):
        raise FourfoldError(f'"{path}" is damaged: it holds no recognizer.')
    return loaded
