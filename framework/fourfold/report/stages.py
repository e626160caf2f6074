"""The stages of a recognizer that measures only until it is sure, and what they save."""

from fourfold.errors import counted, listing
from fourfold.evaluation.result import Result
from fourfold.formatting import figure, percent, some, span
from fourfold.model.recognizer import Recognizer
from fourfold.report.document import Block, Grid, Heading


def measuring_in_stages(recognizer: Recognizer, result: Result, noun: str = "feature") -> list[Block]:
    """What held-out cases took, beside everything that was chosen, and then the ladder."""
    if not recognizer.stages:
        return []
    heading = f"Measured in stages, a case takes {result.mean_measured:.1f} {noun}s on average"
    return [Heading(heading), *_savings(result, noun), *_ladder(recognizer)]


def stages_in_words(recognizer: Recognizer) -> list[str]:
    return [
        f"Stage {number} measures {listing(stage.measure)}, and {percent(stage.share)} of the cases stop there."
        for number, stage in enumerate(recognizer.stages, start=1)
    ]


def _savings(result: Result, noun: str) -> list[Block]:
    if result.unstaged is None:
        price = f" It pays {figure(result.price)} on average." if result.price else ""
        return [f"That is of the {result.measurements:.1f} that were chosen, on held-out rows.{price}"]
    each = result, result.unstaged
    columns = {
        "": ["In stages", "Measuring everything chosen"],
        "error": [percent(r.error) for r in each],
        "95% interval": [span(r.interval) for r in each],
    }
    if result.loss is not None:
        columns["mean loss"] = [figure(r.loss) for r in each]
    columns[f"mean {noun}s"] = [f"{r.mean_measured:.1f}" for r in each]
    if result.unstaged.price:
        columns["mean price"] = [figure(r.price) for r in each]
    return [Grid(list(columns), list(zip(*columns.values(), strict=True)))]


def _ladder(recognizer: Recognizer) -> list[Block]:
    stages = recognizer.stages
    if len(stages) == 1:
        return [f"The final rule has one stage: it takes its {counted(stages[0].size, 'measurement')} for every case."]
    columns = {
        "stage": [str(number) for number in range(1, len(stages) + 1)],
        "measure": [", ".join(some(stage.measure, 4)) for stage in stages],
        "measured so far": [f"{stage.size:,}" for stage in stages],
    }
    if stages[-1].price:
        columns["price so far"] = [figure(stage.price) for stage in stages]
    columns["cases that stop"] = [percent(stage.share) for stage in stages]
    rows = "the inner folds' held-out rows" if recognizer.staged else "its training rows"
    sentence = f"These are the stages of the final rule. The shares are those of {rows}."
    return [Grid(list(columns), list(zip(*columns.values(), strict=True)), 2), sentence]
