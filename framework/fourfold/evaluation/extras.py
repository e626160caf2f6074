"""What `evaluate` and `study` may be asked for besides the error."""

import os
from numbers import Integral
from typing import Any

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset, Origin, dataset_of
from fourfold.data.target import check_share
from fourfold.design.system import System
from fourfold.errors import FourfoldError
from fourfold.evaluation.closeness import risk
from fourfold.evaluation.follow_ups import PermutationTest
from fourfold.evaluation.learning_curve import learning_curve
from fourfold.evaluation.result import Result
from fourfold.evaluation.review import with_cautions
from fourfold.evaluation.subgroups import Division
from fourfold.evaluation.validation import Validation
from fourfold.options import option


@attrs.frozen
class Extras:
    """The fields are the keywords of `evaluate`."""

    checks: bool
    prevalence: float | None
    permutations: int | None
    learning_curve: bool
    predictions: str | os.PathLike[str] | None
    by: Any

    def check(self, data: Dataset, validation: Validation) -> None:
        """Refuse what cannot be answered, before any work is done."""
        if self.by is not None:
            if validation.test is not None:
                validation.cases(data)
            Division.of_tested(data, validation.test, self.by)
        if self.prevalence is not None:
            check_prevalence(self.prevalence, data.problem.target.positive)
        if self.permutations is not None and not (isinstance(self.permutations, Integral) and self.permutations >= 1):
            raise FourfoldError(
                f"{option('permutations')} is {self.permutations!r}, and must be a whole number from 1 up."
            )
        on_training_rows = isinstance(validation.cv, str) and validation.cv == "train"
        if self.learning_curve and (validation.test is not None or on_training_rows):
            raise FourfoldError(
                f"{option('learning_curve')} needs folds. Leave out {option('test')} and {option('cv', 'train')}."
            )

    def added_to(self, result: Result, system: System, data: Dataset, validation: Validation) -> Result:
        result = attrs.evolve(result, prevalence=self.prevalence)
        if self.learning_curve:
            with progress.afterwards("Measuring the learning curve"):
                result = attrs.evolve(result, learning_curve=learning_curve(system, data, validation, result))
        if self.permutations is not None:
            with progress.afterwards(f"Testing {self.permutations} shuffles of the labels"):
                result = attrs.evolve(
                    result, permutations=permutation_test(system, data, validation, self.permutations)
                )
        if self.checks:
            result = with_cautions(result, system, data, validation)
        if self.by is not None:
            result = attrs.evolve(result, subgroups=Division.of_tested(data, validation.test, self.by).figures(result))
        if self.predictions is not None:
            result.save_predictions(self.predictions)
        return result


def check_prevalence(prevalence: float, positive: int | None) -> None:
    check_share("prevalence", prevalence)
    if positive is None:
        raise FourfoldError(
            f"{option('prevalence')} is the share of the class to detect. Name it with {option('positive')}."
        )


def permutation_test(system: System, data: Dataset, validation: Validation, count: int) -> PermutationTest:
    """Features, settings and splits are all chosen anew for each shuffle. To save time, the folds are not repeated."""
    once = attrs.evolve(validation, repeats=1)
    generator = np.random.default_rng(data.seed)
    tables = [data, *(_shuffled(data, generator) for _ in range(count))]
    results = (once.run(system, table) for table in progress.track(tables, len(tables)))
    real = next(results)
    # Unlike the error, the AUC shows a signal that is too weak to change any decision.
    by_auc = real.auc is not None

    def figure(result: Result) -> float:
        return (result.auc or 0.0) if by_auc else risk(result)

    measure = "auc" if by_auc else "error" if real.loss is None else "loss"
    return PermutationTest(measure, figure(real), tuple(map(figure, results)))


def _shuffled(data: Dataset, generator: np.random.Generator) -> Dataset:
    rows = attrs.evolve(data.row_facts, y=data.y[_exchange(data, generator)])
    return dataset_of(data.problem, Origin(), data.seed, rows)


def _exchange(data: Dataset, generator: np.random.Generator) -> Indices:
    """For each row, the row whose class it takes. Rows that depend on one another keep doing so."""
    count = len(data)
    source = np.empty(count, dtype=np.intp)
    if data.groups is not None:
        _, firsts, groups = np.unique(data.groups, return_index=True, return_inverse=True)
        one_class_each = (data.y == data.y[firsts][groups]).all()
        if one_class_each or not data.problem.has_subjects:  # Whole groups exchange their classes.
            return np.asarray(generator.permutation(firsts)[groups])
        source[np.argsort(groups, kind="stable")] = np.lexsort((generator.random(count), groups))
    elif data.time is not None:  # The classes keep their order in time, and start at another point of it.
        order = np.argsort(data.time, kind="stable")
        source[order] = np.roll(order, generator.integers(count // 10, count - count // 10))
    else:
        source = generator.permutation(count)
    return source
