"""The three steps of a feature, and the kinds of each: a source, a view of the source, and a statistic of the view."""

from enum import IntEnum

TAPS = 11
"""The most weights that a view has."""
TINY = 1e-9
"""It is added to a deviation or a level, so that the rounding of a flat signal counts for nothing."""


class Source(IntEnum):
    """A series that is made from one channel, or from two."""

    PLAIN = 0
    STANDARDISED = 1
    SPECTRUM = 2
    PRODUCT = 3


class View(IntEnum):
    """What is made of each window of a source: its weighted sum, or its squared distance from the weights."""

    FILTER = 0
    DISTANCE = 1
    STANDARDISED_DISTANCE = 2


class Statistic(IntEnum):
    """What is made of a stretch of a view. SHARE is that of the values above a multiple of their root mean square."""

    MEAN = 0
    DEVIATION = 1
    LEAST = 2
    GREATEST = 3
    POWER = 4
    SHARE = 5
