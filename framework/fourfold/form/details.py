"""What a writer needs to give more than the class: probabilities, stages, the status and the features' usual values."""

import attrs

from fourfold.arrays import Array
from fourfold.form.expressions import Variable


@attrs.frozen
class InputDetails:
    """What is known of one input. `absent`, `filled` and `new_batch` end as 0 for no, and as more for yes.

    Attributes:
        typical: The number of the training median, or of the commonest level.
        usual: For a number, the range of the middle 80% of the training rows, if the model knows it.
        absent: Whether the value is missing, or is a level that training did not see.
        filled: Whether it gives the case the status "filled".
        new_batch: Whether it names a batch that training did not see, which makes the case "unusual".
        compared: The number to compare with the `Region`. It is NaN for a code.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("all", None, "lda").fit(ff.read_table("sample:iris"))
        >>> recognizer.form().details().inputs[0].typical
        5.8
    """

    typical: float
    usual: tuple[float, float] | None
    absent: Variable
    filled: Variable
    new_batch: Variable
    compared: Variable


@attrs.frozen
class StageDetails:
    """One stage. A recognizer without stages has one, which needs every input.

    Attributes:
        needs: The positions of the inputs that are known by its end.
        evidence: For each class, this stage's probability or, if the rule gives none, its score.
        points: For a points score, the points that each input earns. Otherwise None.
        toward: The position of the class that those points count toward.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("all", None, "lda").fit(ff.read_table("sample:iris"))
        >>> recognizer.form().details().stages[0].needs
        (0, 1, 2, 3)
    """

    needs: tuple[int, ...]
    evidence: tuple[Variable, ...]
    points: tuple[Variable, ...] | None = None
    toward: int | None = None


@attrs.frozen(eq=False)
class Region:
    """A case is "unusual" if a number is outside its limits, or if z'·precision·z is above `most_distance` squared.

    z is (number − mean)·scale for the first few numbers. A missing one takes the value that makes the distance least.

    Attributes:
        inputs: The positions of the inputs that are numbers.
        low: The lower limit of each.
        high: The upper limit of each.
        mean: One for each entry of z.
        scale: One for each entry of z.
        precision: A row and a column for each entry of z.
        most_distance: The limit of the distance.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("all", None, "lda").fit(ff.read_table("sample:iris"))
        >>> recognizer.form().details().region.precision.shape
        (4, 4)
    """

    inputs: tuple[int, ...]
    low: Array
    high: Array
    mean: Array
    scale: Array
    precision: Array
    most_distance: float
