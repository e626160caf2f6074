"""A writer for each language of `Recognizer.export`. Each is imported when it is first used."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fourfold import FourfoldError, hookimpl

if TYPE_CHECKING:
    from fourfold.export import Form


def _writer(language: str) -> Callable[["Form"], str | bytes]:
    def write(form: "Form") -> str | bytes:
        if language == "onnx" and find_spec("onnx") is None:
            raise FourfoldError('Writing ONNX needs the extra "onnx". Install it with: pip install "fourfold[onnx]"')
        content: str | bytes = import_module(f"{__name__}.{language}").write(form)
        return content

    return write


@hookimpl
def fourfold_writers() -> dict[str, Callable[["Form"], str | bytes]]:
    return {language: _writer(language) for language in ("c", "sql", "onnx", "python", "html")}
