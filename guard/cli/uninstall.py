"""`guard uninstall`."""

from pathlib import Path
from typing import Annotated

import typer

from guard.agents.agent import Scope
from guard.cli.installing import report
from guard.daemon import control
from guard.install import setup, targets
from guard.install.changes import Installer, abbreviate
from guard.install.receipts import Receipts
from guard.model import GuardError
from guard.project.locate import current_project


def command(
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Only this one: {', '.join(targets.TARGETS)}. Repeatable."),
    ] = None,
    user: Annotated[bool, typer.Option("--user", help="From your home folder.")] = False,
    local: Annotated[bool, typer.Option("--local", help="Only from Claude Code's settings.local.json.")] = False,
    everywhere: Annotated[bool, typer.Option("--all", help="From every place where you ran `guard init`.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes and make none.")] = False,
) -> int:
    """Remove the guard's hooks from this project. Everything else in those files stays, as do policies and logs.

    \b
    Example:
      guard uninstall --all
    """
    if user + local + everywhere > 1 or (everywhere and agent):
        raise GuardError("--user and --local exclude each other, and --all goes alone")
    project, scope = current_project(), Scope.USER if user else Scope.LOCAL if local else Scope.PROJECT
    agents = targets.chosen(agent, scope, every=True)
    installer = Installer(Receipts(Path(project.home)), dry_run)
    if everywhere:
        scopes = [Scope.PROJECT, Scope.USER] if project.root else [Scope.USER]
        files = [file for each in scopes for file in setup.guarded_files(project, each, agents)]
        files += installer.receipts.files()
    else:
        files = list(setup.guarded_files(project, scope, agents))

    changes = [
        each for each in map(installer.undo, dict.fromkeys(files)) if each.outcome != "unchanged" or each.warnings
    ]
    code = report(changes, project, dry_run=dry_run)
    if not changes:
        print("The guard was not registered" + (" anywhere." if everywhere else " here."))
    elif not code and not dry_run:
        print("\nRestart any agent that is running: its session keeps the hooks.")
    if everywhere and not dry_run:
        control.stop(Path(project.home))
    elif not everywhere and not user:
        for file in filter(installer.receipts.get, setup.guarded_files(project, Scope.USER, agents)):
            print(f"It is still in {abbreviate(file, project)}; `guard uninstall --user` removes that.")
    return code
