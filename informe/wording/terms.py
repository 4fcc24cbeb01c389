"""The Spanish names of things, declared once in terms.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def terms() -> dict[str, Any]:
    return tomllib.loads((files("informe.templates") / "terms.toml").read_text(encoding="utf-8"))


def term(key: str) -> dict[str, Any]:
    """The words for a figure or a column, by its JSON key."""
    return next(
        dict(terms()[table][key]) for table in ("indicators", "measures", "columns") if key in terms()[table]
    )
