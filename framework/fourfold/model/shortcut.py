"""Encoding one ordinary case with as few NumPy calls as can be. Any other case takes the general way."""

from collections.abc import Mapping

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.model.envelope import Envelope
from fourfold.model.one_case import Coding, OrdinaryCases
from fourfold.model.profile import Profile
from fourfold.model.schema import InputSchema

_LARGEST = 1e149


@attrs.frozen(eq=False)
class Shortcut:
    """`combined` are the encoded columns that the `envelope` tests together."""

    cases: OrdinaryCases
    envelope: Envelope | None
    combined: Indices

    @classmethod
    def of(cls, schema: InputSchema, profile: Profile | None) -> "Shortcut":
        encoding = schema.encoding
        envelope = None if profile is None else profile.envelope
        low = np.full(len(encoding.features), -_LARGEST)
        high = -low
        combined: Indices = np.empty(0, dtype=np.intp)
        if profile is not None and envelope is not None:
            low[profile.numeric] = np.maximum(envelope.median - envelope.most_reach * envelope.below, -_LARGEST)
            high[profile.numeric] = np.minimum(envelope.median + envelope.most_reach * envelope.above, _LARGEST)
            combined = encoding.starts[profile.numeric[: len(envelope.precision)]]
        slots = []
        codes = set(schema.missing.stored_numbers)
        for name, text, least, most in zip(
            encoding.features, encoding.categories, low.tolist(), high.tolist(), strict=True
        ):
            if name in encoding.limits:
                least = max(least, encoding.limits[name].low)
                most = min(most, encoding.limits[name].high)
                codes.update(encoding.limits[name].codes)
            levels = None
            if text is not None:
                indicators = np.eye(len(text.levels)).tolist()
                levels = {level: indicators[at] for at, entry in enumerate(text.levels) for level in entry if level}
            slots.append(Coding(name, least, most, levels))
        return cls(OrdinaryCases(tuple(slots), frozenset(codes)), envelope, combined)

    def encoded(self, case: Mapping[object, object]) -> Array | None:
        """One row, or None if it is not ordinary."""
        encoded = self.cases.encoded(case)
        if encoded is None:
            return None
        if self.envelope is not None:
            z = (encoded[0].take(self.combined) - self.envelope.mean) * self.envelope.scale
            if z @ self.envelope.precision @ z > self.envelope.most_distance**2:
                return None
        return encoded
