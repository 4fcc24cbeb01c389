"""The types of the settings that shape the document: texts, names, sections, signers and colour."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from informe.errors import InputError
from informe.maxima import (
    LONGEST_PROSE,
    LONGEST_UNIT,
    MOST_SIGNERS,
)
from informe.settings import notation
from informe.settings.notation import sections_to_omit
from informe.settings.values import at_most, if_typed, model_and_value, read_line, read_names, read_text


def _units(value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping):
        value = dict(map(model_and_value, read_names(value)))
    return {str(column): at_most(read_line(unit), LONGEST_UNIT) for column, unit in value.items()}


def _model_names(value: Any) -> dict[str, str]:
    """Read the name that the report gives each model."""
    pairs = value.items() if isinstance(value, Mapping) else map(_model_and_name, read_names(value))
    names: dict[str, str] = {}
    for model, typed in pairs:
        name = "" if typed is None else read_line(typed)
        if not notation.folded(name):
            raise InputError("empty_model_name", model=model)
        if names.setdefault(str(model), name) != name:
            raise InputError("model_named_twice", model=model)
    return names


def _model_and_name(text: str) -> tuple[str, str]:
    """Split at the first = outside brackets, since both sides may hold one: `P(y=1)=Vecinos, k=5`."""
    masked = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", lambda match: " " * len(match[0]), text)
    if (at := masked.find("=")) < 0:
        raise InputError("malformed_pair", text=text, form="COL=TEXTO")
    return text[:at].strip(), text[at + 1 :]


def _colour(value: Any) -> str:
    """Read a hexadecimal colour as `#rrggbb`."""
    digits = str(value).strip().lower().removeprefix("#")
    if not re.fullmatch(r"[0-9a-f]{6}|[0-9a-f]{3}", digits):
        raise InputError("not_a_colour", value=value)
    if len(digits) == 3:
        digits = "".join(2 * digit for digit in digits)
    return f"#{digits}"


def _prose(value: Any) -> str:
    """Read a long text. The items of a list become its paragraphs."""
    return at_most("\n\n".join(read_names(value)).strip(), LONGEST_PROSE)


def _sections(value: Any) -> tuple[str, ...]:
    """Read headings as ids of sections, sorted so that their order does not change the report's id."""
    return tuple(
        sorted({key for name in notation.as_list(value) for key in sections_to_omit(read_text(name))})
    )


def _signers(value: Any) -> tuple[str, ...]:
    roles = tuple(map(read_line, notation.as_list(value)))
    if len(roles) > MOST_SIGNERS or not all(roles):
        raise InputError("bad_signers", most=MOST_SIGNERS)
    return roles


Line = Annotated[str, if_typed(read_line)]
Prose = Annotated[str, if_typed(_prose)]
Sections = Annotated[tuple[str, ...], if_typed(_sections)]
Signers = Annotated[tuple[str, ...], if_typed(_signers)]
ModelNames = Annotated[dict[str, str], if_typed(_model_names)]
Units = Annotated[dict[str, str], if_typed(_units)]

Colour = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$"), if_typed(_colour)]  # it goes into a style sheet
