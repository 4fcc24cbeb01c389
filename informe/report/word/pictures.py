"""Figures and logos as PNG, the one format that every version of Word shows."""

import base64
import html
import io
import re
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import resvg_py
from PIL import Image, ImageDraw, ImageOps

from informe.errors import InputError
from informe.messages import quoted
from informe.report.typeface import FACES, FAMILY

_MOST_PIXELS = (1500, 2000)  # the text of an A4 page, at about 220 dpi
_BAR_PIXELS = (800, 32)
_MISSED = "#e39b18"


def with_svg_as_images(page: str) -> str:
    """Before the page is parsed, which would put SVG's names in lower case."""

    def image(svg: re.Match[str]) -> str:
        described = re.search(r'aria-label="([^"]*)"', svg[1])
        source = _address("svg+xml", re.sub(r"&\w+;", _by_number, svg[0]).encode(errors="replace"))
        return f'<img {svg[1]} src="{source}" alt="{described[1] if described else ""}">'

    return re.sub(r"<svg\b([^>]*)>.*?</svg>", image, page, flags=re.DOTALL)


def _by_number(entity: re.Match[str]) -> str:
    """XML knows few of HTML's entities by name."""
    return "".join(f"&#{ord(letter)};" for letter in html.unescape(entity[0]))


def bar(share: float, colour: str) -> str:
    """The address of a picture of a bar, filled up to its share."""
    image = Image.new("RGB", _BAR_PIXELS, _MISSED)
    if filled := round(share * image.width):
        ImageDraw.Draw(image).rectangle((0, 0, filled - 1, image.height), colour)
    return _address("png", _png(image))


def to_png(address: str, description: str) -> bytes:
    """From a `data:` address."""
    kind, _, text = address.partition(",")
    try:
        content = base64.b64decode(text) if kind.endswith(";base64") else unquote_to_bytes(text)
        return _drawn(content) if "svg" in kind else _upright(content)
    except (ValueError, OSError, ElementTree.ParseError, Image.DecompressionBombError):
        raise InputError(
            f"La imagen {quoted(description)} está dañada y no se puede pasar a Word. Guárdela de nuevo "
            "como PNG."
        ) from None


def _drawn(svg: bytes) -> bytes:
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


def _upright(content: bytes) -> bytes:
    with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.info.clear()  # a colour profile may be for the inks that it no longer has
    upright.thumbnail(_MOST_PIXELS)
    return _png(upright)


def _png(image: Image.Image) -> bytes:
    content = io.BytesIO()
    image.save(content, "PNG")
    return content.getvalue()


def _address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
