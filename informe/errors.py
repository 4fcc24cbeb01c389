"""The refusal that users see: a code, the facts, and the options that would settle it."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from informe.messages import Message
from informe.records import Record
from informe.urls import with_passwords_hidden

MOST_CHOICES = 12


class Choice(Record):
    """One way to settle a refusal: the options to add to the call, and when they are the right ones."""

    options: Mapping[str, Any]  # by keyword, as `evaluate` takes them
    condition: Message  # a clause that goes on from «Si»


class InputError(ValueError):
    """The data or the settings cannot give a trustworthy report.

    `code` names the cause in English, and `facts` holds what was found. The text is in Spanish: it is the
    entry of that code in `templates/messages/`, followed by a line for each choice, the likeliest first.
    """

    def __init__(self, code: str, /, choices: Iterable[Choice] = (), **facts: Any) -> None:
        super().__init__(code)
        self.code = code
        # A database's URL may be typed where a file, a command or a flag was expected.
        self.facts = {key: with_passwords_hidden(v) if isinstance(v, str) else v for key, v in facts.items()}
        self.choices = tuple(choices)[:MOST_CHOICES]

    @property
    def alternatives(self) -> list[dict[str, Any]]:
        """Return the keywords of each choice. Added to the call, each settles the refusal in one way."""
        return [dict(choice.options) for choice in self.choices]

    @property
    def cause(self) -> Message:
        """Return the message without the choices."""
        return Message(self.code, **self.facts)

    def __str__(self) -> str:
        if not self.choices:
            return str(self.cause)
        return str(Message("cause_and_choices", cause=self.cause, offered=self.choices))

    def __reduce__(self) -> tuple[Any, ...]:
        """Keep the facts when the error is copied or sent to another process."""
        return partial(type(self), self.code, self.choices, **self.facts), ()
