"""A refusal to guess: why, and the options that give each reading of the data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from informe.errors import InputError
from informe.options import OPTIONS
from informe.shell import command_line

MOST_READINGS = 12


@dataclass(frozen=True)
class Alternative:
    condition: str  # under which it is the right reading; it goes on from «Si»
    options: Mapping[str, str | Sequence[str]]  # by keyword

    def __str__(self) -> str:
        return f"  Si {self.condition}: {command_line(*self._arguments())}"

    def _arguments(self) -> Iterator[str]:
        for keyword, values in self.options.items():
            flag = OPTIONS[keyword].flag
            for value in [values] if isinstance(values, str) else values:
                yield from [f"{flag}={value}"] if value.startswith("-") else [flag, value]


class AmbiguityError(InputError):
    """The likeliest reading comes first."""

    def __init__(self, cause: str, alternatives: Sequence[Alternative] = ()) -> None:
        self.readings = alternatives[:MOST_READINGS]
        lead = f"{cause} Añada lo que corresponda." if alternatives else cause
        super().__init__("\n".join([lead, *map(str, self.readings)]))
