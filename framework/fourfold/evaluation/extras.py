"""What `evaluate` and `study` may be asked for besides the error."""

import os
from numbers import Integral

import attrs

from fourfold import progress
from fourfold.data.dataset import Dataset
from fourfold.data.target import check_share
from fourfold.design.system import System
from fourfold.errors import FourfoldError
from fourfold.evaluation.learning_curve import learning_curve
from fourfold.evaluation.permutations import permutation_test
from fourfold.evaluation.result import Result
from fourfold.evaluation.review import with_cautions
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

    def check(self, data: Dataset, validation: Validation) -> None:
        """Refuse what cannot be answered, before any work is done."""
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
        if self.predictions is not None:
            result.save_predictions(self.predictions)
        return result


def check_prevalence(prevalence: float, positive: int | None) -> None:
    check_share("prevalence", prevalence)
    if positive is None:
        raise FourfoldError(
            f"{option('prevalence')} is the share of the class to detect. Name it with {option('positive')}."
        )
