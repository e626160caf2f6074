"""The four places of the 4-tuple, and the hook that fills each."""

import attrs


@attrs.frozen
class Slot:
    """One place in the 4-tuple. Its parts have this `method`, and must honour these `facts` or be refused."""

    name: str
    letter: str
    title: str
    hook: str
    method: str
    facts: tuple[str, ...]

    def holds(self, part: object) -> bool:
        """Whether a part, or a class of parts, keeps this contract."""
        cls = part if isinstance(part, type) else type(part)
        return attrs.has(cls) and isinstance(getattr(cls, "name", None), str) and hasattr(cls, self.method)


SLOTS = {
    slot.name: slot
    for slot in (
        Slot("extraction", "t", "extraction rule", "fourfold_extraction_rules", "propose", ("weights",)),
        Slot("feature_criterion", "b", "feature criterion", "fourfold_feature_criteria", "bind", ("weights",)),
        Slot("discriminant", "u", "discriminant", "fourfold_discriminants", "fit", ("weights", "priors", "loss")),
        Slot(
            "discriminant_criterion",
            "a",
            "discriminant criterion",
            "fourfold_discriminant_criteria",
            "losses",
            ("loss",),
        ),
    )
}

RECEPTOR = Slot("receptor", "", "receptor", "fourfold_receptors", "candidates", ())
"""It comes before the 4-tuple, and only where the cases are raw."""

KINDS = SLOTS | {RECEPTOR.name: RECEPTOR}
"""Every kind of part."""
