"""A figure as SVG that stands inside the page, with nothing that a browser or the printer does not need."""

import io
from xml.etree import ElementTree

from matplotlib.figure import Figure

from informe.report.dom import parse_style
from informe.report.figures.canvas import Chart, Panel
from informe.report.figures.style import NARROW, TEXT_SIZE
from informe.report.typeface import FAMILY

_MOST_ZOOM = 1.45  # pixels to a point: a small panel's text stays smaller than the page's
_LEAST_ZOOM = 1.2  # of a panel too wide for a phone, which scrolls: its smallest text has 9 pixels
_LINK = "{http://www.w3.org/1999/xlink}href"
_LETTERING = {"font-family": f"'{FAMILY}'", "font-size": f"{TEXT_SIZE}px"}  # said once, for all the texts


def inline_svg(figure: Figure, prefix: str, description: str) -> str:
    """Return a figure as SVG with ids that start with `prefix`, and then the panels that a phone shows."""
    content = io.BytesIO()
    for background in (figure.patch, *(axes.patch for axes in figure.axes)):
        background.set_visible(False)  # a transparent one would still be drawn
    figure.savefig(content, format="svg")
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
    whole.attrib |= {"id": f"{prefix}-all", **_LETTERING}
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
    if element.tag == "text":
        _drop_defaults(attributes)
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


def _drop_defaults(attributes: dict[str, str]) -> None:
    """Remove those of a text's attributes that change nothing."""
    if attributes.get("transform", "").startswith("rotate(-0 "):
        del attributes["transform"]
    for name, value in _LETTERING.items():
        if attributes.get(name) == value:
            del attributes[name]
