"""The command line's spelling of the options that messages name."""

import shlex

_FLAGS = {"label": "class", "groups": "group", "sensors": "sensor"}


def as_flag(keyword: str, value: object) -> str:
    """`groups=False` is --no-group, and `ignore="age"` is --ignore age. A list repeats the flag."""
    if isinstance(value, list):
        return " ".join(as_flag(keyword, each) for each in value)
    name = _FLAGS.get(keyword, keyword).replace("_", "-")
    if value is None or value is True:
        return f"--{name}"
    if value is False:
        return f"--no-{name}"
    return f"--{name} {shlex.quote(str(value))}"
