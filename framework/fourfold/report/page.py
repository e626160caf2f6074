"""A finding, a score or a comparison as one HTML page that needs no network."""

import os

from fourfold.comparison.results import ComparisonResults
from fourfold.errors import FourfoldError, printable
from fourfold.evaluation.finding import Finding
from fourfold.evaluation.scoring import Score
from fourfold.io.kinds import PAGE
from fourfold.io.writing import replacing
from fourfold.model.provenance import installed_version
from fourfold.report.document import to_html


def write_report(
    subject: Finding | Score | ComparisonResults, path: str | os.PathLike[str], title: str | None = None
) -> None:
    """Write one HTML page, with its plots, that needs no network.

    Args:
        subject: What `study`, `score` or `compare` returned.
        path: The file to write.
        title: The name of the table or the study, shown at the top.
    """
    import jinja2

    from fourfold.report.cohort import cohort_sections
    from fourfold.report.sections import comparison_sections, finding_sections

    if isinstance(subject, Finding):
        kind = "What to measure, and how often it will be wrong"
        sections = finding_sections(subject)
    elif isinstance(subject, Score):
        kind = "A saved model, rated on another cohort"
        sections = cohort_sections(subject)
    elif isinstance(subject, ComparisonResults):
        kind = "A comparison of systems"
        sections = comparison_sections(subject)
    else:
        raise FourfoldError(f"A report is of what study, score or compare returns, not of a {type(subject).__name__}.")
    templates = jinja2.Environment(loader=jinja2.PackageLoader("fourfold.report"), autoescape=True)
    templates.filters["html"] = lambda block: to_html([block])
    page = templates.get_template("page.html").render(
        kind=kind, title=printable(title or ""), sections=sections, version=installed_version()
    )
    with replacing(path, PAGE) as file:
        file.write(page.encode(errors="backslashreplace"))
