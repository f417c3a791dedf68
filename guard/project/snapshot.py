"""Everything that a verdict depends on, read at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from guard import state
from guard.audit.catalog import Catalog, catalog_files, load_catalog
from guard.configs.reader import Config
from guard.model import GuardError
from guard.policy.layers import Policy
from guard.policy.pins import Pin, read_pins
from guard.project.locate import Project
from guard.project.policies import load_policy


@dataclass(frozen=True)
class Snapshot:
    project: Project
    policy: Policy
    catalog: Catalog
    pins: Mapping[str, Pin] = field(default_factory=dict)
    problem: str | None = None
    """Why the policy could not be read. Every gated call is denied meanwhile."""
    pins_problem: str | None = None
    """Why the pins could not be read. MCP calls are denied meanwhile."""


def server_files(project: Project) -> tuple[str, ...]:
    """The files that matter to MCP calls alone."""
    return (*catalog_files(project.home, project.folders), *pin_files(project))


def pin_files(project: Project) -> list[str]:
    return [f"{folder}/{state.PINS}" for folder in project.policy_folders]


def load_snapshot(project: Project, policy: Policy | None = None) -> Snapshot:
    """Never raises: what is broken is named in the snapshot. `policy` stands in for the files on disk."""
    return with_servers(without_servers(project, policy))


def without_servers(project: Project, policy: Policy | None = None) -> Snapshot:
    """Enough for every call but an MCP call, which it denies. MCP configs can be large, and slow to read."""
    problem = None
    try:
        policy = policy or load_policy(project)
    except GuardError as error:
        policy, problem = Policy(), str(error)
    return Snapshot(project, policy, Catalog(), {}, problem, "the MCP configs and pins were not read")


def with_servers(snapshot: Snapshot, known: Mapping[str, Config] | None = None) -> Snapshot:
    """`known` are configs that were read already, by their paths."""
    project = snapshot.project
    try:
        snapshot = replace(snapshot, pins=read_pins(pin_files(project)), pins_problem=None)
    except GuardError as error:
        snapshot = replace(snapshot, pins={}, pins_problem=str(error))
    return replace(snapshot, catalog=load_catalog(project.home, project.folders, snapshot.policy, known))
