"""Each drawing by its name, made into what the page shows or into a file with a title and a legend."""

import io
import re
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox

from informe.report.figures import (
    audit,
    costs,
    grades,
    groups,
    matrices,
    ranking,
    roc,
    scores,
)
from informe.report.figures.canvas import Canvas, Chart, Panel, panels
from informe.report.figures.request import Request
from informe.report.figures.style import SPARE_FAMILY, house_style, text_width
from informe.report.typeface import FAMILY

# MERGED: From a matplotlib figure to SVG that can stand inside a page beside others.

_MOST_ZOOM = 1.45  # pixels to a point: a small panel's text stays smaller than the page's
_LINK = "{http://www.w3.org/1999/xlink}href"


def inline_svg(figure: Figure, prefix: str, description: str) -> str:
    """The drawing, and after it any panels that a narrow screen shows in its place."""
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
    chart = ElementTree.tostring(root, encoding="unicode")
    if not isinstance(figure, Chart):
        return f'<div class="drawing">{chart}</div>'
    stack = "".join(_cropped(panel, f"{prefix}-all") for panel in figure.panels)
    panels = f'<div class="panels" hidden aria-hidden="true">{stack}</div>'
    return f'<div class="drawing stacks">{chart}{panels}</div>'


def _cropped(panel: Panel, whole: str) -> str:
    """Windows on the drawing, which is not repeated: on the names of the rows, if any, and on the panel."""
    names, left, width, top, height = (
        round(72 * inches) for inches in (panel.names, panel.left, panel.width, panel.top, panel.height)
    )
    windows = "".join(
        f'<svg x="{x}" width="{wide}" height="{height}" viewBox="{start} {top} {wide} {height}">'
        f'<use href="#{whole}"/></svg>'
        for x, start, wide in ((0, 0, names), (names, left, width))
        if wide
    )
    return (
        f'<svg class="panel" viewBox="0 0 {names + width} {height}" stroke-linejoin="round" '
        f'style="max-width: {round(_MOST_ZOOM * (names + width))}px">{windows}</svg>'
    )


def _make_inline(element: ElementTree.Element, prefix: str) -> None:
    """Drop namespaces and page-wide styles, make ids unique, and round away needless digits."""
    element.tag = element.tag.rpartition("}")[2]
    attributes = element.attrib
    # As attributes: WeasyPrint would parse a style twice, and warn of each property that HTML lacks.
    attributes.update(re.findall(r"([\w-]+): ([^;]+)", attributes.pop("style", "")))
    if element.tag == "g":
        attributes.pop("id", None)
    if "id" in attributes:
        attributes["id"] = prefix + attributes["id"]
    if _LINK in attributes:
        attributes["href"] = attributes.pop(_LINK).replace("#", f"#{prefix}")
    if "clip-path" in attributes:
        attributes["clip-path"] = attributes["clip-path"].replace("#", f"#{prefix}")
    if "d" in attributes:
        attributes["d"] = " ".join(re.sub(r"(\.\d\d)\d+", r"\1", attributes["d"]).split())
    element.tail = None
    if element.tag != "text":
        element.text = None
    for child in list(element):
        if child.tag.endswith(("}metadata", "}style")):
            element.remove(child)
        else:
            _make_inline(child, prefix)


_DRAWINGS: tuple[Callable[..., Figure], ...] = (
    matrices.heat_map,
    costs.cost_by_threshold,
    costs.option_costs,
    matrices.dots,
    audit.auc_history,
    audit.spreads,
    grades.grade_rates,
    ranking.calibration,
    ranking.class_calibration,
    ranking.class_curves,
    ranking.precision_and_gain,
    groups.forest,
    groups.trend,
    roc.roc_curves,
    roc.roc_space,
    scores.score_histogram,
    costs.cost_curves,
    costs.decision_curve,
)
DRAWINGS = {drawing.__name__: drawing for drawing in _DRAWINGS}
_GAP = 0.08  # inches
_IN_A_FILE: dict[Any, Any] = {
    "svg.fonttype": "path",  # the reader may lack the typeface
    "font.family": [FAMILY, SPARE_FAMILY],
}


def drawn(request: Request) -> Figure:
    return DRAWINGS[request.drawing](
        Canvas(request.results, request.names, request.formatter), *request.subjects
    )


def for_the_page(request: Request) -> str:
    with house_style():
        return inline_svg(drawn(request), request.id, request.caption)


def warm_up() -> None:
    """Loads what a first drawing would wait for."""
    with house_style():
        inline_svg(panels(1, 1)[0], "", "")


def for_a_file(request: Request, **how: Any) -> bytes:
    content = io.BytesIO()
    with house_style():
        matplotlib.rcParams.update(_IN_A_FILE)
        figure = drawn(request)
        figure.savefig(content, facecolor="white", bbox_inches=_completed(figure, request.title), **how)
    return content.getvalue()


def _completed(figure: Figure, title: str) -> Bbox:
    """Write the title above the drawing, and the legend of its labelled marks below. Gives their frame."""
    drawn = figure.get_tightbbox()
    inches = Affine2D().scale(*1 / figure.get_size_inches()) + figure.transFigure  # it follows the cropping
    figure.text(drawn.x0, drawn.y1 + _GAP, title, transform=inches, va="bottom", size=11, weight=600)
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
            bbox_to_anchor=(drawn.x0, drawn.y0 - _GAP),
            bbox_transform=inches,
            ncols=max(1, int(drawn.width / column)),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
        )
    return figure.get_tightbbox().padded(1.5 * _GAP)
