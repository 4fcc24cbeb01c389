"""The figures of one page: what its templates ask for, and where each goes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from markupsafe import Markup

from informe.report.figures import icons, plotter
from informe.report.figures.request import Request, pen
from informe.results import Results
from informe.results.models import ModelResult
from informe.wording.formatting import Formatter
from informe.wording.names import Names

# MERGED: A figure of the page as a picture of its own, with a title and a legend in place of the caption.

PRINT_DPI = 300
_LONGEST_FILE_NAME = 80


@dataclass(frozen=True)
class Picture:
    name: str  # for a file: no other picture of the page has it
    number: int | None  # page one's dots have none
    request: Request

    @property
    def caption(self) -> str:
        return self.request.caption

    def svg(self) -> bytes:
        return self._saved(format="svg", metadata={"Title": self.name, "Creator": "informe", "Date": None})

    def png(self, dpi: int = PRINT_DPI) -> bytes:
        return self._saved(format="png", dpi=dpi, metadata={"Title": self.name, "Software": "informe"})

    def _saved(self, **how: Any) -> bytes:
        from informe.report.figures.drawings import for_a_file  # matplotlib is slow to import

        return for_a_file(self.request, **how)


def file_names(requests: Sequence[Request]) -> list[str]:
    """Lower-case ASCII, which every disk keeps apart. No figure's number, which another figure would move."""
    names: list[str] = []
    for request in requests:
        words = " ".join((request.words["file"], *request.models, *request.columns))
        letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", words)).lower()
        stem = "-".join(re.findall(r"[a-z0-9]+", letters))[:_LONGEST_FILE_NAME].rstrip("-")
        name, count = stem, 1
        while name in names:
            count += 1
            name = f"{stem}_{count}"
        names.append(name)
    return names


_ALONG_SCORES = ("cost_by_threshold", "calibration", "score_histogram")
_PLACE = re.compile(r"<!--(f\d+)-->")  # no user's text can hold one: it is escaped
_SVG_ID = re.compile(r'<svg id="(f\d+)"')
_KEY_ITEM = re.compile(r'<li class="(\w+)">(.*?)</li>', re.DOTALL)


class Gallery:
    icon_array = staticmethod(icons.icon_array)

    def __init__(self, results: Results, names: Names, formatter: Formatter) -> None:
        self._results, self._names, self._formatter = results, names, formatter
        self._asked: dict[str, Request] = {}
        self._plotter = plotter.take()

    def draw(self, name: str, description: str, *subjects: Any) -> Markup:
        """A place for the drawing; `description` is what a screen reader says in its stead."""
        request = self._request(name, subjects, description)
        self._asked[request.id] = request
        self._plotter.order(request)
        return Markup(f"<!--{request.id}-->")

    def dots(self, array: icons.IconArray, description: str, key: Markup, note: Markup) -> str:
        """The id for page one's dots, which the template draws itself. `key` has an item for each outcome."""
        words = {cell: Markup(item).striptags() for cell, item in _KEY_ITEM.findall(key)}
        request = self._request("dots", (array, words, note.striptags()), description)
        self._asked[request.id] = request
        return request.id

    def is_stretched(self, name: str, *subjects: Any) -> bool:
        """Whether it has an axis of scores that is not linear."""
        models = self._request(name, subjects, "").among(ModelResult)
        return name in _ALONG_SCORES and any(each.stretched for each in models)

    def colour(self, model: ModelResult | str) -> str:
        name = model if isinstance(model, str) else model.name
        return pen([each.name for each in self._results.models].index(name)).colour

    def hung_in(self, page: str) -> str:
        """The page with each drawing in its place."""
        drawings = self._plotter.collect()
        return _PLACE.sub(lambda place: drawings[place[1]], page)

    def shown_in(self, page: str) -> tuple[Picture, ...]:
        """In the page's order. A template may ask for a figure early, or find no room for it."""
        shown, numbers = [self._asked[key] for key in _SVG_ID.findall(page) if key in self._asked], count(1)
        return tuple(
            Picture(name, None if request.drawing == "dots" else next(numbers), request)
            for request, name in zip(shown, file_names(shown), strict=True)
        )

    def _request(self, name: str, subjects: tuple[Any, ...], caption: str) -> Request:
        key = f"f{len(self._asked) + 1}"
        return Request(key, name, subjects, str(caption), self._results, self._names, self._formatter)
