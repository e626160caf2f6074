"""The held-out decisions of one system on one table, and the figures that follow from them."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Array, Indices, Labels, Mask
from fourfold.data.sensors import Sensors
from fourfold.data.target import check_share
from fourfold.errors import FourfoldError, counted
from fourfold.evaluation.cases import Cases, Splitting
from fourfold.evaluation.caution import Caution
from fourfold.evaluation.effective_cases import effective_cases
from fourfold.evaluation.fold_result import FoldResult
from fourfold.evaluation.follow_ups import LearningCurve, PermutationTest
from fourfold.evaluation.held_out import Decisions, probability_columns
from fourfold.evaluation.influence import brier_interval
from fourfold.evaluation.metrics import metric_named
from fourfold.evaluation.ranking import strata_of
from fourfold.evaluation.risks import NetBenefit, Risks
from fourfold.evaluation.statistics import SHARED_TRAINING, Figure, Interval, PredictiveValues, nogueira, wilson
from fourfold.evaluation.subgroups import Division, Subgroups
from fourfold.io.spreadsheet import save_csv
from fourfold.options import option


@attrs.frozen(eq=False, slots=False, repr=False)
class Result:
    """What `evaluate` returns: the held-out decisions, and the figures that follow from them.

    Every share is weighted by the weights and priors, and every interval is 95%.

    Attributes:
        classes: The class labels, in the order of `confusion` and `probabilities`.
        features: The names of the usable features.
        cases: The rows that could be tested, with their classes, weights and groups.
        tests: For each split, the positions in `cases` that it held out.
        trials: For each split, what was chosen and decided.
        priors: The class priors, if they were given.
        loss_matrix: The loss of each decision (across) for each true class (down), if it was given.
        splitting: How the rows were split. `method` says it in words.
        cautions: Reasons why the error may mislead.
        guesses: For each guess that changed the splits or removed a feature, the result without that guess.
        positive: The position in `classes` of the class to detect, if one was named.
        aimed_at: "sensitivity" or "specificity", if a threshold was set for one.
        prevalence: The share of that class for `predictive_values`, if one was given.
        permutations: The permutation test with its `p_value`, if it was asked for.
        sensors: The sensors that were declared, with their `columns`.
        learning_curve: The error with fewer training rows, if it was asked for. It has `points` and `still_falling`.
        joined: If most splits held one class, as in leaving one out, the result on a few unions of them, for the AUC.
        final_decided: If the rule may abstain, the share that its design on all the rows decides. See `decided`.
        subgroups: If `by` was given, its `column`, and `rows` with the main figures for each of its values.

    Example:
        >>> import fourfold as ff
        >>> result = ff.evaluate(ff.System("all", None, "lda"), ff.read_table("sample:iris"), cv="loo")
        >>> round(result.error, 3), result.recall["setosa"]
        (0.02, 1.0)
    """

    classes: Labels
    features: tuple[str, ...]
    cases: Cases
    tests: tuple[Indices, ...]
    trials: tuple[FoldResult, ...]
    priors: Array | None
    loss_matrix: Array | None
    splitting: Splitting
    cautions: tuple[Caution, ...] = ()
    guesses: tuple[Caution, ...] = ()
    positive: int | None = None
    aimed_at: str | None = None
    prevalence: float | None = None
    permutations: PermutationTest | None = None
    learning_curve: LearningCurve | None = None
    sensors: Sensors = attrs.field(factory=Sensors)
    joined: "Result | None" = None
    final_decided: Figure | None = None
    subgroups: Subgroups | None = None

    def __repr__(self) -> str:
        return fourfold.report.notebook.result_line(self)

    def _repr_html_(self) -> str:
        return fourfold.report.notebook.result_html(self)

    @property
    def kind(self) -> str:
        """What was tested: "folds", "test" for a separate table, or "train" for the training rows."""
        return self.splitting.scheme if self.splitting.scheme in ("train", "test") else "folds"

    @property
    def method(self) -> str:
        """How the rows were split, in words."""
        splitting = self.splitting
        match splitting.scheme:
            case "train":
                return "the training rows themselves"
            case "test":
                counts = self.cases.counts
                cases = "" if counts is None else f", which count {counts.sum():,.0f} cases"
                return f"a separate test table of {counted(len(np.unique(self.cases.rows)), 'row')}{cases}"
            case "time":
                stretches = counted(splitting.count, "stretch", "stretches")
                return f"{stretches} of time, each tested after training on earlier rows"
            case "leave_one_out":
                return f"leaving out one {'group' if splitting.grouped else 'row'} at a time"
        words = counted(splitting.count, "fold")
        if splitting.grouped:
            words += " of whole groups"
        if splitting.repeats > 1:
            words += f", repeated {splitting.repeats} times"
        return words

    # The error

    @property
    def optimistic(self) -> bool:
        """Whether the rows that were judged are, or include, those that trained."""
        return self.kind == "train" or any(caution.kind == "overlap" for caution in self.cautions)

    @property
    def error(self) -> float:
        """The share of cases misclassified."""
        return float(self._joint.sum(where=~np.eye(len(self.classes), dtype=bool)))

    @cached_property
    def interval(self) -> Interval:
        """Wilson's interval for the error, on the number of independent cases that the rows are worth."""
        return self._interval(self.error, np.ones(len(self._tested)), self._truths != self._decisions)

    @cached_property
    def group_errors(self) -> dict[str, float]:
        """The error on each subject that was tested, by its name. It is empty unless the groups are subjects."""
        if self.cases.groups is None or not self.cases.group_names:
            return {}
        groups, positions = np.unique(self.cases.groups[self._tested], return_inverse=True)
        mass = self._mass[self._tested]
        errors = np.bincount(positions, mass * (self._truths != self._decisions)) / np.bincount(positions, mass)
        names = (self.cases.group_names[group] for group in groups.tolist())
        return dict(zip(names, errors.tolist(), strict=True))

    @property
    def baseline(self) -> float:
        """The error of the best rule that measures nothing."""
        return float(1 - self._joint.sum(axis=1).max())

    @property
    def best_guess(self) -> int:
        """The position of the class that the baseline decides: that of least error or, if a loss was given, loss."""
        return int((self._joint.sum(axis=1) @ self._loss).argmin())

    @property
    def loss(self) -> float | None:
        """The mean loss, if a loss was given."""
        return None if self.loss_matrix is None else float((self._joint * self.loss_matrix).sum())

    @property
    def baseline_loss(self) -> float | None:
        """The mean loss of the best rule that measures nothing, if a loss was given."""
        return None if self.loss_matrix is None else float((self._joint.sum(axis=1) @ self.loss_matrix).min())

    @cached_property
    def loss_interval(self) -> Interval | None:
        """Each class's share of its worst loss gets Wilson's interval, and their half-widths add in squares.

        The classes of one subject may fail together, so with subjects it also holds the interval of the pooled share.
        """
        if self.loss_matrix is None or self.loss is None:
            return None
        excess = self.loss_matrix - self.loss_matrix.min(axis=1, keepdims=True)
        ranges = excess.max(axis=1)
        shares = (excess / np.where(ranges > 0, ranges, 1)[:, None])[self._truths, self._decisions]
        risks = (self._joint * excess).sum(axis=1)
        worst = self._joint.sum(axis=1) * ranges
        reach = []
        for position in np.flatnonzero(worst).tolist():
            ends = self._interval(risks[position] / worst[position], self._truths == position, shares)
            reach.append(worst[position] * np.array(ends) - risks[position])
        down, up = np.sqrt(np.square(np.reshape(reach, (-1, 2))).sum(axis=0))
        if self.cases.group_names and worst.any():
            low, high = self._interval(risks.sum() / worst.sum(), np.ones(len(shares)), shares, ranges[self.cases.y])
            down = max(down, risks.sum() - worst.sum() * low)
            up = max(up, worst.sum() * high - risks.sum())
        return max(self.loss - float(down), 0.0), self.loss + float(up)

    @property
    def ranks_the_cases(self) -> bool:
        """Whether there is an AUC, and its interval lies wholly above the 0.5 of chance."""
        return self.auc_interval is not None and self.auc_interval[0] > 0.5

    @property
    def tells_nothing(self) -> bool:
        """Whether the rule ranks the cases no better than chance may, and does not beat the baseline either."""
        return not self.beats_baseline and self.auc_interval is not None and not self.ranks_the_cases

    @property
    def beats_baseline(self) -> bool:
        """Whether the interval, of the loss if one was given, lies wholly below the baseline."""
        if self.loss_interval is not None and self.baseline_loss is not None:
            return self.loss_interval[1] < self.baseline_loss
        return self.interval[1] < self.baseline

    @cached_property
    def worse_than_baseline(self) -> bool:
        """Whether the interval, of the loss if one was given, lies wholly above the baseline, and a paired test agrees.

        The baseline names the class that did best on these very cases, so it has luck of its own. The paired test asks
        that, where the two differ in cost, clearly more than half of the difference is against the rule.
        """
        low = (self.loss_interval or self.interval)[0]
        if low <= (self.baseline if self.baseline_loss is None else self.baseline_loss):
            return False
        excess = self._loss[self._truths, self._decisions] - self._loss[self._truths, self.best_guess]
        if not excess.any():
            return False
        stakes = np.abs(excess) / np.abs(excess).max()
        against = float(np.average(excess > 0, weights=stakes * self.case_weights))
        return self._interval(against, stakes, excess > 0)[0] > 0.5

    # Each class

    @cached_property
    def confusion(self) -> Array:
        """Rows of each true class (down) by decision (across). A row tested several times is shared out."""
        counts = 1 if self.cases.counts is None else self.cases.counts[self._tested]
        return self._table(counts / self._times_tested[self._tested])

    @property
    def recall(self) -> dict[Any, float]:
        """The share of each class that is found."""
        return self._by_class(self._joint.sum(axis=1))

    @property
    def precision(self) -> dict[Any, float]:
        """The share of the decisions for each class that are right."""
        return self._by_class(self._joint.sum(axis=0))

    @cached_property
    def recall_intervals(self) -> dict[Any, Interval]:
        """The interval of each class's `recall`."""
        return self._intervals_by_class(self.recall, self._truths)

    @cached_property
    def precision_intervals(self) -> dict[Any, Interval]:
        """The interval of each class's `precision`."""
        return self._intervals_by_class(self.precision, self._decisions)

    # The class to detect. These are None, and their intervals are the widest, unless one was named.

    @property
    def sensitivity(self) -> float | None:
        """The share of the positive class that is found."""
        return None if self.positive is None else self._detection[0].value

    @property
    def sensitivity_interval(self) -> Interval:
        """Its interval."""
        return (0.0, 1.0) if self.positive is None else self._detection[0].interval

    @property
    def specificity(self) -> float | None:
        """The share of the other classes that is not taken for the positive one."""
        return None if self.positive is None else self._detection[1].value

    @property
    def specificity_interval(self) -> Interval:
        """Its interval."""
        return (0.0, 1.0) if self.positive is None else self._detection[1].interval

    @property
    def predictive_values(self) -> PredictiveValues | None:
        """`at_prevalence`, for the `prevalence` that was given."""
        return None if self.prevalence is None else self.at_prevalence(self.prevalence)

    def at_prevalence(self, prevalence: float) -> PredictiveValues:
        """The `positive` and `negative` predictive values, and the likelihood ratios. Nothing is designed again.

        Args:
            prevalence: The share of the positive class among the cases to be tested.
        """
        if self.positive is None:
            raise FourfoldError(f"A prevalence is that of the class to detect. Name it with {option('positive')}.")
        return PredictiveValues.of(check_share("prevalence", prevalence), *self._detection)

    def metric(self, name: str) -> float | None:
        """A metric of the held-out decisions, or None if they do not allow it.

        Args:
            name: That of a metric, such as "f1" or "mcc", or of one that a plugin offers.
        """
        return metric_named(name).of(self)

    def share_of(self, among: Mask, hits: Mask) -> Figure:
        """A share of the `held_out` decisions, with an interval that counts cases as that of the error does.

        Args:
            among: Which decisions to count.
            hits: Which decisions make up the share.
        """
        share = float(np.average(hits[among], weights=self.case_weights[among])) if among.any() else math.nan
        return Figure(share, self._interval(share, among, hits))

    def by(self, column: Any, name: str | None = None) -> Self:
        """The same result with `subgroups`. Nothing is designed again.

        Args:
            column: The name of a column of the table that was tested, or a value for each of its rows.
            name: What to call it.
        """
        return attrs.evolve(self, subgroups=Division.of(self.cases.table, column, name).figures(self))

    # The probabilities

    @cached_property
    def held_out(self) -> Decisions:
        """Every decision of every repeat. Its `roc(position)` gives the ROC curve of a class."""
        soft = [trial.probabilities for trial in self.trials if trial.probabilities is not None]
        evidence = [trial.evidence for trial in self.trials if trial.evidence is not None]
        return Decisions(
            truths=self._truths,
            decided=self._decisions,
            mass=self._mass[self._tested],
            rows=self._tested,
            units=self._tested if self.cases.groups is None else self.cases.groups[self._tested],
            strata=strata_of(self._truths, self._splits, self.splitting),
            probabilities=np.concatenate(soft, dtype=float) if len(soft) == len(self.trials) else None,
            evidence=np.concatenate(evidence) if len(evidence) == len(self.trials) else None,
            worth=1.0 if self.kind == "test" else SHARED_TRAINING,
            joined=None if self.joined is None else self.joined.held_out,
        )

    @property
    def auc(self) -> float | None:
        """The area under the ROC curve of the held-out decisions, if the rule ranks the cases.

        Where the splits differ in their shares of the classes, cases are ranked only within their own split.
        With more than two classes, it is the mean over the classes, each against the rest.
        """
        return self.held_out.auc

    @cached_property
    def auc_interval(self) -> Interval | None:
        """Its interval."""
        return self.held_out.auc_interval

    @property
    def log_loss(self) -> float | None:
        """The mean of −ln p, for the probability p that was given to the true class."""
        return self.held_out.log_loss

    @property
    def brier(self) -> float | None:
        """The mean squared error of the probabilities: of one class if there are two, and otherwise summed."""
        return self.held_out.brier

    @property
    def baseline_log_loss(self) -> float:
        """That of giving every case the shares of the classes."""
        shares = self._joint.sum(axis=1)
        return float(-shares[shares > 0] @ np.log(shares[shares > 0])) + 0.0

    @property
    def brier_interval(self) -> Interval | None:
        """The interval of `brier`."""
        return brier_interval(self.held_out, self.cases)

    # The risk of one class. These are None without probabilities, or without a `risk_class`.

    @property
    def risk_position(self) -> int | None:
        """The position of `risk_class` in `classes`."""
        if self.positive is not None or len(self.classes) != 2:
            return self.positive
        first, second = self._joint.sum(axis=1)
        return 0 if first < second - 1e-9 else 1

    @property
    def risk_class(self) -> Any:
        """The class whose risk is rated: the positive one or, if none was named, the rarer of two."""
        return None if self.risk_position is None else self.classes.tolist()[self.risk_position]

    @cached_property
    def risks(self) -> Risks | None:
        """The mean risk `expected`, the share `observed`, and the smooth calibration `curve`."""
        return Risks.of(self.held_out, self.cases, self.risk_position)

    @property
    def calibration_slope(self) -> Figure | None:
        """A `value` with its `interval`. Below 1 the risks are too extreme, and above 1 too moderate."""
        return self.risks and self.risks.slope

    @property
    def calibration_intercept(self) -> Figure | None:
        """What the log odds lack for the mean risk to be right, with the slope held at 1."""
        return self.risks and self.risks.intercept

    @property
    def observed_over_expected(self) -> Figure | None:
        """The share of the class over its mean risk. Above 1, the risks are too low."""
        return self.risks and self.risks.observed_over_expected

    @property
    def net_benefit(self) -> NetBenefit | None:
        """The decision curve: at each of its `thresholds`, the net benefit of the `rule` and of `treat_all`."""
        return self.risks and self.risks.net_benefit

    # No call. These are None, and the interval is the widest, unless the rule may abstain.

    @property
    def decided(self) -> float | None:
        """The share of new cases on which the final rule makes a call.

        Each fold sets a threshold of its own, on fewer rows, so `held_out_decided` is often lower.
        """
        return None if self._decided is None else self._decided.value

    @property
    def decided_interval(self) -> Interval:
        """Its interval."""
        return (0.0, 1.0) if self._decided is None else self._decided.interval

    @property
    def held_out_decided(self) -> float | None:
        """The share of the held-out cases on which the rule of their own split made a call."""
        return None if self._calls is None else float(np.average(self._calls, weights=self.case_weights))

    @property
    def error_when_decided(self) -> float | None:
        """The error among those."""
        if self._calls is None or not self._calls.any():
            return None
        return self.share_of(self._calls, self.held_out.wrong).value

    @property
    def error_when_decided_interval(self) -> Interval:
        """Its interval."""
        return (0.0, 1.0) if self._calls is None else self.share_of(self._calls, self.held_out.wrong).interval

    # Each row

    @property
    def rows(self) -> Indices:
        """The rows of the table that were tested, ascending: all with a label, unless time or a splitter skips some."""
        return self.cases.rows[self._tested[self._first]]

    @property
    def predictions(self) -> Labels:
        """The decision on each of `rows`, the first time that it was held out."""
        return self.classes[self._decisions[self._first]]

    @property
    def probabilities(self) -> Array | None:
        """The class probabilities that go with `predictions`, if the rule gives any."""
        given = self.held_out.probabilities
        return None if given is None else given[self._first]

    @property
    def truths(self) -> Labels:
        """The true class of each of `rows`."""
        return self.classes[self._truths[self._first]]

    @property
    def folds(self) -> Indices:
        """The split that first held out each of `rows`."""
        return self._splits[self._first]

    @property
    def calls(self) -> Mask | None:
        """If the rule may abstain, which of `predictions` it did decide. The others are its best guesses."""
        return None if self._calls is None else self._calls[self._first]

    def save_predictions(self, path: str | os.PathLike[str]) -> None:
        """Write each of `rows` as CSV: its number, ids and fold, its true and held-out class, and the probabilities.

        Args:
            path: The file to write.
        """
        rows = self.rows
        columns: list[tuple[str, Sequence[object]]] = [("row", (rows + 1).tolist())]
        table = self.cases.table
        for name in self.cases.ids:
            levels = table.levels.get(name)
            cells = table.values[rows, table.names.index(name)].tolist()
            texts = ["" if math.isnan(cell) else levels[int(cell)] if levels else f"{cell:.15g}" for cell in cells]
            columns.append((name, texts))
        columns.append(("fold", (self.folds + 1).tolist()))
        columns.append(("actual", [str(label) for label in self.truths.tolist()]))
        calls = [True] * len(rows) if self.calls is None else self.calls.tolist()
        predicted = [
            str(label) if called else "" for label, called in zip(self.predictions.tolist(), calls, strict=True)
        ]
        save_csv(path, [*columns, ("predicted", predicted), *probability_columns(self.classes, self.probabilities)])

    @property
    def case_losses(self) -> Array:
        """The weighted loss of each decision, trial after trial."""
        return np.asarray(self._loss[self.cases.y[self._tested], self._decisions] * self._mass[self._tested])

    @property
    def case_weights(self) -> Array:
        """The weight of each decision in `case_losses`, with the priors folded in."""
        return self._mass[self._tested]

    # Each fold

    @cached_property
    def fold_losses(self) -> Array:
        """The error of each fold or, if a loss was given, its mean loss."""
        pairs = zip(self.tests, self.trials, strict=True)
        return np.array(
            [np.average(self._loss[self.cases.y[rows], t.decisions], weights=self._mass[rows]) for rows, t in pairs]
        )

    @property
    def counted(self) -> bool:
        """Whether the measurements are known. An outside estimator may not say which it needs."""
        return all(trial.counted for trial in self.trials)

    @property
    def sizes(self) -> list[int]:
        """How many measurements each fold chose. It is empty if they are unknown."""
        return [len(trial.features) for trial in self.trials] if self.counted else []

    @property
    def measurements(self) -> float:
        """The mean of those, or NaN if they are unknown."""
        return float(np.mean(self.sizes)) if self.counted else math.nan

    @property
    def terms(self) -> float:
        """The mean number of columns that the rule decided from."""
        return float(np.mean([trial.terms for trial in self.trials]))

    @property
    def price(self) -> float:
        """The mean price of the measurements. A rule that stops once it is sure pays only for those that it takes."""
        if any(trial.paid is not None for trial in self.trials):
            return self._for_each_case([trial.price if trial.paid is None else trial.paid for trial in self.trials])
        return float(np.mean([trial.price for trial in self.trials]))

    @property
    def mean_measured(self) -> float:
        """The mean number of measurements that a case really took. In stages, it is below `measurements`."""
        if all(trial.measured is None for trial in self.trials):
            return self.measurements
        return self._for_each_case([len(t.features) if t.measured is None else t.measured for t in self.trials])

    @cached_property
    def unstaged(self) -> "Result | None":
        """For a system in stages, the result of measuring everything chosen, on the same splits."""
        if all(trial.unstaged is None for trial in self.trials):
            return None
        trials = tuple(trial.unstaged or trial for trial in self.trials)
        joined = self.joined and (self.joined.unstaged or self.joined)
        return attrs.evolve(self, trials=trials, joined=joined, final_decided=None)

    @property
    def seconds(self) -> float:
        """The mean time to design and decide, on one core."""
        return float(np.mean([trial.seconds for trial in self.trials]))

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """The share of the folds that chose each feature, commonest first. It is empty if they are unknown."""
        if not self.counted:
            return {}
        counts = Counter(name for trial in self.trials for name in trial.features)
        return {name: counts[name] / len(self.trials) for name in sorted(self.features, key=lambda name: -counts[name])}

    @cached_property
    def column_frequencies(self) -> dict[str, float]:
        """The same for each column of the table. Without sensors, it is `frequencies`."""
        return self.sensors.by_column(self.frequencies)

    @property
    def stability(self) -> float | None:
        """Nogueira's index: 1 if every fold chose the same features, and 0 if they agree only by chance."""
        index = nogueira(np.array(list(self.frequencies.values())), len(self.trials)) if self.frequencies else math.nan
        return None if math.isnan(index) else index

    # What these are made of

    @property
    def _loss(self) -> Array:
        return 1 - np.eye(len(self.classes)) if self.loss_matrix is None else self.loss_matrix

    @cached_property
    def _tested(self) -> Indices:
        return np.concatenate(self.tests)

    @cached_property
    def _splits(self) -> Indices:
        return np.repeat(np.arange(len(self.tests)), [len(test) for test in self.tests])

    @cached_property
    def _truths(self) -> Indices:
        return self.cases.y[self._tested]

    @cached_property
    def _likeness(self) -> float:
        return self.cases.likeness(self.column_frequencies) if self.cases.group_names else 0.0

    @cached_property
    def _decisions(self) -> Indices:
        return np.concatenate([trial.decisions for trial in self.trials]).astype(np.intp)

    @cached_property
    def _times_tested(self) -> Indices:
        return np.bincount(self._tested, minlength=len(self.cases.y))

    @cached_property
    def _first(self) -> Indices:
        return np.unique(self.cases.rows[self._tested], return_index=True)[1]

    @cached_property
    def _mass(self) -> Array:
        """Each case's weight, scaled so that the tested classes have their priors."""
        y = self.cases.y
        weights = self.cases.weights
        if self.priors is None:
            return weights
        totals = np.bincount(y, weights * self._times_tested, minlength=len(self.classes))
        return np.asarray(weights * (self.priors / np.where(totals > 0, totals, 1))[y])

    @cached_property
    def _joint(self) -> Array:
        table = self._table(self._mass[self._tested])
        return np.asarray(table / table.sum())

    @cached_property
    def _calls(self) -> Mask | None:
        if all(trial.calls is None for trial in self.trials):
            return None
        # A fold that learned a single class has no grounds for any call.
        return np.concatenate(
            [np.zeros(len(t.decisions), dtype=bool) if t.calls is None else t.calls for t in self.trials]
        )

    @cached_property
    def _decided(self) -> Figure | None:
        if self.final_decided is not None or self._calls is None:
            return self.final_decided
        return self.share_of(np.ones(len(self._calls), dtype=bool), self._calls)

    @cached_property
    def _detection(self) -> tuple[Figure, Figure]:
        """The sensitivity and the specificity."""
        is_positive = self._truths == self.positive
        called_positive = self._decisions == self.positive
        return self.share_of(is_positive, called_positive), self.share_of(~is_positive, ~called_positive)

    def _for_each_case(self, by_trial: Sequence[float | Array | Indices]) -> float:
        """The mean over the cases, of a figure for each trial or for each of its rows."""
        values = [np.broadcast_to(each, len(rows)) for each, rows in zip(by_trial, self.tests, strict=True)]
        return float(np.average(np.concatenate(values), weights=self.case_weights))

    def _table(self, weights: Array) -> Array:
        size = len(self.classes)
        cells = np.bincount(self.cases.y[self._tested] * size + self._decisions, weights, size**2)
        return cells.astype(float).reshape(size, size)

    def _by_class(self, totals: Array) -> dict[Any, float]:
        shares = np.diagonal(self._joint) / np.where(totals > 0, totals, np.nan)
        return dict(zip(self.classes.tolist(), shares.tolist(), strict=True))

    def _intervals_by_class(self, shares: dict[Any, float], classes: Indices) -> dict[Any, Interval]:
        """`shares` are those that are right, among the decisions that `classes` puts in each class."""
        right = self._truths == self._decisions
        return {
            label: self._interval(share, classes == position, right)
            for position, (label, share) in enumerate(shares.items())
        }

    def _interval(self, share: float, among: Array | Mask, hits: Array | Mask, scale: Array | float = 1.0) -> Interval:
        """For the `share` of `hits` `among` some of the decisions. `scale` multiplies each case's weight."""
        times = np.maximum(self._times_tested, 1)
        counted = np.bincount(self._tested, among, len(times)) / times
        found = np.bincount(self._tested, among * hits, len(times)) / times
        count = effective_cases(self.cases, self._mass * scale, counted, found, self._likeness)
        return wilson(float(share), count if self.kind == "test" else count * SHARED_TRAINING)
