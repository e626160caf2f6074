"""Columns of numbers whose blanks predict the class. The rule does not use that unless it is asked to."""

from __future__ import annotations

from collections.abc import Iterator

import fourfold as ff


def blanks(review: ff.Review) -> Iterator[ff.Caution]:
    if names := review.unused_blanks:
        yield ff.Caution(
            "blanks",
            "the blanks predict the class",
            f"Whether {ff.listing(names, most=5)} {'is' if len(names) == 1 else 'are'} blank predicts the class. The "
            "rule does not use that, since new cases may lack a value for other reasons.",
            tuple(names),
            otherwise={"use_blanks": True},
            premise=f"With {ff.option('use_blanks', True)}",
            advice="Give it only if the blanks of new cases will arise in the same way, before the class is known.",
        )
