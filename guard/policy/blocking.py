"""Which of the audit's findings a policy ignores, and which stop calls to their server."""

import json
from collections.abc import Iterator
from datetime import date

from guard.model import Finding, Match, Severity, Verdict
from guard.policy.layers import Layer, Policy
from guard.policy.schema import is_current
from guard.text import printable


def ignoring(policy: Policy, finding: Finding, today: date) -> tuple[Layer, ...]:
    """The layers with a current `audit.ignore` entry for `finding`."""
    return tuple(
        layer
        for layer in policy.looseners_of(finding.rule)
        for entry in layer.ignored.find(finding.server)
        if entry.covers(finding) and is_current(entry.expires, today)
    )


def blocking(policy: Policy, finding: Finding, today: date) -> Iterator[Match]:
    """A match for each opinion by which `finding` stops calls to its server."""
    reason = printable(f'server "{finding.server}" in {finding.file}: {finding.message.rstrip(".")}. {finding.remedy}')
    ignore = json.dumps({"rule": finding.rule, "server": finding.server, "reason": "…"}, ensure_ascii=False)
    change = f'"audit": {{"ignore": [{ignore}]}}'
    waivers = ignoring(policy, finding, today)
    levels = {layer: level for layer in policy.layers if (level := layer.file.audit.block_on)}
    for layer, level in levels.items():
        if level != "never" and finding.severity >= Severity[level.upper()] and layer not in waivers:
            yield policy.entry(layer, finding.rule, Verdict.DENY, reason, change)
    lifted = waivers or any(levels.get(layer) == "never" for layer in policy.looseners_of(finding.rule))
    if finding.severity is Severity.HIGH and not lifted:
        yield policy.default(finding.rule, Verdict.DENY, reason, change)
