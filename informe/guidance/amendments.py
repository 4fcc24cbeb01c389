"""The answers that a user has chosen, kept as changes to the options so that each can be undone."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, Self

from informe.guidance.question import Answer
from informe.records import Record


class Amendment(Record):
    """What one answer changes in the options."""

    label: str
    before: dict[str, Any]  # only the options that it changes; None where one was not given
    after: dict[str, Any]

    @classmethod
    def of(cls, answer: Answer, options: Mapping[str, Any]) -> Self:
        """Return what an answer changes in the options to which it was offered."""
        after = {key: value for key, value in answer.options.items() if value != options.get(key)}
        return cls(answer.label, {key: options.get(key) for key in after}, after)

    @property
    def id(self) -> str:
        """What its button sends. A second click, or an old page, thus cannot answer another question."""
        return sha256(repr(self).encode()).hexdigest()[:12]

    def holds_in(self, options: Mapping[str, Any]) -> bool:
        """Tell whether the options still say what it added, which a later form may have changed."""
        for key, value in self.after.items():
            now = options.get(key)
            if now != value and (not _are_alike(now, value) or _without(self._added(key), now)):
                return False
        return True

    def undone_in(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the options without this answer. What other answers added to the same list stays."""
        undone = dict(options)
        for key, value in self.after.items():
            now = options.get(key)
            if now == value:
                undone[key] = self.before[key]
            elif _are_alike(now, value):
                undone[key] = _without(now, self._added(key)) or None
        return undone

    def _added(self, key: str) -> Any:
        """Return the entries that it added to a list or a table."""
        before, after = self.before[key], self.after[key]
        return _without(after, before) if _are_alike(before, after) else after


def _are_alike(one: object, other: object) -> bool:
    """Tell whether two values are both lists, or both tables."""
    return any(isinstance(one, kind) and isinstance(other, kind) for kind in (list | tuple, dict))


def _without(entries: Any, others: Any) -> Any:
    """Return a list or a table without the entries of another."""
    if isinstance(entries, dict):
        return {key: value for key, value in entries.items() if (key, value) not in others.items()}
    return [each for each in entries if each not in others]
