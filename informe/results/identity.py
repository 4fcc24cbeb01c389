"""The report's id: a short hash of its results, without the date or the product's own wording.

That wording has a checksum of its own. A sentence that does not match it is no longer the product's, so it
goes into the id like any other text, and edited results cannot pass for the original.
"""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from informe.results import Results

Document = dict[str, Any]  # results as JSON holds them

_SENTENCES = {"notices": "text", "criteria": "reason", "recommended_criteria": "reason"}  # in each item
_FACTS_OF_A_CONTEXT = ("base", "own", "falls_on_people")


@dataclass(frozen=True)
class _FactsAndWording:
    facts: Document
    wording: Document


def identified(results: Results) -> Results:
    """Return new results with their id and the checksum of their wording."""
    document = results.model_dump(mode="json")
    checksum = {"wording_checksum": wording_checksum(document)}
    document["provenance"] |= checksum
    provenance = results.provenance.model_copy(update=checksum)
    return results.model_copy(update={"provenance": provenance, "report_id": report_id(document)})


def wording_checksum(document: Document) -> str:
    """Hash the product's own sentences, which the id leaves out."""
    return _digest(_split_wording(document).wording)


def report_id(document: Document) -> str:
    """Compute the id of a document. It covers the wording too, unless that matches its checksum."""
    provenance = document.get("provenance", {})
    hashed = document
    if provenance.get("wording_checksum") == wording_checksum(document):
        hashed = _split_wording(document).facts
    undated = provenance | {"date": None, "wording_checksum": None}
    digits = _digest(hashed | {"report_id": None, "provenance": undated})
    return f"{digits[:4]}-{digits[4:8]}-{digits[8:12]}"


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


def _digest(document: Document) -> str:
    text = json.dumps(_without_blanks(document), sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _without_blanks(value: Any) -> Any:
    """Drop empty keys and write 1.0 as 1, so that neither a new key nor a JSON tool changes the id."""
    if isinstance(value, dict):
        items = ((key, _without_blanks(item)) for key, item in value.items())
        return {key: item for key, item in items if item is not False and item not in (None, [], {})}
    if isinstance(value, list):
        return [_without_blanks(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value
