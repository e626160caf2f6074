"""Rating a recognizer, frozen, on labelled cases, and finding the features that have shifted since training."""

import time
from collections import Counter
from typing import Any

import attrs
import numpy as np

import fourfold
from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset
from fourfold.data.facts import read_groups, read_time, read_weights
from fourfold.data.frames import as_table, frame_names
from fourfold.data.grouping import name_groups, own_groups_for_missing
from fourfold.data.labels import as_column, class_position
from fourfold.data.roles import unmeasured
from fourfold.data.sensors import Sensors
from fourfold.data.table import Table
from fourfold.errors import FourfoldError
from fourfold.evaluation.cases import Cases, Splitting, classes_of, copies_among, labelled_rows
from fourfold.evaluation.caution import overlap
from fourfold.evaluation.extras import check_prevalence
from fourfold.evaluation.fold_result import fold_result_of
from fourfold.evaluation.recalibration import FOLDS, check_recalibration, folds_of, refitted
from fourfold.evaluation.result import Result
from fourfold.evaluation.subgroups import Division
from fourfold.model.assessment import STATUSES, Doubts
from fourfold.model.calibration import Recalibration
from fourfold.model.provenance import MeasuredError, cases_hash
from fourfold.model.reading import Reading
from fourfold.model.recognizer import Recognizer
from fourfold.model.stages import Progress
from fourfold.options import option

_LEVEL = 0.01
_LEAST_MOVED = 0.15


@attrs.frozen
class Shift:
    """A `feature`, and the share of its values that have `moved` to another bin or category.

    For a number, `medians` has those of training and of the new cases. `missing` has their shares of missing values.
    """

    feature: str
    moved: float
    medians: tuple[float, float] | None = None
    missing: tuple[float, float] | None = None


def find_shifts(recognizer: Recognizer, reading: Reading, groups: Indices | None) -> tuple[Shift, ...] | None:
    """The largest first. A shift must be large, and beyond chance. None if the model was saved without a profile."""
    profile = recognizer.profile
    if profile is None:
        return None
    encoding = recognizer.schema.encoding
    shifts = []
    counts, design_effects = profile.tallies_of(reading, encoding, groups)
    for feature in range(len(counts)):
        then = profile.counts[feature] / profile.design_effects[feature]
        now = counts[feature] / design_effects[feature]
        moved = float(np.abs(then / then.sum() - now / now.sum()).sum() / 2)
        if moved < _LEAST_MOVED or _p_value(then, now) * len(encoding.features) > _LEVEL:
            continue
        shift = Shift(encoding.features[feature], moved)
        if encoding.categories[feature] is None:
            cells = reading.cells[:, feature]
            median = np.nan if np.isnan(cells).all() else float(np.nanmedian(cells))
            missing = float(then[-1] / then.sum()), float(now[-1] / now.sum())
            shift = attrs.evolve(shift, medians=(profile.median(feature), median), missing=missing)
        shifts.append(shift)
    return tuple(sorted(shifts, key=lambda shift: -shift.moved))


def _p_value(then: Array, now: Array) -> float:
    """The likelihood-ratio test, which unlike Pearson's is not swayed by one case in a nearly empty bin."""
    from scipy.stats import chi2_contingency

    table = np.array([then, now])[:, then + now > 0]
    return float(chi2_contingency(table, correction=False, lambda_="log-likelihood").pvalue)


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Score(Result):
    """What `score` returns: a Result, and how the cases differ from those that the recognizer learned from.

    Attributes:
        recognizer: What was rated. Its `provenance.measured` is the error that it was saved with.
        shifted: The features whose values have shifted, each with its `feature` and `medians`. It is None for a model
            that was saved without a summary of its training rows.
        statuses: How many cases have each status of `Recognizer.assess`.

    Example:
        >>> import fourfold as ff
        >>> iris = ff.read_table("sample:iris")
        >>> recognizer = ff.System("all", None, "lda").fit(iris.X[::2], iris.labels[::2])
        >>> scored = ff.score(recognizer, iris.X[1::2] + [0, 2, 0, 0], iris.labels[1::2])
        >>> [shift.feature for shift in scored.shifted]
        ['x2']
    """

    recognizer: Recognizer
    shifted: tuple[Shift, ...] | None
    statuses: dict[str, int]

    def recalibrated(self) -> "Score":
        """The rating, by cross-validation, of the same rule with its probabilities refitted to these cases.

        Its `recognizer` was refitted to all of them, and is the one to save.
        """
        before, cases = self.recognizer, self.cases
        check_recalibration(before, cases)
        began = time.perf_counter()
        encoded = before.schema.read_rows(cases.table, cases.rows, list(range(len(before.features)))).encoded
        chances = before.verdicts(encoded).outcome.probabilities
        assert chances is not None
        digest = cases_hash([encoded])
        everyone = np.arange(len(cases.y))
        after = refitted(before, chances[0], cases, everyone, digest)
        tests = folds_of(cases)
        known = np.arange(len(self.classes))
        rules = (refitted(before, chances[0], cases, np.setdiff1d(everyone, test), digest) for test in tests)
        trials = tuple(
            fold_result_of(rule, encoded[test], known, len(known), began)
            for rule, test in zip(rules, tests, strict=True)
        )
        splitting = Splitting("folds", count=FOLDS, grouped=bool(cases.group_names))
        rated = attrs.evolve(
            self, tests=tests, trials=trials, splitting=splitting, loss_matrix=after.loss, subgroups=None
        )
        if after.provenance is not None:
            recall = np.array([[share, *rated.recall_intervals[label]] for label, share in rated.recall.items()])
            method = f"{FOLDS}-fold cross-validation of its recalibration, on the new cohort"
            measured = MeasuredError(rated.error, rated.interval, method, rated.optimistic, rated.auc, recall)
            provenance = attrs.evolve(after.provenance, measured=measured)  # type: ignore[misc]
            after = attrs.evolve(after, provenance=provenance)  # type: ignore[misc]
        return attrs.evolve(rated, recognizer=after)

    def _repr_html_(self) -> str:
        return fourfold.report.notebook.score_html(self)


def score(
    recognizer: Recognizer,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    weights: Any = None,
    positive: Any = None,
    prevalence: float | None = None,
    by: Any = None,
) -> Score:
    """Rate a recognizer as it is, on labelled cases that it has not seen. Nothing is fitted.

    Args:
        recognizer: From `fit`, `study` or `load`.
        X: A Dataset, or else the cases as `predict` takes them. Only the chosen measurements are needed.
        y: The class of each case, unless X is a Dataset.
        groups: Each case's subject, or the name of that column. Left out, it is the column that training used.
        weights: Each case's weight, or the name of that column, likewise.
        positive: The class to detect. Left out, it is the one that the recognizer was designed with, if any.
        prevalence: The share of that class at which to give `predictive_values`.
        by: The name of a column, or a value for each case, by which to give the figures of `subgroups`.

    Example:
        >>> import fourfold as ff
        >>> iris = ff.read_table("sample:iris")
        >>> recognizer = ff.System("all", None, "lda").fit(iris.X[::2], iris.labels[::2])
        >>> round(ff.score(recognizer, iris.X[1::2], iris.labels[1::2]).error, 2)
        0.04
    """
    if not isinstance(recognizer, Recognizer):
        raise FourfoldError(
            f"The first argument must be a Recognizer, from fit or load, not {type(recognizer).__name__}."
        )
    began = time.perf_counter()
    classes = recognizer.classes
    provenance = recognizer.provenance
    label = None if provenance is None else provenance.positive
    if positive is not None:
        label = class_position(classes, positive, option("positive"))
    if prevalence is not None:
        check_prevalence(prevalence, label)

    cases = _cases(recognizer, X, y, groups, weights)
    reading = recognizer.schema.read_rows(cases.table, cases.rows, list(range(len(recognizer.features))))
    given = X.problem.table if isinstance(X, Dataset) else X
    if recognizer.batch is not None and (unseen := recognizer.batch.unseen(given, recognizer.schema)) is not None:
        reading = attrs.evolve(reading, new_batch=unseen[cases.rows])
    trial = fold_result_of(recognizer, reading.encoded, np.arange(len(classes)), len(classes), began)
    progress = None
    if recognizer.staged:
        stops = recognizer.verdicts(reading.encoded).stops
        progress = Progress.of(recognizer.stages, stops, np.zeros(reading.cells.shape, dtype=bool))
    doubts = Doubts.of(reading, recognizer.profile, trial.calls, progress)
    if doubts.empty.any():
        trial = attrs.evolve(trial, calls=~(doubts.empty | doubts.unsure))  # type: ignore[misc]
    statuses = Counter(doubts.status.tolist())
    point = recognizer.operating_point
    # Training may have dealt the rows into these pieces, or have left them whole.
    readings = [reading.encoded]
    if cases.counts is not None:
        readings.append(reading.encoded[np.unique(cases.rows, return_index=True)[1]])
    learned_from = [] if provenance is None else [provenance.cases_hash]
    calibration = recognizer.calibration
    while isinstance(calibration, Recalibration):
        learned_from.append(calibration.cases_hash)
        calibration = calibration.earlier
    seen = len(recognizer.features) > 0 and any(cases_hash([each]) in learned_from for each in readings)
    count = len(cases.y)
    scored = Score(
        classes=classes,
        features=tuple(recognizer.sensors),
        sensors=Sensors(recognizer.sensor_columns),
        cases=cases,
        tests=(np.arange(count),),
        trials=(trial,),
        priors=None,
        loss_matrix=recognizer.loss,
        splitting=Splitting("test"),
        cautions=(overlap(count, count),) if seen else (),
        positive=label,
        aimed_at=None if point is None or point.positive != label else point.measure,
        prevalence=prevalence,
        recognizer=recognizer,
        shifted=find_shifts(recognizer, reading, cases.groups),
        statuses={status: statuses[status] for status in STATUSES},
    )
    if by is None:
        return scored
    division = Division.of(as_table(given, only=[by]) if isinstance(by, str) else cases.table, by)
    return attrs.evolve(scored, subgroups=division.figures(scored))


def _cases(recognizer: Recognizer, X: Any, y: Any, groups: Any, weights: Any) -> Cases:
    used = None
    if isinstance(X, Dataset):
        if y is not None:
            raise FourfoldError("A Dataset has its labels already, so leave out y.")
        problem = X.problem
        if groups is None and problem.has_subjects:
            groups = problem.fact_columns.get("groups", problem.facts.get("groups"))
        if weights is None and problem.weights is not None:
            weights = problem.fact_columns.get("weights", problem.facts.get("weights"))
        X, y, used = problem.table, problem.labels, problem.rows
    elif y is None:
        raise FourfoldError("The labels are missing: give X and y, or a Dataset.")
    trained_with = {} if recognizer.provenance is None else recognizer.provenance.fact_columns
    usual = {fact: name for fact, name in trained_with.items() if name in (frame_names(X) or ())}
    groups = usual.get("groups") if groups is None else groups
    weights = usual.get("weights") if weights is None else weights
    table = recognizer.schema.table_of(X)
    truths = classes_of(recognizer.classes, as_column(y, len(table), "y"))

    def holding(given: object) -> Table:
        return as_table(X, only=[given]) if isinstance(given, str) else table

    mass: Array = np.ones(len(table)) if weights is None else read_weights(holding(weights), weights)
    rows: Indices = labelled_rows(truths, mass)
    rows = rows if used is None else np.intersect1d(rows, used)
    copies = None if groups is False else copies_among(table, rows, table.names, truths[rows])
    if groups is None or groups is False:
        cases = Cases(table, rows, truths[rows], mass[rows], copies, {}, copies)
    else:
        subjects = own_groups_for_missing(read_groups(holding(groups), groups))[rows]
        names = name_groups(holding(groups), groups, rows, subjects)
        cases = Cases(table, rows, truths[rows], mass[rows], subjects, names, copies)
    if weights is None:
        return cases
    # The measurements that were not chosen tell the rows apart too, if X has them.
    facts = {name for name in (groups, weights, *trained_with.values()) if isinstance(name, str)}
    wanted = (set(frame_names(X) or ()) - facts).intersection(recognizer.schema.names)
    if wanted > set(table.names):
        table = as_table(X, only=sorted(wanted))
    features = [
        position
        for position, name in enumerate(table.names)
        if name in cases.table.names or (name in wanted and not unmeasured(table, name, position))
    ]
    times = read_time(holding(usual["time"]), usual["time"]) if "time" in usual else None
    return cases.in_pieces(table, features, times)
