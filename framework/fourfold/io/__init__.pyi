from .cells import NUMBER as NUMBER
from .cells import are_numbers as are_numbers
from .declared import Column as Column
from .declared import Columns as Columns
from .grid import Grid as Grid
from .layout import Layout as Layout
from .raw_cases import RawCases as RawCases
from .table_file import TableFile as TableFile
