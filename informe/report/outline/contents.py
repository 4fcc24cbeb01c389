"""Decide which sections are printed, in what order, and whether in the body or in the annex."""

from collections.abc import Collection, Iterator, Mapping
from string import ascii_uppercase
from typing import Literal

from informe.records import Record

Place = Literal["body", "annex", "screen"]  # what is only for the screen has no number


class PlannedSection(Record):
    """A section that a report may have, and where it goes by default."""

    id: str  # of its part of the outline, its template and its heading
    place: Place  # unless the context brings it forward
    part_of: str | None = None  # omitting that one omits this too
    is_check: bool = False  # the body states its finding even if its evidence is in the annex


# In reading order, which holds within the body and within the annex.
PLAN = (
    PlannedSection("summary", "body"),
    PlannedSection("explorer", "screen"),
    PlannedSection("model", "body"),
    PlannedSection("data", "body"),
    PlannedSection("reading", "annex", part_of="data"),
    PlannedSection("audit", "body"),
    PlannedSection("stability", "annex", part_of="audit"),
    PlannedSection("estimates", "body"),
    PlannedSection("recommendation", "body"),
    PlannedSection("cost_details", "annex", part_of="recommendation"),
    PlannedSection("other_costs", "annex", part_of="recommendation"),
    PlannedSection("matrices", "body"),
    PlannedSection("indicators", "body"),
    PlannedSection("other_indicators", "annex", part_of="indicators"),
    PlannedSection("scores", "annex"),
    PlannedSection("thresholds", "annex"),
    PlannedSection("roc", "body"),
    PlannedSection("class_curves", "body"),
    PlannedSection("hull", "annex", part_of="roc"),
    PlannedSection("ranking", "annex"),
    PlannedSection("decision_curve", "annex"),
    PlannedSection("comparison", "annex", is_check=True),
    PlannedSection("calibration", "annex", is_check=True),
    PlannedSection("class_calibration", "annex", is_check=True),
    PlannedSection("grades", "annex", is_check=True),
    PlannedSection("partitions", "annex", is_check=True),
    PlannedSection("features", "annex", is_check=True),
    PlannedSection("groups", "body"),
    PlannedSection("group_details", "annex", part_of="groups"),
    PlannedSection("segments", "body"),
    PlannedSection("periods", "annex", is_check=True),
    PlannedSection("checks", "body"),
    PlannedSection("others", "annex"),
    PlannedSection("other_criteria", "annex", part_of="criteria"),
    PlannedSection("glossary", "annex"),
    PlannedSection("method", "annex"),
    PlannedSection("provenance", "annex"),
    PlannedSection("criteria", "body"),
    PlannedSection("signatures", "body"),
)


class Section(Record):
    """A section as it is printed: numbered, titled and placed."""

    id: str
    title: str
    place: Place
    number: str  # a letter, in the annex
    content: object
    opens_with_finding: bool
    extends: str | None  # the section of the body that this one, in the annex, gives the details of


class Contents(Record):
    """The table of contents. Iterating over it gives the body and then the annex."""

    body: tuple[Section, ...]
    annex: tuple[Section, ...]
    on_screen: tuple[str, ...]
    omitted: tuple[str, ...]  # the titles of what this report would have had

    def __iter__(self) -> Iterator[Section]:
        return iter((*self.body, *self.annex))

    def __contains__(self, key: str) -> bool:
        return key in self.on_screen or bool(self.among(key))

    def among(self, *keys: str | None) -> list[Section]:
        """Return the printed sections that have one of these ids, in reading order."""
        return [section for section in self if section.id in keys]


def contents(
    parts: Mapping[str, object], titles: Mapping[str, str], leading: Collection[str], omit: Collection[str]
) -> Contents:
    """Place and number the sections that have content and are not omitted.

    `parts` maps each section's id to its content, if any. The `leading` sections go in the body, whatever the
    plan says.
    """
    places = {each.id: "body" if each.id in leading else each.place for each in PLAN}
    wanted = [each for each in PLAN if not {each.id, each.part_of} & set(omit)]
    checks = [each.id for each in wanted if each.is_check and places[each.id] == "annex" and parts[each.id]]
    parts = {**parts, "checks": tuple(checks)}
    gathered = () if "checks" in omit else checks

    def placed(place: Place) -> list[PlannedSection]:
        return [each for each in wanted if parts[each.id] and places[each.id] == place]

    def section(planned: PlannedSection, place: Place, number: str) -> Section:
        key = planned.id
        is_in_checks = key in gathered
        extends = "checks" if is_in_checks else planned.part_of if place == "annex" else None
        opens_with_finding = planned.is_check and not is_in_checks
        return Section(key, titles[key], place, number, parts[key], opens_with_finding, extends)

    dropped = [each.id for each in PLAN if parts[each.id] and each not in wanted]
    annex = placed("annex")
    if "annex" in omit:
        annex, dropped = [], [*dropped, "annex"]
    return Contents(
        body=tuple(section(each, "body", str(k)) for k, each in enumerate(placed("body"), 1)),
        annex=tuple(section(each, "annex", ascii_uppercase[k]) for k, each in enumerate(annex)),
        on_screen=tuple(each.id for each in placed("screen")),
        omitted=tuple(titles[key] for key in dropped),
    )
