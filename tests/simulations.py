"""Seeded simulations of what the harness's statistics promise. The benchmark runs many, and the tests a few."""

import warnings

import attrs
import numpy as np

import fourfold as ff
from fourfold.comparison.leaderboard import Leaderboard, Ranking, share_of_each
from fourfold.comparison.rating import rating_of
from fourfold.data.table import Table
from fourfold.evaluation.cases import Cases, Splitting
from fourfold.evaluation.fold_result import FoldResult
from fourfold.evaluation.metrics import metric_named
from fourfold.evaluation.result import Result
from fourfold.evaluation.significance import p_value


@attrs.frozen
class Only:
    name = "only"
    uses_criterion = False
    column: int

    def propose(self, data, criterion):
        return [ff.Step(1, ff.Subset([self.column]))]


def sample(generator, rows, apart, size=1, columns=8):
    """Two equal classes that differ in three columns. Subjects of `size` rows share a class and most of their noise."""
    groups = np.arange(rows) // size
    y = groups % 2
    noise = generator.normal(size=(rows, columns))
    if size > 1:
        noise = 0.6 * noise + 0.8 * generator.normal(size=(groups[-1] + 1, columns))[groups]
    return noise + apart * y[:, None] * (np.arange(columns) < 3), y, groups if size > 1 else None


def covers(seed, rows, apart, size, system, repeats=None):
    """Whether the interval holds the error, on 20,000 new cases, of the recognizer that all the rows give."""
    generator = np.random.default_rng(seed)
    X, y, groups = sample(generator, rows, apart, size)
    warnings.simplefilter("ignore", ff.FourfoldWarning)
    new, truth, _ = sample(generator, 20_000, apart)
    low, high = ff.evaluate(system, X, y, groups=groups, repeats=repeats, seed=seed, checks=False).interval
    return low <= (system.fit(X, y, groups=groups, seed=seed).predict(new) != truth).mean() <= high


def sites(generator, count, size, differ, apart, whole_class):
    """Groups of about `size` rows. Each has an offset in every column, with the spread `differ`, and its own distance
    between the classes. It holds one class if `whole_class`, as a patient would, and else both, as a site would.
    """
    groups = np.repeat(np.arange(count), generator.integers(size // 2, size + size // 2 + 1, count))
    y = groups % 2 if whole_class else generator.integers(2, size=len(groups))
    distances = apart * np.exp(0.25 * min(differ, 1) * generator.normal(size=count))
    X = generator.normal(size=(len(groups), 4)) + differ * generator.normal(size=(count, 4))[groups]
    X[:, :2] += (distances[groups] * (y - 0.5))[:, None]
    return X, y, groups


def group_intervals(seed, count, size, differ, apart=1.5, whole_class=False):
    """Whether each interval holds its figure, on 2,000 new groups, for the recognizer that all the rows give.

    They are the error, the loss, and the recall and precision of one class. Last comes the first interval's width.
    """
    generator = np.random.default_rng(seed)
    system = ff.System("all", None, "lda")
    loss = np.array([[0, 1], [2, 0]])
    X, y, groups = sites(generator, count, size, differ, apart, whole_class)
    new, truth, _ = sites(generator, 2000, 10, differ, apart, whole_class)
    result = ff.evaluate(system, X, y, groups=groups, loss=loss, repeats=1, seed=seed, checks=False)
    decided = system.fit(X, y, groups=groups, loss=loss).predict(new)
    figures = [
        (result.interval, np.mean(decided != truth)),
        (result.loss_interval, np.mean(loss[truth, decided])),
        (result.recall_intervals[1], np.mean(decided[truth == 1])),
        (result.precision_intervals[1], np.mean(truth[decided == 1])),
    ]
    return [*(low <= figure <= high for (low, high), figure in figures), np.ptp(result.interval)]


def called_different(seed, rows, apart, size=1, u="lda"):
    """Two systems are equally good by symmetry: each is held to one of two equally telling columns.

    The p-value is the pair's own, before Holm's correction makes it larger.
    """
    X, y, groups = sample(np.random.default_rng(seed), rows, apart, size, columns=2)
    options = {"groups": groups, "seed": seed, "checks": False}
    first, second = (ff.evaluate(ff.System(Only(column), None, u), X, y, **options) for column in (0, 1))
    return p_value(first, second, trained=0.8 * rows) < 0.05


def called_different_by(seed, metrics, rows, minority, apart):
    """For each metric, whether two systems are told apart before Holm's correction.

    Each is held to one of two columns, in which the classes' means are `apart` by so much.
    """
    y = (np.arange(rows) >= (1 - minority) * rows).astype(int)
    X = np.random.default_rng(seed).normal(size=(rows, 2)) + np.outer(y, apart)
    warnings.simplefilter("ignore", ff.FourfoldWarning)
    systems = [ff.System(Only(column), None, "lda") for column in (0, 1)]
    results = [ff.evaluate(system, X, y, repeats=3, seed=seed, checks=False) for system in systems]
    pairs = ([rating_of(result, metric_named(name), trained=0.8 * rows) for result in results] for name in metrics)
    return [first.p_value(second) < 0.05 for first, second in pairs]


def made_up_result(wrong, size, folds=5):
    """A system of `size` measurements that errs on the rows marked in `wrong`."""
    rows = np.arange(len(wrong))
    y = rows % 2
    names = tuple(f"x{number}" for number in range(size))
    tests = tuple(np.array_split(rows, folds))
    trials = tuple(FoldResult((y + wrong)[test] % 2, None, None, names, size, 0.0, 0.0) for test in tests)
    cases = Cases(Table(names, np.zeros((len(y), size))), rows, y, np.ones(len(y)), None, {}, None)
    return Result(np.arange(2), names, cases, tests, trials, None, None, Splitting("folds" if folds > 1 else "test"))


def false_claims(seed, errors, tables, rows=300, folds=5):
    """Whether a comparison makes any false claim: of a difference, by a bound, and of either kind.

    The systems err independently, at the true rates `errors`, on every table. All pairs count, on each table and over
    the tables, and so does the claim to beat the baseline, whose error is 0.5.
    """
    generator = np.random.default_rng(seed)
    truth = {str(number): error for number, error in enumerate(errors)}
    boards = {}
    for table in range(tables):
        results = {name: made_up_result(generator.random(rows) < error, 1, folds) for name, error in truth.items()}
        results["baseline"] = made_up_result(np.arange(rows) % 2, 0, folds)
        boards[str(table)] = Leaderboard(results, 0.8 * rows, share=share_of_each(tables))
    judged = list(boards.values())
    apart = [pair for board in judged for pair, p in board.p_values.items() if p < 0.05]
    lucky = any(truth[board.best] >= 0.5 and board.beats_baseline for board in judged)
    if tables > 1:
        judged.append(ranking := Ranking.of(boards))
        apart += [pair for pair in ranking.p_values if ranking.differ(*pair)]
    difference = lucky or any(truth[better] >= truth[worse] for better, worse in apart)
    bound = any(truth[name] - truth[each.best] > most for each in judged for name, most in each.bounds.items())
    return difference, bound, difference or bound
