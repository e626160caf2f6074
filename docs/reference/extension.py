"""Tells griffe, which reads the source for mkdocstrings, what it cannot see there."""

import inspect
import pkgutil
import re

import attrs
import griffe


class Reference(griffe.Extension):
    def on_instance(self, *, obj, **_):
        """griffe shows doctests as code only under the heading "Examples"."""
        if obj.docstring:
            obj.docstring.value = re.sub(r"^Example:$", "Examples:", obj.docstring.value, flags=re.MULTILINE)

    def on_class_members(self, *, cls, **_):
        """Give a documented attrs class the constructor that attrs writes at run time."""
        if "__init__" in cls.members or not cls.decorators or not cls.docstring or ">>>" not in cls.docstring.value:
            return
        made = pkgutil.resolve_name(cls.path)
        if not attrs.has(made):
            return
        parameters = [
            griffe.Parameter(each.name, kind=griffe.ParameterKind[each.kind.name.lower()], default=_default(each))
            for each in inspect.signature(made.__init__).parameters.values()
        ]
        cls.set_member("__init__", griffe.Function("__init__", parameters=griffe.Parameters(*parameters)))


def _default(parameter):
    if parameter.default is parameter.empty:
        return None
    return "..." if parameter.default is attrs.NOTHING else repr(parameter.default)
