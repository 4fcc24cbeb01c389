"""The report's id: a short hash of its results, without the date."""

import hashlib
import json
from typing import Any

from informe.results import Results


def identified(results: Results) -> Results:
    return results.model_copy(update={"report_id": report_id(results.model_dump(mode="json"))})


def report_id(stored: dict[str, Any]) -> str:
    undated = stored | {"report_id": None, "provenance": {**stored.get("provenance", {}), "date": None}}
    text = json.dumps(_without_blanks(undated), sort_keys=True, separators=(",", ":"))
    digits = hashlib.sha256(text.encode()).hexdigest()
    return f"{digits[:4]}-{digits[4:8]}-{digits[8:12]}"


def _without_blanks(value: Any) -> Any:
    """So that a key which a later version adds, empty, leaves the id alone; and 1.0 is 1 to any JSON tool."""
    if isinstance(value, dict):
        items = ((key, _without_blanks(item)) for key, item in value.items())
        return {key: item for key, item in items if item is not False and item not in (None, [], {})}
    if isinstance(value, list):
        return [_without_blanks(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
