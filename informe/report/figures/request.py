"""The parts of a figure that need no matplotlib: the request, each model's pen, and page one's dots."""

from itertools import accumulate
from typing import Any

from informe.records import Record
from informe.report.outline.practice import RuleOutcomes
from informe.results import Results
from informe.results.groups import Slice
from informe.results.models import ModelResult
from informe.wording.formatting import Formatter
from informe.wording.names import Names
from informe.wording.terms import terms

DOTS, ROWS = 1000, 20  # of the icon array
_MOST_LETTERS = 40  # of a model's or a column's name
# After Okabe and Ito, darkened so that names written in them can be read.
_COLOURS = ("#0b5fa5", "#c24e00", "#007a5e", "#a03a88", "#8a6a00", "#2a7f9e", "#5b4bb0")
# Lines and markers tell the models apart in grey.
_DASHES: tuple[Any, ...] = ("-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (5, 1.2, 1.2, 1.2)))
_MARKERS = "osD^v"


class Pen(Record):
    """The colour, line style and marker of one model, in every figure and table."""

    colour: str
    dashes: Any
    marker: str


def pen(index: int) -> Pen:
    """Return the pen of the model at this position in the report."""
    return Pen(*(choices[index % len(choices)] for choices in (_COLOURS, _DASHES, _MARKERS)))


class FigureRequest(Record):
    """All that it takes to draw a figure, in this process or in another."""

    id: str  # of its <svg> in the page
    drawing: str
    subjects: tuple[Any, ...]
    caption: str  # what it shows for these data, as plain text
    results: Results
    names: Names
    formatter: Formatter

    @property
    def words(self) -> dict[str, Any]:
        """The drawing's entry in terms.toml, with its title and its file name."""
        return dict(terms()["drawings"][self.drawing])

    @property
    def models(self) -> list[str]:
        """The printed names of the models that the figure is about, unless it is about all of them."""
        if self.words.get("of_all_models"):
            return []
        return [self.names.model(each.name, _MOST_LETTERS) for each in self.subjects_of_type(ModelResult)]

    @property
    def columns(self) -> list[str]:
        """The printed name of the column that splits the figure's cases, if there is one."""
        return [self.names.label(each.column, _MOST_LETTERS) for each in self.subjects_of_type(Slice)[:1]]

    @property
    def title(self) -> str:
        """The title of the figure when it is saved alone."""
        title = str(self.words["title"])
        for column in self.columns:
            title = terms()["figures"]["by_column"].format(title=title, column=column)
        # The panels of several models name them.
        return f"{title}: {self.models[0]}" if len(self.models) == 1 else title

    def subjects_of_type(self, kind: type) -> list[Any]:
        """Return the subjects of one type, also those that are inside a list."""
        lists = (subject if isinstance(subject, list | tuple) else [subject] for subject in self.subjects)
        return [each for subjects in lists for each in subjects if isinstance(each, kind)]


class IconArray(Record):
    """The thousand dots of page one, grouped by what happens to each case."""

    places: dict[str, range]  # of each outcome's dots, counted down the columns
    cases_per_dot: int
    left_out: int  # true negatives that there is no room for

    @property
    def paths(self) -> dict[str, str]:
        """For each outcome, an SVG path with a short stroke for each dot."""
        return {
            cell: "".join(f"M{k // ROWS} {k % ROWS}h.01" for k in places)
            for cell, places in self.places.items()
        }

    @property
    def is_scaled(self) -> bool:
        """Whether a dot stands for more than one case."""
        return self.cases_per_dot > 1


def icon_array(outcomes: RuleOutcomes, scale: int) -> IconArray:
    """Share out the dots. Each is `scale` cases, times ten until all but the true negatives fit."""
    matrix = outcomes.outright
    shown = {"tp": matrix.tp, "fn": matrix.fn, "fp": matrix.fp, "review": outcomes.review.n}
    while sum(shown.values()) > DOTS * scale:
        scale *= 10
    counts = {cell: max(round(cases / scale), int(cases > 0)) for cell, cases in shown.items()}
    counts[max(counts, key=lambda cell: counts[cell])] -= max(0, sum(counts.values()) - DOTS)
    counts["tn"] = DOTS - sum(counts.values())
    ends = accumulate(counts.values())
    places = {cell: range(end - counts[cell], end) for cell, end in zip(counts, ends, strict=True)}
    return IconArray(places, scale, round(outcomes.counts.n) - DOTS * scale)
