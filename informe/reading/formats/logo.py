"""An organisation's logo, as text that can travel inside the results."""

import base64
import io
import re
from pathlib import Path

from informe.errors import InputError
from informe.files.disk import read_bytes
from informe.maxima import MOST_LOGO_BYTES, MOST_LOGO_PIXELS


def read_logo(path: Path) -> str:
    """Read a PNG, JPEG or SVG file as a data URL."""
    content = read_bytes(path)
    if len(content) > MOST_LOGO_BYTES:
        raise InputError("logo_too_large", name=path.name)
    is_svg = re.search(rb"<svg[\s>]", content[:2000]) and b"\0" not in content
    kind = "svg+xml" if is_svg else _raster_format(content)
    if kind is None:
        raise InputError("logo_not_an_image", name=path.name, megapixels=MOST_LOGO_PIXELS // 10**6)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _raster_format(content: bytes) -> str | None:
    """Return `png` or `jpeg` for an intact image within the limit of pixels, or else None."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as image:
            if image.width * image.height > MOST_LOGO_PIXELS:
                return None
            image.load()
            return "png" if image.format == "PNG" else "jpeg"
    except (OSError, Image.DecompressionBombError):
        return None
