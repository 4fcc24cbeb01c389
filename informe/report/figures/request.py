"""What a template asks to have drawn."""

from dataclasses import dataclass
from typing import Any

from informe.results import Results
from informe.results.groups import Slice
from informe.results.models import ModelResult
from informe.wording.formatting import Formatter
from informe.wording.names import Names
from informe.wording.terms import terms

# MERGED: One colour, line and marker for each model, in every figure and table.

# After Okabe and Ito, darkened so that names written in them can be read.
_COLOURS = ("#0b5fa5", "#c24e00", "#007a5e", "#a03a88", "#8a6a00", "#2a7f9e", "#5b4bb0")
# Lines and markers tell the models apart in grey.
_DASHES: tuple[Any, ...] = ("-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (5, 1.2, 1.2, 1.2)))
_MARKERS = "osD^v"


@dataclass(frozen=True)
class Pen:
    colour: str
    dashes: Any
    marker: str


def pen(model: int) -> Pen:
    return Pen(
        _COLOURS[model % len(_COLOURS)], _DASHES[model % len(_DASHES)], _MARKERS[model % len(_MARKERS)]
    )


_MOST_LETTERS = 40  # of a model's or a column's name


@dataclass(frozen=True)
class Request:
    """All that it takes to draw a figure, here or in another process."""

    id: str  # of its <svg> in the page
    drawing: str
    subjects: tuple[Any, ...]
    caption: str  # what it shows for these data, as plain text
    results: Results
    names: Names
    formatter: Formatter

    @property
    def words(self) -> dict[str, Any]:
        return dict(terms()["drawings"][self.drawing])

    @property
    def models(self) -> list[str]:
        """What the report calls those that the figure is about."""
        if self.words.get("of_all_models"):
            return []
        return [self.names.model(each.name, _MOST_LETTERS) for each in self.among(ModelResult)]

    @property
    def columns(self) -> list[str]:
        """That by which it splits the cases, if any."""
        return [self.names.label(each.column, _MOST_LETTERS) for each in self.among(Slice)[:1]]

    @property
    def title(self) -> str:
        title = str(self.words["title"])
        for column in self.columns:
            title = terms()["figures"]["by_column"].format(title=title, column=column)
        # The panels of several models name them.
        return f"{title}: {self.models[0]}" if len(self.models) == 1 else title

    def among(self, kind: type) -> list[Any]:
        lists = (subject if isinstance(subject, list | tuple) else [subject] for subject in self.subjects)
        return [each for subjects in lists for each in subjects if isinstance(each, kind)]
