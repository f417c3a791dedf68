"""What `init` and `uninstall` do, file by file."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from guard import state
from guard.agents.agent import InstallScope, Plugin
from guard.agents.client import UserFiles
from guard.agents.hookfile import HookFormat
from guard.install import cloud, git, hooks
from guard.install.changes import Change, Installer
from guard.install.editor import Editor
from guard.install.servers import Offer
from guard.install.targets import Registrant
from guard.jsonc import Json
from guard.model import GuardError
from guard.policy.lookup import policy_sources
from guard.project.locate import Project
from guard.project.policies import load_policy


def base(project: Project, scope: InstallScope) -> Path:
    if scope is InstallScope.USER:
        return Path(project.home)
    if project.root is None:
        raise GuardError(f"{project.directory} is no project; change to one, or add --user for all your projects")
    return Path(project.root)


def add_hooks(installer: Installer, project: Project, scope: InstallScope, target: Registrant, command: str) -> Change:
    name = target.setup.files[scope]
    change = put_hooks(installer, base(project, scope) / name, target.setup.format, target.title, command)
    if scope is InstallScope.LOCAL and change.outcome != "refused" and not installer.dry_run:
        git.exclude(base(project, scope), name)
    return change


def put_hooks(installer: Installer, path: Path, form: HookFormat | Plugin, title: str, command: str) -> Change:
    if isinstance(form, Plugin):
        return installer.put_plugin(path, form.text(command))
    change = installer.edit(path, lambda editor: hooks.register(editor, form, title, command))
    return _by_hand(change, form.whole(command)) if change.outcome == "refused" else change


def left_to_do(target: Registrant, project: Project, scope: InstallScope, user: UserFiles) -> Iterator[str]:
    """What only the user may do before the hooks run: `init` never writes an agent's trust store."""
    if scope is not InstallScope.USER and not target.trusts(project, user):
        yield target.setup.trusting
    if target.setup.approving:
        yield target.setup.approving


def add_cloud_step(installer: Installer, project: Project, source: str) -> Change:
    path = base(project, InstallScope.PROJECT) / cloud.ENVIRONMENT
    change = installer.edit(path, lambda editor: cloud.add_step(editor, source))
    return _by_hand(change, {"install": cloud.install_step(source)}) if change.outcome == "refused" else change


def _by_hand(refusal: Change, entry: Json) -> Change:
    advice = "The file is as it was. Mend it and run `guard init` again, or merge this into it:"
    return replace(refusal, warnings=(f"{refusal.warnings[0]}\n{advice}",), to_merge=json.dumps(entry, indent=2))


def policy_file(project: Project, scope: InstallScope) -> Path:
    """The outermost policy of this scope, or where `init` puts one."""
    if scope is InstallScope.USER:
        return Path(project.home, state.USER_POLICY)
    sources = policy_sources(project.home, project.folders)
    existing = (Path(source.path) for source in sources if source.scope == "project" and os.path.lexists(source.path))
    return next(existing, base(project, scope) / state.PROJECT_POLICIES[0])


def add_starter(
    installer: Installer, path: Path, scope: InstallScope, chosen: Sequence[Offer], *, observe: bool
) -> Change:
    """Unasked, a project's sets no `mode` and no `allow_servers`: either would overrule a teammate's own policy."""
    starter: dict[str, Json] = {"version": 1}
    if observe:
        starter["mode"] = "observe"
    elif scope is InstallScope.MANAGED:
        starter["mode"] = "enforce"
    if scope in (InstallScope.USER, InstallScope.MANAGED):
        starter |= {"locked": True, "allow_servers": ["*"]}
    elif chosen:
        starter["allow_servers"] = [offer.entry for offer in chosen]
    starter |= {"ask_tools": [], "deny_tools": []}

    def write(editor: Editor) -> list[str]:
        for key, value in starter.items():
            editor.set((key,), value)
        return []

    return installer.edit(path, write, receipt=False)


def why_enforcing(project: Project, path: Path) -> Iterator[str]:
    """What keeps `--observe` from taking effect. `init` never loosens a policy that exists."""
    policy = load_policy(project)
    if policy.observer:
        return
    for layer in policy.layers:
        if layer.path == str(path) and layer.file.mode != "observe":
            yield f'{path} exists already, and still enforces. To observe, set "mode": "observe" in it.'
        elif layer.file.mode == "enforce" or (layer.file.locked and layer.scope != "project"):
            key = '"mode": "enforce"' if layer.file.mode == "enforce" else '"locked"'
            yield f"{layer.path} sets {key}, so the built-in rules are still enforced on this machine."


def guarded_files(project: Project, scope: InstallScope, targets: Iterable[Registrant]) -> Iterator[Path]:
    """Every file of `scope` that `init` may have written hooks or an install step to. A project's include the local."""
    scopes = [scope, InstallScope.LOCAL] if scope is InstallScope.PROJECT else [scope]
    for target in targets:
        names = [target.setup.files[each] for each in scopes if each in target.setup.files]
        names += [target.setup.cloud] if scope is InstallScope.PROJECT and target.setup.cloud else []
        yield from (base(project, scope) / name for name in names)
