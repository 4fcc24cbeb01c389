"""The figures of one page: what its templates ask for, where each goes, and each as a picture of its own."""

import re
import unicodedata
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import count
from typing import Any

from markupsafe import Markup

from informe.records import Record
from informe.report.dom import parse_html
from informe.report.figures.plotter import finish_drawing, start_drawing
from informe.report.figures.request import FigureRequest, IconArray, icon_array, pen
from informe.results import Results
from informe.results.models import ModelResult
from informe.wording.formatting import Formatter
from informe.wording.names import Names

PRINT_DPI = 300
_LONGEST_FILE_NAME = 80
_WITH_SCORE_AXIS = ("cost_by_threshold", "calibration", "score_histogram")
_PLACEHOLDER = Markup("<!--{}-->")  # no user's text can hold one, because it is escaped


class Picture(Record):
    """A figure of the page that can be saved alone, with a title and a legend in place of its caption."""

    name: str  # for a file: no other picture of the page has it
    number: int | None  # page one's dots have none
    request: FigureRequest

    @property
    def caption(self) -> str:
        """What the figure shows for these data, as plain text."""
        return self.request.caption

    def svg(self) -> bytes:
        """Draw the picture as an SVG file, with its letters as outlines."""
        return self._draw(format="svg", metadata={"Title": self.name, "Creator": "informe", "Date": None})

    def png(self, dpi: int = PRINT_DPI) -> bytes:
        """Draw the picture as a PNG file."""
        return self._draw(format="png", dpi=dpi, metadata={"Title": self.name, "Software": "informe"})

    def _draw(self, **save_options: Any) -> bytes:
        from informe.report.figures.drawings import picture_file  # matplotlib is slow to import

        return picture_file(self.request, **save_options)


class Gallery:
    """What the templates know as `figures`. It takes their requests, and fills them in afterwards."""

    icon_array = staticmethod(icon_array)

    def __init__(self, results: Results, names: Names, formatter: Formatter) -> None:
        self._results, self._names, self._formatter = results, names, formatter
        self._requests: dict[str, FigureRequest] = {}
        self._started: dict[str, Future[str] | None] = {}

    def draw(self, name: str, description: str, *subjects: Any) -> Markup:
        """Ask for a drawing, and return its placeholder. `description` is what a screen reader says."""
        request = self._request(name, subjects, description)
        self._requests[request.id], self._started[request.id] = request, start_drawing(request)
        return _PLACEHOLDER.format(request.id)

    def dots(self, array: IconArray, description: str, key: Markup, note: Markup) -> str:
        """Register page one's dots, which the template draws, and return their id. `key` is their legend."""
        items = parse_html(key).iter("li")
        legend = {item.get("class"): " ".join(item.text_content().split()) for item in items}
        request = self._request("dots", (array, legend, note.striptags()), description)
        self._requests[request.id] = request
        return request.id

    def is_stretched(self, name: str, *subjects: Any) -> bool:
        """Tell whether a drawing has an axis of scores that is not linear."""
        models = self._request(name, subjects, "").subjects_of_type(ModelResult)
        return name in _WITH_SCORE_AXIS and any(model.stretched for model in models)

    def colour(self, model: ModelResult | str) -> str:
        """Return the colour that a model has in every figure and table."""
        name = model if isinstance(model, str) else model.name
        return pen([each.name for each in self._results.models].index(name)).colour

    def drawing_for(self, comment: str) -> str | None:
        """Return the markup of the drawing that a comment stands for, or None if it is no placeholder."""
        if comment not in self._started:
            return None
        return finish_drawing(self._requests[comment], self._started[comment])

    def pictures_in(self, page: str) -> tuple[Picture, ...]:
        """Return the figures that the page shows, in its order. A template may ask for one and drop it."""
        shown = [self._requests[key] for key in parse_html(page).xpath("//svg/@id") if key in self._requests]
        numbers = count(1)
        return tuple(
            Picture(name, None if request.drawing == "dots" else next(numbers), request)
            for request, name in zip(shown, file_names(shown), strict=True)
        )

    def _request(self, name: str, subjects: tuple[Any, ...], caption: str) -> FigureRequest:
        key = f"f{len(self._requests) + 1}"
        return FigureRequest(key, name, subjects, str(caption), self._results, self._names, self._formatter)


def file_names(requests: Sequence[FigureRequest]) -> list[str]:
    """Name each figure's file in lower-case ASCII, and without its number, which may change between runs."""
    names: list[str] = []
    for request in requests:
        words = " ".join((request.words["file"], *request.models, *request.columns))
        letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", words)).lower()
        stem = "-".join(re.findall(r"[a-z0-9]+", letters))[:_LONGEST_FILE_NAME].rstrip("-")
        candidates = (stem if k == 1 else f"{stem}_{k}" for k in count(1))
        names.append(next(name for name in candidates if name not in names))
    return names
