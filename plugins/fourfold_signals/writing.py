"""The arithmetic of a bank's features, written with a pen. It follows the compiled loop step by step."""

from collections.abc import Sequence

from fourfold import Array, Pen
from fourfold_signals.kinds import TINY, Source, Statistic, View


class Writer:
    """`samples` has an expression for each sample of each channel."""

    def __init__(self, pen: Pen, samples: Sequence[Sequence[str]]) -> None:
        self._pen = pen
        self._samples = samples
        self._standardisers: dict[int, str] = {}

    def source(self, kind: int, channel: int, other: int, start: int, stop: int) -> Sequence[str]:
        """Some places of a source."""
        own = self._samples[channel]
        if kind == Source.PLAIN:
            return own[start:stop]
        if kind == Source.SPECTRUM:
            return self._pen.spectrum(own, range(start, stop))
        first = self._standardising(channel)
        if kind == Source.STANDARDISED:
            return self._pen.loop("z", lambda _, value: first.format(value), own[start:stop])
        product = f"{first} * {self._standardising(other)}"
        pairs = own[start:stop], self._samples[other][start:stop]
        return self._pen.loop("product", lambda _, a, b: product.format(a, b), *pairs)

    def view(self, series: Sequence[str], kind: int, spacing: int, weights: Array) -> Sequence[str]:
        pen = self._pen
        if kind == View.FILTER and weights.tolist() == [1]:
            return series

        def value(_: str, *window: str) -> str:
            if kind == View.FILTER:
                return pen.linear(weights, window)
            if kind == View.DISTANCE:
                return " + ".join(
                    f"({pen.linear([1], [each], -at)})**2" for each, at in zip(window, weights, strict=True)
                )
            steps = [f"({each} - {window[0]})" for each in window[1:]]
            spread = f"{' + '.join(f'{each}**2' for each in steps)} - ({' + '.join(steps)})**2 / {len(window)}"
            return f"1 - ({pen.linear(weights[1:], steps)}) / (sqrt(max({spread}, 0)) + {TINY})"

        count = len(series) - spacing * (len(weights) - 1)
        return pen.loop("view", value, *(series[tap * spacing :][:count] for tap in range(len(weights))))

    def statistic(self, values: Sequence[str], statistic: int, level: float) -> str:
        pen = self._pen
        if statistic in (Statistic.LEAST, Statistic.GREATEST):
            word = "min" if statistic == Statistic.LEAST else "max"
            return pen.loop(word, lambda before, value: f"{word}({before}, {value})", values, start=values[0])[-1]
        if statistic == Statistic.MEAN:
            return self._mean(values, "{}")
        square = f"({{}} - {self._mean(values, '{}')})**2" if statistic == Statistic.DEVIATION else "{}**2"
        root = pen.define("root", f"sqrt({self._mean(values, square)})")
        if statistic != Statistic.SHARE:
            return root
        return self._mean(values, f"({{}} > {pen.define('level', pen.linear([level], [root], TINY))})")

    def _mean(self, values: Sequence[str], term: str) -> str:
        """That of a term, in which {} stands for a value."""
        total = self._pen.loop("sum", lambda before, value: f"{before} + {term.format(value)}", values)[-1]
        return self._pen.define("mean", f"{total} / {len(values)}")

    def _standardising(self, channel: int) -> str:
        """What standardises a sample, which {} stands for. A device has no room to keep the results for later."""
        if channel not in self._standardisers:
            own = self._samples[channel]
            mean = self._mean(own, "{}")
            spread = self._pen.define("spread", f"sqrt({self._mean(own, f'({{}} - {mean})**2')}) + {TINY}")
            self._standardisers[channel] = f"(({{}} - {mean}) / {spread})"
        return self._standardisers[channel]
