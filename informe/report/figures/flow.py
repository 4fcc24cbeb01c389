"""The flow diagram of the rows: the stages in a column, with the exclusions beside them, as in STARD."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.transforms import Affine2D, Transform

from informe.records import Record
from informe.report.figures.canvas import FEWEST_LETTERS, Canvas, Chart, Panel
from informe.report.figures.style import MUTED, NARROW, WIDTH, text_width
from informe.report.outline.flow import Flow, FlowLine
from informe.wording.terms import terms

_INCH = 72  # every length here is in points
_MARGIN = 1  # for the outer half of a border
_WIDE = NARROW * _INCH - 2 * _MARGIN
_LINE = 11
_PADDING = 2.5  # above and below the lines of a box
_INDENT = 5  # and beside them
_LEAD = 8  # at least, between a label and its count
_SHAFT = 14  # of the shortest arrow
_HEAD = 4
_APART = 4  # between two boxes of exclusions, and above the caption
_STAGE_FILL = "#eaf1f8"


class _Box(Record):
    """A box of counts. It is placed by its left side and its middle, measured down from the first box's."""

    lines: Sequence[FlowLine]
    left: float
    width: float
    middle: float = 0

    @property
    def top(self) -> float:
        return self.middle - _height(self.lines) / 2

    @property
    def bottom(self) -> float:
        return self.middle + _height(self.lines) / 2


def flow_diagram(canvas: Canvas, flow: Flow) -> Figure:
    """Draw the stages and what leaves between them. With no exclusion, draw two boxes side by side."""
    lines = [[stage] for stage in flow.stages]
    if flow.cases:
        lines[-1].append(flow.cases)
    width = max(_room_for(canvas, line) for box in lines for line in box)
    if flow.is_direct:
        stages = [_Box(lines[0], 0, width), _Box(lines[1], width + 2 * _SHAFT, width)]
        exclusions: list[_Box] = []
    else:
        stages, exclusions = _stacked(lines, flow.exclusions, width)

    top = min(box.top for box in (*stages, *exclusions)) - _MARGIN
    bottom = max(box.bottom for box in (*stages, *exclusions)) + _APART
    height = (bottom - top) / _INCH
    chart = Chart(height, [Panel(0, NARROW, height)])
    # Axes would take longer to make than all the rest, so the artists go straight on the figure.
    origin = Affine2D().translate(_MARGIN, -bottom)
    points = origin.scale(1 / (WIDTH * _INCH), -1 / (bottom - top)) + chart.transFigure
    for box in stages:
        _draw_box(canvas, chart, points, box, is_stage=True)
    if flow.is_direct:
        _draw_arrow(chart, points, complex(width, 0), complex(stages[1].left, 0))
    for above, box, below in zip(stages, exclusions, stages[1:], strict=False):
        _draw_box(canvas, chart, points, box, is_stage=False)
        _draw_arrow(chart, points, complex(width / 2, above.bottom), complex(width / 2, below.top))
        _draw_arrow(chart, points, complex(width / 2, box.middle), complex(box.left, box.middle))
    return chart


def _stacked(
    stages: Sequence[Sequence[FlowLine]], exclusions: Sequence[Sequence[FlowLine]], width: float
) -> tuple[list[_Box], list[_Box]]:
    """Place the stages in a column, and each box of exclusions beside the arrow that joins two of them."""
    column, beside = [_Box(stages[0], 0, width)], list[_Box]()
    for excluded, lines in zip(exclusions, stages[1:], strict=True):
        middle = column[-1].bottom + _SHAFT / 2 - 1
        if beside:
            middle = max(middle, beside[-1].bottom + _APART + _height(excluded) / 2)
        beside.append(_Box(excluded, width + _SHAFT, _WIDE - width - _SHAFT, middle))
        column.append(_Box(lines, 0, width, middle + _SHAFT / 2 + 1 + _height(lines) / 2))
    return column, beside


def _height(lines: Sequence[FlowLine]) -> float:
    return _LINE * len(lines) + 2 * _PADDING


def _label(canvas: Canvas, line: FlowLine, letters: int) -> str:
    model = canvas.names.model(line.model, letters) if line.model else None
    return str(terms()["flow"][line.key].format(model=model))


def _count(canvas: Canvas, line: FlowLine) -> str:
    return str(terms()["flow"]["unknown"]) if line.count is None else canvas.formatter.count(line.count)


def _room_for(canvas: Canvas, line: FlowLine, letters: int = FEWEST_LETTERS) -> float:
    """Return the width of the narrowest box that holds a line, with its model's name in so many letters."""
    return text_width(_label(canvas, line, letters)) + text_width(_count(canvas, line)) + _LEAD + 2 * _INDENT


def _draw_box(canvas: Canvas, chart: Figure, points: Transform, box: _Box, is_stage: bool) -> None:
    """Draw a box with its lines, each a label on the left and a count on the right."""
    frame = Rectangle((box.left, box.top), box.width, box.bottom - box.top, transform=points)
    frame.set(facecolor=_STAGE_FILL if is_stage else "none", edgecolor=MUTED, linewidth=0.6)
    chart.add_artist(frame)
    named = [line for line in box.lines if line.model]
    letters = 32
    while letters > FEWEST_LETTERS and any(_room_for(canvas, line, letters) > box.width for line in named):
        letters -= 2
    for k, line in enumerate(box.lines):
        baseline = box.top + _PADDING + _LINE * (k + 0.77)
        chart.text(box.left + _INDENT, baseline, _label(canvas, line, letters), transform=points)
        count = chart.text(box.left + box.width - _INDENT, baseline, _count(canvas, line), transform=points)
        count.set(ha="right", weight=600 if is_stage else 400)


def _draw_arrow(chart: Figure, points: Transform, start: complex, end: complex) -> None:
    """Draw an arrow between two points, given as x + yj so that the head turns with the shaft."""
    along = _HEAD * (end - start) / abs(end - start)
    neck, across = end - along, along * 0.4j
    outline = [(each.real, each.imag) for each in (start, neck, neck + across, end, neck - across, neck)]
    chart.add_artist(Polygon(outline, transform=points, color=MUTED, linewidth=0.6, joinstyle="round"))
