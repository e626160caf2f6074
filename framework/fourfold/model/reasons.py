"""Why a case got its class: the values whose replacement by a typical one would most weaken the decision."""

from collections.abc import Callable

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.encoding import Encoding
from fourfold.model.decision import scores_of
from fourfold.model.profile import Profile
from fourfold.model.reading import Reading
from fourfold.plugin.outcome import Outcome

_MOST_REASONS = 3


@attrs.frozen
class Reason:
    """One of a case's values that speaks for its class.

    Attributes:
        feature: The name of the feature.
        value: The case's value as text, or None if it is missing.
        typical: The training median, or the commonest category, as text.
        weight: How much the class's lead over the runner-up would fall if the value were typical. For a rule with
            probabilities, it is in log odds.
    """

    feature: str
    value: str | None
    typical: str
    weight: float


def find_reasons(
    reading: Reading, encoding: Encoding, profile: Profile | None, decide: Callable[[Array], Outcome]
) -> list[list[Reason]]:
    """For each case, up to three reasons, strongest first. `decide` takes encoded cases."""
    encoded = reading.encoded
    outcome = decide(encoded)
    decided = outcome.decisions[0]
    others = np.where(decided[:, None] == np.arange(scores_of(outcome).shape[2]), -np.inf, scores_of(outcome)[0])
    rival = others.argmax(axis=1)
    lead = _lead(outcome, decided, rival)

    starts = encoding.starts
    weights = np.empty(reading.cells.shape)
    typical_texts = []
    for feature in range(len(encoding.features)):
        columns, text = typical_value(encoding, profile, feature)
        changed = encoded.copy()
        changed[:, starts[feature] : starts[feature + 1]] = columns
        weights[:, feature] = lead - _lead(decide(changed), decided, rival)
        typical_texts.append(text)

    strongest = np.argsort(-weights, axis=1, kind="stable")[:, :_MOST_REASONS].tolist()
    return [
        [
            Reason(encoding.features[each], reading.text(row, each), typical_texts[each], float(weights[row, each]))
            for each in features
            if weights[row, each] > 1e-9
        ]
        for row, features in enumerate(strongest)
    ]


def _lead(outcome: Outcome, first: Indices, second: Indices) -> Array:
    scores = np.nan_to_num(scores_of(outcome)[0], posinf=1e300, neginf=-1e300)
    rows = np.arange(len(scores))
    return np.asarray(scores[rows, first] - scores[rows, second])


def typical_value(encoding: Encoding, profile: Profile | None, feature: int) -> tuple[Array, str]:
    """A feature's typical value, as its columns and as text."""
    categories = encoding.categories[feature]
    if categories is None:
        median = float(encoding.fills[feature]) if profile is None else profile.median(feature)
        return np.array([median]), f"{median:.6g}"
    commonest = categories.unseen if profile is None else int(profile.counts[feature].argmax())
    return np.eye(len(categories.levels))[commonest], categories.column_names("")[commonest].removeprefix("=")
