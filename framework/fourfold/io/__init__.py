"""Turn a file into columns. Importing this package does not import polars; reading a file does."""

from fourfold.io.formats import read_sheet
from fourfold.io.layout import Layout
from fourfold.io.sheet import Sheet

__all__ = ["Layout", "Sheet", "read_sheet"]
