"""What `compare` returns, and its exports."""

import io
import math
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs

from fourfold.data.dataset import Dataset
from fourfold.evaluation.comparison.entrants import at_size
from fourfold.evaluation.comparison.given import frame_library
from fourfold.evaluation.comparison.leaderboard import Leaderboard, Pair, Ranking
from fourfold.evaluation.result import Caution, Result
from fourfold.io.spreadsheet import write_csv
from fourfold.report import comparison as wording
from fourfold.report import document
from fourfold.report.summary import caution_summary, to_json

COLUMNS = (
    *("table", "system", "error", "error_low", "error_high", "loss", "price", "measurements", "terms", "seconds"),
    *("stability", "auc", "p_against_best", "tied_with_best", "pareto", "optimistic", "failure"),
    *("worse_by_at_most", "close_to_best"),
)


@attrs.frozen(eq=False, slots=False, repr=False)
class Comparison:
    """`systems` gives each one's text. `standings`, `failures` and `cautions` are by table."""

    systems: Mapping[str, str]
    tables: Mapping[str, Dataset]
    standings: Mapping[str, Leaderboard]
    failures: Mapping[str, Mapping[str, str]]
    cautions: Mapping[str, tuple[Caution, ...]]
    sizes: tuple[int, ...] = ()

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        return document.to_html(wording.whole_comparison(self))

    @property
    def results(self) -> dict[str, Mapping[str, Result]]:
        """By table, then by system. One that failed is in `failures` instead."""
        return {table: standing.results for table, standing in self.standings.items()}

    @cached_property
    def ranking(self) -> Ranking | None:
        """None unless every system finished at least two tables."""
        finished = {table: standing for table, standing in self.standings.items() if not self.failures[table]}
        return Ranking.of(finished) if len(finished) > 1 else None

    def at_size(self, table: str, size: int) -> Leaderboard:
        """The standing among the systems that ran at one of the `sizes`."""
        return self.standings[table].among([name for name in self.systems if name.endswith(at_size("", size))])

    def notes(self, table: str) -> list[str]:
        """How the table that each outside estimator got differed from the user's."""
        sentences = []
        for name, result in self.results[table].items():
            counts = Counter(note for trial in result.trials for note in trial.notes)
            for note, count in counts.items():
                where = "" if count == len(result.trials) else f", in {count} of {len(result.trials)} splits"
                sentences.append(f'"{name}" {note}{where}.')
        return sentences

    def rows(self) -> list[dict[str, Any]]:
        """One for each table and system, best first. A figure that is unknown or does not apply is None."""
        rows = []
        for table, standing in self.standings.items():
            rows += [self._row(table, name) for name in standing.order]
            rows += [{"table": table, "system": name, "failure": why} for name, why in self.failures[table].items()]
        return [{column: _finite(row.get(column)) for column in COLUMNS} for row in rows]

    def to_frame(self, library: str | None = None) -> Any:
        """The rows as a "pandas" or "polars" frame; by default pandas, if it is installed."""
        import narwhals

        return narwhals.from_dict(self._columns(), backend=library or frame_library()).to_native()  # type: ignore[arg-type]

    def to_csv(self) -> str:
        write_csv(text := io.StringIO(), COLUMNS, self._columns().values())
        return text.getvalue()

    def to_markdown(self) -> str:
        return document.to_markdown(wording.whole_comparison(self))

    def to_latex(self) -> str:
        return document.to_latex(wording.one_grid(self))

    def to_json(self) -> str:
        tables = {
            table: {
                "rows": len(self.tables[table]),
                "features": len(self.tables[table].features),
                "tested_by": standing.results[standing.best].method,
                "optimistic": any(each.optimistic for each in standing.results.values()),
                "best": standing.best,
                "tied": standing.tied,
                "margin": standing.margin,
                "close": standing.close,
                "cheapest": standing.cheapest,
                "front": standing.front,
                "p_values": _listed(standing.p_values, "p"),
                "dominance": _listed(standing.dominance, "kind"),
                "failures": self.failures[table],
                "notes": self.notes(table),
                "cautions": list(map(caution_summary, self.cautions[table])),
            }
            for table, standing in self.standings.items()
        }
        ranking = self.ranking and attrs.asdict(self.ranking, recurse=False) | {
            "p_values": _listed(self.ranking.p_values, "p"),
            "tied": self.ranking.tied,
            "measurements": {name: _finite(mean) for name, mean in self.ranking.measurements.items()},
            "bounds": {name: _finite(bound) for name, bound in self.ranking.bounds.items()},
            "close": self.ranking.close,
            "cheapest": self.ranking.cheapest,
        }
        return to_json({"systems": self.systems, "results": self.rows(), "tables": tables, "ranking": ranking})

    def _row(self, table: str, name: str) -> dict[str, Any]:
        standing = self.standings[table]
        result = standing.results[name]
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
            "p_against_best": standing.p_values.get((standing.best, name)),
            "tied_with_best": name in standing.tied,
            "pareto": name in standing.front,
            "optimistic": result.optimistic,
            "worse_by_at_most": standing.bounds.get(name),
            "close_to_best": name in standing.close,
        }

    def _columns(self) -> dict[str, list[Any]]:
        rows = self.rows()
        return {name: [row[name] for row in rows] for name in COLUMNS}


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _listed(pairs: Mapping[Pair, Any], name: str) -> list[dict[str, Any]]:
    return [{"better": a, "worse": b, name: value} for (a, b), value in pairs.items()]
