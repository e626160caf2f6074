"""The modules that a result asks to show it. They are reached by name, since they lie above it."""

from . import cautions as cautions
from . import comparison as comparison
from . import doubts as doubts
from . import exports as exports
from . import finding as finding
from . import notebook as notebook
from . import paper as paper
from . import paper_table as paper_table
from . import predictions as predictions
from . import typesetting as typesetting
