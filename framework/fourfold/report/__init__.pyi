"""The modules that a result asks to show it. They are reached by name, since they lie above it."""

from . import notebook as notebook
