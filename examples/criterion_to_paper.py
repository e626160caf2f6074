"""From a new feature criterion to the tables and figures of a paper, which are written to the folder "paper".

The criterion is set against three known ones, under the same search and the same classifier. It is kept short to run:
for a real study, add tables and leave out `cv` and `repeats`.
"""

import attrs
import numpy as np
from scipy.spatial import KDTree

import fourfold as ff


@attrs.frozen
class Agreement:
    """The share of each row's nearest neighbours that are of its class. It sees features that act only together."""

    name = "agreement"
    neighbours: int = 5

    def bind(self, data):
        return AgreementScorer(data.standardised(), data.y, min(self.neighbours, len(data) - 1))


@attrs.frozen
class AgreementScorer:
    rows: np.ndarray
    classes: np.ndarray
    neighbours: int

    def score(self, columns):
        if not len(columns):
            return 0.0
        points = self.rows[:, sorted(columns)]
        nearest = KDTree(points).query(points, self.neighbours + 1)[1]
        is_other = nearest != np.arange(len(points))[:, None]
        return float((self.classes[nearest] == self.classes[:, None])[is_other].mean())


if __name__ == "__main__":
    criteria = {"agreement": Agreement(), "wilks": "wilks", "mrmr": "mrmr", "bhattacharyya": "bhattacharyya"}
    systems = {name: ff.System("backward", criterion, "qda") for name, criterion in criteria.items()}
    tables = {
        "xor": "synthetic:xor(rows=200, noise=6)",
        "linear": "synthetic:linear(rows=200, relevant=3, noise=5)",
        "redundant": "synthetic:redundant(rows=200, copies=1, noise=2)",
        "iris": "sample:iris",
    }
    options = {"metrics": ["balanced_accuracy", "auc"], "cv": 3, "repeats": 1, "checks": False}

    # Every criterion picks three features: the tables, the ranks, and how many of the relevant features it finds.
    comparison = ff.compare({name: system.sized(3) for name, system in systems.items()}, tables, **options)
    comparison.save_paper("paper")
    print(comparison.paper_table(to="markdown"))
    print(comparison.paper_table("feature_recall", to="markdown"))

    # On one table, each criterion at each number of features.
    sweep = ff.compare(systems, {"xor": tables["xor"]}, sizes=[1, 2, 4, 6], **options)
    sweep.save_paper("paper/sweep")
