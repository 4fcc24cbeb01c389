"""Figures and logos as PNG, the one format that every version of Word shows."""

import base64
import io
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import resvg_py
from PIL import Image, ImageDraw, ImageOps

from informe.errors import InputError
from informe.report.dom import parse_html, serialise, xml_safe
from informe.report.typeface import FACES, FAMILY

_MOST_PIXELS = (1500, 2000)  # the text of an A4 page, at about 220 dpi
_BAR_PIXELS = (800, 32)
_UNFILLED = "#e39b18"


def with_svg_as_images(page: str) -> str:
    """Return the page with each inline <svg> turned into an <img> that holds it."""
    root = parse_html(page)
    for svg in root.xpath("//svg[not(ancestor::svg)]"):
        source = _data_url("svg+xml", serialise(svg, "xml").encode())
        svg.tag, svg.text, svg[:] = "img", None, []
        svg.attrib.update({"src": source, "alt": xml_safe(svg.get("aria-label", ""))})
    return serialise(root)


def bar_image(share: float, colour: str) -> str:
    """Draw a bar that is filled up to its share, and return it as a `data:` URL."""
    image = Image.new("RGB", _BAR_PIXELS, _UNFILLED)
    if filled := round(share * image.width):
        ImageDraw.Draw(image).rectangle((0, 0, filled - 1, image.height), colour)
    return _data_url("png", _png(image))


def to_png(url: str, description: str) -> bytes:
    """Convert the image in a `data:` URL to PNG. `description` names the image if it is damaged."""
    kind, _, text = url.partition(",")
    try:
        content = base64.b64decode(text) if kind.endswith(";base64") else unquote_to_bytes(text)
        return _svg_to_png(content) if "svg" in kind else _bitmap_to_png(content)
    except (ValueError, OSError, ElementTree.ParseError, Image.DecompressionBombError):
        raise InputError("word_image_damaged", description=description) from None


def _svg_to_png(svg: bytes) -> bytes:
    """Draw an SVG on white in the report's typeface, without following its links to other files."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        for name, value in list(element.attrib.items()):
            # The renderer would open any file that the drawing names.
            if name.endswith("href") and not value.startswith(("#", "data:image/")):
                del element.attrib[name]
    if root.tag == "svg":
        root.set("xmlns", "http://www.w3.org/2000/svg")
    return resvg_py.svg_to_bytes(
        ElementTree.tostring(root, encoding="unicode"),
        width=_MOST_PIXELS[0],
        height=_MOST_PIXELS[1],
        dpi=96,
        background="white",  # Word's dark mode would hide dark lines
        font_files=[str(path) for path in FACES.values()],
        font_family=FAMILY,
        sans_serif_family=FAMILY,
        serif_family=FAMILY,
    )


def _bitmap_to_png(content: bytes) -> bytes:
    """Convert a bitmap to PNG, turned as its EXIF data ask and no larger than the page."""
    with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.info.clear()  # a colour profile may be for the inks that it no longer has
    upright.thumbnail(_MOST_PIXELS)
    return _png(upright)


def _png(image: Image.Image) -> bytes:
    content = io.BytesIO()
    image.save(content, "PNG")
    return content.getvalue()


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
