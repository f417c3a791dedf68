"""What the log says besides calls: sessions, policy changes, audit findings, approvals, launches and failures."""

from collections import Counter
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
    approver: str | None
    action: str | None


@dataclass(frozen=True)
class Withheld:
    """What `guard launch` kept from an agent, or refused."""

    state: str
    server: str
    tool: str | None
    cause: str | None
    count: int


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
        self._launches = set[tuple[datetime, tuple[str, str, str | None, str | None]]]()
        self._approvals = set[Approval]()
        self._policies: dict[tuple[PolicyChange, str | None], bool] = {}
        self._audits: dict[tuple[str | None, str | None], AuditEntry] = {}

    def add(self, entry: EventEntry) -> None:
        time, project = entry["ts"], entry.get("project")
        host = entry.get("host")
        if entry["event"] == "audit":
            if time >= self._audits.get((project, host), entry)["ts"]:
                self._audits[project, host] = entry
        elif entry["event"] == "policy":
            load = PolicyChange(stamp(time), project, entry.get("policy"), tuple(entry["files"]), entry.get("error"))
            self._policies[load, host] = entry["changed"]
        elif time < self._since:
            return
        elif entry["event"] == "session":
            self._sessions.add(hash((entry["agent"], entry.get("conversation") or time)))
        elif entry["event"] == "failure":
            self._failures.add((time, entry["cause"]))
        elif entry["event"] == "approval":
            details = entry.get("until"), entry.get("approver"), entry.get("action")
            self._approvals.add(Approval(stamp(time), project, entry["code"], entry["state"], *details))
        elif entry["event"] == "launch":
            self._launches.add((time, (entry["state"], entry["server"], entry.get("tool"), entry.get("cause"))))

    def sessions(self) -> int:
        return len(self._sessions)

    def failures(self) -> list[HookFailure]:
        counts = Counter(sorted(cause for _, cause in self._failures))
        return [HookFailure(cause, count) for cause, count in counts.most_common()]

    def withheld(self) -> list[Withheld]:
        counts = Counter(sorted((what for _, what in self._launches), key=str))
        return [Withheld(*what, count) for what, count in counts.most_common()]

    def approvals(self) -> list[Approval]:
        return sorted(self._approvals, key=lambda approval: (approval.ts, approval.code, approval.state))

    def policy_changes(self) -> list[PolicyChange]:
        """A change made while no daemon ran shows as a first load of a policy that the project has not had before."""
        changes, since = [], stamp(self._since)
        known: dict[object, set[tuple[str | None, str | None]]] = {}
        for load, host in sorted(self._policies, key=lambda pair: pair[0].ts):
            before = known.setdefault((load.project, host), set(known.get((load.project, None), ())))
            unseen = (load.policy, load.error) not in before and (before or load.error)
            if load.ts >= since and (self._policies[load, host] or unseen):
                changes.append(load)
            before.add((load.policy, load.error))
        return changes

    def findings(self) -> list[OpenFinding]:
        """Those of each project's last audit, however long ago it was: they are still open."""
        found = {OpenFinding(audit.get("project"), **one) for audit in self._last_audits() for one in audit["findings"]}
        return sorted(
            found, key=lambda one: (-_SEVERITIES.get(one.severity, 0), one.file, one.server, one.rule, str(one))
        )

    def audit_errors(self) -> list[str]:
        return sorted({error for audit in self._last_audits() for error in audit["errors"]})

    def _last_audits(self) -> list[AuditEntry]:
        """One for each project and machine. One that names no host is outdated by any later one."""
        latest = {audit.get("project"): audit for audit in sorted(self._audits.values(), key=lambda one: one["ts"])}
        return [audit for (project, host), audit in self._audits.items() if host or audit is latest[project]]
