"""The area under the ROC curve."""

from typing import ClassVar

import attrs
import numpy as np

from fourfold import Array, DataView, FourfoldError, Judge, Outcome
from fourfold.numerics import auc_terms, log_odds


@attrs.frozen
class Auc(Judge):
    """How badly the cases are ranked, whatever the threshold: one less the area under the ROC curve.

    With more than two classes, it is the mean over the classes, each against the rest. The standard error is DeLong's.
    """

    name: ClassVar[str] = "auc"
    needs: ClassVar[set[str]] = {"probabilities"}
    ranks_rows: ClassVar[bool] = True

    def __attrs_post_init__(self) -> None:
        if isinstance(self.cv, str) and self.cv == "loo":
            raise FourfoldError("auc ranks the rows of each fold, so it cannot leave one out. Give a number of folds.")

    def losses(self, outcome: Outcome, test: DataView) -> Array:
        assert outcome.probabilities is not None
        present = np.unique(test.y).tolist()
        labels = present[1:] if len(test.classes) == len(present) == 2 else present
        terms = [
            [auc_terms(log_odds(probabilities, label), test.y == label, test.mass) for label in labels]
            for probabilities in outcome.probabilities
        ]
        return np.asarray(1 - np.mean(terms, axis=1))
