"""What `compare` returns, and its exports."""

import math
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs

import fourfold
from fourfold.data.dataset import Dataset
from fourfold.errors import FourfoldError
from fourfold.evaluation.caution import Caution
from fourfold.evaluation.comparison.given import frame_library
from fourfold.evaluation.comparison.leaderboard import Leaderboard, Ranking
from fourfold.evaluation.comparison.metrics import Metric
from fourfold.evaluation.comparison.recovery import Recovery, Relevant
from fourfold.evaluation.result import Result

COLUMNS = (
    *("table", "system", "error", "error_low", "error_high", "loss", "price", "measurements", "terms", "seconds"),
    *("stability", "auc", "p_against_best", "tied_with_best", "pareto", "optimistic", "failure"),
    *("worse_by_at_most", "close_to_best"),
)
RECOVERY_COLUMNS = ("feature_precision", "feature_recall")


@attrs.frozen(eq=False, slots=False, repr=False)
class Comparison:
    """What `compare` returns: every system's result on every table.

    Attributes:
        systems: The text of each system, by its name.
        tables: The tables, by their names.
        standings: For each table, the leaderboard: its `order`, the `best`, and the `cheapest` that is close to it.
        failures: For each table, why each system that failed did so.
        cautions: For each table, the cautions and guesses of the best of Fourfold's own systems.
        sizes: The numbers of features at which the systems ran, if any were asked for.
        metrics: The metrics that were asked for, each with its `name`. The first orders the systems.
        unsuited: For each table, why each system that came from "all" could not take it. Those are not failures.
        series: For each system that ran at the `sizes`, its name at each of them.
        relevant: The relevant features of each table for which they are known, each with its copies.

    Example:
        >>> import fourfold as ff
        >>> systems = {"two": ff.System("forward(size=2)", "wilks", "lda")}
        >>> comparison = ff.compare(systems, "sample:iris", repeats=1)
        >>> comparison.standings["iris"].order[-1]
        'baseline'
    """

    systems: Mapping[str, str]
    tables: Mapping[str, Dataset]
    standings: Mapping[str, Leaderboard]
    failures: Mapping[str, Mapping[str, str]]
    cautions: Mapping[str, tuple[Caution, ...]]
    sizes: tuple[int, ...] = ()
    metrics: tuple[Metric, ...] = ()
    unsuited: Mapping[str, Mapping[str, str]] = attrs.field(factory=dict)
    series: Mapping[str, Mapping[int, str]] = attrs.field(factory=dict)
    relevant: Mapping[str, Relevant] = attrs.field(factory=dict)

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        return fourfold.report.notebook.comparison_html(self)

    @property
    def results(self) -> dict[str, Mapping[str, Result]]:
        """By table, then by system. One that failed is in `failures` instead."""
        return {table: board.results for table, board in self.standings.items()}

    @cached_property
    def ranking(self) -> Ranking | None:
        """Over the tables with no failure, of the systems that were rated on each. None unless there are two."""
        finished = {table: board for table, board in self.standings.items() if not self.failures[table]}
        return Ranking.of(finished) if len(finished) > 1 else None

    @property
    def columns(self) -> list[str]:
        """The keys of each of the `rows`."""
        recovered = RECOVERY_COLUMNS if self.relevant else ()
        return list(dict.fromkeys([*COLUMNS, *(metric.name for metric in self.metrics), *recovered]))

    def at_size(self, table: str, size: int) -> Leaderboard:
        """The leaderboard of the systems that ran at one of the `sizes`.

        Args:
            table: The name of a table.
            size: The number of features.
        """
        return self.standings[table].among([names[size] for names in self.series.values() if size in names])

    def recovery(self, table: str, system: str) -> Recovery:
        """A system's `precision` and `recall` of the relevant features, as means over the splits. None is unknown.

        Args:
            table: The name of a table.
            system: The name of a system.
        """
        return Recovery.of(self.results[table][system], self.relevant.get(table, ()))

    def notes(self, table: str) -> list[str]:
        """How the table that each outside estimator got differed from the user's.

        Args:
            table: The name of a table.
        """
        return fourfold.report.comparison.notes(self, table)

    def rows(self) -> list[dict[str, Any]]:
        """One for each table and system, best first. A figure that is unknown or does not apply is None."""
        rows = []
        for table, board in self.standings.items():
            rows += [self._row(table, name) for name in (*board.order, *board.unrated)]
            rows += [{"table": table, "system": name, "failure": why} for name, why in self.failures[table].items()]
        return [{column: _finite(row.get(column)) for column in self.columns} for row in rows]

    def to_frame(self, library: str | None = None) -> Any:
        """The rows as a "pandas" or "polars" frame; by default pandas, if it is installed.

        Args:
            library: "pandas" or "polars".
        """
        import narwhals

        return narwhals.from_dict(self._columns(), backend=library or frame_library()).to_native()  # type: ignore[arg-type]

    def to_csv(self) -> str:
        """The rows as CSV."""
        return fourfold.report.exports.comparison_csv(self)

    def to_markdown(self) -> str:
        """The verdicts and tables as Markdown."""
        return fourfold.report.exports.comparison_markdown(self)

    def to_latex(self) -> str:
        """One LaTeX table of all the results."""
        return fourfold.report.exports.comparison_latex(self)

    def to_json(self) -> str:
        """Every figure, test and caution, as JSON."""
        return fourfold.report.exports.comparison_json(self)

    def paper_table(self, of: str | None = None, to: str = "latex") -> str:
        """A row for each table and a column for each system: mean ± deviation, the best in bold, and the mean ranks.

        Args:
            of: Any metric, "measurements", "feature_precision" or "feature_recall". By default, the first metric.
            to: "latex" for a tabular that needs the package booktabs, or "markdown".
        """
        if to not in ("latex", "markdown"):
            raise FourfoldError(f'A table is written to "latex" or "markdown", not to "{to}".')
        table = fourfold.report.paper_table.paper_table(self, of)
        return table.to_latex() if to == "latex" else table.to_markdown()

    def save_paper(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write each `paper_table` as LaTeX and Markdown, and each figure as PDF and PNG. Returns the files.

        Args:
            folder: Where to write them. It is made if need be, and files of the same names are replaced.
        """
        return fourfold.report.paper.save_paper(self, folder)

    def _row(self, table: str, name: str) -> dict[str, Any]:
        board = self.standings[table]
        result = board.results[name]
        recovery = self.recovery(table, name)
        return {
            "table": table,
            "system": name,
            "error": result.error,
            "error_low": result.interval[0],
            "error_high": result.interval[1],
            "loss": result.loss,
            "price": result.price if self.tables[table].has("costs") else None,
            "measurements": result.measurements,
            "terms": result.terms,
            "seconds": result.seconds,
            "stability": result.stability,
            "auc": result.auc,
            "p_against_best": board.p_values.get((board.best, name)),
            "tied_with_best": name in board.tied,
            "pareto": name in board.front,
            "optimistic": result.optimistic,
            "worse_by_at_most": board.bounds.get(name),
            "close_to_best": name in board.close,
            "feature_precision": recovery.precision,
            "feature_recall": recovery.recall,
        } | {metric.name: metric.of(result) for metric in self.metrics if not metric.counts_mistakes}

    def _columns(self) -> dict[str, list[Any]]:
        rows = self.rows()
        return {name: [row[name] for row in rows] for name in self.columns}


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value
