"""A comparison as the text of a file."""

import io
from collections.abc import Mapping
from typing import Any

import attrs

from fourfold.comparison.leaderboard import Leaderboard, Pair, Ranking
from fourfold.comparison.results import ComparisonResults
from fourfold.io.spreadsheet import write_csv
from fourfold.report.summary import caution_summary, to_json


def comparison_csv(comparison: ComparisonResults) -> str:
    rows = comparison.rows()
    text = io.StringIO()
    write_csv(text, comparison.columns, [[row[name] for row in rows] for name in comparison.columns])
    return text.getvalue()


def comparison_json(comparison: ComparisonResults) -> str:
    """With several sizes, the verdicts and the ranks are under "by_size"."""
    summary: dict[str, Any] = {"systems": comparison.systems, "results": comparison.rows()}
    tables = {table: _facts(comparison, table) for table in comparison.tables}
    if len(comparison.by_size) == 1:
        tables = {table: tables[table] | _verdict(board) for table, board in comparison.standings.items()}
        return to_json(summary | {"tables": tables, "ranking": _ranks(comparison.ranking)})
    by_size = {
        str(size): {
            "tables": {table: _verdict(board) for table, board in part.standings.items()},
            "ranking": _ranks(part.ranking),
        }
        for size, part in comparison.by_size.items()
    }
    return to_json(summary | {"tables": tables, "ranking": None, "by_size": by_size})


def _facts(comparison: ComparisonResults, table: str) -> dict[str, Any]:
    board = comparison.standings[table]
    return {
        "rows": len(comparison.tables[table]),
        "features": len(comparison.tables[table].features),
        "tested_by": board.results[board.best].method,
        "optimistic": any(each.optimistic for each in board.results.values()),
        "metric": board.ratings[board.best].metric.name,
        "unrated": board.unrated,
        "references": board.references,
        "failures": comparison.failures[table],
        "unsuited": comparison.unsuited[table],
        "relevant": comparison.relevant.get(table),
        "notes": comparison.notes(table),
        "cautions": list(map(caution_summary, comparison.cautions[table])),
    }


def _verdict(board: Leaderboard) -> dict[str, Any]:
    return {
        "best": board.best,
        "beats_baseline": board.beats_baseline,
        "tied": board.tied,
        "margin": board.margin,
        "close": board.close,
        "cheapest": board.cheapest,
        "front": board.front,
        "p_values": _listed(board.p_values, "p"),
        "dominance": _listed(board.dominance, "kind"),
    }


def _ranks(ranking: Ranking | None) -> dict[str, Any] | None:
    if ranking is None:
        return None
    return attrs.asdict(ranking, recurse=False) | {
        "p_values": _listed(ranking.p_values, "p"),
        "raw_p_values": _listed(ranking.raw_p_values, "p"),
        "tied": ranking.tied,
        "close": ranking.close,
        "cheapest": ranking.cheapest,
    }


def _listed(pairs: Mapping[Pair, object], name: str) -> list[dict[str, object]]:
    return [{"better": a, "worse": b, name: value} for (a, b), value in pairs.items()]
