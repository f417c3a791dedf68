"""What the log says besides calls: sessions, policy changes, audit findings, approvals and failures of the hook."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from guard.journal.entries import AuditEntry, EventEntry
from guard.journal.times import stamp
from guard.model import Severity

_SEVERITIES = {str(severity): severity for severity in Severity}


@dataclass(frozen=True)
class PolicyChange:
    ts: str
    project: str | None
    policy: str | None
    files: tuple[str, ...]
    error: str | None


@dataclass(frozen=True)
class OpenFinding:
    project: str | None
    rule: str
    severity: str
    server: str
    file: str
    message: str


@dataclass(frozen=True)
class Approval:
    ts: str
    project: str | None
    code: str
    state: str
    until: str | None


@dataclass(frozen=True)
class HookFailure:
    cause: str
    count: int


class Events:
    """Keeps sets, so a record that two copies of a log share counts once."""

    def __init__(self, since: datetime) -> None:
        self._since = since
        self._sessions = set[int]()
        self._failures = set[tuple[datetime, str]]()
        self._approvals = set[Approval]()
        self._policies: dict[PolicyChange, bool] = {}
        self._audits: dict[str | None, AuditEntry] = {}

    def add(self, entry: EventEntry) -> None:
        time, project = entry["ts"], entry.get("project")
        if entry["event"] == "audit":
            if time >= self._audits.get(project, entry)["ts"]:
                self._audits[project] = entry
        elif entry["event"] == "policy":
            load = PolicyChange(stamp(time), project, entry.get("policy"), tuple(entry["files"]), entry.get("error"))
            self._policies[load] = entry["changed"]
        elif time < self._since:
            return
        elif entry["event"] == "session":
            self._sessions.add(hash((entry["agent"], entry.get("conversation") or time)))
        elif entry["event"] == "failure":
            self._failures.add((time, entry["cause"]))
        elif entry["event"] == "approval":
            self._approvals.add(Approval(stamp(time), project, entry["code"], entry["state"], entry.get("until")))

    def sessions(self) -> int:
        return len(self._sessions)

    def failures(self) -> list[HookFailure]:
        counts = Counter(sorted(cause for _, cause in self._failures))
        return [HookFailure(cause, count) for cause, count in counts.most_common()]

    def approvals(self) -> list[Approval]:
        return sorted(self._approvals, key=lambda approval: (approval.ts, approval.code, approval.state))

    def policy_changes(self) -> list[PolicyChange]:
        """A change made while no daemon ran shows as a first load of a policy that the project has not had before."""
        changes, since = [], stamp(self._since)
        known = defaultdict[str | None, set[tuple[str | None, str | None]]](set)
        for load in sorted(self._policies, key=lambda load: load.ts):
            before = known[load.project]
            unseen = (load.policy, load.error) not in before and (before or load.error)
            if load.ts >= since and (self._policies[load] or unseen):
                changes.append(load)
            before.add((load.policy, load.error))
        return changes

    def findings(self) -> list[OpenFinding]:
        """Those of each project's last audit, however long ago it was: they are still open."""
        found = [OpenFinding(project, **one) for project, audit in self._audits.items() for one in audit["findings"]]
        return sorted(found, key=lambda one: (-_SEVERITIES.get(one.severity, 0), one.file, one.server, one.rule))

    def audit_errors(self) -> list[str]:
        return sorted({error for audit in self._audits.values() for error in audit["errors"]})
