"""How results show themselves in a notebook."""

from fourfold.errors import counted, listing
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.result import Result
from fourfold.evaluation.scoring import Score
from fourfold.model.recognizer import Recognizer
from fourfold.report import diagnostics
from fourfold.report.document import Heading, Names, to_html
from fourfold.report.finding import cautions, conclusion, each_class, errors, whole_finding
from fourfold.report.recognizer import how_it_decides
from fourfold.report.score import whole_score


def recognizer_html(recognizer: Recognizer) -> str:
    needs = Heading(f"A recognizer that needs {counted(len(recognizer.sensors), 'measurement')}")
    classes = f"It decides among {listing(recognizer.classes)}."
    return to_html([needs, Names(recognizer.sensors[:100]), classes, *how_it_decides(recognizer)])


def result_line(result: Result) -> str:
    name = "optimistic error" if result.optimistic else "error"
    low, high = result.interval
    titles = "".join(f"; caution: {each.title}" for each in result.cautions)
    return f"<Result: {name} {result.error:.1%} ({low:.1%} to {high:.1%}), baseline {result.baseline:.1%}{titles}>"


def result_html(result: Result) -> str:
    blocks = [Heading(conclusion(result)), *errors(result), *diagnostics.abstention(result)]
    blocks += [*diagnostics.detection(result), *cautions(result), *each_class(result)]
    return to_html([*blocks, *diagnostics.permutations(result), *diagnostics.learning_curve(result)])


def score_html(scored: Score) -> str:
    return to_html(whole_score(scored))


def finding_html(finding: Finding) -> str:
    return to_html(whole_finding(finding))
