"""A secret that was seen: where it stood, and what may be said of it."""

from dataclasses import dataclass
from typing import NamedTuple

MASKED = "[masked by guard]"
"""What the agent is shown in a secret's place."""


@dataclass(frozen=True, slots=True)
class Sighting:
    """Enough to know what to rotate. Never the value."""

    kind: str
    name: str = ""
    """The variable or setting that holds it."""
    file: str = ""
    """The dotenv file that it comes from."""

    def __str__(self) -> str:
        return f"{self.name} in {self.file}" if self.file else self.name or self.kind


class Span(NamedTuple):
    start: int
    end: int
    sighting: Sighting
