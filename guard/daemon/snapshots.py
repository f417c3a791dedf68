"""Keeps each project's snapshot current, and logs what changed."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from guard.audit.catalog import files_of_others
from guard.daemon.claude_state import ClaudeState, Version
from guard.daemon.freshness import PAUSE_NS, Observation, between_saves
from guard.daemon.recording import audit_record, policy_record
from guard.journal.records import AuditRecord, PolicyRecord
from guard.journal.writer import Journal
from guard.model import GuardError
from guard.project.locate import Project, find_project
from guard.project.policies import policy_files
from guard.project.snapshot import Snapshot, server_files, with_servers, without_servers

MAX_PROJECTS = 64
PATIENCE_SECONDS = 4
"""How long to try for a reading during which no file changes."""


@dataclass(slots=True)
class _Loaded:
    snapshot: Snapshot
    files: Observation
    state: Version | None = None
    """The last version of Claude Code's state file that the snapshot is known to have."""
    by_client: dict[str, Observation] = field(default_factory=dict)

    def files_for(self, client: str | None) -> Observation:
        if client is None:
            return self.files
        if client not in self.by_client:
            others = files_of_others(client, self.snapshot.catalog, self.snapshot.project.folders)
            self.by_client[client] = self.files.without(others)
        return self.by_client[client]


@dataclass
class _Slot:
    """A project's policy and its servers each have a lock, so that only an MCP call ever waits for MCP configs."""

    policy_lock: threading.Lock = field(default_factory=threading.Lock)
    servers_lock: threading.Lock = field(default_factory=threading.Lock)
    policy: _Loaded | None = None
    servers: _Loaded | None = None
    logged_policy: PolicyRecord | None = None
    logged_audit: AuditRecord | None = None
    used: float = field(default_factory=time.monotonic)


class Snapshots:
    def __init__(self, home: str, journal: Journal) -> None:
        self._home, self._journal = home, journal
        self._claude = ClaudeState(home)
        self._slots: dict[str, _Slot] = {}
        self._lock = threading.Lock()
        self.grown = threading.Event()
        """Set when there is a new project to watch."""

    def get(self, directory: str, *, servers: bool, client: str | None = None) -> Snapshot:
        """The snapshot as the files are now. Without `servers`, it has no MCP configs and no pins.

        For a `client`, configs that only other agents read may be as the watcher last saw them.
        """
        project = find_project(directory, self._home)
        slot = self._slots.get(project.directory) or self._add(project)
        slot.used = time.monotonic()
        snapshot = self._policy(slot, project)
        return self._servers(slot, snapshot, client) if servers else snapshot

    def refresh(self) -> None:
        """Reload and audit whatever has changed, and forget projects that are gone."""
        for directory, slot in self._listed():
            if not os.path.isdir(directory):
                with self._lock:
                    self._slots.pop(directory, None)
            else:
                with suppress(Exception):  # the next call meets the same fault, and reports it
                    self._servers(slot, self._policy(slot, find_project(directory, self._home)))

    def files(self) -> set[str]:
        projects = [slot.policy.snapshot.project for _, slot in self._listed() if slot.policy]
        return {path for project in projects for path in (*policy_files(project), *server_files(project))}

    def _listed(self) -> list[tuple[str, _Slot]]:
        with self._lock:
            return list(self._slots.items())

    def _add(self, project: Project) -> _Slot:
        with self._lock:
            if len(self._slots) >= MAX_PROJECTS:
                del self._slots[min(self._slots, key=lambda directory: self._slots[directory].used)]
            return self._slots.setdefault(project.directory, _Slot())

    def _policy(self, slot: _Slot, project: Project) -> Snapshot:
        if (loaded := slot.policy) and _policy_holds(loaded, project):
            return loaded.snapshot
        with slot.policy_lock:
            if (earlier := slot.policy) and _policy_holds(earlier, project):
                return earlier.snapshot
            loaded = _settled(policy_files(project), earlier, lambda files: _read_policy(project, files))
            if (record := policy_record(loaded.snapshot)) != slot.logged_policy:
                self._journal.write(project.main, "policy", {**record, "changed": slot.logged_policy is not None})
            slot.policy, slot.logged_policy = loaded, record
        if not earlier or earlier.snapshot.project != project:
            self.grown.set()
        return loaded.snapshot

    def _servers(self, slot: _Slot, base: Snapshot, client: str | None = None) -> Snapshot:
        state = self._claude.current()
        if (loaded := slot.servers) and _servers_hold(loaded, base, state, client):
            return loaded.snapshot
        with slot.servers_lock:
            if (earlier := slot.servers) and _servers_hold(earlier, base, state, client):
                return earlier.snapshot
            paths = [path for path in server_files(base.project) if path != self._claude.path]
            loaded = _settled(paths, earlier, lambda files: _read_servers(base, files, state))
            if (record := audit_record(loaded.snapshot)) != slot.logged_audit:
                self._journal.write(base.project.main, "audit", record)
            slot.servers, slot.logged_audit = loaded, record
        return loaded.snapshot


def _policy_holds(loaded: _Loaded, project: Project) -> bool:
    # A fault may lie in a folder's permissions, which no stamp shows.
    known = loaded.snapshot.project
    return not loaded.snapshot.problem and (known is project or known == project) and loaded.files.holds()


def _servers_hold(loaded: _Loaded, base: Snapshot, state: Version, client: str | None) -> bool:
    if state is not loaded.state and state.agrees(loaded.snapshot):
        loaded.state = state
    return loaded.snapshot.policy is base.policy and state is loaded.state and loaded.files_for(client).holds()


def _read_policy(project: Project, files: Observation) -> _Loaded | None:
    snapshot = without_servers(project)
    return None if snapshot.problem and _is_fresh(files) else _Loaded(snapshot, files)


def _read_servers(base: Snapshot, files: Observation, state: Version) -> _Loaded | None:
    snapshot = with_servers(base, {state.path: state.config} if state.config else {})
    return None if snapshot.pins_problem and _is_fresh(files) else _Loaded(snapshot, files, state)


def _is_fresh(files: Observation) -> bool:
    """A file that is broken and has only just changed may be half written."""
    return abs(time.time_ns() - files.changed_ns) < PAUSE_NS


def _settled(paths: Sequence[str], earlier: _Loaded | None, read: Callable[[Observation], _Loaded | None]) -> _Loaded:
    """A reading that no save has cut into. `read` gives None if what it saw may be half written."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    before = earlier.files if earlier else None
    while True:
        files = between_saves(paths, before)
        if (loaded := read(files)) and files.holds():
            return loaded
        if time.monotonic() > deadline:
            raise GuardError("a policy or an MCP config kept changing while it was read; try again")
        before = files
        time.sleep(0.005)
