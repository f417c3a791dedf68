"""Keeps pins in the lock file, and compares a server with its pin."""

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from guard import state
from guard.findings import scan as rules
from guard.jsonc import Json
from guard.model import Finding, FindingRule, GuardError
from guard.policy.pins import Pin, Pins, dump_pins, read_pins
from guard.programs.mcp.entries import servers
from guard.project.locate import Project
from guard.project.snapshot import pin_files
from guard.scan import drift
from guard.scan.listing import Kind, Listing, Offered
from guard.scan.pinning import pin_of, pinned
from guard.scan.settings import Outcome
from guard.scan.target import ScanTarget
from guard.text import write_atomically


@dataclass(frozen=True)
class PinChange:
    finding: Finding
    diff: tuple[str, ...]


def lock_files(project: Project, chosen: Path | None) -> list[Path]:
    """The files that the daemon reads, the one that wins a name last. New pins go to that one."""
    if chosen:
        return [chosen]
    if not project.root:
        raise GuardError("there is no project here to keep pins in; run this in one, or name a file with --lock")
    paths = map(Path, pin_files(project))
    here = Path(project.root, state.PINS)
    return [path for path in paths if os.path.lexists(path) or path == here]


def known_tools(project: Project) -> frozenset[str]:
    """Those of the catalogue, and those that the project has pinned. A broken lock is for `verify` to report."""
    names = {name for server in servers() for row in server.tools for name in row.names.split() if "*" not in name}
    with suppress(GuardError):
        names.update(name for pin in read_pins(pin_files(project)).values() for name in pin.tools)
    return frozenset(names)


def write_pins(path: Path, pins: Mapping[str, Pin]) -> None:
    """Other servers' pins stay, even those that another `guard pin` wrote a moment ago."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        write_atomically(path, dump_pins(Pins(servers={**read_pins([path]), **pins})))
    finally:
        os.close(folder)


def changes(outcome: Outcome, pin: Pin) -> list[PinChange]:
    """Every listing is compared, and each of two definitions that share a name."""
    return list(
        dict.fromkeys(change for listing in outcome.listings for change in _changes(outcome.target, listing, pin))
    )


def _changes(target: ScanTarget, listing: Listing, pin: Pin) -> Iterator[PinChange]:
    def change(rule: FindingRule, tool: str | None, subject: str, verb: str, old: Json, new: Json) -> PinChange:
        hide = target.secrets.hide_all
        finding = rule.finding(target.name, tool and hide(tool), hide(f"{subject} {verb}"))
        placed = replace(finding, file=target.server.file or None, line=target.server.line)
        return PinChange(placed, tuple(map(hide, drift.diff(old, new, f"{target.name}: {subject}"))))

    now = pin_of(target, listing)
    for field in "fingerprint", "instructions":
        if (old := getattr(pin, field)) != (new := getattr(now, field)):
            yield change(rules.PIN_CHANGED, None, f"the server's {field}", "changed", old, new)
    if pin.fingerprint == now.fingerprint and pin.arguments not in (None, now.arguments):
        subject = "the server's arguments or the names of its variables"
        yield change(rules.PIN_CHANGED, None, subject, "changed", pin.arguments, now.arguments)
    for kind, known in (Kind.TOOL, pin.tools), (Kind.PROMPT, pin.prompts):
        items = listing.of(kind)
        for item in items:
            before, after = known.get(item.name), pinned(item, target.secrets)
            if not before:
                yield change(rules.PIN_ADDED, item.tool, str(item), "was added", None, dict(after.definition))
            elif (fields := drift.changed_fields(before.definition, after.definition)) or before.sha256 != after.sha256:
                verb = f"changed its {', '.join(fields)}" if fields else "does not have the hash that the lock records"
                yield change(
                    rules.PIN_CHANGED, item.tool, str(item), verb, dict(before.definition), dict(after.definition)
                )
        for name in sorted(known.keys() - {item.name for item in items}):
            gone = Offered(kind, name, dict(known[name].definition))
            yield change(rules.PIN_REMOVED, gone.tool, str(gone), "was removed", gone.data, None)
