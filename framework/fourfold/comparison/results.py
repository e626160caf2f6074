"""The figures of a comparison, and their rows."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, Self, TypeVar

import attrs

from fourfold.comparison.entrants import REFERENCES
from fourfold.comparison.given import frame_library
from fourfold.comparison.leaderboard import SHARE_OF_RANKS, Leaderboard, Ranking
from fourfold.comparison.recovery import Recovery, Relevant
from fourfold.data.dataset import Dataset
from fourfold.errors import FourfoldError, counted, listing
from fourfold.evaluation.caution import Caution
from fourfold.evaluation.result import Result
from fourfold.hookspecs import Metric

Value = TypeVar("Value")

COLUMNS = (
    *("table", "system", "error", "error_low", "error_high", "loss", "price", "measurements", "terms", "seconds"),
    *("stability", "auc", "p_against_best", "tied_with_best", "pareto", "optimistic", "failure"),
    *("worse_by_at_most", "close_to_best"),
)
RECOVERY_COLUMNS = ("feature_precision", "feature_recall")


@attrs.frozen(eq=False, slots=False, repr=False)
class ComparisonResults:
    """Every system's result on every table. A `Comparison` adds the reports of them.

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
        share_of_ranks: The share of the 5% level that the tests over the tables may spend.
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
    share_of_ranks: float = SHARE_OF_RANKS

    @property
    def results(self) -> dict[str, Mapping[str, Result]]:
        """By table, then by system. One that failed is in `failures` instead."""
        return {table: board.results for table, board in self.standings.items()}

    @cached_property
    def ranking(self) -> Ranking | None:
        """Over the tables with no failure, of the systems that were rated on each. None unless there are two.

        It is also None with several `sizes`, since each of `by_size` has its own.
        """
        if len(self.by_size) > 1:
            return None
        finished = {table: board for table, board in self.standings.items() if not self.failures[table]}
        return Ranking.of(finished, self.share_of_ranks) if len(finished) > 1 else None

    @property
    def by_size(self) -> Mapping[int | None, Self]:
        """For each of the `sizes`, the systems at that size and those that take none. With no sizes, the key is None.

        These are what is ranked, tested and shown, so that a system never competes with itself at another size.
        """
        return self._parts if len(self._sizes_run) > 1 else {next(iter(self._sizes_run), None): self}

    @property
    def columns(self) -> list[str]:
        """The keys of each of the `rows`."""
        recovered = RECOVERY_COLUMNS if self.relevant else ()
        size = ["size"] if self.series else []
        return list(dict.fromkeys([*COLUMNS, *(metric.name for metric in self.metrics), *recovered, *size]))

    def at_size(self, table: str, size: int) -> Leaderboard:
        """The leaderboard of the systems that ran at one of the `sizes`.

        Args:
            table: The name of a table.
            size: The number of features.
        """
        if size not in self.by_size:
            raise FourfoldError(f"No system ran at size {size}. The sizes are {listing(self._sizes_run) or 'not set'}.")
        return self.by_size[size].standings[table]

    def name_without_size(self, system: str) -> str:
        """The name that a system was given, before it was asked for a size.

        Args:
            system: The name of a system.
        """
        return next((given for given, names in self.series.items() if system in names.values()), system)

    def titled(self, title: str) -> str:
        """A title with the number of features added, if the systems ran at just one.

        Args:
            title: The title of a table or a figure.
        """
        return f"{title} at {counted(self._sizes_run[0], 'feature')}" if len(self._sizes_run) == 1 else title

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
        sentences = []
        for name, result in self.results[table].items():
            counts = Counter(note for trial in result.trials for note in trial.notes)
            for note, times in counts.items():
                where = "" if times == len(result.trials) else f", in {times} of {len(result.trials)} splits"
                sentences.append(f'"{name}" {note}{where}.')
        return sentences

    def rows(self) -> list[dict[str, Any]]:
        """One for each table and system, best first at each size. A figure that is unknown or does not apply is None.

        A system that takes no size is tested at each, and has a row for each. The references have one.
        """
        rows = []
        for table, whole in self.standings.items():
            for size, part in self.by_size.items():
                board = part.standings[table]
                own = [part._row(table, name) for name in (*board.order, *board.unrated) if name not in REFERENCES]
                own += [{"table": table, "system": name, "failure": why} for name, why in part.failures[table].items()]
                rows += [row | {"size": size} for row in own]
            rows += [self._figures(table, name) for name in REFERENCES if name in whole.results]
        return [{column: _finite(row.get(column)) for column in self.columns} for row in rows]

    def to_frame(self, library: str | None = None) -> Any:
        """The rows as a "pandas" or "polars" frame; by default pandas, if it is installed.

        Args:
            library: "pandas" or "polars".
        """
        import narwhals

        return narwhals.from_dict(self._columns(), backend=library or frame_library()).to_native()  # type: ignore[arg-type]

    @property
    def _sizes_run(self) -> list[int]:
        return sorted({size for names in self.series.values() for size in names})

    @cached_property
    def _parts(self) -> dict[int | None, Self]:
        return {size: self._part(size) for size in self._sizes_run}

    def _part(self, size: int) -> Self:
        """The sizes divide the level of the tests among them."""
        others = {name for names in self.series.values() for at, name in names.items() if at != size}
        parts = len(self._sizes_run)
        return attrs.evolve(
            self,
            systems=_without(self.systems, others),
            standings={
                table: attrs.evolve(board, results=_without(board.results, others), share=board.share / parts)
                for table, board in self.standings.items()
            },
            failures={table: _without(reasons, others) for table, reasons in self.failures.items()},
            unsuited={table: _without(reasons, others) for table, reasons in self.unsuited.items()},
            cautions={
                table: tuple(each for each in found if each.system not in others)
                for table, found in self.cautions.items()
            },
            sizes=(size,),
            series={given: {size: names[size]} for given, names in self.series.items()},
            share_of_ranks=self.share_of_ranks / parts,
        )

    def _row(self, table: str, name: str) -> dict[str, Any]:
        board = self.standings[table]
        return self._figures(table, name) | {
            "p_against_best": board.p_values.get((board.best, name)),
            "tied_with_best": name in board.tied,
            "pareto": name in board.front,
            "worse_by_at_most": board.bounds.get(name),
            "close_to_best": name in board.close,
        }

    def _figures(self, table: str, name: str) -> dict[str, Any]:
        result = self.standings[table].results[name]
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
            "optimistic": result.optimistic,
            "feature_precision": recovery.precision,
            "feature_recall": recovery.recall,
        } | {metric.name: metric.of(result) for metric in self.metrics if not metric.counts_mistakes}

    def _columns(self) -> dict[str, list[Any]]:
        rows = self.rows()
        return {name: [row[name] for row in rows] for name in self.columns}


def _without(named: Mapping[str, Value], names: Collection[str]) -> dict[str, Value]:
    return {name: value for name, value in named.items() if name not in names}


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value
