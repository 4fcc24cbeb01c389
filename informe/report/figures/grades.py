"""Each rating grade's forecast against its observed rate, over its share of the cases."""

import numpy as np
from matplotlib.figure import Figure

from informe.report.figures.canvas import Canvas, Chart, Panel, add_to_legend, with_bounds
from informe.report.figures.style import INK, MUTED, NARROW, WIDTH, text_width
from informe.results.models import ModelResult

NAMES = 1.45  # inches, at most
ROW = 0.2


def grade_rates(canvas: Canvas, model: ModelResult) -> Figure:
    """Draw each grade's forecast and observed rate, beside its share of the cases."""
    grades, colour = model.grades, canvas.pen(model).colour
    labels = canvas.labels([grade.name for grade in grades])
    left = min(NAMES, max(map(text_width, labels)) / 72 + 0.15)
    height = 0.65 + min(ROW * len(grades), 7.5)
    beside = Panel(NARROW, WIDTH - NARROW, height, names=left)
    figure, rows = Chart(height, [Panel(0, NARROW, height), beside]), np.arange(len(grades))
    rates = figure.axes_in(figure.panels[0], left, right=0.2, top=0.3, bottom=0.25)
    shares = figure.axes_in(beside, left=0.2, right=0.2, top=0.3, bottom=0.25)

    value, low, high = with_bounds(grade.observed for grade in grades)
    rates.hlines(rows, low, high, color=colour, linewidth=1)
    rates.plot(value, rows, "o", color=colour, markersize=4, label=canvas.word("grade_observed"))
    forecasts = [grade.forecast for grade in grades]
    rates.plot(forecasts, rows, "|", color=INK, markersize=9, label=canvas.word("grade_forecast"))
    rates.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderaxespad=0)
    named = slice(None, None, 1 + len(grades) // 55)  # more would overlap
    rates.set_yticks(rows[named], labels[named], color=INK)
    rates.set_title(canvas.word("positives"))

    add_to_legend(shares, canvas.interval, color=colour, linewidth=1)
    shares.barh(rows, [grade.share for grade in grades], height=0.6, color=MUTED)
    shares.set(yticks=[], title=canvas.word("share_of_cases"))
    for axes, ticks in ((rates, 6), (shares, 3)):
        axes.set_ylim(len(grades) - 0.5, -0.5)
        axes.grid(True, axis="x")
        canvas.percent_ticks(axes.xaxis, ticks)
    return figure
