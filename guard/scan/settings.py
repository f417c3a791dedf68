"""What a scan is asked to do, and what it learnt. Importable without the `mcp` extra."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from guard.model import Finding
from guard.scan.arguments import Supplied
from guard.scan.limits import TIMEOUT
from guard.scan.listing import Listing, TrialCall
from guard.scan.sandbox.behaviour import Activity
from guard.scan.target import ScanTarget


class Engine(StrEnum):
    """In the order in which they are tried."""

    BUBBLEWRAP = "bubblewrap"
    PODMAN = "podman"
    DOCKER = "docker"


@dataclass(frozen=True)
class ScanOptions:
    timeout: float = TIMEOUT
    sandbox: bool = False
    mounts: tuple[Path, ...] = ()
    keep_trace: bool = False
    call_tools: bool = False
    supplied: Supplied = field(default_factory=dict)
    read_content: bool = False
    """Also fetch what prompts expand to and what resources hold."""
    known_tools: frozenset[str] = frozenset()
    """The names of other servers' tools, for the text rules."""
    engine: Engine | None = None
    image: str | None = None


@dataclass
class Outcome:
    """Holds the server's text as it came: whatever is shown of it must pass through the target's `secrets`."""

    target: ScanTarget
    listings: list[Listing] = field(default_factory=list)
    calls: list[tuple[TrialCall, Activity | None]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    trace: str | None = None
    """Where strace's log was kept."""
