"""What cases really measure and pay, under a discriminant that stops by itself once it is sure."""

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.data.view import DataView
from fourfold.plugin.capabilities import StopsEarly
from fourfold.plugin.contracts import DecisionRule, Discriminant, Extractor
from fourfold.plugin.extractors import Subset, extracted
from fourfold.plugin.rules import fitted
from fourfold.plugin.tags import Tags


@attrs.frozen(eq=False)
class Usage:
    """For each stage of such a rule, the `columns` that are known by its end, and the share of rows that stop there."""

    columns: list[tuple[int, ...]]
    shares: Array

    @classmethod
    def of(cls, rule: DecisionRule, extractor: Extractor, data: DataView) -> "Usage | None":
        """None if every case needs everything. That is so under a projection, whose first term needs all its inputs."""
        if not isinstance(extractor, Subset) or not isinstance(rule, StopsEarly):
            return None
        stops = rule.used(extracted(data, extractor).X) - 1
        shares = np.bincount(stops, data.mass, len(rule.stops)) / data.mass.sum()
        return cls([extractor.columns[:width] for width in rule.stops.tolist()], shares)


def mean_price(discriminant: Discriminant, extractor: Extractor, data: DataView) -> float:
    """What a candidate's measurements cost for a case, on average over some training rows."""
    if data.has("costs") and "early_stops" in Tags.of(discriminant).offers:
        usage = Usage.of(fitted(discriminant, extracted(data, extractor)), extractor, data)
        if usage is not None:
            return float(usage.shares @ [data.space.price_of(columns) for columns in usage.columns])
    return data.space.price_of(extractor.columns)
