"""fourfold export"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fourfold.cli.options import LayoutOptions, Plugins, with_groups

if TYPE_CHECKING:
    from fourfold import Recognizer


@with_groups
def export(
    model: Annotated[Path, Argument(help="A file from fit --out.")],
    *,
    to: Annotated[str, Option(metavar="LANGUAGE", help="c, h, sql, onnx, python, html, or one that a plugin adds.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    precision: Annotated[str | None, Option(metavar="KIND", help="For C: double, or single for float.")] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="For C: start every symbol so, and write a header too.")
    ] = None,
    test: Annotated[
        str | None, Option(metavar="TABLE", help="Count the decisions that single precision changes on these cases.")
    ] = None,
    layout: LayoutOptions,
    plugins: Plugins = None,
) -> None:
    """Write a model as C, SQL, ONNX, Python or a calculator page that runs without Fourfold."""
    from fourfold.cli.feedback import note
    from fourfold.cli.inputs import load_plugins
    from fourfold.cli.outputs import check_outputs
    from fourfold.errors import FourfoldError
    from fourfold.io import kinds
    from fourfold.io.writing import is_stream, replacing
    from fourfold.model.recognizer import load

    if test is not None and precision != "single":
        raise FourfoldError("--test counts what single precision changes, so it needs --precision single.")
    language = to.removeprefix("export.")
    has_header = language == "c" and name is not None and out is not None and not is_stream(out.expanduser())
    header = out.with_suffix(".h") if out is not None and has_header else None
    kind = kinds.HEADER if language == "h" and out is not None and out.suffix == ".h" else kinds.OTHER
    check_outputs([(out, kind), (header, kinds.HEADER)], [model, test, *(plugins or ())])
    load_plugins(plugins)
    recognizer = load(model)
    program = recognizer.export(to, precision=precision, name=name)
    notes = [_on_single_precision(recognizer, test, layout)] if precision == "single" else []
    content = program.encode() if isinstance(program, str) else program
    if out is not None:
        with replacing(out, kind) as file:
            file.write(content)
    elif isinstance(program, bytes) and sys.stdout.isatty():
        raise FourfoldError(f"{to} is not text, so it cannot be shown in a terminal. Give --out FILE.")
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    if header is not None:
        with replacing(header, kinds.HEADER) as file:
            file.write(str(recognizer.export("h", precision=precision, name=name)).encode())
        notes.append(f'Wrote the header to "{header}".')
    for sentence in notes:
        note(sentence)


def _on_single_precision(recognizer: "Recognizer", test: str | None, layout: LayoutOptions) -> str:
    from fourfold.cli.inputs import layout_for_model
    from fourfold.cli.new_cases import new_cases

    if test is None:
        changed, tried = recognizer.changes_in_single_precision()
        cases = "made-up cases. Give --test TABLE to try real ones"
    else:
        blocks = new_cases(test, recognizer, layout_for_model(recognizer, layout), lambda _: None)
        changed, tried = map(
            sum, zip(*(recognizer.changes_in_single_precision(each.cases) for each in blocks), strict=True)
        )
        cases = f'cases of "{test}"'
    return (
        f"It takes at most {recognizer.flash:,} bytes of flash on a Cortex-M4F. "
        f"Single precision changes the decision of {changed:,} of {tried:,} {cases}."
    )
