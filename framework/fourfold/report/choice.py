"""The chosen features in words: which they are, how firm the choice is, and what could replace them."""

import numpy as np

from fourfold.comparison.picks import selects_inside
from fourfold.data.dataset import Dataset
from fourfold.design.stand_ins import MOST_EXAMINED
from fourfold.errors import counted
from fourfold.evaluation.finding import Finding
from fourfold.formatting import figure, percent, some
from fourfold.options import option
from fourfold.report.diagnostics import paired_gain
from fourfold.report.document import WIDTH, Block, Heading, Names, TextTable
from fourfold.report.names import short_list
from fourfold.report.raw import what_to_record
from fourfold.report.recognizer import how_it_decides
from fourfold.report.risk import gains_over_required

_BRIEF_ROWS = 5
_BRIEF_LIST = 4 * WIDTH
_REPLACED = "could be replaced by"


def noun_for(data: Dataset) -> str:
    """What one measurement is called."""
    return "sensor" if data.problem.sensors else "feature"


def what_to_measure(finding: Finding, brief: bool = False) -> list[Block]:
    recognizer = finding.recognizer
    total = len(finding.data.features)
    noun = noun_for(finding.data)
    if not (chosen := len(recognizer.sensors)):
        return [Heading("No measurement was worth taking"), *recognizer.notes]
    if total == 1:
        which = f"the one {noun}"
    elif chosen == total:
        which = f"all {total:,} {noun}s"
    else:
        which = f"{chosen:,} of the {total:,} {noun}s"
    price = ""
    if finding.data.has("costs"):
        kind = "mean price" if recognizer.stages and not recognizer.staged else "price"
        price = f", at a {kind} of {figure(recognizer.picked.price)}"
    is_noise = all(each.tells_nothing for each in (finding.result, finding.unselected) if each is not None)
    advice = f"No {noun} is shown to help. The best guess is" if is_noise else "Measure"
    return [
        Heading(f"{advice} {which}{price}"),
        *_each_feature(finding, brief),
        *what_to_record(recognizer),
        *_selection_inside(finding),
        *sizes_in_folds(finding),
        *instability(finding),
        *_gain_over_required(finding),
        *how_it_decides(recognizer),
        *_flash(finding),
    ]


def _flash(finding: Finding) -> list[str]:
    if (limit := finding.data.problem.target.flash) is None:
        return []
    return [
        f"In single-precision C it takes at most {finding.recognizer.flash:,} of the {limit:,} bytes of flash. "
        "Each fold had the same limit."
    ]


def _selection_inside(finding: Finding) -> list[str]:
    if not any(selects_inside(each.discriminant) for each in finding.recognizer.system.pipelines):
        return []
    return [
        "A scikit-learn pipeline in this system selects features of its own, so the rule may use fewer than are "
        "counted here. The model still asks for all of these. "
        f"To measure fewer, select with a search, or give {option('size')}."
    ]


def sizes_in_folds(finding: Finding) -> list[str]:
    """How many features the folds chose, if they had a choice."""
    sizes = finding.result.sizes
    noun = noun_for(finding.data)
    if len(sizes) < 2 or not any(sizes) or min(sizes) == len(finding.data.features):
        return []
    if min(sizes) == max(sizes):
        return [f"Each of the {len(sizes):,} folds chose {counted(sizes[0], noun)}."]
    return [f"The {len(sizes):,} folds chose {min(sizes)} to {max(sizes):,} {noun}s, typically {np.median(sizes):g}."]


def instability(finding: Finding) -> list[str]:
    if not (shaky := finding.unstable):
        return []
    unchosen = sum(not finding.shares[name] for name in shaky)
    free = len(finding.shares) - len(finding.data.required)
    noun = noun_for(finding.data)
    verb = "was" if len(shaky) == 1 else "were"
    which = f"the {noun} was" if free == 1 else f"{len(shaky):,} of the {free:,} {noun}s {verb}"
    never = f", and {unchosen:,} by none" if unchosen and free > 1 else ""
    return [
        f"This choice is unstable: {which} chosen by fewer than half of the folds{never}. Other rows would give other "
        f"{noun}s. The error allows for that, but the list does not show which {noun}s matter."
    ]


def _each_feature(finding: Finding, brief: bool) -> list[Block]:
    required = {finding.data.features[feature] for feature in finding.data.required}
    folded = bool(sizes_in_folds(finding))
    if not (folded or required or any(finding.stand_ins.values())):
        return [Names(some(finding.recognizer.sensors))]

    def firmness(name: str) -> str:
        return "required" if name in required else f"{finding.shares[name]:.0%}" if folded else ""

    def priced(name: str) -> str:
        data = finding.data
        return f"{name} (price {figure(data.price([data.features.index(name)]))})" if data.has("costs") else name

    names = sorted(finding.shares, key=lambda name: name not in required)
    shown = len(required) + (_BRIEF_ROWS if brief else MOST_EXAMINED)
    shown += len(names) == shown + 1  # A sentence for one more would save no line.
    first, rest = names[:shown], names[shown:]
    columns = {noun_for(finding.data): first}
    if folded or required:
        columns["share of folds" if folded else ""] = list(map(firmness, first))
    stand_ins = [list(map(priced, finding.stand_ins.get(name, ()))) for name in first]
    room = WIDTH - 2 - sum(2 + max(map(len, [title, *cells])) for title, cells in columns.items())
    for most in range(max(map(len, stand_ins)), 0, -1):
        cells = [" or ".join(each[:most]) for each in stand_ins]
        if not brief or max(map(len, [_REPLACED, *cells])) <= room:
            columns[_REPLACED] = cells
            break
    blocks: list[Block] = [TextTable(list(columns), list(zip(*columns.values(), strict=True)), len(columns))]
    if rest:
        listed = some(f"{name} ({firmness(name)})" if folded else name for name in rest)
        plain = [f'"{name}"' for name in rest] if any("," in name for name in rest) else rest
        blocks.append(f"The others are {short_list(plain, _BRIEF_LIST) if brief else ', '.join(listed)}.")
    return blocks


def _gain_over_required(finding: Finding) -> list[str]:
    gain = finding.gain_over_required
    alone = finding.required_only
    if gain is None or alone is None:
        return []
    level = f"error is {percent(alone.error)}" if alone.loss is None else f"mean loss is {figure(alone.loss)}"
    gains = (gain, finding.auc_gain_over_required, finding.log_loss_gain_over_required)
    is_shown = any(each is not None and each.interval[0] > 0 for each in gains)
    doubt = [] if is_shown else ["So they are not shown to add anything."]
    required = f"the required {noun_for(finding.data)}s"
    first = f"With {required} alone, the {level}. The others lower {paired_gain(gain, alone)}."
    return [" ".join([first, *gains_over_required(finding), *doubt])]
