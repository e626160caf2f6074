"""Raw cases as a reader hands them over."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from fourfold.arrays import Labels
from fourfold.data.recordings import Recordings
from fourfold.errors import FourfoldError, counted
from fourfold.io.layout import Layout
from fourfold.options import option


@attrs.frozen(eq=False)
class RawCases:
    """What a reader returns for a file of signals or images, in place of a table.

    Attributes:
        cases: The recordings.
        labels: The class of each, if the file gives it.
        ids: Columns that say which case is which, to be shown beside predictions.
        notes: What was skipped or assumed.
    """

    cases: Recordings
    labels: Labels | None = None
    ids: Mapping[str, Sequence[str]] = attrs.field(factory=dict)
    notes: tuple[str, ...] = ()

    def as_images(self, image: tuple[int, int] | None) -> Recordings:
        """The cases, as images of this height and width if one is given.

        Args:
            image: The height and width.
        """
        cases = self.cases
        if image is None or cases.shape.image == image:
            return cases
        if cases.shape.image is not None:
            sizes = "{} x {} pixels, and must be {} x {}".format(*cases.shape.image, *image)
            raise FourfoldError(f"The picture at {cases.place(0)} has {sizes}.")
        return Recordings(cases.cases, image=image, names=cases.names)


def classes_of(raw: RawCases, source: object, layout: Layout) -> Labels:
    """Those in a file of labels, which lists them in the order of the cases, or else the cases' own."""
    from fourfold.io.label_file import labels_in_order

    labels = raw.labels if layout.labels is None else labels_in_order(layout.labels, layout, len(raw.cases))
    if labels is None:
        raise FourfoldError(f'"{source}" gives no classes. Name a file that lists them with {option("labels")}.')
    if np.shape(labels) != (len(raw.cases),):
        raise FourfoldError(
            f'"{source}" has {counted(len(raw.cases), "case")}, and there are {counted(np.size(labels), "label")}.'
        )
    return labels
