"""The options as the fields of a form, and a submitted form as options."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from informe.errors import InputError
from informe.guidance.boxes import WITH_BOXES, Boxes, boxes_for
from informe.guidance.interpretation import Interpretation
from informe.guidance.preview import Preview
from informe.messages import Message
from informe.options import OPTIONS, Option, Trait, help_texts
from informe.questions import confirmable_codes, plain_reading
from informe.reading.table import matching_names
from informe.records import Record
from informe.settings.notation import as_list
from informe.settings.validation import EVERY_COLUMN
from informe.shell import values_as_typed

# `columns` takes any number of its choices; `column`, `value` and `choice` take one. A `cost` is a number or
# a column, and `lines` has a value on each line.
Control = Literal[
    "column", "columns", "value", "number", "cost", "choice", "switch", "text", "paragraph", "lines", "upload"
]
_CONTROL_OF_USAGE: dict[str, Control] = {
    "": "switch",
    "COL": "column",
    "COL…": "columns",
    "CÓDIGO…": "columns",
    "VALOR": "value",
    "N": "number",
    "P": "number",
    "COSTE": "number",
}
SWITCHED_ON = "true"
_MAY_NAME_A_MODEL = ("truth", "models", "lower_is_positive", "grade", "confidence", "confirmed")


class Field(Record):
    """An option as the page asks for it."""

    keyword: str
    label: str
    hint: str
    control: Control
    choices: dict[str, str]  # the label of each value that may be chosen
    values: tuple[str, ...]  # what it holds now; for an upload, the name of the file
    example: str  # empty unless it is a number
    rows: tuple[Boxes, ...] = ()  # if there are any, they stand in for the lines
    other_lines: tuple[str, ...] | None = None  # those that fit in no row, or None if all can


class Purpose(Record):
    """The fields that serve one end, such as comparing groups."""

    key: str
    title: str
    fields: tuple[Field, ...]


def purposes(
    options: Mapping[str, Any], preview: Preview | None, read: Interpretation | None = None
) -> list[Purpose]:
    """Return every field of the page, by purpose, filled in with these options."""
    return [
        Purpose(key, each["title"], tuple(field(name, options, preview, read) for name in each["options"]))
        for key, each in help_texts()["purposes"].items()
    ]


def field(
    keyword: str, options: Mapping[str, Any], preview: Preview | None, read: Interpretation | None = None
) -> Field:
    """Return an option's field. What it holds is among its choices, so that submitting loses nothing."""
    option = OPTIONS[keyword]
    control, values = _control(option), _texts(option, options.get(keyword))
    choices = _choices(option, options, preview)
    taken = {read.truth, *(model.source for model in read.models)} if read else set()
    if control in ("column", "columns", "cost") and keyword not in _MAY_NAME_A_MODEL:
        choices = {name: label for name, label in choices.items() if name not in taken}
    if control in ("column", "columns", "value", "choice"):
        choices |= {text: text for text in values if text not in choices}
    example = option.example.strip('"') if control == "number" else ""
    plain = Field(keyword, option.label, option.hint, control, choices, values, example)
    if keyword not in WITH_BOXES:
        return plain
    models = [model.name for model in read.models] if read else field("models", options, None).values
    spare = [name for name in preview.header if name and name not in taken] if preview else []
    rows, others = boxes_for(option, values, models, spare, preview)
    if read and read.positive is None and keyword == "criteria":  # the other figures would need a class
        rows = tuple(row for row in rows if any(row.texts) or row.prefix == "exactitud>=")
    return replace(plain, rows=rows, other_lines=others if keyword == "criteria" else None)


def is_of_use(shown: Field, read: Interpretation | None) -> bool:
    """Tell whether a field holds something, or else could with these data."""
    has_many_classes = read is not None and read.positive is None
    is_idle = has_many_classes and Trait.TWO_CLASSES in OPTIONS[shown.keyword].traits
    is_chosen = shown.control in ("column", "columns") or shown.keyword in WITH_BOXES
    return bool(shown.values) or not (is_idle or (is_chosen and not shown.choices and not shown.rows))


def with_form(options: Mapping[str, Any], submitted: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Lay the texts of the submitted fields, by keyword, over the options. An emptied field is removed.

    A form never names a file: uploads, and the options that are not on the page, are ignored.
    """
    updated = dict(options)
    for keyword in filter(OPTIONS.__contains__, submitted):
        option = OPTIONS[keyword]
        control, before = _control(option), _texts(option, options.get(keyword))
        if control == "upload" or Trait.NOT_ON_PAGE in option.traits:
            continue
        texts = _entries(control, submitted[keyword])
        # Boxes come in the page's order, but the one given matters: the first model is the one validated.
        if control == "columns" or keyword in WITH_BOXES:
            texts = list(dict.fromkeys([*(text for text in before if text in texts), *texts]))
        if texts == _entries(control, before):
            continue  # what came from a settings file keeps its form, such as a table
        if not texts:
            del updated[keyword]
        elif option.names_a_path(texts[0]):
            raise InputError("unknown_context", name=texts[0], known=list(option.choices))
        else:
            updated[keyword] = control == "switch" or (texts if option.repeated else texts[0])
    return updated


def _entries(control: Control, texts: Sequence[str]) -> list[str]:
    """Return the values that a control's texts hold, without blank ones."""
    if control == "lines":
        texts = [line for text in texts for line in text.splitlines()]
    return [text.replace("\r\n", "\n").strip() for text in texts if text.strip()]


def _control(option: Option) -> Control:
    """Choose the kind of control from how the option is declared."""
    if Trait.PATH in option.traits:
        return "upload"
    if option.choices or option.keyword == "sheet":
        return "choice"
    if Trait.PROSE in option.traits:
        return "paragraph"
    control = _CONTROL_OF_USAGE.get(option.usage.partition(" ")[2], "lines" if option.repeated else "text")
    return "cost" if control == "number" and Trait.COLUMN in option.traits else control


def _texts(option: Option, value: Any) -> tuple[str, ...]:
    """Return the texts that stand for an option's value in its field."""
    if value is None or value is False:
        return ()
    if not option.metavar:
        return (SWITCHED_ON,)
    if isinstance(value, Mapping) and option.traits & (Trait.PATH | Trait.TOML_PATH):
        return (str(Message("table_of_the_settings")),)
    if Trait.PATH in option.traits:
        return (Path(value).name,)
    if Trait.PROSE in option.traits:
        return ("\n\n".join(map(str, as_list(value))),)
    return tuple(filter(None, values_as_typed(option, value)))


def _choices(option: Option, options: Mapping[str, Any], preview: Preview | None) -> dict[str, str]:
    """Return what may be chosen in an option's field: its words, or the file's sheets, columns or values."""
    if option.keyword == "confirmed":
        # This one is never asked: the report only warns, and so its box has to be there beforehand.
        codes = [
            *as_list(options.get("confirmed") or []),
            *(["immature_outcomes"] if options.get("date") else []),
        ]
        return {code: str(plain_reading(code)) for code in codes if code in confirmable_codes()}
    if option.choices or preview is None:
        return option.choices
    names: Sequence[str] = ()
    if option.keyword == "sheet":
        names = preview.sheets
    elif option.keyword == "positive":
        truth = matching_names(str(options.get("truth", "")), list(preview.values))
        names = preview.values[truth[0]] if truth else ()
    elif _control(option) in ("column", "columns", "cost"):
        names = preview.header
    every = {EVERY_COLUMN: str(Message("every_column"))} if option.keyword == "features" else {}
    return every | {name: name for name in names if name}
