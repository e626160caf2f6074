"""The variables of a table, for methods that bin, cut or count one dimension at a time."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Indices, Mask


@attrs.frozen(eq=False)
class Variables:
    """A variable is one numeric column, or all the indicator columns of one category.

    Attributes:
        blocks: The columns of each variable, in the order of the features.
        categorical: Which variables are categories.
        owners: The variable of each column.

    Example:
        >>> import fourfold as ff
        >>> from fourfold.numerics import Variables
        >>> data = ff.Dataset([[1.5, "red"], [2.5, "blue"], [0.5, "red"], [3.5, "red"]], [0, 1, 0, 1]).view
        >>> variables = Variables.of(data.space.by_variable.blocks, data.space.indicators)
        >>> variables.blocks, variables.categorical.tolist()
        (((0,), (1, 2)), [False, True])
    """

    blocks: tuple[tuple[int, ...], ...]
    categorical: Mask
    owners: Indices

    @classmethod
    def of(cls, features: Sequence[Sequence[int]], indicators: Mask) -> "Variables":
        """Keep each category whole, and split every other feature into its columns.

        Args:
            features: The columns of each number or category: `data.space.by_variable.blocks`.
            indicators: Which columns are the indicators of a category: `data.space.indicators`.
        """
        is_indicator = indicators.tolist()
        blocks: list[tuple[int, ...]] = []
        for columns in features:
            if is_indicator[columns[0]]:
                blocks.append(tuple(columns))
            else:
                blocks.extend((column,) for column in columns)
        owners = [0] * len(indicators)
        for variable, block in enumerate(blocks):
            for column in block:
                owners[column] = variable
        categorical = indicators[[block[0] for block in blocks]]
        return cls(tuple(blocks), categorical, np.array(owners, dtype=np.intp))
