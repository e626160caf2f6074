"""Raw cases as a reader hands them over."""

from collections.abc import Mapping, Sequence

import attrs

from fourfold.arrays import Labels
from fourfold.data.recordings import Recordings
from fourfold.errors import FourfoldError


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
