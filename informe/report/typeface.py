"""The report's one typeface, cut down to the usual letters and a page's own so that it can travel inside it.

The font tools are slow to import and to run, so what they make from the typeface alone is kept between runs.
"""

import base64
import io
import json
from collections.abc import Callable
from functools import cache, lru_cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from informe.files.cache import keep, recall

FAMILY = "Source Sans Pro"
_FOLDER = Path(str(files("font_source_sans_pro") / "files"))
FACES = {400: _FOLDER / "SourceSansPro-Regular.ttf", 600: _FOLDER / "SourceSansPro-Semibold.ttf"}
# What the style sheet and the templates write, and the rest of Spanish.
_USUAL = "".join(map(chr, range(32, 127))) + "\n\u00a0áéíóúüñÁÉÍÓÚÜÑ¿¡«»·•–—−…†²×½χ√→≤≥€"


def font_faces(text: str) -> str:
    """Return the CSS rules that embed each weight of the typeface, with the letters that this text needs."""
    if unusual := set(text).difference(_USUAL):
        return _faces_with(_USUAL + "".join(sorted(unusual)))
    return _kept(f"faces of {_USUAL}", lambda: _faces_with(_USUAL))


def _kept(name: str, make: Callable[[], str]) -> str:
    """Return the text that an earlier run made with the same fonts and tools, or else make it and keep it."""
    path = f"{_cache_folder()}/{sha256(name.encode()).hexdigest()}"
    if content := recall(path):
        return content.decode()
    text = make()
    keep(path, text.encode())
    return text


@cache
def _cache_folder() -> str:
    return "-".join([*map(version, ("informe", "fonttools", "font-source-sans-pro")), "typeface"])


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
    known = _letter_widths(400)
    return "".join(letter if letter in known else "?" for letter in text)


def text_width(text: str, weight: int = 400) -> float:
    """Return the width of a text in ems. A letter that the typeface lacks counts as one em."""
    widths = _letter_widths(weight)
    return sum(widths.get(letter, 1.0) for letter in text)


@cache
def _letter_widths(weight: int) -> dict[str, float]:
    return dict(json.loads(_kept(f"widths at {weight}", lambda: json.dumps(_measured_widths(weight)))))


def _measured_widths(weight: int) -> dict[str, float]:
    from fontTools.ttLib import TTFont

    with TTFont(FACES[weight]) as font:
        metrics, em = font["hmtx"], font["head"].unitsPerEm
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def _subset_font(path: Path, letters: str) -> bytes:
    from fontTools import subset

    options = subset.Options(flavor="woff", layout_features=[], hinting=False)
    options.drop_tables += ["GPOS", "GSUB", "GDEF", "BASE"]  # most of the time goes in reading them
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=letters)
    woff = io.BytesIO()
    with subset.load_font(io.BytesIO(path.read_bytes()), options) as font:
        subsetter.subset(font)
        subset.save_font(font, woff, options)
    return woff.getvalue()
