"""The look shared by all figures."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.textpath import text_to_path

from informe.report.typeface import FACES, FAMILY

INK = "#1c2733"
MUTED = "#55616e"
FAINT = "#e3e7eb"
WIDTH = 6.7  # inches: the page's text block
NARROW = 4.7  # inches: the widest panel whose text can be read on a phone
TEXT_SIZE = 8.5
SPARE_FAMILY = "informe spare"  # DejaVu Sans, which comes with matplotlib and has more scripts

# The line of chance, or of using no model.
REFERENCE: dict[str, Any] = {"color": MUTED, "linewidth": 0.7, "linestyle": (0, (3, 3))}

RC: dict[Any, Any] = {
    "font.family": FAMILY,
    "font.size": TEXT_SIZE,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a name is a dollar
    "text.hinting": "none",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9.5,
    "axes.titleweight": 600,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed place spares a costly search for one
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "informe",
}


@lru_cache(maxsize=1024)
def text_width(text: str) -> float:
    """Measure a text in points, at the size and weight of a name."""
    font = FontProperties(size=TEXT_SIZE, weight=600)
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0])


@contextmanager
def house_style() -> Iterator[None]:
    """Apply the report's typeface and style to the figures that are drawn and saved inside the block."""
    _register_typeface()
    with matplotlib.rc_context(), warnings.catch_warnings():
        # The caller's own style must not reach the report. `rcdefaults` would check every value again.
        now = matplotlib.rcParams
        wanted = {key: matplotlib.rcParamsDefault[key] for key in now if key != "backend"} | RC
        now.update({key: value for key, value in wanted.items() if now[key] != value})
        # For the page, text is only measured: the browser and Pango find a font for any other script.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@cache
def _register_typeface() -> None:
    for path in FACES.values():
        fontManager.addfont(path)
    for weight, file in ((400, "DejaVuSans.ttf"), (600, "DejaVuSans-Bold.ttf")):
        spare = Path(matplotlib.get_data_path(), "fonts", "ttf", file)
        fontManager.ttflist.append(FontEntry(str(spare), name=SPARE_FAMILY, weight=weight, size="scalable"))
