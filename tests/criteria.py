"""What the tests of the feature criteria share."""

import itertools

import numpy as np

import fourfold as ff
from fourfold.plugin.text import one_part


def bind(text, data):
    return one_part(text, "feature_criterion").bind(data)


def class_pairs(data):
    return list(itertools.combinations(range(len(data.classes)), 2))


def joined(values, data, rule, softness=1):
    """The three rules for pairs, written plainly."""
    values, weights = np.array(values), [data.priors[i] * data.priors[j] for i, j in class_pairs(data)]
    if rule == "soft":
        return -softness * np.log(np.average(np.exp(-values / softness), weights=weights))
    return values.min() if rule == "worst" else np.average(values, weights=weights)


def with_column(data, values):
    """A table of numbers with one more feature, called "extra", in front."""
    import polars as pl

    return ff.Dataset(pl.DataFrame({"extra": values, **dict(zip(data.features, data.X.T, strict=True))}), data.labels)


def with_random_text(data, seed, levels=20):
    return with_column(data, [f"level {code}" for code in np.random.default_rng(seed).integers(levels, size=len(data))])


def with_telling_text(data, levels=20):
    """Half of the levels to each of two classes, with a tenth of the rows misfiled."""
    generator = np.random.default_rng(0)
    codes = 2 * generator.integers(levels // 2, size=len(data)) + (data.y ^ (generator.random(len(data)) < 0.1))
    return with_column(data, [f"level {code}" for code in codes])


def first_features(text, data, size):
    (step,) = one_part(f"forward(size={size})", "extraction").propose(data, one_part(text, "feature_criterion"))
    return [data.features[feature] for feature in data.space.features_of(step.extractor.columns)]


def assert_steps_equal_scores(text, data, columns, candidates):
    scorer = bind(text, data)
    for step, changed in (scorer.additions, candidates), (getattr(scorer, "removals", None), columns):
        if step is not None:
            expected = [scorer.score(sorted({*columns} ^ {column})) for column in changed]
            np.testing.assert_allclose(step(columns, np.array(changed)), expected, rtol=1e-6, atol=1e-12)
