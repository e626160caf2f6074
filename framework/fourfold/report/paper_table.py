"""A row for each table and a column for each system, as papers print them."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from fourfold.errors import FourfoldError, suggestion
from fourfold.evaluation.comparison.comparison import RECOVERY_COLUMNS, Comparison
from fourfold.evaluation.comparison.entrants import BASELINE, EVERYTHING
from fourfold.evaluation.comparison.metrics import ERROR, LOSS, METRICS, Metric, metric_named
from fourfold.report.document import latex_text, markdown_text

MEASUREMENTS = "measurements"


@attrs.frozen
class Cell:
    value: float
    deviation: float | None = None

    @classmethod
    def of(cls, values: Sequence[float]) -> "Cell | None":
        if not values:
            return None
        return cls(float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else None)


@attrs.frozen
class PaperTable:
    """`cells` has, for each table, the systems that have a figure. `sign` is -1 if more is better.

    Figures are multiplied by `scale`, and shown to so many `decimals`. Those in `unranked` are there for reference.
    """

    title: str
    systems: Sequence[str]
    cells: dict[str, dict[str, Cell]]
    ranked_tables: Sequence[str]
    sign: int
    scale: float
    decimals: int
    unranked: Sequence[str] = ()

    def mean_ranks(self) -> dict[str, float]:
        """Of the systems that have a figure on each of the `ranked_tables`. Equal figures share their mean rank."""
        from scipy.stats import rankdata

        rows = [self._risks(table) for table in self.ranked_tables]
        names = [name for name in self.systems if all(name in row for row in rows)]
        if not rows or not names:
            return {}
        ranks = rankdata([[row[name] for name in names] for row in rows], axis=1).mean(axis=0)
        return dict(zip(names, ranks.tolist(), strict=True))

    def to_latex(self) -> str:
        """A tabular that needs the package booktabs."""
        header, *body, ranks = (" & ".join(row) + r" \\" for row in self._rows(latex_text, _latex_figure))
        start = rf"\begin{{tabular}}{{l{'r' * len(self.systems)}}}"
        lines = [start, r"\toprule", header, r"\midrule", *body, r"\midrule", ranks, r"\bottomrule", r"\end{tabular}"]
        return "\n".join(lines) + "\n"

    def to_markdown(self) -> str:
        header, *body = self._rows(markdown_text, _markdown_figure)
        rule = ["---", *["---:"] * len(self.systems)]
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))

    def _risks(self, table: str) -> dict[str, float]:
        cells = self.cells[table].items()
        return {name: round(self.sign * cell.value, 12) for name, cell in cells if name not in self.unranked}

    def _rows(self, text: Callable[[str], str], figure: Callable[[Sequence[str], bool], str]) -> list[list[str]]:
        """The header, the tables and the ranks. All that print as the best does are bold."""
        rows = [[text(name) for name in (self.title, *self.systems)]]
        for table, cells in self.cells.items():
            shown = {name: self._numbers(cell) for name, cell in cells.items()}
            risks = self._risks(table)
            best = shown[min(risks, key=risks.__getitem__)][0] if risks else None
            figures = {name: figure(each, name in risks and each[0] == best) for name, each in shown.items()}
            rows.append([text(table), *(figures.get(name, "-") for name in self.systems)])
        ranks = self.mean_ranks()
        figures = {name: figure([f"{rank:.2f}"], rank == min(ranks.values())) for name, rank in ranks.items()}
        label = "mean rank"
        if len(self.ranked_tables) < len(self.cells):
            label += f" ({len(self.ranked_tables)} of {len(self.cells)} tables)"
        return [*rows, [label, *(figures.get(name, "-") for name in self.systems)]]

    def _numbers(self, cell: Cell) -> list[str]:
        numbers = [cell.value] if cell.deviation is None else [cell.value, cell.deviation]
        return [f"{self.scale * number:z.{self.decimals}f}" for number in numbers]


def _latex_figure(numbers: Sequence[str], is_best: bool) -> str:
    formula = r" \pm ".join(numbers)
    return rf"$\mathbf{{{formula}}}$" if is_best else f"${formula}$"


def _markdown_figure(numbers: Sequence[str], is_best: bool) -> str:
    words = " ± ".join(numbers)
    return f"**{words}**" if is_best else words


def figures_of(comparison: Comparison) -> list[str]:
    """What a comparison has tables of. The first is what orders its systems."""
    has_loss = any(data.has("loss") for data in comparison.tables.values())
    metrics = comparison.metrics or (LOSS if has_loss else ERROR,)
    return [*(metric.name for metric in metrics), MEASUREMENTS, *(RECOVERY_COLUMNS if comparison.relevant else ())]


def paper_table(comparison: Comparison, of: str | None) -> PaperTable:
    of = figures_of(comparison)[0] if of is None else of
    cells: dict[str, dict[str, Cell | None]] = {}
    if of == MEASUREMENTS:
        for table, results in comparison.results.items():
            cells[table] = {name: Cell.of(result.sizes) for name, result in results.items() if name != BASELINE}
        return attrs.evolve(_table(comparison, MEASUREMENTS, cells, 1, 1, 1), unranked=[EVERYTHING])
    if of in RECOVERY_COLUMNS:
        if not comparison.relevant:
            raise FourfoldError(f"There is no {of}, because the relevant features of no table are known.")
        for table in comparison.relevant:
            found = {name: comparison.recovery(table, name) for name in comparison.results[table] if name != BASELINE}
            is_recall = of == "feature_recall"
            cells[table] = {
                name: Cell.of(each.recalls if is_recall else each.precisions) for name, each in found.items()
            }
        return attrs.evolve(_table(comparison, f"{of.replace('_', ' ')} (%)", cells, -1, 100, 0), unranked=[EVERYTHING])
    try:
        metric = metric_named(of)
    except FourfoldError:
        known = [*METRICS, MEASUREMENTS, *RECOVERY_COLUMNS]
        raise FourfoldError(f'There is no table of "{of}". {suggestion(of, known)}') from None
    return _table_of_metric(comparison, metric)


def _table_of_metric(comparison: Comparison, metric: Metric) -> PaperTable:
    cells: dict[str, dict[str, Cell | None]] = {}
    for table, board in comparison.standings.items():
        cells[table] = {name: Cell(each.value, each.deviation) for name, each in board.rated_by(metric).items()}
    is_optimistic = any(each.optimistic for results in comparison.results.values() for each in results.values())
    title = f"optimistic {metric.title}" if is_optimistic else metric.title
    if metric == ERROR:
        return _table(comparison, f"{title} (%)", cells, 1, 100, 1)
    return _table(comparison, title, cells, metric.sign, 1, 3)


def _table(
    comparison: Comparison, title: str, cells: dict[str, dict[str, Cell | None]], sign: int, scale: float, decimals: int
) -> PaperTable:
    """Like the comparison's own ranks, these leave out a table on which some system failed."""
    known = {table: {name: cell for name, cell in row.items() if cell} for table, row in cells.items()}
    took_part = {name for table in cells for name in (*comparison.results[table], *comparison.failures[table])}
    if all(BASELINE not in row for row in cells.values()):
        took_part.discard(BASELINE)
    systems = [name for name in comparison.systems if name in took_part]
    ranked = [table for table, row in known.items() if row and not comparison.failures[table]]
    return PaperTable(title, systems, known, ranked, sign, scale, decimals)
