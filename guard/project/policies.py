"""The policy files of a project."""

from guard.policy.layers import Policy
from guard.policy.lookup import load_layers, policy_sources
from guard.project.locate import Project


def policy_files(project: Project) -> tuple[str, ...]:
    return tuple(source.path for source in policy_sources(project.home, project.policy_folders))


def load_policy(project: Project) -> Policy:
    """Read every layer from disk. A broken file raises a `GuardError`."""
    return Policy(load_layers(policy_sources(project.home, project.policy_folders), project.home), project.worktrees)
