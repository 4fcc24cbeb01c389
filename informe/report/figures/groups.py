"""Groups in a forest plot, and periods along a line."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from informe.arrays import Floats
from informe.pooling import AND_OTHERS
from informe.report.figures.canvas import Canvas, Chart, Panel, add_to_legend, set_period_ticks, with_bounds
from informe.report.figures.style import INK, NARROW, REFERENCE, WIDTH
from informe.results.data import months_in
from informe.results.groups import Slice
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult

_NAMES = 1.45  # inches
_TREND_HEIGHT = 1.55
_MOST_JOINED = 24  # periods: a line through more would hide their intervals


def forest(
    canvas: Canvas, model: ModelResult, groups: Sequence[Slice], rule: RuleResult | None = None
) -> Figure:
    """Draw a forest plot of each group's AUC and error rates, with intervals and the overall values.

    With the recommended `rule`, the groups are that rule's, which has error rates but no AUC.
    """
    overall = _rates_of_rule(rule) if rule else _figures_of_model(model)
    keys = list(overall)
    height, each = 0.6 + 0.19 * len(groups), min((WIDTH - _NAMES) / len(keys), NARROW - _NAMES)
    figure = Chart(height, [Panel(_NAMES + k * each, each, height, names=_NAMES) for k in range(len(keys))])
    rows, colour = np.arange(len(groups)), canvas.pen(model).colour
    small = np.array([group.is_small for group in groups])
    for panel, key in zip(figure.panels, keys, strict=True):
        axes = figure.axes_in(panel, left=0.13, right=0.2, top=0.3, bottom=0.25)
        value, low, high = _series(groups, key)
        axes.hlines(rows, low, high, color=colour, linewidth=1, label=canvas.interval)
        for chosen, fill in ((~small, colour), (small, "white")):
            axes.plot(value[chosen], rows[chosen], "o", color=colour, markerfacecolor=fill, markersize=4)
        axes.axvline(overall[key], label=canvas.word("all_cases"), **REFERENCE)
        axes.set(ylim=(len(groups) - 0.5, -0.5), title=canvas.word(f"of_{key}"), yticks=[])
        _set_ticks(canvas, axes.xaxis, key, 3)
    first = figure.axes[0]
    first.set_yticks(rows, canvas.labels([group.name for group in groups]), color=INK)
    first.yaxis.set_tick_params(pad=12)  # clear of the panel, so that a phone can show them beside any other
    name = canvas.name_and_rule(model)
    if rule:
        name = canvas.word("at_recommended_rule", name=canvas.name(model, rule.inverted))
    add_to_legend(first, name, color=colour, marker="o", markersize=4, linestyle="")
    if small.any():
        hollow = {"marker": "o", "markerfacecolor": "white", "markersize": 4, "linestyle": ""}
        add_to_legend(first, canvas.word("small_group"), color=colour, **hollow)
    return figure


def trend(canvas: Canvas, model: ModelResult) -> Figure:
    """Draw each indicator by period on a time axis, where a period with no cases leaves a gap."""
    periods, colour = model.periods, canvas.pen(model).colour
    keys = ["prevalence", "auc", "fnr", "fpr"] if model.confusion else ["error_rate"]
    keys += ["cost_per_case"] if periods[0].cost_per_case else []
    figure = _panel_grid(len(keys), 3 if len(keys) > 4 and len(periods) <= _MOST_JOINED else 2)
    names = [period.name.removesuffix(AND_OTHERS).partition("/")[0] for period in periods]  # a pool's first
    spans = [months_in(name) for name in names]
    x, length = [span.start for span in spans], len(spans[0])
    for panel, key in zip(figure.panels, keys, strict=True):
        axes = figure.axes_in(panel, left=0.5, right=0.25, top=0.3, bottom=0.25)
        value, low, high = _series(periods, key)
        if len(periods) <= _MOST_JOINED:
            axes.vlines(x, low, high, color=colour, linewidth=1, alpha=0.45, label=canvas.interval)
            axes.plot(x, value, color=colour, marker="o", markersize=2.5, linewidth=1)
        else:
            _draw_interval_band(axes, np.array(x), length, low, high, color=colour, label=canvas.interval)
            axes.plot(x, value, "o", color=colour, markersize=2 if len(x) <= 100 else 1, markeredgewidth=0)
        title = (
            canvas.word_with_currency("of_cost_per_case")
            if key == "cost_per_case"
            else canvas.word(f"of_{key}")
        )
        axes.set(title=title, xlim=(x[0] - length / 2, x[-1] + length / 2))
        set_period_ticks(axes, x, names, 3)
        axes.grid(True, axis="y")
        _set_ticks(canvas, axes.yaxis, key, 4)
    add_to_legend(axes, canvas.name_and_rule(model), color=colour, marker="o", markersize=2.5, linestyle="")
    return figure


def _panel_grid(count: int, columns: int) -> Chart:
    columns = min(count, columns)
    each = min(WIDTH / columns, NARROW)
    margin, places = (WIDTH - columns * each) / 2, [divmod(k, columns) for k in range(count)]
    return Chart(
        _TREND_HEIGHT * math.ceil(count / columns),
        [Panel(margin + column * each, each, _TREND_HEIGHT, line * _TREND_HEIGHT) for line, column in places],
    )


def _draw_interval_band(axes: Axes, x: Floats, length: int, low: Floats, high: Floats, **style: Any) -> None:
    """Shade each interval across the width of its period, all in one shape."""
    known = np.isfinite(low + high)
    left, right, low, high = x[known] - length / 2, x[known] + length / 2, low[known], high[known]
    corners = np.array([(left, low), (left, high), (right, high), (right, low)]).transpose(2, 0, 1)
    axes.add_patch(PathPatch(Path.make_compound_path_from_polys(corners), linewidth=0, alpha=0.2, **style))


def _series(parts: Sequence[Slice], key: str) -> Floats:
    """Return an indicator's values, lower bounds and upper bounds across groups or periods."""
    return with_bounds(part.indicators.get(key) or getattr(part, key) for part in parts)


def _figures_of_model(model: ModelResult) -> dict[str, float]:
    """Return the figures that are drawn for a model, with their values on all the cases."""
    if model.confusion is None:
        return {"error_rate": 1 - (model.indicators["accuracy"].value or 0)}
    return {"auc": model.auc.value or 0} | {key: model.indicators[key].value or 0 for key in ("fnr", "fpr")}


def _rates_of_rule(rule: RuleResult) -> dict[str, float]:
    """Return a binary rule's error rates on all the cases. Reviewed cases count as right."""
    assert rule.confusion is not None
    m = rule.review.counted_right(rule.confusion) if rule.review else rule.confusion
    return {"fnr": m.fn / m.positives, "fpr": m.fp / m.negatives}


def _set_ticks(canvas: Canvas, axis: Axis, key: str, most: int) -> None:
    (canvas.number_ticks if key in ("auc", "cost_per_case") else canvas.percent_ticks)(axis, most)
