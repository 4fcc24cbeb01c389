"""The report's id: a short hash of its results that is the same on any day and on any processor.

It leaves out the date, the product's own wording and the last digits of the figures, which depend on the
processor. The wording and the exact figures each have a checksum. Whatever does not match its checksum goes
into the id in full, so edited results cannot pass for the original. A document with no checksum is hashed in
full too.
"""

import hashlib
from typing import Any

from informe.records import Record
from informe.results import Results
from informe.results.canonical import CanonicalText, object_text

Document = dict[str, Any]  # results as JSON holds them

JUDGEMENTS = ("criteria", "recommended_criteria", "warning_criteria")  # the lists whose items give a reason
_SENTENCES = {"notices": "text"} | dict.fromkeys(JUDGEMENTS, "reason")  # in each item
_FACTS_OF_A_CONTEXT = ("base", "own", "falls_on_people")
_NOT_HASHED = {"date": None, "wording_checksum": None, "figures_checksum": None}  # of the provenance


class _FactsAndWording(Record):
    facts: Document
    wording: Document


def identified(results: Results) -> Results:
    """Return new results with their id and their checksums."""
    document = results.model_dump(mode="json")
    facts = _hashed_parts(_split_wording(document).facts)
    checksums = {"wording_checksum": wording_checksum(document), "figures_checksum": _exact_digest(facts)}
    provenance = results.provenance.model_copy(update=checksums)
    return results.model_copy(update={"provenance": provenance, "report_id": _id(_coarse_digest(facts))})


def wording_checksum(document: Document) -> str:
    """Hash the product's own sentences, which the id leaves out."""
    return _digest(CanonicalText(_split_wording(document).wording).exact())


def figures_checksum(document: Document) -> str:
    """Hash the facts with every digit of their figures. The result may differ on another processor."""
    return _exact_digest(_hashed_parts(_split_wording(document).facts))


def report_id(document: Document) -> str:
    """Compute the id of a document. It covers the wording and every digit, unless their checksums match."""
    provenance = document.get("provenance", {})
    if provenance.get("wording_checksum") != wording_checksum(document):
        return _id(_exact_digest(_hashed_parts(document)))
    facts = _hashed_parts(_split_wording(document).facts)
    digits = _exact_digest(facts)
    return _id(_coarse_digest(facts) if digits == provenance.get("figures_checksum") else digits)


def _id(digits: str) -> str:
    return f"{digits[:4]}-{digits[4:8]}-{digits[8:12]}"


def _hashed_parts(document: Document) -> dict[str, CanonicalText]:
    """Return the text under each key of a document, without its id, its date, its checksums or empty keys."""
    provenance = document.get("provenance", {}) | _NOT_HASHED
    hashed = document | {"report_id": None, "provenance": provenance}
    return {key: text for key, value in hashed.items() if not (text := CanonicalText(value)).is_blank}


def _exact_digest(parts: dict[str, CanonicalText]) -> str:
    """Hash these parts with every digit of their figures."""
    return _digest(object_text({key: text.exact() for key, text in parts.items()}))


def _coarse_digest(parts: dict[str, CanonicalText]) -> str:
    """Hash these parts with their figures rounded. The settings are given, so all their digits count."""
    settings = parts.get("settings", CanonicalText(None)).exact()
    figures = object_text({key: text.coarse() for key, text in parts.items() if key != "settings"})
    return _digest(f"[{settings},{figures}]")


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


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
