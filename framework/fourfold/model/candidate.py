"""A candidate that a design weighed."""

from fourfold.records import record


@record("fourfold.Candidate")
class Candidate:
    """One pipeline at one of its steps. Its figures are optimistic: only `evaluate` gives the error.

    Attributes:
        extraction: The text of the pipeline's extraction rule.
        feature_criterion: The text of its feature criterion.
        discriminant: The text of its discriminant.
        key: What was asked of the extraction rule, such as a size.
        features: The measurements needed.
        width: The number of columns that are made from them.
        price: What the measurements cost.
        score: The feature criterion's score, on all the rows.
        estimate: The mean loss over the inner folds, or None if there was nothing to choose between.
        standard_error: That of the estimate.
        proven: For an exact search, whether this set is certainly the best of its kind.
        evaluations: How many sets the search had scored when it proposed this one.

    Example:
        >>> import fourfold as ff
        >>> recognizer = ff.System("forward(max_size=2)", "wilks", "lda").fit(ff.read_table("sample:iris"))
        >>> [candidate.key for candidate in recognizer.path]
        [1, 2]
    """

    extraction: str
    feature_criterion: str
    discriminant: str
    key: int | str
    features: tuple[str, ...]
    width: int
    price: float
    score: float | None
    estimate: float | None
    standard_error: float | None
    proven: bool | None
    evaluations: int
