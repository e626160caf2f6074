"""What the writer of a language reads, and the module that a recognizer asks to export it."""

from . import languages as languages
from .expressions import Assignment as Assignment
from .expressions import Choice as Choice
from .expressions import Expression as Expression
from .expressions import Operation as Operation
from .expressions import Variable as Variable
from .form import Form as Form
from .form import Input as Input
from .tables import Distances as Distances
from .tables import Forest as Forest
from .tables import Sums as Sums
