"""What a finding is: something that the reader should know before acting, and how grave it is."""

from collections.abc import Mapping
from dataclasses import field
from enum import IntEnum

from informe.records import Record


class Gravity(IntEnum):
    """How much a finding weighs on the decision. It sets where page one tells it."""

    NOTE = 1  # it would not change the decision, so a crowded page may drop it
    CAVEAT = 2  # it limits what the figures mean
    WARNING = 3  # somebody should look into it; it opens the page if nothing is graver
    FAILURE = 4  # the model has failed or has got worse
    INVALIDATING = 5  # the figures themselves may be wrong


class Finding(Record):
    """A code, its gravity and the facts that give its size.

    The macro of that code in templates/text/findings.j2 takes the facts as keywords, and words the claim,
    its size and the next step.
    """

    code: str
    gravity: Gravity
    facts: Mapping[str, object] = field(default_factory=dict)

    @property
    def is_grave(self) -> bool:
        """Whether the model has failed, or the figures may be wrong."""
        return self.gravity >= Gravity.FAILURE

    @property
    def needs_attention(self) -> bool:
        """Whether it is a warning, or graver."""
        return self.gravity >= Gravity.WARNING

    @property
    def is_note(self) -> bool:
        """Whether a crowded page may drop it."""
        return self.gravity == Gravity.NOTE
