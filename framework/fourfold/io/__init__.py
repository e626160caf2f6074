"""Read files as tables, and write files safely. Importing this package does not import polars; reading a file does.

Every table travels one way: file, Sheet, Table.

1. From a file to a Sheet, which is named columns of cells. `opening` hands a `table_file` to the plugin that reads its
   format, with the `layout` that the user gave. `sheet_maker` takes either thing that a reader returns.
   - A `grid` of bare cells, as from a worksheet. `tidying` cuts the table out of it, with `header` and `transposing`.
   - Columns that the file has `declared`, which are `typed` already.
   Either way, the `sheet` reaches its cells through a `store`.
2. From a Sheet to a Table of numbers and codes, for the columns that are asked for. `column_reader` does it, by the
   spellings in `cells` and `quantities`.
3. To the caller.
   - `reading` gives a Dataset to learn from. Its classes come from `class_column` or `label_file`.
   - `cases` gives new cases in a model's types, with their `ids`.
   - `fact_files` gives a loss or costs.

A long file of new cases takes the same way in blocks, with a Sheet for each. The `samples` and the `synthetic` tables
need no file, and start as a Table.

Output goes through `writing`, which replaces a file whole or not at all, and never with another of the `kinds`.
`spreadsheet` spells CSV.

The names in __init__.pyi are public, for the readers.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
