"""Each drawing by its name, as SVG that stands inside the page or as a file with a title and a legend."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox

from informe.report.figures import (
    audit,
    costs,
    features,
    flow,
    grades,
    groups,
    matrices,
    ranking,
    roc,
    scores,
)
from informe.report.figures.canvas import Canvas
from informe.report.figures.inline import inline_svg
from informe.report.figures.request import FigureRequest
from informe.report.figures.style import SPARE_FAMILY, house_style, text_width
from informe.report.typeface import FAMILY
from informe.wording.formatting import Formatter
from informe.wording.grammar import general
from informe.wording.terms import terms

_DRAWINGS: tuple[Callable[..., Figure], ...] = (
    flow.flow_diagram,
    matrices.heat_map,
    costs.cost_by_threshold,
    costs.option_costs,
    matrices.dots,
    audit.auc_history,
    audit.spreads,
    features.feature_shifts,
    grades.grade_rates,
    ranking.calibration,
    ranking.class_calibration,
    ranking.class_curves,
    ranking.precision_and_gain,
    groups.forest,
    groups.trend,
    roc.roc_curves,
    roc.mirrored_roc_curves,
    roc.roc_space,
    scores.score_histogram,
    costs.cost_curves,
    costs.decision_curve,
)
DRAWINGS = {drawing.__name__: drawing for drawing in _DRAWINGS}
_GAP = 0.08  # inches
_FILE_STYLE: dict[Any, Any] = {
    "svg.fonttype": "path",  # the reader may lack the typeface
    "font.family": [FAMILY, SPARE_FAMILY],
}


def draw_figure(request: FigureRequest) -> Figure:
    """Draw the matplotlib figure that a request names. Call it inside `house_style`."""
    canvas = Canvas(request.results, request.names, request.formatter)
    return DRAWINGS[request.drawing](canvas, *request.subjects)


def page_markup(request: FigureRequest) -> str:
    """Draw a figure, and return the markup that shows it in the page."""
    with house_style():
        return inline_svg(draw_figure(request), request.id, request.caption)


def warm_up() -> None:
    """Load the words, formats and fonts that the first figure would wait for."""
    terms()
    general()
    with house_style():
        text_width(Formatter().percent(0.5))


def picture_file(request: FigureRequest, **save_options: Any) -> bytes:
    """Draw a figure with its title and legend, and return the file. The options are those of `savefig`."""
    content = io.BytesIO()
    with house_style():
        matplotlib.rcParams.update(_FILE_STYLE)
        figure = draw_figure(request)
        frame = _add_title_and_legend(figure, request.title)
        figure.savefig(content, facecolor="white", bbox_inches=frame, **save_options)
    return content.getvalue()


def _add_title_and_legend(figure: Figure, title: str) -> Bbox:
    """Write the title above the drawing and the legend below it, and return the box around all three."""
    bounds = figure.get_tightbbox()
    inches = Affine2D().scale(*1 / figure.get_size_inches()) + figure.transFigure  # it follows the cropping
    figure.text(bounds.x0, bounds.y1 + _GAP, title, transform=inches, va="bottom", size=11, weight=600)
    marks = {
        label: mark
        for axes in figure.axes
        if axes.get_legend() is None
        for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if marks:
        column = max(map(text_width, marks)) / 72 + 0.45
        figure.legend(
            marks.values(),
            marks,
            loc="upper left",
            bbox_to_anchor=(bounds.x0, bounds.y0 - _GAP),
            bbox_transform=inches,
            ncols=max(1, int(bounds.width / column)),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
        )
    return figure.get_tightbbox().padded(1.5 * _GAP)
