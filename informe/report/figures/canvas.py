"""What every drawing starts from: the results, the words, axes at fixed places, and their ticks."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter, MaxNLocator

from informe.arrays import Floats
from informe.metrics.bounds import CONFIDENCE
from informe.metrics.confusion import Confusion
from informe.metrics.histogram import Scale
from informe.metrics.intervals import Estimate
from informe.records import Record
from informe.report.figures.axes import UniformAxes
from informe.report.figures.request import Pen, pen
from informe.report.figures.style import MUTED, NARROW, WIDTH, text_width
from informe.report.outline.lineup import names
from informe.results import Results
from informe.results.models import Curve, ModelResult
from informe.wording.formatting import Formatter
from informe.wording.names import Names
from informe.wording.templating import vocabulary_for
from informe.wording.terms import terms

_LABEL_GAP = 7  # points between two labels
_LINE_HEIGHT = 11  # points
NAME_WIDTH = 92  # points
FEWEST_LETTERS = 6


class Canvas(Record):
    """The results that a drawing shows, with the words and number formats to label it."""

    results: Results
    names: Names
    formatter: Formatter

    def word(self, key: str, **values: Any) -> str:
        """Return a label from the `figures` table of terms.toml, with its values filled in."""
        return str(terms()["figures"][key].format(w=vocabulary_for(self.results.settings), **values))

    @property
    def interval(self) -> str:
        """What a legend calls a confidence interval."""
        return self.word("interval", confidence=self.formatter.share(CONFIDENCE))

    def word_with_currency(self, key: str) -> str:
        """Return a label, followed by the report's currency if it has one."""
        currency = self.results.settings.currency
        return self.word(key) + (f" ({currency})" if currency else "")

    def pen(self, model: ModelResult) -> Pen:
        """Return a model's colour, line style and marker."""
        return pen([each.name for each in self.results.models].index(model.name))

    def name(self, model: ModelResult, inverted: bool = False) -> str:
        """Return a model's name, shortened to fit. An inverted model is called so."""
        letters = _letters_that_fit(self.names.model, names(self.results.models))
        return self.names.model(model.name, letters) + (f" {self.word('inverted')}" if inverted else "")

    def threshold(self, model: ModelResult, value: float, inverted: bool = False) -> str:
        """Write a threshold as a number or, for a model of ordered labels, as its label."""
        level = self.names.level(model.name, value, model.lower_is_positive != inverted)
        return level or self.formatter.threshold(value)

    def name_and_rule(self, model: ModelResult) -> str:
        """Return a model's name, with the threshold or the rule at which it is shown."""
        if model.threshold is None or model.compound_rule:
            return self.word("at_its_rule", name=self.name(model))
        threshold = self.threshold(model, model.threshold)
        return self.word("at_threshold", name=self.name(model), threshold=threshold)

    def score_ticks(self, axis: Axis, model: ModelResult, most: int) -> None:
        """Set the ticks of a model's scale, up to `most` if it is linear. Ordered labels replace ranks."""
        if not model.scale.is_linear:
            self.stretched_ticks(axis, model.scale, self.tick)
            return
        self.number_ticks(axis, most)
        if levels := self.names.levels.get(model.name):
            stride = math.ceil(len(levels) / most)
            shown = [self.names.label(level, FEWEST_LETTERS + 4) for level in levels[::stride]]
            axis.set_ticks(range(1, len(levels) + 1, stride), shown)

    def stretched_ticks(self, axis: Axis, scale: Scale, format_tick: Callable[[float], str]) -> None:
        """Set the ticks of a logit or logarithmic axis, and add the scale's name to its current label."""
        _set_stretched_ticks(axis, scale, format_tick)
        key = "logistic" if scale.top else "logarithmic"
        axis.set_label_text(self.word(key, label=axis.get_label_text()))

    def labels(self, labels: Sequence[str]) -> list[str]:
        """Shorten the names of classes or groups until all of them fit."""
        letters = _letters_that_fit(self.names.label, labels)
        return [self.names.label(label, letters) for label in labels]

    def percent_ticks(self, axis: Axis, most: int = 5) -> None:
        """Set round ticks, in up to `most` steps, written as percentages."""
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda x, _: self.percent_tick(x)))

    def number_ticks(self, axis: Axis, most: int = 6) -> None:
        """Set round ticks, in up to `most` steps, written as numbers."""
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda x, _: self.tick(x)))

    def percent_tick(self, share: float) -> str:
        """Write a share as a percentage, with no needless digits."""
        return f"{self.tick(100 * share)}\u00a0%"

    def tick(self, value: float) -> str:
        """Write a number with no needless digits. A rounding error near zero is written as 0."""
        if value and not 1e-6 <= abs(value) < 1e10:
            return self.formatter.threshold(float(f"{value:.3g}")) if abs(value) > 1e-14 else "0"
        return self.formatter.significant(value, 9)


class Panel(Record):
    """A part of a chart that can be read alone, in inches from its top left corner."""

    left: float
    width: float
    height: float
    top: float = 0
    names: float = 0  # the width of the chart's left margin, where that names this panel's rows


class Chart(Figure):
    """A figure as wide as the page. A phone shows its `panels` one under another."""

    def __init__(self, height: float, panels: Sequence[Panel]) -> None:
        super().__init__((WIDTH, height))
        self.panels = panels

    def axes_in(self, panel: Panel, left: float, right: float, top: float, bottom: float) -> Axes:
        """Add axes to a panel, with fixed margins in inches: solving a layout would double the time."""
        height = self.get_figheight()
        x, y = panel.left + left, height - panel.top - panel.height + bottom
        across, down = panel.width - left - right, panel.height - top - bottom
        return self.add_axes((x / WIDTH, y / height, across / WIDTH, down / height), axes_class=UniformAxes)


def panels(
    count: int,
    height: float,
    left: float = 0.62,
    right: float = 0.2,
    top: float = 0.15,
    bottom: float = 0.45,
    widest: float = NARROW,
) -> tuple[Chart, Sequence[Axes]]:
    """Make a chart with a centred row of equal panels, and return it with their axes."""
    each = min(WIDTH / count, widest)
    chart = Chart(height, [Panel((WIDTH - count * each) / 2 + k * each, each, height) for k in range(count)])
    return chart, [chart.axes_in(panel, left, right, top, bottom) for panel in chart.panels]


def _letters_that_fit(shorten: Callable[[str, int], str], labels: Sequence[str]) -> int:
    """Find the longest length at which all labels fit. Only names shortened alike are sure to differ."""
    for letters in range(32, FEWEST_LETTERS, -2):
        if all(text_width(shorten(label, letters)) <= NAME_WIDTH for label in labels):
            return letters
    return FEWEST_LETTERS


def add_to_legend(axes: Axes, label: str, **style: Any) -> None:
    """Add an entry to the saved picture's legend, for marks that have many colours or many artists."""
    style.setdefault("color", MUTED)
    axes.add_line(Line2D([], [], label=label, **style))


def with_bounds(estimates: Iterable[Estimate]) -> Floats:
    """Return three rows: the values, lower bounds and upper bounds. NaN stands for an undefined one."""
    return np.array([(each.value, each.low, each.high) for each in estimates], dtype=float).T


def roc_coordinates(curve: Curve) -> tuple[Floats, Floats]:
    """Return the false positive rate and the sensitivity at each point of a curve."""
    return np.array(curve.fp) / curve.fp[-1], np.array(curve.tp) / curve.tp[-1]


def roc_point(confusion: Confusion) -> tuple[float, float]:
    """Return the false positive rate and the sensitivity of a confusion matrix."""
    return confusion.fp / confusion.negatives, confusion.tp / confusion.positives


def set_period_ticks(axes: Axes, months: Sequence[int], names: Sequence[str], most: int) -> None:
    """Label up to `most` periods on the x axis, or only the years if they span 30 months or more.

    `months` are the periods' positions on the axis, as 12 × year + month − 1.
    """
    first, last = min(months), max(months)
    ticks: dict[int, str] = {}
    if last - first >= 30 and not all(name.isdigit() for name in names):
        years = range(math.ceil(first / 12), last // 12 + 1)
        ticks = {12 * year: str(year) for year in years[:: math.ceil(len(years) / (most + 2))]}
    else:
        room = math.ceil((last - first + 1) / most)
        for month, name in zip(months, names, strict=True):
            if all(abs(month - other) >= room for other in ticks):
                ticks[month] = name
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.xaxis.set_tick_params(length=2.5, width=0.6)


def _set_stretched_ticks(axis: Axis, scale: Scale, format_tick: Callable[[float], str]) -> None:
    """Label the roundest values that have room on a stretched axis, whose limits must be final."""
    low, high = axis.get_view_interval()
    is_across = axis is axis.axes.xaxis
    length = axis.axes.bbox.size[0 if is_across else 1] * 72 / axis.axes.figure.dpi
    ticks: list[tuple[float, str, float]] = []
    for value in _round_values(scale, float(abs(scale.score([low, high])).max())):
        at, label = float(scale.place(value)), format_tick(value)
        reach = ((text_width(label) if is_across else _LINE_HEIGHT) + _LABEL_GAP) / 2 * (high - low) / length
        if low <= at <= high and all(abs(at - other) >= reach + taken for other, _, taken in ticks):
            ticks.append((at, label, reach))
    ticks.sort()
    axis.set_major_locator(FixedLocator([at for at, _, _ in ticks]))  # `set_ticks` would make their artists
    axis.set_major_formatter(FixedFormatter([label for _, label, _ in ticks]))
    axis.set_tick_params(length=2.5, width=0.6)


def _round_values(scale: Scale, largest: float) -> Iterator[float]:
    """Yield the scores that could be ticks, the roundest first."""
    assert scale.knee is not None
    top = scale.top
    yield from (0.0, top, top / 2) if top else (0.0,)
    powers = range(math.floor(math.log10(top or largest)), math.floor(math.log10(scale.knee)) - 1, -1)
    for digit in (1, 5, 2):
        for value in (digit * 10.0**power for power in powers):
            if top is None:
                yield from (value, -value)
            elif value < top / 2:
                yield from (value, top - value)
