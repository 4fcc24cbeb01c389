"""The base of the package's immutable dataclasses.

`@dataclass(frozen=True)` writes and compiles six methods for each class, on every start. Here only
`__init__` is compiled, and the other five are shared. benchmarks/tricks.py measures what that saves.
"""

from dataclasses import FrozenInstanceError, dataclass, field, fields
from typing import Any, dataclass_transform


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record:
    """Each subclass is a frozen dataclass, which works with `dataclasses.replace`, `field` and `fields`.

    One that holds arrays is declared as `class Tally(Record, eq=False)`, and is then equal only to itself.
    """

    def __init_subclass__(cls, *, eq: bool = True, kw_only: bool = False) -> None:
        super().__init_subclass__()
        dataclass(cls, repr=False, eq=False, kw_only=kw_only)
        if not eq:
            cls.__eq__, cls.__hash__ = object.__eq__, object.__hash__  # type: ignore[method-assign]

    def __setattr__(self: Any, name: str, value: object) -> None:
        """Let `__init__` set each field once, and refuse any other assignment."""
        if name in self.__dict__ or name not in self.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot assign to {name!r}")
        self.__dict__[name] = value

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError(f"cannot delete {name!r}")

    def __eq__(self, other: object) -> bool:
        return _compared(self) == _compared(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(_compared(self))

    def __repr__(self: Any) -> str:
        shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
        return f"{type(self).__qualname__}({', '.join(shown)})"


def _compared(record: Any) -> tuple[object, ...]:
    """Return the values of the fields that decide whether two records are equal."""
    return tuple(getattr(record, each.name) for each in fields(record) if each.compare)
