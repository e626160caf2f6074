"""fourfold predict"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fourfold.cli.options import Layout, Plugins, with_groups


@with_groups
def predict(
    model: Annotated[Path, Argument(help="A file from fit --out.")],
    table: Annotated[str, Argument(help="The new cases. Only the chosen measurements are needed.")],
    *,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    why: Annotated[bool, Option("--why", help="Add each case's main reasons.")] = False,
    labels_only: Annotated[bool, Option("--labels-only", help="Write only the ids and the class.")] = False,
    final: Annotated[
        bool, Option("--final", help="For a model in stages: decide every case now, with its empty cells filled.")
    ] = False,
    layout: Layout,
    plugins: Plugins = None,
) -> None:
    """Decide new cases, as CSV: their ids, the class, its probabilities, and a status."""
    from fourfold.cli.feedback import note
    from fourfold.cli.inputs import load_plugins, read_for_model
    from fourfold.cli.outputs import check_outputs
    from fourfold.errors import FourfoldError
    from fourfold.io import kinds
    from fourfold.io.spreadsheet import as_csv, save_csv
    from fourfold.model.recognizer import load
    from fourfold.report.doubts import reasons_in_words
    from fourfold.report.predictions import Column, class_columns, probability_columns

    if why and labels_only:
        raise FourfoldError("Give --why or --labels-only, not both.")
    check_outputs([(out, kinds.TABLE)], [model, table, *(plugins or ())])
    load_plugins(plugins)
    recognizer = load(model)
    cases, _, ids = read_for_model(table, recognizer, layout)
    assessment = recognizer.assess(cases, final)
    for sentence in assessment.notes:
        note(sentence)

    columns: list[Column] = [*ids.items(), *class_columns(assessment)]
    if not labels_only:
        if assessment.measure is not None and not final:
            columns.append(("measure", ["; ".join(names) for names in assessment.measure]))
        columns += probability_columns(recognizer.classes, assessment.probabilities)
        if why:
            pairs = zip(assessment.predicted, recognizer.why(cases), strict=True)
            columns.append(("why", ["" if label is None else reasons_in_words(reasons) for label, reasons in pairs]))
        columns.append(("status", assessment.status.tolist()))
    if out is None:
        sys.stdout.buffer.write(as_csv(columns))
    else:
        save_csv(out, columns)
