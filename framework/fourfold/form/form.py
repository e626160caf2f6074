"""The one form of a recognizer that every language is written from."""

import json
from collections.abc import Callable, Iterable
from typing import ClassVar, TypeAlias

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.errors import FourfoldError
from fourfold.form.details import InputDetails, Region, StageDetails
from fourfold.form.expressions import Assignment, Variable
from fourfold.form.running import run
from fourfold.form.single import narrowed
from fourfold.form.tables import Step

Label: TypeAlias = str | int | float | bool

_CELLS_AT_ONCE = 10_000_000
_READER = """\
def number(cell, is_text=False, spellings={"": nan}):
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return nan
    text = str(cell).strip()
    if text in spellings:
        return spellings[text]
    try:
        return spellings.get(repr(float(text)), -1.0) if is_text else float(cell)
    except ValueError:
        if is_text:
            return -1.0
        raise"""


@attrs.frozen(eq=False)
class Input:
    """A feature, as a form takes it: one number, which is NaN if it is missing.

    Attributes:
        name: Its name in the table.
        levels: For a text feature, the levels that training saw; otherwise None. The number is then a position among
            them, and any other number stands for a level that training did not see.
        spellings: The number that each of some texts stands for. They are the levels, other ways to write those that
            are numbers, and the texts for a missing value.
        READER: The source of a Python function, `number(cell, is_text, spellings)`, that gives a cell's number.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("all", None, "naive_bayes").fit([["red"], ["blue"]] * 5, [0, 1] * 5)
        >>> colour = recognizer.form().inputs[0]
        >>> colour.levels, colour.spellings["red"]
        (('blue', 'red'), 1.0)
    """

    READER: ClassVar[str] = _READER

    name: str
    levels: tuple[str, ...] | None
    spellings: dict[str, float]


@attrs.frozen(eq=False)
class Form:
    """A whole recognizer as a program: from the cells of a case to the position of its class.

    Attributes:
        inputs: The chosen features, in order. They are the first variables.
        steps: Each works out the next variable or, if it is a table, the next several.
        size: The number of variables.
        result: The variable that ends as the position of the class, or as −1 for no call or an empty case.
        status: The variable that ends as the position of the case's status in `STATUSES`.
        classes: The labels.
        rule: The text of the discriminant.
        details: Call it for the `Details`: the probabilities, the stages and what the status needs. They are worked
            out only then.
        channels: If it takes raw cases, the number of samples of each channel. They are the last inputs, in that order.
        STATUSES: Those of `Recognizer.assess`, from the best to the worst.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("forward(size=2)", "wilks", "lda").fit(ff.read_table("sample:iris"))
        >>> form = recognizer.form()
        >>> [feature.name for feature in form.inputs]
        ['sepal width (cm)', 'petal length (cm)']
    """

    STATUSES: ClassVar[tuple[str, ...]] = "ok", "filled", "unsure", "unusual", "empty"

    inputs: tuple[Input, ...]
    steps: tuple[Step, ...]
    size: int
    result: Variable
    status: Variable
    classes: tuple[Label, ...]
    rule: str
    details: Callable[[], "Details"] = attrs.field(repr=False)
    channels: dict[str, int] = attrs.field(factory=dict)

    @property
    def plain_inputs(self) -> tuple[Input, ...]:
        """The inputs that are no samples."""
        return self.inputs[: len(self.inputs) - sum(self.channels.values())]

    def refuse_samples(self, language: str) -> None:
        """Raise an error that names the language, if the recognizer takes raw cases.

        Args:
            language: The name of one that cannot take them.
        """
        if self.channels:
            raise FourfoldError(f"This model takes raw samples, and {language} cannot. Export it to c or python.")

    def assignments(self) -> list[Assignment]:
        """The steps with every table written out. They are all that a writer needs to handle."""
        return written_out(self.steps)

    def run(self, cases: Array) -> Array:
        """Work it out, in the precision of the cases. The result is variables x cases.

        Args:
            cases: Cases x inputs.
        """
        return run(self.steps, self.size, cases)

    def in_single_precision(self) -> "Form":
        """The same, with every number rounded to a float of 4 bytes. A case on a threshold stays on its side."""
        return attrs.evolve(self, steps=tuple(map(narrowed, self.steps)))

    def changes_in_single_precision(self, cases: Array) -> int:
        """How many of some cases then get another result.

        Args:
            cases: Cases x inputs.
        """
        single = self.in_single_precision()
        changed = 0
        for some in np.array_split(cases, 1 + len(cases) * self.size // _CELLS_AT_ONCE):
            with np.errstate(over="ignore"):
                rounded = single.run(some.astype(np.float32))[self.result.index]
            changed += int(np.count_nonzero(rounded != self.run(some)[self.result.index]))
        return changed


@attrs.frozen(eq=False)
class Details:
    """What `Form.details()` returns.

    Attributes:
        form: A longer form of the same recognizer. Its steps work out every variable that is named here.
        features: The variable of each chosen feature. Those are the inputs, unless a receptor makes them.
        probabilities: That of each class, which is NaN for an empty case. There are none if the rule gives none.
        cases: Some made-up cases x inputs, for testing. They are no training rows.
        inputs: One for each chosen feature.
        stages: The stages, in order.
        stop: The variable that ends as the position of the stage that decides.
        gives_probabilities: Whether the `evidence` of the stages is probabilities.
        region: Where the training rows lie, if the model knows it and reads some number.
        can_be_empty: Whether a case whose inputs are all absent is "empty". If not, the rule learned from such cases.
        label: The name of the class column, if it is known.
        positive: The position of the positive class if one was named, or else of the second of two.
        threshold: The probability of that class above which it is decided, if a sensitivity or specificity set one.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("all", None, "lda").fit(ff.read_table("sample:iris"))
        >>> recognizer.form().details().gives_probabilities
        True
    """

    form: Form
    features: tuple[Variable, ...]
    probabilities: tuple[Variable, ...]
    cases: Array
    inputs: tuple[InputDetails, ...]
    stages: tuple[StageDetails, ...]
    stop: Variable
    gives_probabilities: bool
    region: Region | None
    can_be_empty: bool
    label: str | None
    positive: int | None
    threshold: float | None


def written_out(steps: Iterable[Step]) -> list[Assignment]:
    return [each for step in steps for each in ([step] if isinstance(step, Assignment) else step.assignments())]


def quoted(name: Label) -> str:
    """A name for a comment: as JSON, on one line of ASCII, with nothing that opens or ends a comment in C."""
    return json.dumps(name).replace("*", "\\u002a").replace("??", "?\\u003f")
