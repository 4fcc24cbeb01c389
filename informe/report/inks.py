"""Converts a picture in printing inks (CMYK) to sRGB, the only colour space that our PDF/A declares."""

import contextlib
import io

from PIL import Image, ImageCms, ImageOps


def cmyk_as_png(content: bytes) -> bytes | None:
    """Return a CMYK picture as an upright sRGB PNG, or None if the content is anything else."""
    try:
        with Image.open(io.BytesIO(content), formats=("JPEG", "TIFF")) as image:
            if image.mode != "CMYK":
                return None
            converted = _in_srgb(ImageOps.exif_transpose(image))
    except (OSError, Image.DecompressionBombError):
        return None
    converted.info.clear()  # its profile was for the inks
    png = io.BytesIO()
    converted.save(png, "PNG")
    return png.getvalue()


def _in_srgb(image: Image.Image) -> Image.Image:
    """Convert a picture by its colour profile or, without a usable one, by taking the inks from white."""
    if profile := image.info.get("icc_profile"):
        with contextlib.suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            if converted := ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB"):
                return converted
    return image.convert("RGB")
