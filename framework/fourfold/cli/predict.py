"""fourfold predict"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fourfold.cli.options import LayoutOptions, Plugins, with_groups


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
    layout: LayoutOptions,
    plugins: Plugins = None,
) -> None:
    """Decide new cases, as CSV: their ids, the class, its probabilities, and a status."""
    from fourfold.cli.feedback import note, plain_bar
    from fourfold.cli.inputs import layout_for_model, load_plugins
    from fourfold.cli.new_cases import new_cases
    from fourfold.cli.outputs import check_outputs
    from fourfold.errors import FourfoldError
    from fourfold.io import kinds
    from fourfold.io.spreadsheet import as_csv
    from fourfold.io.writing import replacing
    from fourfold.model.assessing import assessment_of
    from fourfold.model.recognizer import load
    from fourfold.model.tally import Tally
    from fourfold.report.predictions import class_columns, detail_columns

    if why and labels_only:
        raise FourfoldError("Give --why or --labels-only, not both.")
    if layout.labels is not None:
        raise FourfoldError("predict needs no classes, so leave out --labels. To rate the model on them, use score.")
    check_outputs([(out, kinds.TABLE)], [model, table, *(plugins or ())])
    load_plugins(plugins)
    recognizer = load(model)
    asks = recognizer.staged and not final
    tally = Tally.of(len(recognizer.features))
    notes: list[str] = []
    destination = nullcontext(sys.stdout.buffer) if out is None else replacing(out, kinds.TABLE)
    with destination as file, plain_bar("Predicting", wanted=not file.isatty()) as show:
        for number, block in enumerate(new_cases(table, recognizer, layout_for_model(recognizer, layout), show)):
            assessment = assessment_of(recognizer, block.cases, asks, tally=tally)
            columns = [*block.ids.items(), *class_columns(assessment)]
            if not labels_only:
                reasons = recognizer.why(block.cases) if why else None
                columns += detail_columns(recognizer.classes, assessment, asks, reasons)
            file.write(as_csv(columns, header=number == 0))
            notes = [*block.notes, *assessment.notes]
        file.flush()
    for sentence in notes:
        note(sentence)
