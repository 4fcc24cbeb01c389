"""The report's one typeface, cut down to the letters of a page so that it can travel inside it."""

import base64
import io
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from fontTools.ttLib import TTFont

FAMILY = "Source Sans Pro"
_FOLDER = Path(str(files("font_source_sans_pro") / "files"))
FACES = {400: _FOLDER / "SourceSansPro-Regular.ttf", 600: _FOLDER / "SourceSansPro-Semibold.ttf"}
# What the style sheet itself writes, and so the page may not hold.
_GENERATED = "".join(map(chr, range(32, 127))) + "áéíóúñ\u00a0·•–—−"


def font_faces(text: str) -> str:
    """Return the CSS rules that embed each weight of the typeface, with only the letters of this text."""
    return _faces_with("".join(sorted(set(text + _GENERATED))))


@lru_cache(maxsize=1)
def _faces_with(letters: str) -> str:
    rules = []
    for weight, path in FACES.items():
        woff = base64.b64encode(_subset_font(path, letters)).decode()
        rules.append(
            f'@font-face {{ font-family: "{FAMILY}"; font-weight: {weight}; '
            f'src: url("data:font/woff;base64,{woff}"); }}'
        )
    return "\n".join(rules)


def replace_missing_letters(text: str) -> str:
    """Put a question mark for each letter that the typeface lacks, for places that have no fallback font."""
    with TTFont(FACES[400]) as font:
        known = font.getBestCmap()
    return "".join(letter if ord(letter) in known else "?" for letter in text)


def text_width(text: str, weight: int = 400) -> float:
    """Return the width of a text in ems. A letter that the typeface lacks counts as one em."""
    widths = _letter_widths(weight)
    return sum(widths.get(letter, 1.0) for letter in text)


@cache
def _letter_widths(weight: int) -> dict[str, float]:
    with TTFont(FACES[weight]) as font:
        metrics, em = font["hmtx"], font["head"].unitsPerEm
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def _subset_font(path: Path, letters: str) -> bytes:
    from fontTools import subset  # slow to import, and the process that draws the figures has no use for it

    options = subset.Options(flavor="woff", layout_features=[], hinting=False)
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "BASE"]  # most of the time goes in reading them
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=letters)
    woff = io.BytesIO()
    with subset.load_font(io.BytesIO(path.read_bytes()), options) as font:
        subsetter.subset(font)
        subset.save_font(font, woff, options)
    return woff.getvalue()
