"""The extraction rule that selects nothing."""

from typing import ClassVar

import attrs

from fourfold.data.view import DataView
from fourfold.plugin.contracts import FeatureCriterion, Step
from fourfold.plugin.extractors import Subset


@attrs.frozen
class All:
    """Keep every usable feature.

    The feature criterion is not asked. This is the system to beat when selecting.

    Example:
        >>> import fourfold as ff
        >>> len(ff.System(ff.All(), None, "lda").fit(ff.read_table("sample:iris")).features)
        4
    """

    name: ClassVar[str] = "all"
    honours: ClassVar[set[str]] = {"weights"}
    uses_criterion: ClassVar[bool] = False

    def propose(self, data: DataView, criterion: FeatureCriterion) -> list[Step]:
        return [Step("all", Subset(tuple(range(len(data.column_names)))))]
