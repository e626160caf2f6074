"""A repr reaches this module by name, since it lies above the object. Nothing else may."""

from . import notebook as notebook
