"""fourfold predict"""

import io
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fourfold.cli.options import Layout, Plugins, with_groups


@with_groups
def predict(
    model: Annotated[Path, Argument(help="A file from fit --out.")],
    table: Annotated[str, Argument(help="The new cases. Only the chosen measurements are needed.")],
    *,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    layout: Layout,
    plugins: Plugins = None,
) -> None:
    """Decide new cases, as CSV: their ids, the class, and its probabilities."""
    from fourfold import io as files
    from fourfold.cli.inputs import check_outputs, load_plugins
    from fourfold.io.reading import read_cases
    from fourfold.io.spreadsheet import write_csv
    from fourfold.io.writing import replacing
    from fourfold.model.recognizer import load

    check_outputs([out], [model, table, *(plugins or ())])
    load_plugins(plugins)
    recognizer = load(model)
    schema = recognizer.schema
    form = files.Layout(**asdict(layout))
    cases, _, ids = read_cases(
        table,
        form,
        needed=recognizer.features,
        text=schema.text,
        all_names=schema.names,
        named=schema.named,
        missing=schema.missing.words,
    )
    columns: list[tuple[str, Any]] = [*ids.items(), ("predicted", list(map(str, recognizer.predict(cases))))]
    if recognizer.gives_probabilities:
        probabilities = recognizer.predict_proba(cases).T.tolist()
        columns += zip((f"p_{label}" for label in recognizer.classes), probabilities, strict=True)
    header, cells = zip(*columns, strict=True)
    if out is None:
        write_csv(sys.stdout, header, cells)
        return
    with replacing(out) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        write_csv(text, header, cells)
