"""Every kind of finding, in a table for each command. What looks for them lives with that command."""

from collections.abc import Mapping
from dataclasses import dataclass

from guard.model import FindingRule, Severity
from guard.text import printable


@dataclass(frozen=True)
class Defect:
    """What a check saw, before it is given a file and a line."""

    rule: FindingRule
    message: str
    """Holds no secret."""
    subject: str = ""
    """The key, argument or variable that it is about. That may hold a secret, and is never shown."""
    severity: Severity | None = None
    """Where it is not the rule's."""

    def __str__(self) -> str:
        return printable(f"{self.rule.id}: {self.message}. {self.rule.remedy}")


def rules_in(module: Mapping[str, object]) -> dict[str, FindingRule]:
    """By id, in the order in which they are written."""
    return {rule.id: rule for rule in module.values() if isinstance(rule, FindingRule)}
