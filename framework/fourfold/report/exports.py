"""A comparison as the text of a file."""

import io
from collections.abc import Mapping

import attrs

from fourfold.evaluation.comparison.comparison import Comparison
from fourfold.evaluation.comparison.leaderboard import Pair
from fourfold.io.spreadsheet import write_csv
from fourfold.report.comparison import one_grid, whole_comparison
from fourfold.report.document import to_latex, to_markdown
from fourfold.report.summary import caution_summary, to_json


def comparison_csv(comparison: Comparison) -> str:
    rows = comparison.rows()
    text = io.StringIO()
    write_csv(text, comparison.columns, [[row[name] for row in rows] for name in comparison.columns])
    return text.getvalue()


def comparison_markdown(comparison: Comparison) -> str:
    return to_markdown(whole_comparison(comparison))


def comparison_latex(comparison: Comparison) -> str:
    return to_latex(one_grid(comparison))


def comparison_json(comparison: Comparison) -> str:
    tables = {
        table: {
            "rows": len(comparison.tables[table]),
            "features": len(comparison.tables[table].features),
            "tested_by": board.results[board.best].method,
            "optimistic": any(each.optimistic for each in board.results.values()),
            "metric": board.ratings[board.best].metric.name,
            "unrated": board.unrated,
            "best": board.best,
            "tied": board.tied,
            "margin": board.margin,
            "close": board.close,
            "cheapest": board.cheapest,
            "front": board.front,
            "p_values": _listed(board.p_values, "p"),
            "dominance": _listed(board.dominance, "kind"),
            "failures": comparison.failures[table],
            "unsuited": comparison.unsuited[table],
            "relevant": comparison.relevant.get(table),
            "notes": comparison.notes(table),
            "cautions": list(map(caution_summary, comparison.cautions[table])),
        }
        for table, board in comparison.standings.items()
    }
    ranking = comparison.ranking and attrs.asdict(comparison.ranking, recurse=False) | {
        "p_values": _listed(comparison.ranking.p_values, "p"),
        "tied": comparison.ranking.tied,
        "measurements": comparison.ranking.measurements,
        "bounds": comparison.ranking.bounds,
        "close": comparison.ranking.close,
        "cheapest": comparison.ranking.cheapest,
    }
    return to_json({"systems": comparison.systems, "results": comparison.rows(), "tables": tables, "ranking": ranking})


def _listed(pairs: Mapping[Pair, object], name: str) -> list[dict[str, object]]:
    return [{"better": a, "worse": b, name: value} for (a, b), value in pairs.items()]
