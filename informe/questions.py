"""Questions: refusals of data whose plain reading may be right, which `--confirmar` then keeps.

A code is a question if the messages have an entry `CODE_confirmed`. That entry states the plain reading, as a
clause with no facts. It words both the choice that is offered and the record of it in the report.
"""

from collections.abc import Sequence

from informe.errors import MOST_CHOICES, Choice, InputError
from informe.messages import Message, catalogue

_SUFFIX = "_confirmed"


def ask(question: InputError, confirmed: Sequence[str]) -> None:
    """Raise a question, with the plain reading as its last choice, unless that is already confirmed."""
    if question.code not in confirmed:
        keep = Choice({"confirmed": [*confirmed, question.code]}, plain_reading(question.code))
        raise InputError(question.code, [*question.choices[: MOST_CHOICES - 1], keep], **question.facts)


def plain_reading(code: str) -> Message:
    """Return the clause that states what confirming this question means."""
    return Message(code + _SUFFIX)


def confirmable_codes() -> list[str]:
    """List the codes of all the questions."""
    return sorted(code.removesuffix(_SUFFIX) for code in catalogue() if code.endswith(_SUFFIX))
