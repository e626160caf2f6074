"""Features that are each a statistic of a stretch of some view of a signal."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold import Array, Indices, Pen, record
from fourfold_signals.kinds import TAPS, TINY, Source, Statistic, View
from fourfold_signals.writing import Writer


@record("fourfold_signals.SignalBank")
class SignalBank:
    """Some features of signals of one `length`. Those of one view follow one another.

    A row of `sources` has a Source, its channel, and a second channel. A row of `views` has the position of its source,
    a View, the spacing and the number of its `weights`, and the first place and the end of the stretch that is needed.
    A row of `features` has the position of its view, a Statistic, and the first place and the end of its stretch.
    `levels` has the multiple for each that is a SHARE.
    """

    names: tuple[str, ...]
    length: int
    sources: Indices
    views: Indices
    weights: Array
    features: Indices
    levels: Array

    @property
    def needs(self) -> list[tuple[int, ...]]:
        channels = self.sources[self.views[self.features[:, 0], 0], 1:].tolist()
        return [(first,) if first == second else (first, second) for first, second in channels]

    def compute(self, samples: Array) -> Array:
        from fourfold_signals.loops import features_of

        sources = np.zeros((len(samples), len(self.sources), self.length))
        for place, (kind, channel, other) in enumerate(self.sources.tolist()):
            series = _source(kind, samples[:, channel], samples[:, other])
            sources[:, place, : series.shape[1]] = series
        return features_of(sources, self.views, self.weights, self.features, self.levels)

    def only(self, features: Sequence[int]) -> "SignalBank":
        own = self.features[list(features)]
        kept, own[:, 0] = np.unique(own[:, 0], return_inverse=True)
        views = self.views[kept]
        sources, views[:, 0] = np.unique(views[:, 0], return_inverse=True)
        views[:, 4:] = self.length, 0
        np.minimum.at(views[:, 4], own[:, 0], own[:, 2])
        np.maximum.at(views[:, 5], own[:, 0], own[:, 3])
        names = tuple(self.names[each] for each in features)
        levels = self.levels[list(features)]
        return SignalBank(names, self.length, self.sources[sources], views, self.weights[kept], own, levels)

    def regions(self) -> list[tuple[int, int]]:
        views = self.views[self.features[:, 0]]
        reads_all = self.sources[views[:, 0], 0] != Source.PLAIN
        firsts = np.where(reads_all, 0, self.features[:, 2])
        lasts = np.where(reads_all, self.length, self.features[:, 3] + views[:, 2] * (views[:, 3] - 1)) - 1
        return list(zip(firsts.tolist(), lasts.tolist(), strict=True))

    def formula(self, pen: Pen, samples: Sequence[Sequence[str]]) -> list[str]:
        writer = Writer(pen, samples)
        written = []
        for position, (source, kind, spacing, taps, first, last) in enumerate(self.views.tolist()):
            made, channel, other = self.sources[source].tolist()
            series = writer.source(made, channel, other, first, last + spacing * (taps - 1))
            values = writer.view(series, kind, spacing, self.weights[position, :taps])
            for feature in np.flatnonzero(self.features[:, 0] == position).tolist():
                _, statistic, start, stop = self.features[feature].tolist()
                written.append(writer.statistic(values[start - first : stop - first], statistic, self.levels[feature]))
        return written


def _source(kind: int, own: Array, other: Array) -> Array:
    if kind == Source.PLAIN:
        return own
    if kind == Source.SPECTRUM:
        return np.asarray(np.abs(np.fft.rfft(own)) / own.shape[1])
    return _standardised(own) if kind == Source.STANDARDISED else _standardised(own) * _standardised(other)


def _standardised(series: Array) -> Array:
    centred = series - series.mean(axis=1, keepdims=True)
    return np.asarray(centred / (np.sqrt(np.square(centred).mean(axis=1, keepdims=True)) + TINY))


@attrs.define
class BankBuilder:
    """It takes a view, then the features of that view, and so on."""

    length: int
    _sources: dict[tuple[int, int, int], int] = attrs.field(factory=dict)
    _views: list[tuple[int, ...]] = attrs.field(factory=list)
    _weights: list[Array] = attrs.field(factory=list)
    _features: dict[str, tuple[int, int, int, int, float]] = attrs.field(factory=dict)

    def view(
        self,
        channel: int,
        weights: Sequence[float] | Array = (1.0,),
        spacing: int = 1,
        source: Source = Source.PLAIN,
        other: int | None = None,
        kind: View = View.FILTER,
    ) -> int:
        """Start a view, and return how many places it has. That is 0 or less if the signal is too short for it."""
        key = (source, channel, channel if other is None else other)
        places = (self.length // 2 + 1 if source == Source.SPECTRUM else self.length) - spacing * (len(weights) - 1)
        self._views.append((self._sources.setdefault(key, len(self._sources)), kind, spacing, len(weights), 0, places))
        self._weights.append(np.append(weights, np.zeros(TAPS - len(weights))))
        return places

    def add(self, name: str, statistic: Statistic, start: int, stop: int, level: float = 0.0) -> None:
        """A feature of the latest view. One whose name is taken already is left out."""
        self._features.setdefault(name, (len(self._views) - 1, statistic, start, stop, level))

    def bank(self) -> SignalBank:
        features = np.array(list(self._features.values())).reshape(-1, 5)
        whole = SignalBank(
            names=tuple(self._features),
            length=self.length,
            sources=np.array(list(self._sources), dtype=np.intp).reshape(-1, 3),
            views=np.array(self._views, dtype=np.intp).reshape(-1, 6),
            weights=np.array(self._weights).reshape(-1, TAPS),
            features=features[:, :4].astype(np.intp),
            levels=features[:, 4],
        )
        return whole.only(range(len(features)))
