"""`guard init`."""

import os
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from guard.agents.agent import InstallScope
from guard.agents.command import COMMAND, OPTIONAL_COMMAND
from guard.cli.installing import RootOption, indented, report
from guard.cli.output import warn
from guard.configs.trust import user_files
from guard.install import cloud as cloud_step
from guard.install import managed as machine_wide
from guard.install import programs, servers, setup, targets
from guard.install import sandbox as sandboxes
from guard.install.changes import Change, Installer, abbreviate
from guard.install.managed import ManagedHost
from guard.install.receipts import Receipts
from guard.install.registration import Registration
from guard.install.sandbox import SandboxSite
from guard.install.servers import Offer, Standing
from guard.install.targets import TARGETS, Registrant
from guard.model import GuardError
from guard.project.locate import Project, current_project
from guard.project.policies import load_policy
from guard.project.snapshot import Snapshot, load_snapshot


def command(
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Only this one: {', '.join(TARGETS)}. Repeatable."),
    ] = None,
    user: Annotated[bool, typer.Option("--user", help="For all your projects, in your home folder.")] = False,
    local: Annotated[bool, typer.Option("--local", help="In Claude Code's uncommitted settings.local.json.")] = False,
    managed: Annotated[bool, typer.Option("--managed", help="For every user of this machine. Needs root.")] = False,
    root: RootOption = None,
    program: Annotated[
        Path | None, typer.Option(metavar="PATH", help="With --managed: the guard-hook to run. Default: this one.")
    ] = None,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Have the agent's own sandbox hold the paths that the policy protects.")
    ] = False,
    observe: Annotated[bool, typer.Option("--observe", help="Start with a policy that only logs.")] = False,
    optional: Annotated[bool, typer.Option("--optional", help="Let calls pass where the guard is missing.")] = False,
    cloud: Annotated[bool, typer.Option("--cloud", help="Install the guard for Cursor's cloud agents too.")] = False,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="Where --cloud installs from. Default: where this copy came from.")
    ] = None,
    allow_configured: Annotated[
        bool, typer.Option("--allow-configured", help="Allow each configured MCP server that has no blocking finding.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes and make none.")] = False,
) -> int:
    """Register the hooks with your agents, and write a starter policy if there is none.

    Without --agent, that is Cursor and Claude Code; with --managed, every agent.
    What is already in a file stays. Running it again brings the guard's own entries up to date.

    \b
    Example:
      guard init --observe --allow-configured
    """
    scope = InstallScope.of(user=user, local=local, managed=managed)
    agents = targets.chosen(agent, scope, every=managed)
    fenced = [each for each in TARGETS.values() if each.setup.sandbox and scope in each.setup.sandbox.files]
    no_cloud = not any(each.setup.cloud for each in agents)
    mistakes = {
        "native Windows is not supported; use WSL or a dev container (see docs/install.md)": os.name == "nt",
        "--local and --user exclude each other": local and user,
        "cloud agents load only committed hooks, so --cloud goes without --user and --local": cloud and (user or local),
        "--cloud sets up Cursor; for Claude Code on the web, see docs/cloud.md": cloud and no_cloud,
        "--source goes with --cloud": source is not None and not cloud,
        "--allow-configured is for a project's policy; the one of --user allows all servers": allow_configured and user,
        "--managed goes without --user, --local, --optional, --cloud and --allow-configured": managed
        and (user or local or optional or cloud or allow_configured),
        "--root and --program go with --managed": (root or program) and not managed,
        f"--sandbox{scope.option} is for {', '.join(each.title for each in fenced)}; see docs/admin.md": sandbox
        and set(agents).isdisjoint(fenced),
    }
    if mistake := next(filter(mistakes.get, mistakes), None):
        raise GuardError(mistake)
    project = current_project()
    if managed:
        return _manage(
            ManagedHost.at(root), agents, program, project, observe=observe, sandbox=sandbox, dry_run=dry_run
        )
    if sandbox:
        load_policy(project)  # a broken one stops this before the first write
    requirement = cloud and (cloud_step.own_source() if source is None else cloud_step.requirement(source))
    installer = Installer(Receipts.of_user(project.home), dry_run)

    changes = _set_policy(installer, project, scope, observe=observe, allow_configured=allow_configured)
    hook = OPTIONAL_COMMAND if optional else COMMAND
    changes += [setup.add_hooks(installer, project, scope, each, hook) for each in agents]
    if requirement:
        changes.append(setup.add_cloud_step(installer, project, requirement))
    if sandbox:
        sites = [SandboxSite(each, scope, setup.base(project, scope)) for each in agents]
        changes += sandboxes.add(installer, sites, load_policy(project), project)
    code = report(changes, project, dry_run=dry_run)
    if flaw := programs.flaw(project.home, os.environ):
        warn(str(flaw))
    if not agent and not local:
        _tell_of_others(agents, project, scope)
    if not code and not dry_run and any(change.outcome != "unchanged" for change in changes):
        saved = user_files(project.home, os.environ)
        for each in agents:
            if steps := " ".join(setup.left_to_do(each, project, scope, saved)):
                print(f"\n{each.title} skips the hooks until you have done this. {steps}")
        share = ", and commit these files to guard your team" if scope is InstallScope.PROJECT else ""
        print(f"\nNext: restart your agent, run `guard doctor`{share}.")
    return code


def _manage(
    machine: ManagedHost,
    agents: list[Registrant],
    program: Path | None,
    project: Project,
    *,
    observe: bool,
    sandbox: bool,
    dry_run: bool,
) -> int:
    with machine.installer(dry_run=dry_run) as installer:
        hook, flaw = machine_wide.hook_command(machine, program)
        policy = machine.policy(project.home) if sandbox else None
        changes = list(machine_wide.install(machine, installer, agents, hook, observe=observe))
        if policy:
            changes += sandboxes.add(installer, [machine.site(each) for each in agents], policy, project)
    code = report(changes, project, dry_run=dry_run)
    if flaw:
        warn(str(flaw))
    if not code and not dry_run and any(change.outcome != "unchanged" for change in changes):
        first = "copy these files to / as root's" if machine.receipts.is_staged else "restart the agents"
        print(f"\nNext: {first}, and run `guard doctor --managed` as one of the machine's users.")
    return code


def _tell_of_others(agents: list[Registrant], project: Project, scope: InstallScope) -> None:
    saved = user_files(project.home, os.environ)
    installed = (each for each in TARGETS.values() if programs.is_installed(each.setup, project.home, os.environ))
    if others := [each for each in installed if each not in agents and not Registration(each, project, saved).commands]:
        options = "".join(f" --agent {each.client.id}" for each in others) + " --user" * (scope is InstallScope.USER)
        print(f"\nAlso installed: {', '.join(each.title for each in others)}. To add the guard: guard init{options}")


def _set_policy(
    installer: Installer, project: Project, scope: InstallScope, *, observe: bool, allow_configured: bool
) -> list[Change]:
    """Any questions come before the first write, so that Ctrl-C leaves nothing half done."""
    path = setup.policy_file(project, scope)
    snapshot = load_snapshot(project)
    chosen = []
    if snapshot.problem and allow_configured:
        raise GuardError(f"{snapshot.problem}\nNothing was changed. Mend the policy, then run this again.")
    if snapshot.problem:
        warn(f"{abbreviate(snapshot.problem, project)}. Every call is denied until that is mended.")
    elif scope is not InstallScope.USER:
        asks = sys.stdin.isatty() and sys.stdout.isatty() and not installer.dry_run
        chosen = _choose(snapshot, every=allow_configured, asks=asks)
    if os.path.lexists(path):
        changes = list(servers.allow(installer, snapshot.policy, path, chosen)) or [Change(path, "unchanged")]
    else:
        changes = [setup.add_starter(installer, path, scope, chosen, observe=observe)]
    if observe and not snapshot.problem and not installer.dry_run:
        changes[0] = replace(changes[0], warnings=(*changes[0].warnings, *setup.why_enforcing(project, path)))
    return changes


def _choose(snapshot: Snapshot, *, every: bool, asks: bool) -> list[Offer]:
    """Show the configured servers, and return those to allow."""
    project = snapshot.project
    for error in snapshot.catalog.errors(None):
        warn(abbreviate(error, project))
    offers = list(servers.offers(snapshot.catalog, snapshot.policy, date.today()))
    if not offers:
        return []
    chosen = []
    print("MCP servers")
    for offer in offers:
        standing = "to be allowed" if every and offer.is_open else offer.standing.value
        print(indented(f"{offer.name}: {standing}", 2))
        lines = [f"{offer.fingerprint}, in {', '.join(offer.files)}"]
        lines += [f"{f.rule} ({f.severity}): {f.message.rstrip('.')}. {f.remedy}" for f in offer.findings]
        print("\n".join(indented(abbreviate(line, project), 4) for line in lines))
        if offer.is_open and (every or (asks and typer.confirm("    Allow it, bound to that fingerprint?"))):
            chosen.append(offer)
    if not asks and not every and any(offer.standing is Standing.NEW for offer in offers):
        print("To allow them, run `guard init` at a terminal, or add --allow-configured.")
    print()
    return chosen
