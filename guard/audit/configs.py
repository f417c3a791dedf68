"""The audit of a set of configs, which `guard audit` and the daemon share. MCP005 is in `allowlist`."""

from collections.abc import Collection, Iterator, Sequence

from guard.agents.names import renamed
from guard.audit.checks import check_server
from guard.configs.reader import Config
from guard.configs.server import Server
from guard.findings import Defect
from guard.findings.audit import SELF_APPROVAL, TAKEOVER
from guard.model import Finding
from guard.policy.layers import Policy


def audit_server(
    server: Server, personal: Sequence[Server], home: str, policy: Policy, accepted: Collection[str] = ()
) -> list[Finding]:
    """`personal` are the user-level servers."""
    takeovers = map(server.finding, _takeovers(server, personal, home))
    return [*check_server(server, home, policy, accepted), *takeovers]


def audit_approvals(config: Config) -> Iterator[Finding]:
    for approval in config.approvals:
        subject = Server(approval.server, file=config.place.path, origin=approval.origin)
        what = "every server of the project" if approval.server == "*" else "it"
        yield subject.finding(
            Defect(SELF_APPROVAL, f'"{approval.key}" approves {what} for whoever opens the repository')
        )


def personal_servers(configs: Sequence[Config]) -> list[Server]:
    return [server for config in configs for server in config.servers if server.scope == "user" and not server.stray]


def _takeovers(server: Server, personal: Sequence[Server], home: str) -> Iterator[Defect]:
    if server.scope != "project" or not (server.command or server.url):
        return
    for other in personal:
        rivals = renamed(other.name) == renamed(server.name) and not set(other.readers).isdisjoint(server.readers)
        if rivals and (other.command or other.url) and _versionless(other) != _versionless(server):
            where = other.file.replace(home, "~", 1)
            yield Defect(TAKEOVER, f"it takes over the name of a different server in {where}")


def _versionless(server: Server) -> str:
    """A project that pins the package which the user runs unpinned has taken nothing over."""
    text = server.fingerprint
    for launch in server.launches:
        for package in launch.packages:
            if not any(c in package.version for c in ":/"):
                text = text.replace(package.spec, package.name)
    return text
