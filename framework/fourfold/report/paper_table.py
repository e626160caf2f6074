"""A row for each table and a column for each system, as papers print them."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from fourfold.comparison.entrants import BASELINE, EVERYTHING, REFERENCES
from fourfold.comparison.results import RECOVERY_COLUMNS, ComparisonResults
from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.metrics import ERROR, LOSS, installed_metrics, metric_named
from fourfold.hookspecs import Metric
from fourfold.report.typesetting import Entry, Number, PrintedTable

MEASUREMENTS = "measurements"
DATA_SETS = "data_sets"


@attrs.frozen
class Cell:
    """It is `worse` if a test tells it apart from the best of its table."""

    value: float
    deviation: float | None = None
    worse: bool = False

    @classmethod
    def of(cls, values: Sequence[float]) -> "Cell | None":
        if not values:
            return None
        return cls(float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else None)


@attrs.frozen
class PaperTable:
    """`cells` has, for each table, the systems that have a figure. `sign` is -1 if more is better.

    Figures are multiplied by `scale`, and shown to so many `decimals`. `systems` gives the name to print for each.
    Those that are `outranked` are told apart, over the tables, from the system of best mean rank.
    """

    title: str
    systems: Mapping[str, str]
    cells: dict[str, dict[str, Cell]]
    ranked_tables: Sequence[str]
    sign: int
    scale: float
    decimals: int
    outranked: Sequence[str] = ()
    notes: Sequence[str] = ()

    def layout(self) -> PrintedTable:
        rows = [self._row(table) for table in self.cells]
        notes = list(self.notes)
        if any(cell.deviation is not None for row in self.cells.values() for cell in row.values()):
            notes.insert(0, "After ± is the standard deviation between the splits.")
        if len(self._ranked) > 1 and len(self.ranked_tables) > 1:
            rows += [self._ranks(), self._tallies()]
            notes.append(
                f"The first system is {self.systems[self._ranked[0]]}. Its wins, ties and losses count data sets."
            )
        competitors = sum(name not in REFERENCES for name in self.systems)
        return PrintedTable(
            self.title, [["", *self.systems.values()], *rows], notes, 1 + len(self.cells), 1 + competitors
        )

    @property
    def _ranked(self) -> list[str]:
        """The systems that have a figure on each of the `ranked_tables`."""
        return [name for name in self.systems if all(name in self._risks(table) for table in self.ranked_tables)]

    def _risks(self, table: str) -> dict[str, float]:
        cells = self.cells[table].items()
        return {name: round(self.sign * cell.value, 12) for name, cell in cells if name not in REFERENCES}

    def _ranked_risks(self) -> list[list[float]]:
        return [[risks[name] for name in self._ranked] for risks in map(self._risks, self.ranked_tables)]

    def _row(self, table: str) -> list[Entry]:
        """All that print as the best does are bold."""
        cells = self.cells[table]
        risks = self._risks(table)
        best = self._shown(cells[min(risks, key=risks.__getitem__)].value) if len(risks) > 1 else None
        numbers = {}
        for name, cell in cells.items():
            text = " ± ".join(self._shown(each) for each in (cell.value, cell.deviation) if each is not None)
            numbers[name] = Number(text, name in risks and self._shown(cell.value) == best, cell.worse)
        return [table, *(numbers.get(name, "-") for name in self.systems)]

    def _ranks(self) -> list[Entry]:
        """Equal figures share their mean rank."""
        from scipy.stats import rankdata

        ranks = dict(zip(self._ranked, rankdata(self._ranked_risks(), axis=1).mean(axis=0).tolist(), strict=True))
        least = min(ranks.values())
        numbers = {name: Number(f"{rank:.2f}", rank == least, name in self.outranked) for name, rank in ranks.items()}
        label = "mean rank"
        if len(self.ranked_tables) < len(self.cells):
            label += f" ({len(self.ranked_tables)} of {len(self.cells)} tables)"
        return [label, *(numbers.get(name, "-") for name in self.systems)]

    def _tallies(self) -> list[Entry]:
        """Of the first system, which in a paper is the author's own."""
        first, *others = np.transpose(self._ranked_risks())
        numbers = {
            name: Number(f"{sum(first < risks)}/{sum(first == risks)}/{sum(first > risks)}")
            for name, risks in zip(self._ranked[1:], others, strict=True)
        }
        return ["first wins/ties/loses", *(numbers.get(name, "-") for name in self.systems)]

    def _shown(self, number: float) -> str:
        return f"{self.scale * number:z.{self.decimals}f}"


def figures_of(comparison: ComparisonResults) -> list[str]:
    """What a comparison has tables of, for each size. The first is what orders its systems."""
    has_loss = any(data.has("loss") for data in comparison.tables.values())
    metrics = comparison.metrics or (LOSS if has_loss else ERROR,)
    return [*(metric.name for metric in metrics), MEASUREMENTS, *(RECOVERY_COLUMNS if comparison.relevant else ())]


def layouts(comparison: ComparisonResults, of: str | None) -> list[PrintedTable]:
    """The table of one figure at each size, or the one that describes the data sets."""
    if of == DATA_SETS:
        return [_data_sets(comparison)]
    return [_table_of(part, of or figures_of(part)[0]).layout() for part in comparison.by_size.values()]


def all_layouts(comparison: ComparisonResults) -> list[PrintedTable]:
    return [layout for name in (DATA_SETS, *figures_of(comparison)) for layout in layouts(comparison, name)]


def _data_sets(comparison: ComparisonResults) -> PrintedTable:
    methods = {table: board.results[BASELINE].method for table, board in comparison.standings.items()}
    rows: list[list[Entry]] = [["", "rows", "features", "classes", "smallest class (%)", "tested by"]]
    for table, data in comparison.tables.items():
        labels = np.bincount(data.problem.y)
        counts = (len(data.problem.rows), len(data.features), len(data.classes))
        smallest = Number(f"{100 * labels.min() / labels.sum():.1f}")
        rows.append([table, *(Number(f"{count:,}") for count in counts), smallest, methods[table]])
    if len(shared := set(methods.values())) > 1:
        return PrintedTable("data sets", rows)
    return PrintedTable("data sets", [row[:-1] for row in rows], [f"Tested by {shared.pop()}."])


def _table_of(comparison: ComparisonResults, of: str) -> PaperTable:
    cells: dict[str, dict[str, Cell | None]] = {}
    if of == MEASUREMENTS:
        for table, results in comparison.results.items():
            cells[table] = {name: Cell.of(result.sizes) for name, result in results.items() if name != BASELINE}
        return _table(comparison, MEASUREMENTS, cells, 1, 1, 1)
    if of in RECOVERY_COLUMNS:
        if not comparison.relevant:
            raise FourfoldError(f"There is no {of}, because the relevant features of no table are known.")
        for table in comparison.relevant:
            found = {name: comparison.recovery(table, name) for name in comparison.results[table] if name != BASELINE}
            is_recall = of == "feature_recall"
            cells[table] = {
                name: Cell.of(each.recalls if is_recall else each.precisions) for name, each in found.items()
            }
        return _table(comparison, f"{of.replace('_', ' ')} (%)", cells, -1, 100, 0)
    try:
        metric = metric_named(of)
    except FourfoldError:
        known = [*installed_metrics(), MEASUREMENTS, *RECOVERY_COLUMNS, DATA_SETS]
        raise FourfoldError(f'There is no table of "{of}". {suggestion(of, known)}') from None
    return _table_of_metric(_ordered_by(comparison, metric), metric)


def _ordered_by(comparison: ComparisonResults, metric: Metric) -> ComparisonResults:
    if metric.name == figures_of(comparison)[0]:
        return comparison
    standings = {table: attrs.evolve(board, metric=metric) for table, board in comparison.standings.items()}
    return attrs.evolve(comparison, standings=standings)


def _table_of_metric(comparison: ComparisonResults, metric: Metric) -> PaperTable:
    cells: dict[str, dict[str, Cell | None]] = {}
    for name, board in comparison.standings.items():
        worse = set(board.order) - set(board.tied) if board.order else set()
        cells[name] = {
            system: Cell(each.value, each.deviation, system in worse) for system, each in board.ratings.items()
        }
    is_optimistic = any(each.optimistic for results in comparison.results.values() for each in results.values())
    title = f"optimistic {metric.title}" if is_optimistic else metric.title
    if metric == ERROR:
        table = _table(comparison, f"{title} (%)", cells, 1, 100, 1)
    else:
        table = _table(comparison, title, cells, metric.sign, 1, 3)
    notes = list(table.notes)
    if sum(name not in REFERENCES for name in table.systems) > 1:
        notes.append(
            "† marks a system that is significantly worse than the best "
            "(5%, corrected for all pairs, tables and sizes)."
        )
    ranking = comparison.ranking if all(cells.values()) else None
    if ranking is None:
        return attrs.evolve(table, notes=notes)
    if (p := ranking.friedman) is not None:
        notes.append(f"Friedman's test gives p {'< 0.001' if p < 0.001 else f'= {p:.3f}'}.")
    if len(ranking.mean_ranks) > 1 and not ranking.can_tell:
        notes.append("The data sets are too few to test the mean ranks in pairs.")
    return attrs.evolve(table, notes=notes, outranked=[name for name in ranking.mean_ranks if name not in ranking.tied])


def _table(
    comparison: ComparisonResults,
    title: str,
    cells: dict[str, dict[str, Cell | None]],
    sign: int,
    scale: float,
    decimals: int,
) -> PaperTable:
    """Like the comparison's own ranks, these leave out a table on which some system failed."""
    known = {table: {name: cell for name, cell in row.items() if cell} for table, row in cells.items()}
    took_part = {name for table in cells for name in (*comparison.results[table], *comparison.failures[table])}
    if all(BASELINE not in row for row in cells.values()):
        took_part.discard(BASELINE)
    systems = {name: comparison.name_without_size(name) for name in comparison.systems if name in took_part}
    ranked = [table for table, row in known.items() if row and not comparison.failures[table]]
    notes = []
    if references := [name for name in systems if name in REFERENCES]:
        notes.append(f"Shown for reference, and neither ranked nor tested: {' and '.join(references)}.")
    if EVERYTHING in systems:
        rule = comparison.systems[EVERYTHING].replace('"', "")
        notes.append(f"All features is {rule}.")
    return PaperTable(comparison.titled(title), systems, known, ranked, sign, scale, decimals, notes=notes)
