"""A finding or a comparison as one HTML page that needs no network."""

import os
from importlib.metadata import version

from fourfold.errors import FourfoldError, printable
from fourfold.evaluation.comparison.comparison import Comparison
from fourfold.evaluation.finding import Finding
from fourfold.io.writing import replacing
from fourfold.report.document import to_html


def write_report(subject: Finding | Comparison, path: str | os.PathLike[str], title: str | None = None) -> None:
    """Write the page for what `study` or `compare` returned. `title` names the table or the study."""
    import jinja2

    from fourfold.report.sections import comparison_sections, finding_sections

    if isinstance(subject, Finding):
        kind, sections = "What to measure, and how often it will be wrong", finding_sections(subject)
    elif isinstance(subject, Comparison):
        kind, sections = "A comparison of systems", comparison_sections(subject)
    else:
        raise FourfoldError(f"A report is of what study or compare returns, not of a {type(subject).__name__}.")
    templates = jinja2.Environment(loader=jinja2.PackageLoader("fourfold.report"), autoescape=True)
    templates.filters["html"] = lambda block: to_html([block])
    page = templates.get_template("page.html").render(
        kind=kind, title=printable(title or ""), sections=sections, version=version("fourfold")
    )
    with replacing(path) as file:
        file.write(page.encode(errors="backslashreplace"))
