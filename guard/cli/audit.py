"""`guard audit`"""

import os
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import cache, partial
from typing import Annotated

import typer

from guard import state
from guard.audit.allowlist import load_allowlist
from guard.audit.catalog import Catalog
from guard.audit.formats import FailOn, ReportFormat, render
from guard.audit.settings import RunsDownload
from guard.audit.tree import Audit, run_audit
from guard.cli.output import in_color
from guard.findings.audit import RULES
from guard.findings.launch import RULES as LAUNCH_RULES
from guard.findings.review import RULES as REVIEW_RULES
from guard.model import GuardError, RuleId, Shell
from guard.policy.layers import Policy
from guard.project.locate import Project, find_project, within
from guard.project.policies import load_policy
from guard.project.snapshot import Snapshot

Values = list[str] | None


def command(
    files: Annotated[Values, typer.Argument(metavar="[FILE]...", help="Audit only these files or folders.")] = None,
    root: Annotated[
        str | None, typer.Option(metavar="DIR", help="The folder to search.  [default: this repository]")
    ] = None,
    allowlist: Annotated[str | None, typer.Option(metavar="FILE", help="Approved fingerprints, for MCP005.")] = None,
    include_user: Annotated[bool, typer.Option("--include-user", help="Also read user and system configs.")] = False,
    fail_on: Annotated[FailOn, typer.Option(case_sensitive=False, help="Exit 1 from this severity up.")] = FailOn.HIGH,
    baseline: Annotated[
        str | None, typer.Option(metavar="FILE", help="An earlier JSON report; only new findings fail.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="REF", help="Report what has been loosened since this git revision.")
    ] = None,
    style: Annotated[
        ReportFormat, typer.Option("--format", case_sensitive=False, help="How to print the report.")
    ] = ReportFormat.TEXT,
    launch: Annotated[bool, typer.Option("--launch", help="Also report what `guard launch` would refuse.")] = False,
    allow_arg: Annotated[Values, typer.Option(metavar="VALUE", help="With --launch: accept this argument.")] = None,
    allow_env: Annotated[
        Values, typer.Option(metavar="NAME[=VALUE]", help="With --launch: accept this variable.")
    ] = None,
) -> int:
    """Audit MCP configs. Starts no server and uses no network.

    Exits 0 if clean, 1 on a finding at --fail-on or above, and 2 if a file cannot be read.

    \b
    Examples:
      guard audit --include-user --fail-on medium
      guard audit --against origin/main --fail-on medium
    """
    if (allow_arg or allow_env) and not launch:
        raise GuardError("--allow-arg and --allow-env are exceptions to --launch; add it, or use audit.ignore")
    if root is not None and not os.path.isdir(root):
        raise GuardError(f"{root}: no such folder")
    if missing := next((file for file in files or () if not os.path.lexists(file)), None):
        raise GuardError(f"{missing}: no such file")
    project = find_project(root or ".", str(state.home()))
    top = project.root or project.directory
    paths = [_absolute(file) for file in files or ()] or [project.directory if root else top]
    audit = Audit(
        project.home,
        top,
        _policies(project),
        paths,
        runs_download(project),
        include_user,
        None if allowlist is None else load_allowlist(allowlist),
        baseline,
    )
    rules = [*RULES.values()]
    if launch:
        from guard.launch import checks

        args, env = allow_arg or [], allow_env or []
        more_checks = partial(checks.launch_findings, allow_args=args, allow_env=env)
        audit = replace(audit, more_checks=more_checks, accepted=[*args, *env])
        rules += LAUNCH_RULES.values()
    if against is None:
        report = run_audit(audit, date.today())
    else:
        from guard.review.run import run_review

        report = run_review(audit, project, against, allowlist, date.today())
        rules += REVIEW_RULES.values()
    print(render(report, style, rules, color=in_color()))
    return report.exit_code(fail_on)


def runs_download(project: Project) -> RunsDownload:
    """As the built-in rule has it, whatever a policy says. No file is followed: the text may be a revision's."""

    @cache
    def judge(text: str) -> bool:
        from guard.engine.decide import decide

        action = Shell(text, "/nonexistent")
        return RuleId.NET_PIPE_TO_SHELL in decide(action, Snapshot(project, Policy(), Catalog())).rules

    return judge


def _absolute(path: str) -> str:
    """The last two names say whose config it is, so links are resolved only above them."""
    above, *names = os.path.abspath(path).rsplit("/", 2)
    return os.path.join(os.path.realpath(above or "/"), *names)


def _policies(project: Project) -> Callable[[str | None], Policy]:
    """A config deep in a monorepo is judged as the daemon would judge it for an agent opened there."""

    @cache
    def policy_for(folder: str | None) -> Policy:
        inside = folder and project.root and within(folder, project.root)
        return load_policy(replace(project, directory=folder) if folder and inside else project)

    policy_for(None)  # A broken policy is an error even where there is no config.
    return policy_for
