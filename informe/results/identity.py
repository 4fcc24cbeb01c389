"""The report's id: a short hash of its results that is the same on any day and on any processor.

It leaves out the date, the product's own wording and the last digits of the figures, which depend on the
processor. The wording and the exact figures each have a checksum. Whatever does not match its checksum goes
into the id in full, so edited results cannot pass for the original. A document with no checksum is hashed in
full too.
"""

import hashlib
import json
import math
from dataclasses import dataclass
from typing import Any

from informe.results import Results

Document = dict[str, Any]  # results as JSON holds them

JUDGEMENTS = ("criteria", "recommended_criteria", "warning_criteria")  # the lists whose items give a reason
_SENTENCES = {"notices": "text"} | dict.fromkeys(JUDGEMENTS, "reason")  # in each item
_FACTS_OF_A_CONTEXT = ("base", "own", "falls_on_people")
_NOT_HASHED = {"date": None, "wording_checksum": None, "figures_checksum": None}  # of the provenance

# The grid to which the id rounds a figure, in powers of two.
_BITS = 20  # about six significant digits
_FINEST = -30  # about 1e-9, so that a zero and its rounding error are one figure
_WHOLE_BITS = 40  # up to about 1e12 no step is over 1, so that counts stay exact
# Halves and short decimals are common figures, so no step ends on them: it ends at the golden section.
_OFFSET = (3 - math.sqrt(5)) / 2


@dataclass(frozen=True)
class _FactsAndWording:
    facts: Document
    wording: Document


def identified(results: Results) -> Results:
    """Return new results with their id and their checksums."""
    document = results.model_dump(mode="json")
    facts = _hashed_part(_split_wording(document).facts)
    checksums = {
        "wording_checksum": wording_checksum(document),
        "figures_checksum": figures_checksum(document),
    }
    provenance = results.provenance.model_copy(update=checksums)
    return results.model_copy(update={"provenance": provenance, "report_id": _id(_coarse_digest(facts))})


def wording_checksum(document: Document) -> str:
    """Hash the product's own sentences, which the id leaves out."""
    return _digest(_without_blanks(_split_wording(document).wording))


def figures_checksum(document: Document) -> str:
    """Hash the facts with every digit of their figures. The result may differ on another processor."""
    return _digest(_hashed_part(_split_wording(document).facts))


def report_id(document: Document) -> str:
    """Compute the id of a document. It covers the wording and every digit, unless their checksums match."""
    provenance = document.get("provenance", {})
    if provenance.get("wording_checksum") != wording_checksum(document):
        digits = _digest(_hashed_part(document))
    else:
        facts = _hashed_part(_split_wording(document).facts)
        digits = _digest(facts)
        if digits == provenance.get("figures_checksum"):
            digits = _coarse_digest(facts)
    return _id(digits)


def _id(digits: str) -> str:
    return f"{digits[:4]}-{digits[4:8]}-{digits[8:12]}"


def _coarse_digest(facts: Document) -> str:
    """Hash the facts with their figures rounded. The settings are given, so all their digits count."""
    figures = {key: value for key, value in facts.items() if key != "settings"}
    return _digest([facts.get("settings"), _coarse(figures)])


def _hashed_part(document: Document) -> Any:
    """Return a document without its id, its date, its checksums or its empty keys."""
    provenance = document.get("provenance", {}) | _NOT_HASHED
    return _without_blanks(document | {"report_id": None, "provenance": provenance})


def _coarse(value: Any) -> Any:
    """Round every number in a document to the id's grid.

    A JSON tool may write 1.0 as 1, so a number is rounded by its value and not by its type.
    """
    if not isinstance(value, float):
        if isinstance(value, dict):
            return {key: _coarse(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(_coarse, value))
        if type(value) is not int:
            return value
        if abs(value) < 2**_WHOLE_BITS:
            return float(value)
    if not abs(value) < 1e300:
        return value
    _, size = math.frexp(value)
    step = max(size - _BITS, _FINEST)
    if step > 0 and size <= _WHOLE_BITS:
        step = 0
    return math.ldexp(math.floor(math.ldexp(value, -step) + _OFFSET), step)


def _split_wording(document: Document) -> _FactsAndWording:
    """Separate the product's own sentences from everything else in a document."""
    facts = dict(document)
    wording: Document = {}
    provenance = document.get("provenance", {})
    for name, sentence in _SENTENCES.items():
        is_stock = name == "notices" and provenance.get("stock_notices")
        if is_stock or not provenance.get("own_templates"):  # or the sentences may be the user's
            items = document.get(name, [])
            wording[name] = [item.get(sentence) for item in items]
            facts[name] = [item | {sentence: None} for item in items]
    settings = document.get("settings", {})
    context = settings.get("context")
    if isinstance(context, dict) and context.get("base"):
        kept = (*_FACTS_OF_A_CONTEXT, *context.get("own", ()))
        wording["context"] = {key: words for key, words in context.items() if key not in kept}
        facts["settings"] = settings | {"context": {key: context.get(key) for key in kept}}
    return _FactsAndWording(facts, wording)


def _digest(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _without_blanks(value: Any) -> Any:
    """Drop empty keys and write 1.0 as 1, so that neither a new key nor a JSON tool changes the id."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, list):
        return list(map(_without_blanks, value))
    if isinstance(value, dict):
        items = zip(value, map(_without_blanks, value.values()), strict=True)
        return {key: item for key, item in items if item or (item is not False and item in (0, ""))}
    return value
