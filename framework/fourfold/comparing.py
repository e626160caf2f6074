"""`compare`, and what it returns. They join the harness in `comparison` to the reports of its results."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from fourfold import progress
from fourfold.comparison.benchmark import Benchmark
from fourfold.comparison.cache import Cache
from fourfold.comparison.entrants import EVERYTHING, entrants
from fourfold.comparison.estimator import Estimator
from fourfold.comparison.leaderboard import share_of_each
from fourfold.comparison.recovery import Relevant, checked_relevant
from fourfold.comparison.results import ComparisonResults
from fourfold.comparison.run import run_pending
from fourfold.data.dataset import Dataset, as_dataset
from fourfold.data.facts import Facts
from fourfold.data.splits import Resampling, check_resampling
from fourfold.data.words import agreed_words
from fourfold.design.system import System
from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.metrics import LOSS, metrics_named
from fourfold.evaluation.validation import Validation
from fourfold.evaluation.waiting import Workload
from fourfold.io.reading import read_table
from fourfold.io.samples import is_sample
from fourfold.options import option
from fourfold.report import document, exports, paper, typesetting
from fourfold.report.comparison import whole_comparison
from fourfold.report.paper_table import all_layouts, layouts
from fourfold.workers import check_jobs, spread_over


class Comparison(ComparisonResults):
    """What `compare` returns: every system's result on every table, and the reports of them."""

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        return document.to_html(whole_comparison(self))

    def to_csv(self) -> str:
        """The rows as CSV."""
        return exports.comparison_csv(self)

    def to_markdown(self) -> str:
        """The verdicts and tables as Markdown."""
        return document.to_markdown(whole_comparison(self))

    def to_latex(self) -> str:
        """Each `paper_table` as LaTeX that needs the package booktabs, one after another."""
        return typesetting.to_latex(all_layouts(self))

    def to_json(self) -> str:
        """Every figure, test and caution, as JSON."""
        return exports.comparison_json(self)

    def paper_table(self, of: str | None = None, to: str = "latex") -> str:
        """A row for each table and a column for each system: mean ± deviation, with tests and ranks, at each size.

        Args:
            of: Any metric, "measurements", "feature_precision", "feature_recall" or "data_sets". By default, the
                first metric.
            to: "latex" for tables that fit a page and need the package booktabs, or "markdown".
        """
        if to not in ("latex", "markdown"):
            raise FourfoldError(f'A table is written to "latex" or "markdown", not to "{to}".')
        tables = layouts(self, of)
        return typesetting.to_latex(tables) if to == "latex" else typesetting.to_markdown(tables)

    def save_paper(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write each `paper_table` as LaTeX and Markdown, and each figure as PDF and PNG. Returns the files.

        Args:
            folder: Where to write them. It is made if need be, and files of the same names are replaced.
        """
        return paper.save_paper(self, folder)


def compare(
    systems: Any,
    tables: Any,
    *,
    cv: Resampling = 5,
    repeats: int | None = None,
    tests: Mapping[str, Any] | None = None,
    sizes: Sequence[int] | None = None,
    metrics: str | Sequence[str] | None = None,
    relevant: Mapping[str, Sequence[str | Sequence[str]]] | None = None,
    seed: int | None = None,
    jobs: int | None = 1,
    cache: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    checks: bool = True,
    **facts: Unpack[Facts],
) -> Comparison:
    """Evaluate systems on the same splits of some tables, beside the baseline and a rule on all the features.

    Args:
        systems: A dict from names to Systems, names of systems or scikit-learn classifiers. A list will do. None
            runs a usual set, and "all" every named system that suits a table.
        tables: A dict from names to Datasets, pairs (X, y) or files. A list, or one table, will do.
        cv: A number of folds, "loo" to leave one out, "train" for the training rows, a scikit-learn splitter,
            or a list or generator of (train, test) positions.
        repeats: How often a number of folds is repeated. By default 3 times, or once past 2000 rows.
        tests: Separate test tables, under the names of their training tables.
        sizes: Numbers of features. Each system that can be asked for a size runs at each of them.
        metrics: Any of "error", "loss", "balanced_accuracy", "f1", "auc", "log_loss", "brier", "mcc" and those of
            plugins. The first orders the systems and drives the tests. By default that is the loss if given, or else
            the error.
        relevant: The columns that are known to matter, under the name of their table. A list among them stands for
            copies of one feature. Each system then gets its precision and recall of them, as on a synthetic table.
        cache: A folder that keeps finished work. Only systems whose code is all installed are cached.
        scheduler: The address of a Dask cluster to run on.
        seed: The seed of the splits and of every random choice. By default it is the Dataset's.
        jobs: The number of cores to use, or -1 for all. It does not change the result.
        checks: Whether to look for reasons why the error may mislead, which become `cautions`.
        **facts: The groups, the loss, the costs and so on. `Facts` lists them.

    Example:
        >>> import fourfold as ff
        >>> systems = {"two": ff.System("forward(size=2)", "wilks", "lda")}
        >>> comparison = ff.compare(systems, "sample:iris", repeats=1)
        >>> sorted(comparison.results["iris"])
        ['all features', 'baseline', 'two']
    """
    sizes = None if sizes is None else np.ravel(sizes).tolist()
    asked = metrics_named(metrics)
    datasets = _datasets(tables, facts, seed)
    tests = tests or {}
    if unknown := [name for name in tests if name not in datasets]:
        raise FourfoldError(
            f'There is a test table for "{unknown[0]}", but no such table. {suggestion(unknown[0], datasets)}'
        )
    known = _relevant(relevant or {}, datasets)
    cv = _shared(cv, [data for name, data in datasets.items() if name not in tests])
    field = entrants(systems, sizes, datasets.values())
    words = agreed_words(each.words for each in field.named.values() if isinstance(each, System))
    datasets = {name: as_dataset(data, None, {}, words) for name, data in datasets.items()}
    cores = check_jobs(jobs)
    store = None if cache is None else Cache(cache)
    benchmarks = {}
    for name, data in datasets.items():
        try:
            validation = (
                Validation(5, None, tests[name], cores) if name in tests else Validation(cv, repeats, None, cores)
            )
            benchmarks[name] = Benchmark.of(data, validation, field, store)
        except FourfoldError as error:
            raise FourfoldError(f"{name}: {error}") from None
    with progress.watching(), spread_over(cores, scheduler):
        largest = max(benchmarks.values(), key=lambda each: len(each.data) * len(each.data.variables))
        progress.advise(Workload(largest.data, largest.validation).advice)
        run_pending(list(benchmarks.values()), store, cores)
        share = share_of_each(len(benchmarks))
        leaderboards = {name: each.leaderboard(asked[0] if asked else LOSS, share) for name, each in benchmarks.items()}
        with progress.afterwards("Checking whether the errors may mislead"):
            cautions = {name: each.cautions(leaderboards[name]) if checks else () for name, each in benchmarks.items()}
    texts = {name: _text_of(each) for name, each in field.named.items()} | field.references
    failures = {table: each.failures() for table, each in benchmarks.items()}
    unsuited = {
        table: {name: found.pop(name) for name in list(found) if name in (*field.optional, EVERYTHING)}
        for table, found in failures.items()
    }
    sized = tuple(sizes or ())
    return Comparison(texts, datasets, leaderboards, failures, cautions, sized, asked, unsuited, field.series, known)


def _relevant(
    given: Mapping[str, Sequence[str | Sequence[str]]], datasets: Mapping[str, Dataset]
) -> dict[str, Relevant]:
    if not isinstance(given, Mapping):
        raise FourfoldError("relevant must be a dict from the name of a table to its relevant columns.")
    known = {table: data.relevant for table, data in datasets.items() if data.relevant}
    for table, names in given.items():
        if table not in datasets:
            raise FourfoldError(f'There is no table "{table}" to have relevant features. {suggestion(table, datasets)}')
        known[table] = checked_relevant(names, datasets[table])
    return known


def _shared(cv: Resampling, datasets: Sequence[Dataset]) -> Resampling:
    """A generator is read once, for all the tables."""
    checked = check_resampling(cv)
    if isinstance(checked, list) and len({data.row_facts.table_rows for data in datasets}) > 1:
        raise FourfoldError(
            "cv lists the positions of rows, but the tables differ in their numbers of rows. "
            "Give a number of folds or a splitter."
        )
    return checked


def _text_of(entrant: System | Estimator) -> str:
    shown = entrant.estimator if isinstance(entrant, Estimator) else entrant
    return " ".join(repr(shown).split())


def _datasets(tables: Any, facts: Facts, seed: int | None) -> dict[str, Dataset]:
    if not isinstance(tables, Mapping):
        several = isinstance(tables, list) or (
            isinstance(tables, tuple) and all(isinstance(each, str | Path | Dataset) for each in tables)
        )
        listed = tables if several else [tables]
        names = table_names([each if isinstance(each, str | Path) else "table" for each in listed])
        tables = dict(zip(names, listed, strict=True))
    datasets = {}
    for name, given in tables.items():
        if isinstance(given, str | Path):
            given = read_table(given, **facts)
        elif isinstance(given, tuple) and len(given) == 2:
            given = Dataset(*given, **facts)
        elif not isinstance(given, Dataset):
            raise FourfoldError(f'The table "{name}" must be a Dataset, a pair (X, y) or the path of a file.')
        elif facts:
            given = given.with_facts(**facts)
        datasets[str(name)] = as_dataset(given, None, {}).seeded(seed)
    if any(data.problem.target.shapes_the_decision for data in datasets.values()):
        raise FourfoldError(
            "compare rates systems by their error on every case, so it takes no sensitivity, specificity or abstain. "
            "Use evaluate on each system, or weigh the mistakes with a loss."
        )
    if any(data.problem.target.staged for data in datasets.values()):
        raise FourfoldError(
            f"compare rates systems on all that they choose to measure, so it does not take {option('staged')}. "
            "Use evaluate on each system."
        )
    if any(data.problem.target.flash for data in datasets.values()):
        raise FourfoldError(f"compare does not take {option('flash')}. Use evaluate on each system.")
    if not datasets:
        raise FourfoldError("There is no table to compare the systems on.")
    return datasets


def _stem(source: str) -> str:
    return source.partition(":")[2] if is_sample(source) else Path(source.removesuffix(".gz")).stem


def table_names(sources: Sequence[str | Path]) -> list[str]:
    """Each file's name without its folder and endings; or, where two would be alike, with a number."""
    stems = [_stem(str(source)) for source in sources]
    return [f"{stem} {stems[: at + 1].count(stem)}" if stems.count(stem) > 1 else stem for at, stem in enumerate(stems)]
