"""A confusion matrix as a heat map, and page one's icon array as a picture of its own."""

import textwrap
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from informe.records import Record
from informe.report.figures.canvas import Canvas, Chart, Panel
from informe.report.figures.request import DOTS, ROWS, IconArray
from informe.report.figures.style import FAINT, INK, MUTED, NARROW, TEXT_SIZE, WIDTH, text_width
from informe.report.outline.matrices import Matrix
from informe.results.models import ModelResult

_INCH = 72  # the lengths of the heat map are in points
_LINE = 9.5  # that a name takes
_LEADER = 9  # between a name and the map
_TITLE = 16
_MARGIN = 6
_LEGEND = 88
_SIDE = 250  # of a map without counts
_COUNTED_ROW = 15
_NAME_WIDTH = 125
_COUNT_GAP = 5
_CROWDED_COUNT_SIZE = 7.5

_NOTE_LETTERS = 95  # to a line
_PITCH = 0.1  # inches from one dot to the next
# As macros/practice.html draws them.
_MARKS: dict[str, dict[str, Any]] = {
    "tp": {"color": "#12395b", "markersize": 5.8},
    "fn": {"color": "#b3261e", "markersize": 4.2, "markeredgewidth": 1.6, "markerfacecolor": "white"},
    "fp": {"color": "#e39b18", "markersize": 5.8},
    "review": {"color": "#4fa3a5", "markersize": 4.5, "marker": "s"},
    "tn": {"color": "#c9d0d7", "markersize": 3.6},
}


class _ColourScale(Record):
    """The shades of one kind of cell. They go in steps, so that each can be read off the legend."""

    word: str
    cuts: tuple[float, ...]  # shares of the row
    colours: tuple[str, ...]  # the last takes white letters

    def colour(self, share: float) -> str:
        return self.colours[bisect_right(self.cuts, round(share, 9))]


_HITS = _ColourScale("map_hits", (0.5, 0.75, 0.9), ("#d3e3f2", "#a3c4e3", "#6ba1d1", "#0b5fa5"))
_ERRORS = _ColourScale("map_errors", (0.05, 0.1, 0.25), ("#fbdcc0", "#f5b57d", "#e58a3c", "#a84300"))
_REVIEWS = _ColourScale("to_review", (0.1, 0.25, 0.5), ("#e3e7eb", "#c2c9d0", "#98a2ad", MUTED))


def heat_map(canvas: Canvas, _model: ModelResult, matrix: Matrix) -> Figure:
    """Draw a confusion matrix as a heat map. With many classes, name those of the commonest confusions."""
    listed, is_counted = matrix.confusions.items, matrix.form == "counted_map"
    reals, answers = [row.label for row in matrix.rows], [column.label for column in matrix.columns]
    rows = _axis_names(canvas, reals, reals if matrix.names_all else [each.real for each in listed])
    columns = _axis_names(
        canvas, answers, answers if matrix.names_all else [each.predicted for each in listed]
    )
    if matrix.reviewed:
        columns[len(answers)] = canvas.word("to_review")

    left, top = (_TITLE + _LEADER + max(map(text_width, each.values())) for each in (rows, columns))
    room = WIDTH * _INCH - left - (0 if is_counted else _LEGEND) - _MARGIN
    # Counts are spread no wider than a phone can show, unless they need more.
    cell = text_width(canvas.formatter.count(max(row.total for row in matrix.rows))) + _COUNT_GAP
    counted = max(NARROW * _INCH - left - _MARGIN, cell * matrix.answers)
    width = min(room, counted if is_counted else max(_SIDE, _LINE * len(columns)))
    height = _COUNTED_ROW * len(reals) if is_counted else max(width * len(reals) / matrix.answers, _SIDE)
    height = max(height, _LINE * len(rows))
    whole = np.array([WIDTH * _INCH, top + height + _MARGIN])
    start, used, tall = (room - width) / 2 / _INCH, (left + width + _MARGIN) / _INCH, whole[1] / _INCH
    legend = [] if is_counted else [Panel(start + used, _LEGEND / _INCH, tall)]
    figure = Chart(tall, [Panel(start, used, tall), *legend])
    corner, size = np.array([left + (room - width) / 2, _MARGIN]) / whole, np.array([width, height]) / whole
    axes = figure.add_axes((corner[0], corner[1], size[0], size[1]))
    axes.set(xlim=(-0.5, matrix.answers - 0.5), ylim=(len(reals) - 0.5, -0.5), xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=FAINT)

    _shade(canvas, axes, matrix, TEXT_SIZE if counted <= room else _CROWDED_COUNT_SIZE)
    _name_rows(axes, rows, width / matrix.answers, height / len(reals))
    _name_columns(axes, columns, width / matrix.answers, height / len(reals))
    _axis_title(axes, canvas.word("real_class"), (0, 0.5), (_TITLE / 2 - left, 0), 90)
    _axis_title(axes, canvas.word("predicted_class"), (0.5, 1), (0, top - _TITLE / 2), 0)
    if not matrix.names_all:
        places = [(answers.index(each.predicted), reals.index(each.real)) for each in listed]
        axes.plot(*zip(*places, strict=True), "o", color=INK, fillstyle="none", mew=0.6, clip_on=False)
    if not is_counted:
        _legend(canvas, axes, [_HITS, _ERRORS, _REVIEWS] if matrix.reviewed else [_HITS, _ERRORS])
    return figure


def _axis_names(canvas: Canvas, labels: Sequence[str], wanted: Collection[str]) -> dict[int, str]:
    """Shorten the wanted labels, and the first and the last, and return them by position."""
    kept = {k: label for k, label in enumerate(labels) if label in wanted or k in (0, len(labels) - 1)}
    for letters in range(40, 4, -2):
        shortened = {k: canvas.names.label(label, letters) for k, label in kept.items()}
        if max(map(text_width, shortened.values())) <= _NAME_WIDTH:
            break
    return shortened


def _shade(canvas: Canvas, axes: Axes, matrix: Matrix, count_size: float) -> None:
    """Colour the cells, with one path for each colour: a patch for each cell would weigh megabytes."""
    squares, square = defaultdict(list), Path.unit_rectangle()
    for y, row in enumerate(matrix.rows):
        cells = [(cell.cases, _HITS if cell.is_hit else _ERRORS) for cell in row.cells]
        for x, (cases, scale) in enumerate([*cells, (row.reviewed, _REVIEWS)]):
            if not cases:
                continue
            colour = scale.colour(cases / row.total)
            squares[colour].append(Path(np.add(square.vertices, (x - 0.5, y - 0.5)), square.codes))
            if matrix.form == "counted_map":
                ink = "white" if colour == scale.colours[-1] else INK
                count = canvas.formatter.count(cases)
                axes.text(x, y, count, color=ink, size=count_size, ha="center", va="center_baseline")
    for colour, paths in squares.items():
        axes.add_artist(PathPatch(Path.make_compound_path(*paths), facecolor=colour, linewidth=0))
    if matrix.names_all:
        lines = {"color": FAINT, "linewidth": 0.4}
        axes.hlines(np.arange(1, len(matrix.rows)) - 0.5, *axes.get_xlim(), **lines)  # type: ignore[arg-type]
        axes.vlines(np.arange(1, matrix.answers) - 0.5, *axes.get_ylim(), **lines)  # type: ignore[arg-type]


def _name_rows(axes: Axes, names: dict[int, str], across: float, down: float) -> None:
    edge = -0.5 - _LEADER / across
    for (k, name), y in zip(names.items(), _spread_apart(list(names), _LINE / down), strict=True):
        axes.text(edge, y, name, ha="right", va="center_baseline")
        axes.plot((edge + 2 / across, -0.5), (y, k), color=MUTED, linewidth=0.4, clip_on=False)


def _name_columns(axes: Axes, names: dict[int, str], across: float, down: float) -> None:
    edge = -0.5 - _LEADER / down
    for (k, name), x in zip(names.items(), _spread_apart(list(names), _LINE / across), strict=True):
        axes.text(x, edge, name, rotation=90, rotation_mode="anchor", ha="left", va="center_baseline")
        axes.plot((x, k), (edge + 2 / down, -0.5), color=MUTED, linewidth=0.4, clip_on=False)


def _spread_apart(places: Sequence[int], gap: float) -> list[float]:
    """Move sorted positions as little as possible to leave `gap` between them, from 0 to the last one."""
    from scipy.optimize import isotonic_regression  # slow to import

    steps = gap * np.arange(len(places))
    starts = isotonic_regression(np.array(places) - steps).x
    return list(starts.clip(0, places[-1] - steps[-1]) + steps)


def _axis_title(
    axes: Axes, text: str, side: tuple[float, float], offset: tuple[float, float], rotation: int
) -> None:
    title = axes.annotate(text, side, offset, "axes fraction", "offset points")
    title.set(rotation=rotation, weight=600, ha="center", va="center")


def _legend(canvas: Canvas, axes: Axes, scales: Sequence[_ColourScale]) -> None:
    entries = []
    for scale in scales:
        cuts = [canvas.formatter.share(cut) for cut in scale.cuts]
        steps = [canvas.word("map_under", share=cuts[0]), *(canvas.word("map_from", share=c) for c in cuts)]
        entries.append(Patch(visible=False, label=canvas.word(scale.word)))
        entries += [Patch(color=c, label=step) for c, step in zip(scale.colours, steps, strict=True)]
    legend = axes.legend(
        handles=entries, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handlelength=0.9
    )
    for entry, text in zip(entries, legend.get_texts(), strict=True):
        text.set(weight=400 if entry.get_visible() else 600)


def dots(canvas: Canvas, array: IconArray, key: Mapping[str, str], note: str) -> Figure:
    """Draw the icon array with its legend and note. The page draws its own, in macros/practice.html."""
    columns = DOTS // ROWS
    figure = Figure((columns * _PITCH, ROWS * _PITCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, columns - 0.5), ylim=(ROWS - 0.5, -0.5))
    axes.set_axis_off()
    for cell, places in array.places.items():
        style: dict[str, Any] = {"marker": "o", "markeredgewidth": 0, "linestyle": ""} | _MARKS[cell]
        axes.plot(*np.divmod(np.array(places), ROWS), label=key.get(cell), **style)
    axes.text(0, -0.03, textwrap.fill(note, _NOTE_LETTERS), transform=axes.transAxes, va="top", color=MUTED)
    return figure
