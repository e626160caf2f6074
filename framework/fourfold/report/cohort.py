"""What the page of a saved model's rating on another cohort holds, in order."""

from fourfold.evaluation.scoring import Score
from fourfold.report import diagnostics
from fourfold.report import finding as wording
from fourfold.report.effects import as_shown, rule_as_a_table
from fourfold.report.recognizer import how_it_decides, measuring_in_stages, where_it_came_from
from fourfold.report.score import beside_development, beside_saved, shifts, statuses
from fourfold.report.sections import Section, risk_sections


def cohort_sections(scored: Score) -> list[Section]:
    recognizer = scored.recognizer
    lead = [*wording.errors(scored), *statuses(scored), *diagnostics.abstention(scored), *diagnostics.detection(scored)]
    sections = [
        Section(wording.conclusion(scored), lead, "lead"),
        Section("", wording.cautions(scored), "caution"),
        Section("Beside its development", [beside_saved(scored), *beside_development(scored)]),
        Section("", shifts(scored)),
        Section("", measuring_in_stages(recognizer, scored)),
        *risk_sections(scored, recognizer.features),
        Section("", wording.each_class(scored)[:2]),
        Section("", rule_as_a_table(as_shown(recognizer, scored))),
        Section("The model", [*how_it_decides(recognizer), *where_it_came_from(recognizer)]),
    ]
    return [section for section in sections if section.items]
