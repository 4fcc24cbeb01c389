"""Each drawing by its name, as SVG that stands inside the page or as a file with a title and a legend."""

import io
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox

from informe.report.dom import parse_style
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
from informe.report.figures.canvas import Canvas, Chart, Panel, panels
from informe.report.figures.request import FigureRequest
from informe.report.figures.style import NARROW, SPARE_FAMILY, house_style, text_width
from informe.report.typeface import FAMILY

_MOST_ZOOM = 1.45  # pixels to a point: a small panel's text stays smaller than the page's
_LEAST_ZOOM = 1.2  # of a panel too wide for a phone, which scrolls: its smallest text has 9 pixels
_LINK = "{http://www.w3.org/1999/xlink}href"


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
        return _inline_svg(draw_figure(request), request.id, request.caption)


def warm_up() -> None:
    """Draw an empty chart, to load the modules and fonts that the first figure would wait for."""
    with house_style():
        _inline_svg(panels(1, 1)[0], "", "")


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


def _inline_svg(figure: Figure, prefix: str, description: str) -> str:
    """Return a figure as SVG with ids that start with `prefix`, and then the panels that a phone shows."""
    content = io.BytesIO()
    figure.savefig(content, format="svg", transparent=True)
    root = ElementTree.fromstring(content.getvalue())
    _make_inline(root, prefix)
    root.attrib = {
        "id": prefix,
        "viewBox": root.attrib["viewBox"],
        "role": "img",
        "aria-label": description,
        "class": "chart",
        "stroke-linejoin": "round",
    }
    whole = root.find("g")
    assert whole is not None
    whole.set("id", f"{prefix}-all")
    whole[:] = _ungrouped(whole)
    chart = ElementTree.tostring(root, encoding="unicode")
    if not isinstance(figure, Chart):
        return f'<div class="drawing">{chart}</div>'
    stack = "".join(_panel_svg(panel, f"{prefix}-all") for panel in figure.panels)
    panels = f'<div class="panels" hidden aria-hidden="true">{stack}</div>'
    return f'<div class="drawing stacks">{chart}{panels}</div>'


def _ungrouped(parent: ElementTree.Element) -> list[ElementTree.Element]:
    """Return an element's children, with each group that sets nothing replaced by what it holds.

    Matplotlib wraps every mark in groups, and the printer spends as long on one as on a mark.
    """
    children = []
    for child in parent:
        child[:] = _ungrouped(child)
        children += list(child) if child.tag == "g" and not child.attrib else [child]
    return children


def _panel_svg(panel: Panel, whole: str) -> str:
    """Return an SVG that shows one panel and its row names, as views of the group whose id is `whole`."""
    names, left, width, top, height = (
        round(72 * inches) for inches in (panel.names, panel.left, panel.width, panel.top, panel.height)
    )
    windows = "".join(
        f'<svg x="{x}" width="{wide}" height="{height}" viewBox="{start} {top} {wide} {height}">'
        f'<use href="#{whole}"/></svg>'
        for x, start, wide in ((0, 0, names), (names, left, width))
        if wide
    )
    whole_width = names + width
    style = f"max-width: {round(_MOST_ZOOM * whole_width)}px"
    if whole_width > 72 * NARROW + 1:
        style += f"; min-width: {round(_LEAST_ZOOM * whole_width)}px"
    return (
        f'<svg class="panel" viewBox="0 0 {whole_width} {height}" stroke-linejoin="round" '
        f'style="{style}">{windows}</svg>'
    )


def _make_inline(element: ElementTree.Element, prefix: str) -> None:
    """Drop namespaces and page-wide styles, make ids unique, and round away needless digits."""
    element.tag = element.tag.rpartition("}")[2]
    attributes = element.attrib
    # As attributes: WeasyPrint would parse a style twice, and warn of each property that HTML lacks.
    attributes.update(parse_style(attributes.pop("style", "")))
    if element.tag == "g":
        attributes.pop("id", None)
    if "id" in attributes:
        attributes["id"] = prefix + attributes["id"]
    if _LINK in attributes:
        attributes["href"] = attributes.pop(_LINK).replace("#", f"#{prefix}")
    if "clip-path" in attributes:
        attributes["clip-path"] = attributes["clip-path"].replace("#", f"#{prefix}")
    if "d" in attributes:
        tokens = (token.partition(".") for token in attributes["d"].split())
        attributes["d"] = " ".join(whole + point + decimals[:2] for whole, point, decimals in tokens)
    element.tail = None
    if element.tag != "text":
        element.text = None
    for child in list(element):
        if child.tag.endswith(("}metadata", "}style")):
            element.remove(child)
        else:
            _make_inline(child, prefix)
