"""Boxes for the options that are typed as `edad=40` or `auc>=0,75`, so that only the value is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from informe.guidance.preview import Preview
from informe.messages import Message
from informe.options import Option, help_texts
from informe.records import Record

_OF_EACH_MODEL = ("threshold", "unit", "cost_use", "names")
WITH_BOXES = (*_OF_EACH_MODEL, "criteria", "bands", "reference")
_CUTS_OFFERED = 3


class Boxes(Record):
    """A labelled row of boxes. Each box that is filled in gives the entry `prefix` + its text."""

    label: str
    prefix: str
    texts: tuple[str, ...] = ("",)
    choices: tuple[str, ...] = ()  # if there are any, the text is chosen and not typed
    group: str | None = None  # the column that has to be a group for the row to apply


def boxes_for(
    option: Option,
    entries: Sequence[str],
    models: Sequence[str],
    spare: Sequence[str],
    preview: Preview | None,
) -> tuple[tuple[Boxes, ...], tuple[str, ...]]:
    """Return an option's rows with its entries filled in, and the entries that fit in none.

    `spare` names the columns that are neither the truth nor a model.
    """
    rows = {row.prefix: row for row in _empty_rows(option, models, spare, preview)}
    texts: dict[str, list[str]] = {}
    others = []
    for entry in entries:
        prefix = _prefix_of(entry, rows, option)
        if prefix is None:
            others.append(entry)
            continue
        rows.setdefault(prefix, Boxes(prefix.removesuffix("=") or str(Message("every_model")), prefix))
        texts.setdefault(prefix, []).append(entry.removeprefix(prefix))
    if not rows and option.metavar.startswith("["):
        rows[""] = Boxes(str(Message("every_model")), "")
    filled = (replace(row, texts=_padded(option, texts.get(prefix, []))) for prefix, row in rows.items())
    return tuple(filled), tuple(others)


def entries_in(prefixes: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Return the entries that some submitted boxes stand for."""
    return [prefix + text.strip() for prefix, text in zip(prefixes, texts, strict=False) if text.strip()]


def _empty_rows(
    option: Option, models: Sequence[str], spare: Sequence[str], preview: Preview | None
) -> list[Boxes]:
    """List the rows that an option offers: one for each model, usual criterion or possible group."""
    if option.keyword == "criteria":
        return [Boxes(label, prefix) for prefix, label in help_texts()["usual_criteria"].items()]
    if option.keyword in _OF_EACH_MODEL:
        return [Boxes(name, f"{name}=") for name in models]
    if preview is None:
        return []
    if option.keyword == "bands":
        return [Boxes(name, f"{name}=", group=name) for name in spare if name in preview.numeric]
    labelled = (name for name in spare if name in preview.values and name not in preview.numeric)
    return [Boxes(name, f"{name}=", choices=preview.values[name], group=name) for name in labelled]


def _prefix_of(entry: str, rows: Mapping[str, Boxes], option: Option) -> str | None:
    """Return the prefix of the row in which an entry belongs, or None for a criterion that has no row."""
    if known := [prefix for prefix in rows if prefix and entry.startswith(prefix)]:
        return max(known, key=len)
    return None if option.keyword == "criteria" else entry[: entry.find("=") + 1]


def _padded(option: Option, texts: Sequence[str]) -> tuple[str, ...]:
    """Add the empty boxes that a row needs. Bands always have room for another cut."""
    size = max(_CUTS_OFFERED, len(texts) + 1) if option.keyword == "bands" else 1
    return (*texts, *[""] * (size - len(texts)))
