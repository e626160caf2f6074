"""A writer for each language of `Recognizer.export`. Each is imported when it is first used."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fourfold import FourfoldError, hookimpl

if TYPE_CHECKING:
    from fourfold.export import Details, Form


def _writer(language: str) -> Callable[["Form"], str | bytes]:
    def write(form: "Form") -> str | bytes:
        if language == "onnx" and find_spec("onnx") is None:
            raise FourfoldError('Writing ONNX needs the extra "onnx". Install it with: pip install "fourfold[onnx]"')
        content: str | bytes = import_module(f"{__name__}.{language}").write(form)
        return content

    return write


class _C:
    def __call__(self, form: "Form", precision: str = "double", name: str | None = None) -> str:
        from fourfold_export.c.file import write

        return write(form, precision, name)

    def flash(self, details: "Details") -> int:
        from fourfold_export.c.file import flash

        return flash(details)


def _header(form: "Form", precision: str = "double", name: str | None = None) -> str:
    from fourfold_export.c.file import write_header

    return write_header(form, precision, name)


@hookimpl
def fourfold_writers() -> dict[str, Callable[["Form"], str | bytes]]:
    return {"c": _C(), "h": _header, **{language: _writer(language) for language in ("sql", "onnx", "python", "html")}}
