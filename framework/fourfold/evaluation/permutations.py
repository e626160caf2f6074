"""A p-value for a whole design: how often it does as well on labels that were shuffled."""

import attrs
import numpy as np

from fourfold import progress
from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset, Origin, dataset_of
from fourfold.design.system import System
from fourfold.evaluation.closeness import risk
from fourfold.evaluation.follow_ups import PermutationTest
from fourfold.evaluation.result import Result
from fourfold.evaluation.validation import Validation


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
