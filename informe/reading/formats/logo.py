"""An organisation's logo, as text that can travel inside the results."""

import base64
import io
import re
from pathlib import Path

from informe.errors import InputError
from informe.files.disk import read_bytes
from informe.maxima import MOST_LOGO_BYTES, MOST_LOGO_PIXELS
from informe.messages import quoted


def read_logo(path: Path) -> str:
    content = read_bytes(path)
    if len(content) > MOST_LOGO_BYTES:
        raise InputError(f"El --logo {quoted(path.name)} ocupa más de 1 MB, que es el máximo. Redúzcalo.")
    kind = (
        "svg+xml" if re.search(rb"<svg[\s>]", content[:2000]) and b"\0" not in content else _raster(content)
    )
    if kind is None:
        raise InputError(
            f"El --logo {quoted(path.name)} no es una imagen PNG, JPEG o SVG de hasta "
            f"{MOST_LOGO_PIXELS // 10**6} megapíxeles. Guárdelo de nuevo."
        )
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _raster(content: bytes) -> str | None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as image:
            if image.width * image.height > MOST_LOGO_PIXELS:
                return None
            image.load()
            return "png" if image.format == "PNG" else "jpeg"
    except (OSError, Image.DecompressionBombError):
        return None
