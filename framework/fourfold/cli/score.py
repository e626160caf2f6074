"""fourfold score"""

from functools import partial
from pathlib import Path
from typing import Annotated

import attrs
from typer import Argument, Option

from fourfold.cli.feedback import plain_bar
from fourfold.cli.options import (
    By,
    Json,
    LayoutOptions,
    Metrics,
    Plugins,
    Positive,
    Predictions,
    Prevalence,
    Report,
    with_groups,
)


@with_groups
def score(
    model: Annotated[Path, Argument(help="A file from fit --out.")],
    table: Annotated[str, Argument(help="Labelled cases that the model has not seen.")],
    *,
    label: Annotated[
        str | None, Option("--class", metavar="COLUMN", help="The column of classes, if not named as in training.")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="The subject of each row, if not named as in training.")
    ] = None,
    weights: Annotated[
        str | None, Option(metavar="COLUMN", help="The weight of each row, if not named as in training.")
    ] = None,
    positive: Positive = None,
    prevalence: Prevalence = None,
    by: By = None,
    metrics: Metrics = None,
    predictions: Predictions = None,
    report: Report = None,
    recalibrate: Annotated[
        bool, Option("--recalibrate", help="Refit the model's probabilities to these cases. It needs --out.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="MODEL", help="Where to save the recalibrated model.")] = None,
    as_json: Json = False,
    layout: LayoutOptions,
    plugins: Plugins = None,
) -> None:
    """Rate a saved model, as it is, on labelled cases."""
    from fourfold.cli.inputs import column_names, load_plugins, read_for_model, read_raw_for_model
    from fourfold.cli.outputs import Output, check_outputs, saved_first
    from fourfold.errors import FourfoldError
    from fourfold.evaluation import scoring
    from fourfold.evaluation.metrics import metrics_named
    from fourfold.evaluation.subgroups import Division
    from fourfold.io import kinds
    from fourfold.model.recognizer import load
    from fourfold.report.score import after_recalibration, whole_score
    from fourfold.report.summary import score_summary, to_json
    from fourfold.report.terminal import show

    if recalibrate != (out is not None):
        raise FourfoldError("--recalibrate and --out go together: --out names the file for the recalibrated model.")
    files = [(predictions, kinds.TABLE), (report, kinds.PAGE), (out, kinds.MODEL)]
    check_outputs(files, [model, table, layout.labels, *(plugins or ())])
    load_plugins(plugins)
    asked = metrics_named(metrics)
    recognizer = load(model)
    label = label or recognizer.label
    if label is None:
        raise FourfoldError("The model does not know the name of the class column. Give it with --class.")
    trained_with = {} if recognizer.provenance is None else recognizer.provenance.fact_columns
    with plain_bar("Scoring"):
        if recognizer.schema.reception is not None:
            cases, labels = read_raw_for_model(table, recognizer, layout, label, group, weights)
        else:
            present = column_names(table, recognizer, layout) if trained_with or weights else ()
            usual = {fact: name for fact, name in trained_with.items() if name in present}
            group = group or usual.get("groups")
            weights = weights or usual.get("weights")
            # Whether the weights count cases shows in all the columns, and not only in those that were chosen.
            others = [name for name in recognizer.schema.names if weights and name in present]
            cases, labels, _ = read_for_model(table, recognizer, layout, label, group, weights, others)
        scored = scoring.score(
            recognizer, cases, labels, groups=group, weights=weights, positive=positive, prevalence=prevalence
        )
        if by is not None:
            try:  # Numbers are read as weights are, so that many of them can be cut into quarters.
                holding = read_for_model(table, recognizer, layout, label, weights=by)[0]
            except FourfoldError:
                holding = read_for_model(table, recognizer, layout, label, others=[by])[0]
            division = Division.of(holding, by)
            scored = attrs.evolve(scored, subgroups=division.figures(scored))
        rated = scored.recalibrated() if recalibrate else None
    outputs = [Output(predictions, scored.save_predictions)]
    if rated is not None:
        outputs.append(Output(out, rated.recognizer.save, "Saved the recalibrated model to"))
    if report is not None:
        from fourfold.report.page import write_report

        outputs.append(Output(report, partial(write_report, scored, title=Path(table).name), "Wrote the report to"))
    with saved_first(outputs):
        if as_json:
            print(to_json(score_summary(scored, asked) | {"recalibrated": rated and score_summary(rated, asked)}))
        else:
            show([*whole_score(scored, asked), *(after_recalibration(scored, rated) if rated else ())])
