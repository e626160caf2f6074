"""A comparison in words and tables."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fourfold.comparison.entrants import BASELINE, REFERENCES
from fourfold.comparison.leaderboard import Leaderboard, Ranking
from fourfold.comparison.rating import Rating
from fourfold.comparison.results import ComparisonResults
from fourfold.errors import counted, listing
from fourfold.evaluation.closeness import SHARE_OF_GAIN, WIDEST_MARGIN
from fourfold.evaluation.metrics import ERROR, LOSS
from fourfold.evaluation.result import Result
from fourfold.formatting import count, figure, percent, span
from fourfold.hookspecs import Metric
from fourfold.report.choice import noun_for
from fourfold.report.diagnostics import written
from fourfold.report.document import Block, Heading, TextTable

_KEY = (
    "Measurements, terms, price and seconds are means for one design. Stability is 1 if every fold chose the same "
    'features, and near 0 if they agree only by chance. p is against the best. "Worse by up to" is the 95% upper bound '
    "on how far a system trails the best. Both are corrected for all the pairs of systems, tables and sizes. "
    'A bound is "too wide" if it exceeds all that the best gains over the baseline. More rows or repeats '
    "narrow the bounds, and so do fewer systems and sizes. Those over the tables need more tables. "
    "Systems that cannot be told apart need not be equal: a small table can tell little. "
    "A system is shown to be close only if its bound is within "
    "the margin: {share:.0%} of what the best gains over the baseline, and at most {widest}. "
    "A system is on the Pareto front if no other beats it in both {measure} and size."
)
RECOVERY_KEY = (
    "Feature recall is the share of the relevant features that a design chose, itself or by a copy. Feature precision "
    "is the number that it found so, over the number that it chose. Both are means over the splits."
)


def whole_comparison(comparison: ComparisonResults) -> list[Block]:
    blocks: list[Block] = []
    for part in comparison.by_size.values():
        for table in part.tables:
            blocks += [Heading(title(part, table)), verdict(part, table), grid(part, table), *remarks(part, table)]
        if len(part.tables) > 1:
            blocks += [Heading(part.titled("Over all the tables")), *ranks(part)]
    if len(comparison.by_size) > 1:
        blocks += [Heading("At each number of features"), *across_sizes(comparison)]
    return [*blocks, Heading("How to read this"), *key(comparison)]


def across_sizes(comparison: ComparisonResults) -> list[Block]:
    """The figure of each size's best system, and how to settle on a size."""
    rows = []
    for table in comparison.tables:
        for size, part in comparison.by_size.items():
            board = part.standings[table]
            rows.append([table, str(size), comparison.name_without_size(board.best), _risk(board.ratings[board.best])])
    advice = (
        "The sizes are not tested against each other. To choose one, run fourfold fit with your system and no size: "
        "it picks a size, and lists the error at each."
    )
    return [TextTable(["table", "size", "best system", "with"], rows, 4), advice]


def key(comparison: ComparisonResults) -> list[Block]:
    references = " ".join(f'"{name}" is {comparison.systems[name]}.' for name in REFERENCES)
    score = next((metric for metric in comparison.metrics[:1] if not metric.counts_mistakes), None)
    widest, measure = f"{100 * WIDEST_MARGIN:g} more mistakes in 100 cases", "error"
    if score is not None:
        widest, measure = f"{WIDEST_MARGIN * score.span:g} in {score.title}", score.title
    blocks: list[Block] = [
        f"The reference rows take no part in any rank or test. {references}",
        _KEY.format(share=SHARE_OF_GAIN, widest=widest, measure=measure),
    ]
    if comparison.relevant:
        blocks.append(RECOVERY_KEY)
    if score is not None:
        blocks.append(
            f"The order, p, the bounds and the front go by {score.title}, of which "
            f"{'more' if score.higher_is_better else 'less'} is better. The 95% interval is that of the error."
        )
    return blocks


def metric_of(board: Leaderboard) -> Metric:
    """What the systems of a table are judged by. Where no loss is given, the loss is the error."""
    return board.ratings[board.best].metric


def title(comparison: ComparisonResults, table: str) -> str:
    data = comparison.tables[table]
    board = comparison.standings[table]
    rows = counted(len(data.problem.rows), "row")
    sizes = f"{rows}, {counted(len(data.features), noun_for(data))}, {len(data.classes)} classes"
    return f"{comparison.titled(table)}: {sizes}; tested by {board.results[board.best].method}"


def verdict(comparison: ComparisonResults, table: str) -> str:
    board = comparison.standings[table]
    if board.best == BASELINE:
        return "No system could be rated on this table."
    if not board.beats_baseline:
        return f"{_leader(board)} Nothing is shown to beat the baseline, which measures nothing."
    return f"{_leader(board)} {_recommendation(board, comparison.tables[table].has('costs'))}"


def overview(comparison: ComparisonResults) -> TextTable:
    """Each table's best system, and the one to take."""
    rows = []
    for table, board in comparison.standings.items():
        cheapest = board.cheapest if board.beats_baseline else "nothing beats the baseline"
        rows.append([table, board.best, cheapest, _amount(board.margin, board)])
    return TextTable(["table", "best", "cheapest shown to be close to it", "margin"], rows, 3)


def _recommendation(board: Leaderboard, priced: bool) -> str:
    cheapest = board.results[board.cheapest]
    margin = _amount(board.margin, board)
    if board.cheapest == board.best:
        return (
            f'No cheaper system is shown to be within {margin} of it, so take "{board.best}", '
            f"with {_needs(cheapest, priced)}."
        )
    return (
        f'The cheapest system shown to be within {margin} of it is "{board.cheapest}", with '
        f"{_needs(cheapest, priced)} and {_risk(board.ratings[board.cheapest])}: "
        f"it is worse by at most {_amount(board.bounds[board.cheapest], board)}."
    )


def _needs(result: Result, priced: bool) -> str:
    if not result.counted:
        return "an unknown number of measurements"
    noun = "measurement" if result.measurements == 1 else "measurements"
    size = f"{count(result.measurements)} {noun}"
    return f"a price of {figure(result.price)} for {size}" if priced and not math.isnan(result.price) else size


def _amount(difference: float, board: Leaderboard) -> str:
    """A difference in what the systems of a table are judged by."""
    return _difference(difference, metric_of(board))


def _difference(difference: float, metric: Metric) -> str:
    return _points(difference) if metric == ERROR else written(difference, metric)


def _points(difference: float) -> str:
    """A difference between errors, in percentage points."""
    return percent(difference).replace("%", " points")


def _count(mean: float | None) -> str:
    return "unknown" if mean is None or math.isnan(mean) else count(mean)


def _price(row: dict[str, Any], comparison: ComparisonResults) -> str:
    is_unknown = row["price"] is None and comparison.tables[row["table"]].has("costs")
    return "unknown" if is_unknown else figure(row["price"])


def _bound(judged: Leaderboard | Ranking, name: str, metric: Metric) -> str:
    if math.isinf(judged.bounds.get(name, math.inf)):
        return "-"
    return written(judged.bounds[name], metric) if name in judged.useful_bounds else "too wide"


def _leader(board: Leaderboard) -> str:
    best = board.ratings[board.best]
    if len(board.order) == 1:
        return f'"{board.best}" has {_risk(best)}.'
    others = board.tied[1:]
    shared = any(board.ratings[name].risk == best.risk for name in others)
    first = f'"{board.best}" {"shares" if shared else "is in"} first place, with {_risk(best)}.'
    return (
        f"{first} {listing(others)} cannot be told apart from it."
        if others
        else f"{first} It is clearly better than every other system."
    )


def _risk(rating: Rating) -> str:
    title = "average loss" if rating.metric == LOSS else rating.metric.title
    if rating.result.optimistic:
        title = f"optimistic {title}"
    article = "an" if title.startswith((*"aeiou", *"AEFHILMNORSX")) else "a"  # A capital is read as a letter: an F1.
    return f"{article} {title} of {written(rating.value, rating.metric)}"


def grid(comparison: ComparisonResults, table: str) -> TextTable:
    """One row for each system."""
    given = comparison.tables[table].has
    board = comparison.standings[table]
    rows = [row for row in comparison.rows() if row["table"] == table and row["failure"] is None]
    error = "optimistic error" if any(row["optimistic"] for row in rows) else "error"
    columns: dict[str, Callable[[dict[str, Any]], str]] = {"system": lambda row: row["system"]}
    scores = [metric for metric in comparison.metrics if not metric.counts_mistakes]
    columns |= {metric.title: partial(_score, metric) for metric in scores}
    columns[error] = lambda row: percent(row["error"])
    columns["95% interval"] = lambda row: span((row["error_low"], row["error_high"]))
    if given("loss"):
        columns["mean loss"] = lambda row: figure(row["loss"])
    if given("costs"):
        columns["price"] = lambda row: _price(row, comparison)
    if table in comparison.relevant:
        columns["feature precision"] = lambda row: percent(row["feature_precision"])
        columns["feature recall"] = lambda row: percent(row["feature_recall"])
    columns |= {
        "measurements": lambda row: _count(row["measurements"]),
        "terms": lambda row: _count(row["terms"]),
        "seconds": lambda row: f"{row['seconds']:.3f}",
        "stability": lambda row: "-" if row["stability"] is None else f"{row['stability']:.2f}",
        "p": lambda row: _standing(board, row["system"]),
        "worse by up to": lambda row: _bound(board, row["system"], metric_of(board)),
        "front": lambda row: "yes" if row["pareto"] else "",
    }
    return TextTable(list(columns), [[cell(row) for cell in columns.values()] for row in rows])


def narrow_grids(comparison: ComparisonResults, table: str) -> list[TextTable]:
    """For a page. With further metrics or relevant features, what the systems need goes in a grid of its own."""
    whole = grid(comparison, table)
    if table not in comparison.relevant and all(metric.counts_mistakes for metric in comparison.metrics):
        return [whole]
    needs = {"feature precision", "feature recall", "price", "measurements", "terms", "seconds", "stability", "front"}
    grids = []
    for of_needs in (False, True):
        kept = [at for at, name in enumerate(whole.header) if at == 0 or (name in needs) == of_needs]
        grids.append(TextTable([whole.header[at] for at in kept], [[row[at] for at in kept] for row in whole.rows]))
    return grids


def _standing(board: Leaderboard, name: str) -> str:
    if name in REFERENCES:
        return "reference"
    return "-" if name in board.unrated else _p(board.p_values.get((board.best, name)))


def _score(metric: Metric, row: dict[str, Any]) -> str:
    return written(row[metric.name], metric)


def remarks(comparison: ComparisonResults, table: str) -> list[Block]:
    board = comparison.standings[table]
    blocks = list[Block]()
    beaten = {worse: better for (better, worse), kind in reversed(board.dominance.items()) if kind == "strong"}
    if beaten:
        winners = {better: [name for name in board.order if beaten.get(name) == better] for better in board.order}
        said = "; ".join(f'"{better}" over {listing(worse, 6)}' for better, worse in winners.items() if worse)
        better = "Erring less" if board.metric.counts_mistakes else f"A better {board.metric.title}"
        blocks.append(f"{better} with no more measurements or terms (dominance): {said}.")
    blocks += _lacking(comparison, board)
    blocks += comparison.notes(table)
    if unknown := [name for name in board.order if not board.is_counted(name)]:
        blocks.append(f"Never named as the cheapest, because what they need is unknown: {listing(unknown)}.")
    blocks += [f'"{name}" failed: {why}' for name, why in comparison.failures[table].items()]
    blocks += _unsuited(comparison, table)
    return blocks + [f"Caution: {caution.title}. {caution.message}" for caution in comparison.cautions[table]]


def _unsuited(comparison: ComparisonResults, table: str) -> list[str]:
    names: dict[str, list[str]] = {}
    for name, reason in comparison.unsuited[table].items():
        names.setdefault(reason, []).append(name)
    return [f"Left out as unsuited to this table, {listing(alike)}: {reason}" for reason, alike in names.items()]


def _lacking(comparison: ComparisonResults, board: Leaderboard) -> list[str]:
    """Which systems cannot give a metric, and what follows."""
    sentences = []
    for metric in comparison.metrics:
        able = board.rated_by(metric)
        if BASELINE not in able:
            sentences.append(f"There is no {metric.title}, because the test rows are all of one class.")
        elif lacking := [name for name in board.results if name not in able]:
            sentences.append(f"There is no {metric.title} for {listing(lacking)}, for lack of probabilities.")
    if board.unrated:
        sentences.append(f"So the order and the tests leave out {listing(board.unrated)}.")
    return sentences


def ranks(comparison: ComparisonResults) -> list[Block]:
    if (ranking := comparison.ranking) is None:
        return ["There are no ranks, because fewer than two tables were finished by every system."]
    # Losses have no common unit, so over tables they are shown as errors.
    metric = next((each for each in comparison.metrics[:1] if not each.counts_mistakes), ERROR)
    ratings = [comparison.standings[table].rated_by(metric) for table in ranking.tables]
    sentences = [f'"{ranking.best}" has the best mean rank over {len(ranking.tables)} tables.']
    if len(ranking.mean_ranks) == 1:
        sentences = [f'Only "{ranking.best}" was rated on all {len(ranking.tables)} tables, so nothing is tested.']
    elif len(ranking.tied) == 1:
        sentences.append("It is clearly better than every other system.")
    elif not ranking.can_tell:
        sentences.append("That is too few to test which systems differ, so read each table's own test.")
    else:
        sentences.append(f"{listing(ranking.tied[1:])} cannot be told apart from it.")
    if ranking.bounds:
        sentences.append(_recommendation_over_tables(ranking, metric))
    tests = (
        []
        if ranking.friedman is None
        else [f"Friedman's test that all rank alike gives p {_p(ranking.friedman, '= ')}."]
    )
    if left_out := [table for table in comparison.tables if table not in ranking.tables]:
        sentences.append(f"Some system failed on {listing(left_out)}, which the ranks leave out.")
    if unranked := [name for name in comparison.systems if name not in (*ranking.mean_ranks, *REFERENCES)]:
        sentences.append(f"The ranks leave out {listing(unranked)}, which could not be rated on every table.")
    header = ["system", "mean rank", f"mean {metric.title}", "measurements", "worse by up to"]
    rows = [
        [
            name,
            f"{rank:.2f}",
            written(float(np.mean([each[name].value for each in ratings])), metric),
            _count(ranking.measurements[name]),
            _bound(ranking, name, metric),
        ]
        for name, rank in ranking.mean_ranks.items()
    ]
    for name in REFERENCES:
        if name not in ranking.mean_ranks and all(name in each for each in ratings):
            value = written(float(np.mean([each[name].value for each in ratings])), metric)
            needed = _count(float(np.mean([each[name].result.measurements for each in ratings])))
            rows.append([name, "reference", value, needed, "-"])
    if not ranking.can_tell:
        return [" ".join(sentences), TextTable(header, rows)]
    rows = [[*row, "-" if row[0] in REFERENCES else _p(ranking.p_values.get((ranking.best, row[0])))] for row in rows]
    return [" ".join(sentences), TextTable([*header, "p"], rows), *tests]


def _recommendation_over_tables(ranking: Ranking, metric: Metric) -> str:
    within = f"shown to be within {_difference(ranking.margin, metric)} of it on average"
    if ranking.cheapest == ranking.best:
        return f"No system with fewer measurements is {within}."
    return (
        f'Of the systems {within}, "{ranking.cheapest}" has the fewest measurements: '
        f"it is worse by at most {_difference(ranking.bounds[ranking.cheapest], metric)}."
    )


def _p(value: float | None, equals: str = "") -> str:
    if value is None:
        return "best"
    return "< 0.001" if value < 0.001 else f"{equals}{value:.3f}"
