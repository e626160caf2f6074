"""What each page holds, in order. The conclusion comes first."""

import base64
import io
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import matplotlib
from matplotlib.figure import Figure

from fourfold.comparison.results import ComparisonResults
from fourfold.design.system import System
from fourfold.errors import FourfoldError
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.result import Result
from fourfold.options import option
from fourfold.plugin.capabilities import ExtractorExtras, has
from fourfold.report import comparison as comparison_wording
from fourfold.report import diagnostics, plots, risk
from fourfold.report import finding as wording
from fourfold.report.choice import noun_for, sizes_in_folds, what_to_measure
from fourfold.report.document import Block, Heading, TextTable
from fourfold.report.effects import as_shown, caveats, effects_to_show, the_rule
from fourfold.report.menu import the_menu, unit_of_size
from fourfold.report.methods import methods_paragraph
from fourfold.report.plots.comparison import errors_height
from fourfold.report.plots.ranks import diagram_size
from fourfold.report.plots.raw import MOST_CHANNELS, MOST_MARKED
from fourfold.report.raw import kind_of
from fourfold.report.recognizer import measuring_in_stages
from fourfold.slots import SLOTS

_MOST_EFFECTS = 12
_CLOSENESS = (
    "Dark ones are the best and those shown to be close to it: their bound, the small triangle, lies within the shaded "
    "margin. The bound is paired, so it can be tighter than the interval."
)


@attrs.frozen
class Picture:
    svg: str
    caption: str


@attrs.frozen
class Code:
    code: str


@attrs.frozen
class Section:
    title: str
    items: Sequence[Block | Picture | Code]
    kind: str = ""


def finding_sections(finding: Finding) -> list[Section]:
    data = finding.data
    recognizer = finding.recognizer
    result = finding.result
    verdict = wording.conclusion(result, finding.unselected)
    side = min(3.2 + 0.3 * len(data.classes), 7.5)
    caption = (
        "Held-out rows by true class and decision, as a mean over the repeats. The shade is the share of the class."
    )
    matrix = _picture(caption, (side + 0.6, side), lambda figure: plots.confusion(result, figure.subplots()))
    sections = [
        Section(
            verdict,
            [
                *wording.errors(result, finding),
                *diagnostics.abstention(result),
                *diagnostics.detection(result),
                *what_to_measure(finding),
            ],
            "lead",
        ),
        Section("", wording.cautions(result), "caution"),
        Section("", measuring_in_stages(recognizer, result, noun_for(data))),
        Section("Where the features look", _typical_cases(finding)),
        Section("How each measurement moves the decision", _effects(finding)),
        Section(f"How many {unit_of_size(finding)} are enough", _menu(finding)),
        Section(f"How often each {noun_for(data)} was chosen", _choices(finding)),
        Section("What is taken for what", [matrix, *wording.each_class(result, confusion=False)[1:2]]),
        *risk_sections(result, recognizer.features),
        Section(
            "The error if only the surest cases are decided", [] if recognizer.operating_point else _no_call(result)
        ),
        Section("", [*diagnostics.permutations(result), *diagnostics.learning_curve(result)]),
        Section("Each measurement by class", _by_class(finding)),
        Section("The classes on their best plane", _plane(finding)),
        Section("The formula", _formula(finding)),
        Section("Methods", [methods_paragraph(finding)]),
        Section("The table and the system", [*wording.what_was_read(data), *data.notes, *_system(recognizer.system)]),
    ]
    return [section for section in sections if section.items]


def risk_sections(result: Result, first: Sequence[str] = ()) -> list[Section]:
    """The figures of a risk study. The features in `first` lead the table of cases."""
    by = "" if result.subgroups is None else result.subgroups.column
    sections = [
        Section("How well the cases are ranked, and whether the probabilities hold", _probabilities(result)),
        Section("What acting on the risks would gain", _decision_curve(result)),
        Section(f"By {by}, with 95% intervals", risk.subgroups(result, whole=True)),
        Section("The cases by class", risk.table_of_cases(result, first)),
    ]
    return [section for section in sections if section.items]


def comparison_sections(comparison: ComparisonResults) -> list[Section]:
    tables = list(comparison.tables)
    parts = list(comparison.by_size.values())
    sections = [_conclusion(part, len(parts) > 1) for part in parts]
    if found := [f"Caution on {table}: {each.title}." for table in tables for each in comparison.cautions[table]]:
        sections.append(Section("", found, "caution"))
    if len(parts) > 1:
        curves = [_by_size(comparison, table) for table in tables]
        sections.append(Section("At each number of features", [*curves, *comparison_wording.across_sizes(comparison)]))
    for part in parts:
        sections += _mean_ranks(part)
        sections += [_on_table(part, table, len(tables) > 1) for table in tables]
    systems = TextTable(["name", "system"], list(comparison.systems.items()), 2)
    return [
        *sections,
        Section("The systems, and how to read the tables", [systems, *comparison_wording.key(comparison)]),
    ]


def _system(system: System) -> list[Block]:
    titles = [slot.title for slot in SLOTS.values()]
    if len(members := system.members()) == 1:
        return [TextTable(["slot", "part"], list(zip(titles, system.texts(), strict=True)), 2)]
    sentence = f"The system tries each of these {len(members)} pipelines, and {system.texts()[3]} picks among them."
    return [sentence, TextTable(titles[:3], members, 3)]


def _typical_cases(finding: Finding) -> list[Block | Picture]:
    recognizer = finding.recognizer
    if (reception := recognizer.schema.reception) is None:
        return []
    caption = (
        f"Each class's median {kind_of(reception.shape)}, with a band that holds the middle half of its cases. "
        "A numbered bar spans the samples that a feature reads."
    )
    if reception.shape.image is not None:
        caption = "Each class's mean image, and then the box that each feature reads, on the mean of the classes."
    if len(reception.channels) > MOST_CHANNELS:
        caption += f" The first {MOST_CHANNELS} of the channels that are needed are shown."
    if len(recognizer.features) > MOST_MARKED:
        caption += f" The first {MOST_MARKED} features are marked."
    picture = _picture(caption, (8, 4), lambda figure: plots.typical_cases(recognizer, finding.data, figure))
    key = [[str(number), name] for number, name in enumerate(recognizer.features[:MOST_MARKED], start=1)]
    return [picture, TextTable(["number", "feature"], key, 2)] if key else [picture]


def _menu(finding: Finding) -> list[Block | Picture]:
    if not (blocks := the_menu(finding)):
        return []
    rows = "held-out rows of the training table" if finding.result.kind == "test" else "held-out rows"
    caption = f"Each point was measured on {rows}, with its features chosen anew in every fold."
    return [_picture(caption, (7.5, 3.6), lambda figure: plots.menu(finding, figure.subplots())), *blocks[1:]]


def _choices(finding: Finding) -> list[Block | Picture]:
    if not sizes_in_folds(finding):
        return []
    result = finding.result
    chosen = finding.recognizer.sensors
    rows = min(25, sum(bool(share) or name in chosen for name, share in result.frequencies.items()))
    caption = "Dark bars are in the final rule. A feature that few folds chose has stand-ins, or was chosen by luck."
    return [
        _picture(caption, (7.5, 0.9 + 0.24 * rows), lambda figure: plots.frequencies(result, chosen, figure.subplots()))
    ]


def _probabilities(result: Result) -> list[Block | Picture]:
    if result.auc is None:
        return []
    curve = "ROC curve of all the held-out decisions together."
    if result.held_out.ranked_by_split:
        curve = "mean of the splits' own ROC curves. The dot is for all the cases together, so it need not lie on it."
    if result.log_loss is None:
        return [
            _picture(f"The {curve}", (4.6, 4), lambda figure: plots.roc(result, figure.subplots())),
            *diagnostics.ranking(result),
        ]

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        plots.roc(result, left)
        plots.calibration(result, right)

    caption = (
        f"Left: the {curve} Right: a smooth calibration curve with its 95% band, and the cases in up to ten groups. "
        "If the probabilities mean what they say, both follow the diagonal. Grey bars show where the cases lie."
    )
    return [_picture(caption, (9, 3.9), draw), *diagnostics.ranking(result), *risk.calibration(result)]


def _decision_curve(result: Result) -> list[Block | Picture]:
    if result.net_benefit is None:
        return []
    caption = (
        "Net benefit is the true positives less the false ones, which count by the odds of the threshold. At 10%, one "
        "true positive is worth nine false ones. The rule is of use where its line lies above both others."
    )
    picture = _picture(caption, (7.5, 3.4), lambda figure: plots.decision_curve(result, figure.subplots()))
    return [picture, *risk.net_benefit(result)]


def _no_call(result: Result) -> list[Picture]:
    if result.log_loss is None:
        return []
    caption = f"Held-out cases, surest first. To have the rule make no call on the others, give {option('abstain')}."
    if result.decided is not None:
        caption = "Held-out cases, surest first. Each fold set its own threshold, so the dot need not lie on the line."
    return [_picture(caption, (7.5, 3), lambda figure: plots.error_against_decided(result, figure.subplots()))]


def _firmest_columns(finding: Finding) -> list[str]:
    chosen = set(finding.recognizer.features)
    return [name for name in finding.result.column_frequencies if name in chosen][:_MOST_EFFECTS]


def _by_class(finding: Finding) -> list[Picture]:
    if not (names := _firmest_columns(finding)):
        return []
    across = min(len(names), 3)
    down = math.ceil(len(names) / across)

    def draw(figure: Figure) -> None:
        for at, name in enumerate(names):
            ax = plots.feature_by_class(finding.data, name, figure.add_subplot(down, across, at + 1))
            ax.tick_params(labelleft=at % across == 0)

    caption = (
        "All the rows. A box holds the middle half of a class, and its line runs from 5% to 95%. These features were "
        "chosen for their differences here, so new cases will differ somewhat less."
    )
    height = 0.9 + 0.25 * min(len(finding.data.classes), 15)
    return [_picture(caption, (1.2 + 2.6 * across, height * down), draw)]


def _plane(finding: Finding) -> list[Picture]:
    caption = "These are the rows that the rule learned from, so new cases will overlap somewhat more."
    if has(finding.recognizer.extractor, ExtractorExtras.held_out):
        caption = "Each row is placed by a projection that was fitted without it, as a new case would be."
    if len(finding.recognizer.terms) == 1:
        caption += " There is only one axis: the classes are set one above another just to be seen."
    draw = lambda figure: plots.best_plane(finding.recognizer, finding.data, figure.subplots())  # noqa: E731
    return [_picture(caption, (7.5, 4.4), draw)] if finding.recognizer.features else []


def _effects(finding: Finding) -> list[Block | Picture]:
    recognizer = as_shown(finding.recognizer, finding.result)
    strongest = [effect.feature for effect in effects_to_show(recognizer)[:_MOST_EFFECTS]]
    if not (names := strongest or _firmest_columns(finding)):
        return []
    across = min(len(names), 3)
    down = math.ceil(len(names) / across)

    def draw(figure: Figure) -> None:
        for at, name in enumerate(names):
            ax = figure.add_subplot(down, across, at + 1, sharey=figure.axes[0] if at else None)
            plots.effect(recognizer, finding.data, name, ax, key=at == across - 1, typical=bool(strongest))
            if strongest and at % across == 0:
                ax.set_ylabel("probability")
            ax.tick_params(labelleft=at % across == 0)

    what = "mean probability" if recognizer.gives_probabilities else "share of the decisions"
    caption = f"Each class's {what}, if every row had this value and kept its others."
    if strongest:
        caption = "The probability at each value, with the other features at their medians or commonest levels."
        caption += " It is that of the last stage." * recognizer.staged
    caption += " Grey bars show where the rows lie. It describes the rule, not causes."
    if len(names) < len(recognizer.features):
        caption += f" The {len(names)} {'strongest' if strongest else 'most often chosen'} are shown."
    picture = _picture(caption, (2 + 2.4 * across, 0.3 + 2.1 * down), draw)
    return [picture, *the_rule(recognizer, _MOST_EFFECTS)[1:], *caveats(finding, _MOST_EFFECTS)]


def _formula(finding: Finding) -> list[Block | Code]:
    try:
        return [Code(finding.recognizer.formula())]
    except FourfoldError as error:
        return [str(error)]


def _conclusion(comparison: ComparisonResults, is_one_of_several: bool) -> Section:
    title = comparison.titled("The systems") if is_one_of_several else ""
    if len(comparison.tables) > 1:
        words = comparison_wording.ranks(comparison)[0]
        return Section(title, [Heading(str(words)), comparison_wording.overview(comparison)], "lead")
    verdict = comparison_wording.verdict(comparison, next(iter(comparison.tables)))
    return Section(title, [verdict], "lead") if title else Section(verdict, [], "lead")


def _mean_ranks(comparison: ComparisonResults) -> list[Section]:
    if comparison.ranking is None:
        return []
    caption = "Rank 1 is the best. With few tables the test can tell little apart, and the bars are long."
    size = diagram_size(comparison.ranking)
    diagram = _picture(caption, size, lambda figure: plots.critical_difference(comparison, ax=figure.subplots()))
    return [Section(comparison.titled("Mean ranks"), [diagram, *comparison_wording.ranks(comparison)[1:]])]


def _on_table(comparison: ComparisonResults, table: str, with_verdict: bool) -> Section:
    items: list[Block | Picture] = [comparison_wording.verdict(comparison, table)] if with_verdict else []
    items += [_leaderboard(comparison, table), *comparison_wording.narrow_grids(comparison, table)]
    return Section(
        comparison_wording.title(comparison, table), [*items, *comparison_wording.remarks(comparison, table)]
    )


def _by_size(comparison: ComparisonResults, table: str) -> Picture:
    caption = "Each system at each number of features. A dashed line is a system that takes no size."
    size = 7.5, max(3.6, 1.2 + 0.22 * len(comparison.series))
    return _picture(caption, size, lambda figure: plots.errors_by_size(comparison, table, figure.subplots()))


def _leaderboard(comparison: ComparisonResults, table: str) -> Picture:
    height = errors_height(comparison.standings[table])
    if comparison.series and not comparison.tables[table].has("costs"):  # At one size, there is no front to show.
        caption = f"Each system with its 95% interval. {_CLOSENESS}"
        return _picture(caption, (7.5, height), lambda figure: plots.errors(comparison, table, figure.subplots()))

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        plots.errors(comparison, table, left)
        plots.pareto_front(comparison, table, right)

    caption = (
        f"Left: each system with its 95% interval. {_CLOSENESS} "
        'Right: the same systems by number, with A for "all features", any B for the baseline, and the Pareto front.'
    )
    return _picture(caption, (9.5, max(3.2, height)), draw)


def _picture(caption: str, size: tuple[float, float], draw: Callable[[Any], object]) -> Picture:
    """The browser sets the text, so any script is shown, whatever fonts matplotlib has."""
    style: Any = {"svg.fonttype": "none", "svg.hashsalt": "fourfold", "font.size": 9.5, "text.usetex": False}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout not applied")
        draw(figure := Figure(size, layout="constrained"))
        figure.savefig(
            buffer := io.BytesIO(), format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
        )
    return Picture(base64.b64encode(buffer.getvalue()).decode(), caption)
