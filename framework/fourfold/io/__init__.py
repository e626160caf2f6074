"""Read files as tables, and write files safely. Importing this package does not import polars; reading a file does.

Every table travels one way: file, Sheet, Table.

1. From a file to a Sheet, which is named columns of cells. `formats` tells the format, and `layout` holds what the
   user said of the file.
   - Separated text (`delimited`, `separator`, `comments`) and a `workbook` become a `grid` of bare cells. `tidying`
     cuts the table out of it, with `header` and `transposing`.
   - The other formats declare their columns: `arff` and `orange` (through `attributes`), `libsvm`, `parquet` and
     `statistical`. They give `typed` columns, and perhaps `roles`.
   - Either way, `names` names the columns, and the `sheet` reaches its cells through the protocol in `columns`.
2. From a Sheet to a Table of numbers and codes, for the columns that are asked for. `column_reader` does it, by the
   spellings in `cells` and `quantities`, and keeps its `findings` for the notes.
3. To the caller.
   - `reading` gives a Dataset to learn from. Its classes come from `class_column` or `label_file`.
   - `cases` gives new cases in a model's types, with their `ids`. `matching` places the columns that have no header.
   - `fact_files` gives a loss or costs. Such `side_files` share little of the main table's layout.

A long file of new cases takes the same way in `blocks`, with a Sheet for each (`long_text`, `text_pieces`). The
`samples` and the `synthetic` tables need no file, and start as a Table.

Output goes through `writing`, which replaces a file whole or not at all, and never with another of the `kinds`.
`spreadsheet` spells CSV.
"""

from fourfold.io.formats import read_sheet
from fourfold.io.layout import Layout
from fourfold.io.sheet import Sheet

__all__ = ["Layout", "Sheet", "read_sheet"]
