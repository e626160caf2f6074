"""What the writer of a language reads: the form of a recognizer, and its steps."""

from fourfold.form.details import InputDetails, Region, StageDetails
from fourfold.form.expressions import Assignment, Choice, Expression, Operation, Variable, variables
from fourfold.form.form import Details, Form, Input, Label, Step, quoted
from fourfold.form.tables import Distances, Forest, Loop, Sums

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
    "StageDetails",
    "Step",
    "Sums",
    "Variable",
    "quoted",
    "variables",
]
