"""The agents that the guard can be registered with, and which of them a command line means."""

from collections.abc import Sequence
from dataclasses import dataclass

from guard.agents.agent import InstallScope, Setup
from guard.agents.client import Client, UserFiles
from guard.agents.registry import AGENTS, named
from guard.model import GuardError
from guard.project.locate import Project


@dataclass(frozen=True, eq=False)
class Registrant:
    client: Client
    setup: Setup

    @property
    def title(self) -> str:
        return self.client.title

    def has(self, scope: InstallScope) -> bool:
        return self.setup.managed is not None if scope is InstallScope.MANAGED else scope in self.setup.files

    def trusts(self, project: Project, user: UserFiles) -> bool:
        """Whether the agent would run this project's hooks. Trust in a repository covers its linked work trees."""
        if not self.setup.trusting or not self.client.trust:
            return True
        store = self.client.trust(user)
        also = [project.main] if project.main and not store.reaches_into_repositories else []
        return any(map(store.trusts, [project.directory, *also]))


TARGETS = {name: Registrant(agent.client, agent.setup) for name, agent in AGENTS.items() if agent.setup}


def chosen(names: Sequence[str] | None, scope: InstallScope, *, every: bool = False) -> list[Registrant]:
    """Those that `--agent` names. Without it, the usual ones or `every` one that has a file in `scope`."""
    if not names:
        return [each for each in TARGETS.values() if each.has(scope) and (every or each.setup.default)]
    targets = list(dict.fromkeys(TARGETS[named(name, TARGETS).id] for name in names))
    if lacking := next((target for target in targets if not target.has(scope)), None):
        able = " and ".join(target.title for target in chosen(None, scope, every=True))
        raise GuardError(f"{scope.option.strip()} is for {able} only: {lacking.title} has no such hooks file")
    return targets
