"""Sorts findings by the policy's `audit.ignore`, for the audit and the scan alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from guard.audit.formats import as_json
from guard.model import Finding
from guard.policy.layers import Policy
from guard.policy.schema import is_current
from guard.text import counted


@dataclass(frozen=True)
class Sifted:
    findings: list[Finding] = field(default_factory=list)
    ignored: list[dict[str, object]] = field(default_factory=list)
    """For the JSON report, each with its reason."""
    notes: list[str] = field(default_factory=list)


def sift(found: Iterable[tuple[Finding, Policy]], today: date) -> Sifted:
    sifted = Sifted()
    for finding, policy in found:
        layers = policy.looseners_of(finding.rule)
        entries = [entry for layer in layers for entry in layer.file.audit.ignore if entry.covers(finding)]
        if current := next((entry for entry in entries if is_current(entry.expires, today)), None):
            expires = current.expires.isoformat() if current.expires else None
            sifted.ignored.append({**as_json(finding), "reason": current.reason, "expires": expires})
        else:
            sifted.findings.append(finding)
            sifted.notes.extend(f'the exception for {e.rule} on "{e.server}" expired on {e.expires}' for e in entries)
    if hidden := len(sifted.ignored):
        sifted.notes.append(
            f"audit.ignore hides {counted(hidden, 'finding')}; --format json lists each with its reason"
        )
    return sifted
