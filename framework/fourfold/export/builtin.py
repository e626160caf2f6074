"""The framework's own four languages, registered like any plugin's."""

from collections.abc import Callable
from importlib.util import find_spec

from fourfold.errors import FourfoldError
from fourfold.export.c import write_c
from fourfold.export.form import Form
from fourfold.export.python import write_python
from fourfold.export.sql import write_sql
from fourfold.hookspecs import hookimpl


def _write_onnx(form: Form) -> bytes:
    if find_spec("onnx") is None:
        raise FourfoldError('Writing ONNX needs the extra "onnx". Install it with: pip install "fourfold[onnx]"')
    from fourfold.export.onnx import write_onnx

    return write_onnx(form)


@hookimpl
def fourfold_writers() -> dict[str, Callable[[Form], str | bytes]]:
    return {"c": write_c, "sql": write_sql, "onnx": _write_onnx, "python": write_python}
