"""`guard audit`: the configs of a tree, or some named ones, brought to one report."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from guard.audit.allowlist import Allowlist, unlisted
from guard.audit.baseline import in_baseline
from guard.audit.configs import audit_approvals, audit_server, personal_servers
from guard.audit.formats import Report
from guard.audit.quoting import quoted
from guard.audit.settings import RunsDownload, audit_settings
from guard.audit.waivers import sift
from guard.configs.clients import title_of
from guard.configs.discover import FoundConfigs, search
from guard.configs.files import DISK, Tree
from guard.configs.server import Server
from guard.configs.settings import Settings, read_settings
from guard.model import Finding
from guard.policy.layers import Policy
from guard.repository import find_repository
from guard.text import counted


@dataclass(frozen=True)
class Audit:
    """What to audit, and against what."""

    home: str
    top: str
    """Paths are shown relative to this folder."""
    policy_for: Callable[[str | None], Policy]
    """The policy of an agent that is opened in a folder."""
    paths: Sequence[str]
    """Files, and folders to search."""
    runs_download: RunsDownload
    include_user: bool = False
    allowlist: Allowlist | None = None
    baseline: str | None = None
    more_checks: Callable[[Server], Iterable[Finding]] = lambda _: ()
    accepted: Sequence[str] = ()
    """The values of `--allow-arg` and `--allow-env`."""


@dataclass(frozen=True)
class Reading:
    """The files of one tree."""

    tree: Tree
    found: FoundConfigs
    settings: Sequence[Settings]

    @classmethod
    def of(cls, audit: Audit, tree: Tree = DISK) -> "Reading":
        found = search(audit.paths, audit.home, tree, include_user=audit.include_user)
        return cls(tree, found, [file for file in read_settings(found.places, tree) if not is_private(file.place.path)])


def is_private(path: str) -> bool:
    """Whether git ignores the file and does not track it, so that it reaches nobody else."""
    repository = find_repository(os.path.dirname(path))
    return bool(repository and repository.ignores(path) and not repository.index.get(repository.relative(path)))


def run_audit(audit: Audit, today: date, reading: Reading | None = None) -> Report:
    reading = reading or Reading.of(audit)
    configs = reading.found.configs
    found = _findings(audit, reading, today)
    sifted = sift(((replace(f, file=f.file and relative(f.file, audit.top)), policy) for f, policy in found), today)
    servers, hooks = sum(len(config.servers) for config in configs), sum(len(file.hooks) for file in reading.settings)
    paths = [relative(config.place.path, audit.top) for config in configs]
    errors = [error for config in configs for error in config.errors]
    errors += [file.error for file in reading.settings if file.error and _must_be_read(file, audit)]
    return Report(
        sifted.findings,
        f"Read {counted(len(configs), 'file')} with {counted(servers, 'server')}"
        + f", and {counted(hooks, 'hook')}" * bool(hooks),
        [relative(error, audit.top) for error in dict.fromkeys(errors)],
        list(dict.fromkeys([*_notes(audit, reading), *sifted.notes])),
        in_baseline(sifted.findings, audit.baseline) if audit.baseline else frozenset(),
        {"files": len(configs), "servers": servers, "hooks": hooks, "paths": paths, "ignored": sifted.ignored},
    )


def _must_be_read(file: Settings, audit: Audit) -> bool:
    """An agent ignores a file that is broken, but not one that is only too large for the audit."""
    return file.too_large or file.place.path in audit.paths


def _notes(audit: Audit, reading: Reading) -> Iterator[str]:
    configs = reading.found.configs
    yield from (f"{relative(path, audit.top)} could not be searched" for path in reading.found.unlisted)
    for config in configs:
        for key, line in config.unread:
            where, client = f"{relative(config.place.path, audit.top)}:{line}", title_of(config.place.client)
            yield f"{where}: {client} is not known to read {quoted(key)} here, so what stands there may never start"
    known = {error for config in configs for error in config.errors}
    for file in reading.settings:
        if file.error and file.error not in known and not _must_be_read(file, audit):
            yield f"{relative(file.error, audit.top)} (its hooks and settings were not checked)"
    if not configs:
        checked = "only hooks and settings were" if reading.settings else "nothing was"
        yield f"no MCP config was found, so {checked} checked"


def relative(text: str, top: str) -> str:
    """A path, or a message that starts with one, as seen from `top`."""
    return text.removeprefix(f"{top}/")


def _findings(audit: Audit, reading: Reading, today: date) -> Iterator[tuple[Finding, Policy]]:
    configs = reading.found.configs
    personal = personal_servers(configs)
    for file in reading.settings:
        policy = audit.policy_for(file.place.base)
        yield from ((finding, policy) for finding in audit_settings(file, reading.tree, policy, audit.runs_download))
    for config in configs:
        policy = audit.policy_for(config.place.base)
        findings = list(audit_approvals(config))
        for server in config.servers:
            findings += audit_server(server, personal, audit.home, policy, audit.accepted)
            # What Claude Code keeps for another project is not for this one's policy to allow.
            is_foreign = server.scope == "local" and not f"{server.base}/".startswith(f"{audit.top}/")
            findings += unlisted(server, Policy() if is_foreign else policy, audit.allowlist, today)
            findings += audit.more_checks(server)
        yield from ((finding, policy) for finding in findings)
