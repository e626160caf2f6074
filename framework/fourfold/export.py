"""What the writer of a language reads: the form of a recognizer, and its steps."""

from fourfold.form.details import InputDetails, Region, StageDetails
from fourfold.form.expressions import Assignment, Choice, Expression, Operation, Variable, replaced, variables
from fourfold.form.form import Details, Form, Input, Label, quoted
from fourfold.form.tables import Distances, Forest, Loop, Spectrum, Step, Sums

__all__ = [
    "Assignment",
    "Choice",
    "Details",
    "Distances",
    "Expression",
    "Forest",
    "Form",
    "Input",
    "InputDetails",
    "Label",
    "Loop",
    "Operation",
    "Region",
    "Spectrum",
    "StageDetails",
    "Step",
    "Sums",
    "Variable",
    "quoted",
    "replaced",
    "variables",
]
