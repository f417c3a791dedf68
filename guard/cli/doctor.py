"""`guard doctor`."""

import os
from dataclasses import asdict
from typing import Annotated

import typer

from guard.cli.installing import RootOption, indented
from guard.cli.output import Format, FormatOption, console, print_json
from guard.install.changes import abbreviate
from guard.install.doctor import Status, examine, examine_managed
from guard.install.managed import ManagedHost
from guard.project.locate import current_project
from guard.text import printable

_STYLES = {Status.OK: "green", Status.NOTE: "yellow", Status.PROBLEM: "bold red"}


def command(
    format: FormatOption = Format.TEXT,
    managed: Annotated[bool, typer.Option("--managed", help="Check only the administrator's install.")] = False,
    root: RootOption = None,
) -> int:
    """Prove that an agent started in this folder is guarded.

    Checks the agents' files and the policy, then runs each registered command as its agent would, with one call
    that must pass and one that must be stopped. Exits 0 if all is well, and 1 if not.

    \b
    Example:
      guard doctor --format json
    """
    project = current_project()
    found = (
        examine_managed(ManagedHost.at(root), project, os.environ) if managed or root else examine(project, os.environ)
    )
    checks = list(dict.fromkeys(found))
    problems = sum(check.status is Status.PROBLEM for check in checks)
    if format is Format.JSON:
        print_json({"healthy": not problems, "checks": [asdict(check) for check in checks]})
        return 1 if problems else 0
    out = console()
    for check in checks:
        out.print(f"{check.status:<8}", style=_STYLES[check.status], end="")
        out.print(indented(abbreviate(check.message, project), 8).lstrip(), soft_wrap=True)
        if check.mend:  # not wrapped, so that a command in it can be copied
            out.print(f"{'':<8}{printable(check.mend)}", style="dim", soft_wrap=True)
    mode = ", with a policy in observe mode" if any(check.check == "observe" for check in checks) else ""
    well = "The staged files are whole." if root else f"The guard is on{mode}."
    verdict = f"{problems} problem{'s' * (problems > 1)}." if problems else well
    out.print(f"\n{verdict}", style="bold")
    return 1 if problems else 0
