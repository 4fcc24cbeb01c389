"""Results to JSON and back."""

import json

from pydantic import ValidationError

from informe.errors import InputError, quoted
from informe.results import SCHEMA_VERSION, Results


def to_json(results: Results) -> str:
    return results.model_dump_json(indent=1) + "\n"


def from_json(content: bytes, name: str) -> Results:
    try:
        stored = json.loads(content)
        version = stored["schema_version"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(
            f"{quoted(name)} no contiene los resultados de un informe. Se guardan con -o informe.json."
        ) from None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise InputError(f"{quoted(name)} procede de una versión más reciente de informe. Actualícelo.")
    try:
        return Results.model_validate(stored)
    except ValidationError as invalid:
        key = ".".join(map(str, invalid.errors()[0]["loc"]))
        raise InputError(
            f"Los resultados de {quoted(name)} están dañados en {quoted(key)}. Genere de nuevo el informe."
        ) from None
