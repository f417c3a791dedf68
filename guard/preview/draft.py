"""A policy file that is not in force yet."""

from guard.model import MAX_POLICY, GuardError
from guard.policy.layers import Layer, Policy
from guard.policy.lookup import load_layers, policy_sources
from guard.project.locate import Project
from guard.text import printable, read_bytes


def draft_policy(project: Project, name: str, data: bytes) -> Policy:
    """`data` in place of the project's own policy files, below the system's and the user's."""
    kept = load_layers(policy_sources(project.home, ()), project.home)
    return Policy((*kept, Layer(name, data, "project", home=project.home, base=project.main)), project.worktrees)


def load_draft(project: Project, path: str) -> Policy:
    if (data := read_bytes(path, MAX_POLICY)) is None:
        raise GuardError(f"{printable(path)}: no such file; guard suggest prints a policy to start from")
    return draft_policy(project, path, data)
