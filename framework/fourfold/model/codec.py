"""Records as JSON, with their arrays and bytes set beside it as named members."""

import datetime
import io
import math
from typing import Any

import attrs
import numpy as np

from fourfold.errors import FourfoldError
from fourfold.records import declared, record_name


def encode(value: object, members: dict[str, bytes]) -> object:
    """A tuple or list becomes a list, and all else that JSON lacks an object whose first key says what it is."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = value.item()
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is float:
        return value if math.isfinite(value) else {"float": repr(value)}
    if isinstance(value, tuple | list):
        return [encode(each, members) for each in value]
    if isinstance(value, dict):
        return {"dict": encode(list(value.items()), members)}
    if type(value) is datetime.datetime or type(value) is datetime.date:
        return {type(value).__name__: value.isoformat()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "OT":
        return {"objects": encode(value.tolist(), members)}
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        name = f"{len(members)}.npy"
        members[name] = buffer.getvalue()
        return {"array": name}
    if isinstance(value, bytes):
        name = f"{len(members)}.bin"
        members[name] = value
        return {"bytes": name}
    if record_name(type(value)) not in declared:
        raise FourfoldError(
            f"A model file cannot hold a {type(value).__name__}. It holds arrays, numbers, text, tuples, dicts, "
            "and classes that are declared with @fourfold.record."
        )
    fields = {
        name: encode(field.metadata.get("save", _same)(getattr(value, field.name)), members)
        for name, field in _saved_fields(type(value)).items()
    }
    return {"record": record_name(type(value)), "fields": fields}


def decode(tree: object, members: dict[str, bytes]) -> Any:
    """The value that `encode` wrote. Only declared records are built, and nothing is unpickled."""
    match tree:
        case list():
            return tuple(decode(each, members) for each in tree)
        case {"float": text}:
            return float(text)
        case {"dict": pairs}:
            return dict(decode(pairs, members))
        case {"datetime": text}:
            return datetime.datetime.fromisoformat(text)
        case {"date": text}:
            return datetime.date.fromisoformat(text)
        case {"objects": items}:
            return np.fromiter(decode(items, members), dtype=object)
        case {"array": name}:
            return np.lib.format.read_array(io.BytesIO(members[name]), allow_pickle=False)
        case {"bytes": name}:
            return members[name]
        case {"record": name, "fields": given}:
            fields = _saved_fields(declared[name])
            arguments = {
                str(fields[saved].alias): fields[saved].metadata.get("load", _same)(decode(each, members))
                for saved, each in given.items()
            }
            return declared[name](**arguments)
        case dict():
            raise ValueError("an entry is of no known kind")
    return tree


def _saved_fields(cls: type) -> dict[str, "attrs.Attribute[Any]"]:
    """A record's fields by their names in the file. The metadata `saved_as` gives another name, or None for none."""
    named = ((field.metadata.get("saved_as", field.alias), field) for field in attrs.fields(cls) if field.init)
    return {name: field for name, field in named if name is not None}


def _same(value: object) -> object:
    return value
